package rules

import (
	"maps"
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// The rules for columns that nothing uses.
var (
	PruneColumns = Rule{
		Name: "prune-columns",
		Doc:  "Neither reads nor computes a column that nothing above uses.",
		Plan: pruning(false),
	}
	NarrowRows = Rule{
		Name: "narrow-rows",
		Doc:  "Prunes again, and drops columns that have served their purpose before a sort or a join holds them.",
		Plan: pruning(true),
	}
)

type pruner struct {
	*Context
	narrows bool
}

func pruning(narrows bool) func(*Context, plan.Node) plan.Node {
	return func(c *Context, root plan.Node) plan.Node {
		return c.keepingProofs(root, func() plan.Node { return pruner{c, narrows}.prune(root, plan.SetOf(root.Columns())) })
	}
}

// prune gives n with at least the needed columns. It may change the set.
func (c pruner) prune(n plan.Node, needed plan.ColumnSet) plan.Node {
	holdsRows := false
	switch node := n.(type) {
	case *plan.Scan:
		return c.pruneScan(node, needed)
	case *plan.Union:
		return c.pruneUnion(node, needed)
	case *plan.Project:
		if outputs := used(node.Outputs, node.Outputs, needed); len(outputs) < len(node.Outputs) {
			n = &plan.Project{Input: node.Input, Outputs: outputs, Exprs: used(node.Exprs, node.Outputs, needed)}
		}
		clear(needed)
	case *plan.Aggregate:
		results := node.Outputs[len(node.Keys):]
		if calls := used(node.Calls, results, needed); len(calls) < len(results) {
			a := *node
			a.Calls, a.Outputs = calls, slices.Concat(node.Outputs[:len(node.Keys)], used(results, results, needed))
			n = &a
		}
		clear(needed)
	case *plan.Window:
		if calls := used(node.Calls, node.Outputs, needed); len(calls) == 0 {
			c.note("dropped a window whose results nothing uses")
			return c.prune(withoutEnforcer(node.Input), needed)
		} else if len(calls) < len(node.Calls) {
			w := *node
			w.Calls, w.Outputs = calls, used(node.Outputs, node.Outputs, needed)
			n = &w
		}
	case *plan.Join:
		for input, output := range node.Padded {
			needed[input] = needed[output]
		}
		holdsRows = true
	case *plan.Sort, *plan.TopK, *plan.PartialSort:
		holdsRows = true
	case *plan.Filter, *plan.Limit, *plan.DistinctOn:
	default:
		// What an unknown node does with its inputs' columns is unknown.
		return plan.MapInputs(n, func(_ int, input plan.Node) plan.Node {
			columns := input.Columns()
			return withColumns(c.prune(input, plan.SetOf(columns)), columns)
		})
	}
	needed.Add(n.Expressions()...)
	return plan.MapInputs(n, func(_ int, input plan.Node) plan.Node {
		if !holdsRows {
			return c.prune(input, needed)
		}
		input = c.prune(input, maps.Clone(needed))
		columns := input.Columns()
		if kept := used(columns, columns, needed); c.narrows && len(kept) < len(columns) {
			c.note("drops %d columns before %s holds the rows", len(columns)-len(kept), n.Op())
			return plan.Keep(input, kept)
		}
		return input
	})
}

// used gives the items whose columns are needed.
func used[T any](items []T, columns []*expr.Column, needed plan.ColumnSet) []T {
	if !slices.ContainsFunc(columns, func(c *expr.Column) bool { return !needed[c] }) {
		return items
	}
	kept := []T{}
	for i, item := range items {
		if needed[columns[i]] {
			kept = append(kept, item)
		}
	}
	return kept
}

func (c pruner) pruneScan(s *plan.Scan, needed plan.ColumnSet) plan.Node {
	fields := used(s.Request.Fields, s.Columns(), needed)
	if len(fields) == len(s.Request.Fields) {
		return s
	}
	c.note("reads %d of the %d columns of %s", len(fields), len(s.All), expr.QuoteName(s.Request.Table))
	pruned := *s
	pruned.Request.Fields = fields
	return &pruned
}

func (c pruner) pruneUnion(u *plan.Union, needed plan.ColumnSet) plan.Node {
	needed.Add(u.Order.Exprs()...)
	if outputs := used(u.Outputs, u.Outputs, needed); len(outputs) < len(u.Outputs) {
		pruned := &plan.Union{Branches: u.Branches, Outputs: outputs, Order: u.Order}
		for _, sources := range u.Sources {
			pruned.Sources = append(pruned.Sources, used(sources, u.Outputs, needed))
		}
		u = pruned
	}
	return plan.MapInputs(u, func(b int, branch plan.Node) plan.Node { return c.prune(branch, plan.SetOf(u.Sources[b])) })
}
