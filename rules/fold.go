package rules

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// FoldConstants is the rule fold-constants.
var FoldConstants = Rule{
	Name: "fold-constants",
	Doc:  "Computes calls on constants once, drops conditions that are always true, and replaces a filter that is never true by no rows. A call that fails stays.",
	Plan: bottomUp(foldConstants),
}

func foldConstants(c *Context, n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		if exprs, changed := c.foldAll(n.Exprs); changed {
			return &plan.Project{Input: n.Input, Outputs: n.Outputs, Exprs: exprs}
		}
	case *plan.Filter:
		conditions, changed := c.foldAll(n.Conditions)
		if slices.ContainsFunc(conditions, isLiteral) {
			return c.decide(n.Input, conditions)
		}
		if changed {
			return &plan.Filter{Input: n.Input, Conditions: conditions}
		}
	}
	return n
}

func isLiteral(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

// decide filters by conditions of which some are literals.
func (c *Context) decide(input plan.Node, conditions []expr.Expr) plan.Node {
	var open []expr.Expr
	for _, condition := range conditions {
		if l, ok := condition.(*expr.Literal); !ok {
			open = append(open, condition)
		} else if !l.Value().Bool() {
			c.note("a condition is always %s, so there are no rows", l)
			return &plan.Values{Outputs: input.Columns()}
		}
	}
	c.note("dropped a condition that is always true")
	return filtered(input, open)
}

func (c *Context) foldAll(exprs []expr.Expr) (folded []expr.Expr, changed bool) {
	folded = exprs
	for i, e := range exprs {
		if f := c.fold(e); f != e {
			if !changed {
				folded, changed = slices.Clone(exprs), true
			}
			folded[i] = f
			c.note("%s is %s", e, f)
		}
	}
	return folded, changed
}

// fold is [expr.Fold] throughout e, and for stable calls too if the plan serves one query.
func (c *Context) fold(e expr.Expr) expr.Expr {
	call, ok := expr.MapArguments(e, c.fold).(*expr.Call)
	if !ok {
		return e
	}
	if c.options.reusable {
		return expr.Fold(call)
	}
	if volatile(call) || slices.ContainsFunc(call.Arguments(), func(a expr.Expr) bool { return !isLiteral(a) }) {
		return call
	}
	var values []column.Value
	for _, a := range call.Arguments() {
		values = append(values, a.(*expr.Literal).Value())
	}
	value, err := call.Apply(values...)
	if err != nil {
		return call
	}
	return expr.NewLiteral(call.Type(), value)
}
