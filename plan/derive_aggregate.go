package plan

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/sortprops"
)

// Derive implements [Deriver]. No definition crosses an aggregate: it states what it can prove of
// its own outputs.
func (a *Aggregate) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	in, keys := inputs[0], Exprs(a.Outputs[:len(a.Keys)])
	facts := in.ValuesOf(a.Keys, a.Outputs).WithKey(keys...)
	domains := make(map[*expr.Column]expr.Domain, len(a.Calls))
	for i, call := range a.Calls {
		domains[a.Outputs[len(keys)+i]] = aggregateDomain(call, in, len(keys) > 0)
	}
	if facts = facts.WithDomains(domains); len(a.Runs) == 0 {
		return facts
	}
	runs := make([]expr.Expr, len(a.Runs))
	for i, position := range a.Runs {
		runs[i] = keys[position]
	}
	facts = facts.WithGrouping(runs...).WithOrdering(in.OrderingsOf(a.RunKeys(), runs)...)
	for i, call := range a.Calls {
		// Where each group is a stretch of the input, a value from each keeps the input's order.
		if c := a.Outputs[len(keys)+i]; len(runs) == len(keys) && call.Overload.Extreme != expr.Unordered && domains[c].NotNull {
			facts = facts.WithOrdering(in.OrderingsOf(call.Arguments, []expr.Expr{c})...)
		}
	}
	return facts
}

// aggregateDomain bounds a call's result; occupied says that no group or frame is empty.
func aggregateDomain(call groups.Call, in *sortprops.Facts, occupied bool) expr.Domain {
	p := call.Overload.Properties
	if p.Counts {
		return expr.Domain{NotNull: true, Min: column.IntValue(0)}
	}
	if p.Extreme == expr.Unordered && !p.Sums {
		return expr.Domain{}
	}
	d := in.Domain(call.Arguments[0])
	if d.NotNull = d.NotNull && occupied && call.Filter == nil; !p.Sums {
		return d
	}
	if t := call.Arguments[0].Type(); expr.IsNumeric(t) && d.NotNaN && d.AtLeast(zeroOf(t)) {
		return expr.Domain{NotNull: d.NotNull, NotNaN: true, Min: zeroOf(call.Type())}
	}
	return expr.Domain{NotNull: d.NotNull}
}

func zeroOf(t arrow.DataType) column.Value {
	if column.KindOf(t).IsFloat() {
		return column.FloatValue(0)
	}
	return column.IntValue(0)
}
