package rules

import (
	"iter"
	"slices"
	"sync"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// wish gives the ordering that someone above would like. It guides the search for variants, and
// proves nothing; few nodes need it, so it is computed on demand.
type wish func() sortprops.Ordering

func wishFor(o sortprops.Ordering) wish { return func() sortprops.Ordering { return o } }

// through restates a wish for a node's input, up to the first key that f or the input cannot give.
func (w wish) through(input plan.Node, restater func() func(expr.Expr) expr.Expr) wish {
	return sync.OnceValue(func() (o sortprops.Ordering) {
		columns, restate := plan.SetOf(input.Columns()), restater()
		for _, key := range w() {
			e := restate(key.Expr)
			if e == nil || volatile(e) || !columns.Covers(e) {
				break
			}
			o = append(o, key.On(e))
		}
		return o
	})
}

func (w wish) within(input plan.Node) wish {
	return w.through(input, func() func(expr.Expr) expr.Expr { return func(e expr.Expr) expr.Expr { return e } })
}

// unguarded is within for the input of a node that drops rows. A variant may evaluate the wish, so
// it ends before a key that could fail on those.
func (c *Context) unguarded(w wish, input plan.Node) wish {
	return w.through(input, func() func(expr.Expr) expr.Expr {
		columns := plan.SetOf(input.Columns())
		return func(e expr.Expr) expr.Expr {
			if columns.Covers(e) && c.Facts(input).CannotFail(e) {
				return e
			}
			return nil
		}
	})
}

// mostVariants bounds the variants of one node that are tried.
const mostVariants = 48

// variants gives n, then plans with n's rows and columns in other sequences, at little extra cost:
// reading backwards, merging instead of concatenating, swapping a join, choosing an enforcer's keys.
// Each is valid; the caller asks the prover which order it has.
func (c *Context) variants(n plan.Node, w wish) iter.Seq[plan.Node] {
	return func(yield func(plan.Node) bool) {
		tried := 0
		if yield(n) {
			c.rearrange(n, w, func(v plan.Node) bool {
				tried++
				return tried <= mostVariants && (!c.Met(v) || yield(v))
			})
		}
	}
}

// rearrange offers the other variants of n, whose own requirements may be unmet, until offer
// returns false.
func (c *Context) rearrange(n plan.Node, w wish, offer func(plan.Node) bool) {
	// above offers what build makes of each other variant of an input.
	above := func(input plan.Node, w wish, build func(plan.Node) plan.Node) bool {
		for v := range c.variants(input, w) {
			if v != input && !offer(build(v)) {
				return false
			}
		}
		return true
	}
	same := func(v plan.Node) plan.Node { return on(n, v) }
	refit := func(v plan.Node) plan.Node { return c.refitted(n, v) }
	switch n := n.(type) {
	case *plan.Scan:
		c.rearrangeScan(n, offer)
	case *plan.Union:
		if merged := c.merged(n, w()); merged != nil {
			offer(merged)
		}
	case *plan.Filter:
		above(n.Input, c.unguarded(w, n.Input), same)
	case *plan.Project:
		above(n.Input, w.through(n.Input, func() func(expr.Expr) expr.Expr { return c.inliner(n.Definitions()) }), same)
	case *plan.DistinctOn:
		if len(n.Within) > 0 {
			above(n.Input, func() sortprops.Ordering { return slices.Concat(c.unguarded(w, n.Input)(), n.Within) }, refit)
		}
	case *plan.PartialSort:
		if n.Count == 0 {
			above(n.Input, w, same)
		}
	case *plan.Sort:
		if n.Enforcer && len(w()) > 0 {
			offer(&plan.Sort{Input: n.Input, Keys: c.Facts(n.Input).Reduce(nil, slices.Concat(w(), n.Keys)), Enforcer: true})
		}
	case *plan.Aggregate:
		if len(n.Keys) > 0 && (len(n.Within) > 0 || !dependsOnOrder(n.Calls)) {
			keys := w.through(n.Input, func() func(expr.Expr) expr.Expr { return c.inliner(keyDefinitions(n)) })
			above(n.Input, func() sortprops.Ordering { return slices.Concat(keys(), n.Within) },
				func(v plan.Node) plan.Node {
					if len(n.Within) > 0 {
						v = refit(v).Inputs()[0]
					}
					return c.streamed(n, v)
				})
		}
	case *plan.Window:
		if len(n.Order) > 0 || !windowDependsOnOrder(n) {
			above(n.Input, w.within(n.Input), refit)
		}
	case *plan.Join:
		leftSide := func(j *plan.Join) bool {
			return j.Kind.PadsLeft() || above(j.Left, c.unguarded(w, j.Left), func(v plan.Node) plan.Node { return c.joined(j, v) })
		}
		if swapped := swap(n); leftSide(n) && c.Has(SwappedJoin) && swapped != nil && affordable(swapped) && offer(swapped) {
			leftSide(swapped)
		}
	}
}

// best gives the first variant of n that has the longest prefix of an ordering.
func (c *Context) best(n plan.Node, o sortprops.Ordering) (best plan.Node, proof sortprops.Proof) {
	for v := range c.variants(n, wishFor(o)) {
		if p := c.Facts(v).Prove(o); best == nil || p.Satisfied > proof.Satisfied {
			best, proof = v, p
		}
		if proof.Holds() {
			break
		}
	}
	return best, proof
}

// pinned gives n with the keys of its enforcers final, because a node above now relies on them.
func pinned(n plan.Node) plan.Node {
	if s, ok := n.(*plan.Sort); ok {
		if s.Enforcer {
			return &plan.Sort{Input: s.Input, Keys: s.Keys}
		}
		return n
	}
	return plan.MapInputs(n, func(_ int, input plan.Node) plan.Node { return pinned(input) })
}

func withoutEnforcer(n plan.Node) plan.Node {
	if s, ok := n.(*plan.Sort); ok && s.Enforcer {
		return s.Input
	}
	return n
}

// differences says in words how a variant differs from the plan that it came from.
func differences(original, variant plan.Node) []string {
	before := map[string]bool{}
	label := func(n plan.Node) string { return n.Op() + " " + n.Detail() }
	plan.Walk(original, func(n plan.Node) { before[label(n)] = true })
	var lines []string
	plan.Walk(variant, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); !before[label(n)] && (!ok || scan.Request.Partitions == nil) {
			before[label(n)] = true
			lines = append(lines, "to get this order, the plan uses "+label(n))
		}
	})
	return lines
}
