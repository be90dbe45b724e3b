package rules

import (
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// MergeProjections is the rule merge-projections.
var MergeProjections = Rule{
	Name: "merge-projections",
	Doc:  "Makes one projection of two where either only renames, and drops one that does nothing.",
	Plan: bottomUp(mergeProjections),
}

func mergeProjections(c *Context, n plan.Node) plan.Node {
	outer, ok := n.(*plan.Project)
	if !ok {
		return n
	}
	if inner, ok := outer.Input.(*plan.Project); ok &&
		(renames(inner) || renames(outer) && !slices.ContainsFunc(inner.Exprs, volatile)) {
		definitions := inner.Definitions()
		c.note("merged two projections")
		outer = &plan.Project{Input: inner.Input, Outputs: outer.Outputs, Exprs: mapped(outer.Exprs, func(e expr.Expr) expr.Expr {
			return expr.Substitute(e, definitions)
		})}
	}
	if slices.Equal(outer.Outputs, outer.Input.Columns()) {
		c.note("dropped a projection that does nothing")
		return outer.Input
	}
	return outer
}

func renames(p *plan.Project) bool {
	return !slices.ContainsFunc(p.Exprs, func(e expr.Expr) bool {
		_, plain := e.(*expr.Column)
		return !plain
	})
}
