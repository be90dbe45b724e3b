package rules

import (
	"slices"

	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
)

// DropUnobservedSorts is the rule drop-unobserved-sorts.
var DropUnobservedSorts = Rule{
	Name: "drop-unobserved-sorts",
	Doc:  "Drops a sort whose order neither the result, a limit nor any operator can see.",
	Plan: whereUnobserved(func(c *Context, n plan.Node) plan.Node {
		for {
			s, ok := n.(*plan.Sort)
			if !ok {
				return n
			}
			c.note("dropped the sort by %s: nothing above it sees the order", s.Keys)
			n = s.Input
		}
	}),
}

// whereUnobserved makes a rule that rewrites, from the top, each node whose sequence of rows does
// not matter.
func whereUnobserved(rewrite func(*Context, plan.Node) plan.Node) func(*Context, plan.Node) plan.Node {
	var descend func(c *Context, n plan.Node, observed bool) plan.Node
	descend = func(c *Context, n plan.Node, observed bool) plan.Node {
		if !observed {
			n = rewrite(c, n)
		}
		return plan.MapInputs(n, func(i int, input plan.Node) plan.Node {
			if below := withoutEnforcer(input); below != input && takesRowsAsTheyCome(n) {
				return on(input, descend(c, below, true))
			}
			return descend(c, input, observes(n, i, observed))
		})
	}
	return func(c *Context, root plan.Node) plan.Node { return descend(c, root, true) }
}

// observes reports whether the sequence of an input matters, given whether that of n's output does.
func observes(n plan.Node, input int, observed bool) bool {
	switch n := n.(type) {
	case *plan.Sort, *plan.TopK:
		return false
	case *plan.Filter, *plan.Project:
		return observed
	case *plan.Union:
		return observed || len(n.Order) > 0
	case *plan.Join:
		return observed && (input == 0 || n.Kind.KeepsRight()) || len(n.Order) > 0
	case *plan.Aggregate:
		return len(n.Runs)+len(n.Within) > 0 || dependsOnOrder(n.Calls)
	}
	return true
}

// takesRowsAsTheyCome reports whether n sees the sequence of each group's rows, and names none. Its
// enforcer only gathers the groups, so a subquery's ORDER BY decides.
func takesRowsAsTheyCome(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.DistinctOn:
		return len(n.Within) == 0
	case *plan.Window:
		return len(n.Order) == 0 && windowDependsOnOrder(n)
	}
	return false
}

func dependsOnOrder(calls []groups.Call) bool {
	return slices.ContainsFunc(calls, func(call groups.Call) bool { return !call.Overload.IgnoresOrder })
}
