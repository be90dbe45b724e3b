package rules

import (
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// PushFilters is the rule push-filters.
var PushFilters = Rule{
	Name: "push-filters",
	Doc:  "Moves conditions toward the scans, and into joins. One that could fail never meets a row that it did not meet before.",
	Plan: func(c *Context, root plan.Node) plan.Node {
		return c.keepingProofs(root, func() plan.Node { return c.push(root, nil) })
	},
}

// keepingProofs gives the rewritten plan, unless an order that one of its nodes requires can no
// longer be proved.
func (c *Context) keepingProofs(root plan.Node, rewrite func() plan.Node) plan.Node {
	decided := len(c.decisions)
	rewritten, met := rewrite(), true
	if rewritten != root {
		plan.Walk(rewritten, func(n plan.Node) { met = met && c.Met(n) })
	}
	if !met {
		c.decisions = c.decisions[:decided]
		return root
	}
	return rewritten
}

func filtered(input plan.Node, conditions []expr.Expr) plan.Node {
	if len(conditions) == 0 {
		return input
	}
	return &plan.Filter{Input: input, Conditions: conditions}
}

// push gives n filtered by the conditions, with those and n's own as low as they can go.
func (c *Context) push(n plan.Node, conditions []expr.Expr) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		var own []expr.Expr
		for _, condition := range n.Conditions {
			own = append(own, expr.Conjuncts(condition)...)
		}
		pushed := c.push(n.Input, append(own, conditions...))
		if f, ok := pushed.(*plan.Filter); ok && f.Input == n.Input && slices.Equal(f.Conditions, n.Conditions) {
			return n
		}
		return pushed
	case *plan.Join:
		if inner := c.withoutPadding(n, conditions); inner != nil {
			return c.push(inner, conditions)
		}
		return c.pushIntoJoin(n, conditions)
	}
	if len(conditions) == 0 {
		return plan.MapInputs(n, func(_ int, input plan.Node) plan.Node { return c.push(input, nil) })
	}
	if u, ok := n.(*plan.Union); ok && !slices.ContainsFunc(conditions, volatile) {
		c.note("moved %s into each branch of a %s", list[expr.Expr](conditions), u.Op())
		return plan.MapInputs(u, func(b int, branch plan.Node) plan.Node { return c.push(branch, mapped(conditions, u.InBranch(b))) })
	}
	lower := c.lowering(n)
	var below, above []expr.Expr
	for _, condition := range conditions {
		// A condition that overtakes another loses its guard.
		_, projection := n.(*plan.Project)
		e := lower(condition)
		if e == nil || volatile(e) || (!projection || len(above) > 0) && !c.Facts(n.Inputs()[0]).CannotFail(e) {
			above = append(above, condition)
			continue
		}
		below = append(below, expr.Conjuncts(e)...)
		c.note("moved %s below a %s", condition, n.Op())
	}
	return filtered(plan.MapInputs(n, func(_ int, input plan.Node) plan.Node { return c.push(input, below) }), above)
}

// lowering gives a function that restates a condition on n's output for its input, or gives nil
// if filtering there would change the rows that pass.
func (c *Context) lowering(n plan.Node) func(expr.Expr) expr.Expr {
	wholeRuns := func(input plan.Node, runs []expr.Expr) func(expr.Expr) expr.Expr {
		columns := plan.SetOf(input.Columns())
		return func(e expr.Expr) expr.Expr {
			if columns.Covers(e) && c.Facts(input).Determines(runs, e) {
				return e
			}
			return nil
		}
	}
	switch n := n.(type) {
	case *plan.Project:
		return c.inliner(n.Definitions())
	case *plan.Sort:
		return func(e expr.Expr) expr.Expr { return e }
	case *plan.Window:
		return wholeRuns(n.Input, n.Partition)
	case *plan.DistinctOn:
		return wholeRuns(n.Input, n.Keys)
	case *plan.Aggregate:
		// A group's key is canonical, and a condition could tell that from the -0.0 in its rows.
		keys, inline := plan.ColumnSet{}, c.inliner(keyDefinitions(n))
		for i, key := range n.Keys {
			keys[n.Outputs[i]] = c.options.Semantics.EqualMeansIdentical(key.Type())
		}
		return func(e expr.Expr) expr.Expr {
			if len(n.Keys) > 0 && keys.Covers(e) {
				return inline(e)
			}
			return nil
		}
	}
	return func(expr.Expr) expr.Expr { return nil }
}

func keyDefinitions(a *plan.Aggregate) map[*expr.Column]expr.Expr {
	definitions := make(map[*expr.Column]expr.Expr, len(a.Keys))
	for i, key := range a.Keys {
		definitions[a.Outputs[i]] = key
	}
	return definitions
}

// mostInlined bounds the size of an expression into which definitions are copied, since a chain of
// them can double it at each step.
const mostInlined = 256

// inliner gives a function that replaces columns by their definitions, or gives nil if that makes
// the expression too large.
func (c *Context) inliner(definitions map[*expr.Column]expr.Expr) func(expr.Expr) expr.Expr {
	return func(e expr.Expr) expr.Expr {
		inlined := expr.Substitute(e, definitions)
		if inlined != e && size(inlined) > max(size(e), mostInlined) {
			return nil
		}
		return c.fold(inlined)
	}
}

func size(e expr.Expr) (n int) {
	expr.Walk(e, func(expr.Expr) bool { n++; return true })
	return n
}

func mapped(exprs []expr.Expr, f func(expr.Expr) expr.Expr) []expr.Expr {
	out := make([]expr.Expr, len(exprs))
	for i, e := range exprs {
		out[i] = f(e)
	}
	return out
}

// withoutPadding gives a left or right join as an inner join, under the same column identities, if
// the conditions drop every padded row. Otherwise it gives nil.
func (c *Context) withoutPadding(j *plan.Join, conditions []expr.Expr) plan.Node {
	if len(conditions) == 0 || j.Kind != plan.LeftJoin && j.Kind != plan.RightJoin {
		return nil
	}
	passing := new(sortprops.Facts).WithSemantics(c.options.Semantics).WithCondition(conditions...)
	inner := *j
	inner.Kind, inner.Padded = plan.InnerJoin, nil
	columns := inner.Columns()
	if !slices.ContainsFunc(columns, func(in *expr.Column) bool { return j.Output(in) != in && passing.Domain(j.Output(in)).NotNull }) {
		return nil
	}
	c.note("no padded row passes %s, so the %s join is an inner join", list[expr.Expr](conditions), j.Kind)
	return &plan.Project{Input: &inner, Outputs: j.Columns(), Exprs: plan.Exprs(columns)}
}

func (c *Context) pushIntoJoin(j *plan.Join, conditions []expr.Expr) plan.Node {
	inputs := j.Inputs()
	columns := [2]plan.ColumnSet{plan.SetOf(j.Left.Columns()), plan.SetOf(j.Right.Columns())}
	var below [2][]expr.Expr
	// sink takes a condition into the first of the allowed inputs that has its columns.
	sink := func(e expr.Expr, allowed [2]bool) bool {
		for side, input := range inputs {
			if allowed[side] && columns[side].Covers(e) && !volatile(e) && c.Facts(input).CannotFail(e) {
				below[side] = append(below[side], e)
				c.note("moved %s below a join", e)
				return true
			}
		}
		return false
	}
	var above, into []expr.Expr
	for _, e := range conditions {
		switch {
		case sink(e, [2]bool{!j.Kind.PadsLeft(), !j.Kind.PadsRight()}):
		case j.Kind == plan.InnerJoin && len(j.Order) == 0 && !volatile(e) && c.Facts(j.Left).And(c.Facts(j.Right)).CannotFail(e):
			into = append(into, e)
			c.note("moved %s into a join", e)
		default:
			above = append(above, e)
		}
	}
	// A join's own condition can filter a side whose unmatched rows it drops.
	dropsUnmatched := [2]bool{j.Kind == plan.InnerJoin || j.Kind == plan.SemiJoin || j.Kind == plan.RightJoin, !j.Kind.PadsLeft()}
	own := slices.DeleteFunc(slices.Clone(j.Conditions), func(e expr.Expr) bool { return sink(e, dropsUnmatched) })
	if len(own) < len(j.Conditions) || len(into) > 0 {
		changed := *j
		changed.Conditions = own
		j = changed.On(into...)
	}
	return filtered(plan.MapInputs(j, func(side int, input plan.Node) plan.Node { return c.push(input, below[side]) }), above)
}
