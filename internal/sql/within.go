package sql

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// need notes an order that a call asks for, and gives its place in orders. An order serves its prefixes.
func (a *aggregation) need(order sortprops.Ordering) int {
	for i, known := range a.orders {
		if shared := min(len(order), len(known)); slices.EqualFunc(order[:shared], known[:shared], sameKey) {
			a.orders[i] = append(known, order[shared:]...)
			return i
		}
	}
	a.orders = append(a.orders, order)
	return len(a.orders) - 1
}

// oneOrder gives an order within groups that serves all the calls of a block. If they ask for
// several, each row is copied once for each, a call reads only the copies of its order, and that
// order's keys are null in the others.
func (b *binder) oneOrder(k *block) (within sortprops.Ordering) {
	a := &k.aggregation
	if len(a.orders) == 1 {
		return a.orders[0]
	}
	copies := &plan.Values{Outputs: []*expr.Column{expr.NewColumn("copy", arrow.PrimitiveTypes.Int32)}}
	isCopy := make([]expr.Expr, len(a.orders))
	for i, order := range a.orders {
		b.countJoin(k)
		number := expr.Int(int64(i))
		copies.Rows, isCopy[i] = append(copies.Rows, []expr.Expr{number}), b.call(nowhere, "=", copies.Outputs[0], number)
		within = append(within, order.Map(func(e expr.Expr) expr.Expr { return b.call(nowhere, "case", isCopy[i], e, null) })...)
	}
	for i, call := range a.calls {
		if a.calls[i].Filter = isCopy[a.orderOf[i]]; call.Filter != nil {
			a.calls[i].Filter = b.call(nowhere, "and", isCopy[a.orderOf[i]], call.Filter)
		}
	}
	k.node = plan.NewJoin(plan.InnerJoin, k.node, copies)
	return within
}

func takesWithinGroup(name string) bool {
	return name == "percentile_cont" || name == "percentile_disc"
}

// orderedSet gives the arguments of f(direct) WITHIN GROUP (ORDER BY x), which the catalog knows as f(x, direct).
func (b *binder) orderedSet(f *ast.FuncCall, name string, direct []expr.Expr, order sortprops.Ordering) []expr.Expr {
	at := f.Location
	switch {
	case !takesWithinGroup(name):
		panic(b.invalid(at, "%s does not take WITHIN GROUP", name))
	case len(order) > 1:
		panic(b.invalid(at, "%s takes one key in WITHIN GROUP", name))
	case order[0].Descending && (name != "percentile_cont" || len(direct) != 1):
		panic(b.unsupported(at, name+" in descending order"))
	case order[0].Descending:
		fraction := b.constantValue(f.Args[0], "a fraction", direct[0], arrow.PrimitiveTypes.Float64)
		if !fraction.IsNull() {
			direct[0] = expr.Float(1 - fraction.Float())
		}
	}
	return append(order.Exprs(), direct...)
}
