package rules

import (
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// ReadExtremes is the rule read-extremes.
var ReadExtremes = Rule{
	Name:  "read-extremes",
	Needs: InputOrder,
	Doc:   "Answers min and max of ordered expressions from one row at each end of the table.",
	Visit: readExtremes,
}

func readExtremes(c *Context, n plan.Node) plan.Node {
	a, ok := n.(*plan.Aggregate)
	if !ok || len(a.Keys) > 0 || len(a.Calls) == 0 || len(a.Within) > 0 || !repeatable(a.Input) {
		return n
	}
	var ends []plan.Node
	var proofs []sortprops.Proof
	for _, call := range a.Calls {
		if call.Overload.Extreme == expr.Unordered || call.Filter != nil {
			return n
		}
		end, proof := c.end(copied(a.Input), sortprops.Key{Expr: call.Arguments[0], Descending: call.Overload.Extreme == expr.Increasing})
		if end == nil {
			return n
		}
		ends, proofs = append(ends, &plan.Limit{Input: end, Count: 1}), append(proofs, proof)
	}
	c.Changed(func() (summary string, reasons []string) {
		for _, proof := range proofs {
			reasons = append(reasons, proof.Derivation()...)
		}
		return "reads one row for each of " + expr.Join(a.Calls), reasons
	})
	if len(ends) == 1 {
		return on(a, ends[0])
	}
	// Each end is a row of the input, so the extremes of the ends are those of the input.
	columns := a.Input.Columns()
	union := &plan.Union{Branches: ends, Sources: slices.Repeat([][]*expr.Column{columns}, len(ends))}
	renamed := map[*expr.Column]expr.Expr{}
	for _, column := range columns {
		output := expr.ColumnFor(column.Name(), column)
		union.Outputs, renamed[column] = append(union.Outputs, output), output
	}
	over := &plan.Aggregate{Input: union, Calls: slices.Clone(a.Calls), Outputs: a.Outputs}
	for i, call := range a.Calls {
		over.Calls[i].Arguments = []expr.Expr{expr.Substitute(call.Arguments[0], renamed)}
	}
	return over
}

// end gives a variant of n whose first row has the first non-null value of a key, or nil.
func (c *Context) end(n plan.Node, key sortprops.Key) (plan.Node, sortprops.Proof) {
	o := sortprops.Ordering{key}
	best, proof := c.best(n, o)
	if !proof.Holds() {
		binder := expr.Binder{Catalog: builtin.Catalog(), Semantics: c.options.Semantics}
		if present, err := binder.Call("is_not_null", key.Expr); err == nil {
			best, proof = c.best(plan.NewFilter(n, present), o)
		}
	}
	if !proof.Holds() {
		return nil, proof
	}
	return best, proof
}

// repeatable reports whether n is a scan, filtered and projected, that gives the same rows twice.
func repeatable(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Scan:
		return n.Request.Limit == 0
	case *plan.Filter, *plan.Project:
		return !slices.ContainsFunc(n.Expressions(), volatile) && repeatable(n.Inputs()[0])
	}
	return false
}

// copied gives a repeatable plan again, to stand in another branch of a union.
func copied(n plan.Node) plan.Node {
	if s, ok := n.(*plan.Scan); ok {
		twin := *s
		return &twin
	}
	return on(n, copied(n.Inputs()[0]))
}
