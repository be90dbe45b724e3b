package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// aggregation collects the GROUP BY keys and the aggregate calls of a block.
type aggregation struct {
	keys    expressionList
	calls   []groups.Call
	outputs []*expr.Column
	// byText finds the calls that may be the same as a new one.
	byText map[string][]int
	// orders are the different ones in which calls must see their rows, and orderOf tells each
	// call's. A call that needs none goes with the first.
	orders  []sortprops.Ordering
	orderOf []int
}

// groupBy binds the keys. A bare name means a column of FROM before an output, unlike in ORDER BY.
func (b *binder) groupBy(nodes []*ast.Node, k *block) {
	for _, n := range nodes {
		if row := n.GetRowExpr(); row.GetRowFormat() == ast.CoercionForm_COERCE_IMPLICIT_CAST {
			b.groupBy(row.Args, k)
			continue
		}
		if n.GetGroupingSet().GetKind() == ast.GroupingSetKind_GROUPING_SET_EMPTY {
			continue
		}
		in, i := k.clause("GROUP BY", beforeAggregate), absent
		if name, bare := bareName(n); !bare || !k.scope.spells(name.text) &&
			(k.outputs.names.exact(name.text) != absent || b.findField(k.scope.sources, name, false).source == nil) {
			i = b.output(n, in)
		}
		var key expr.Expr
		if i == absent {
			key = b.expression(n, in)
		} else {
			key = k.outputs.items[i]
			b.computeBeforeGrouping(key, n, k)
		}
		b.sortable(func() position { return place(n) }, "GROUP BY", key)
		k.aggregation.keys.add(key)
	}
}

// computeBeforeGrouping makes an output fit to be a key, which n names.
func (b *binder) computeBeforeGrouping(key expr.Expr, n *ast.Node, k *block) {
	if len(k.aggregation.outputs)+len(k.windows.nodes)+len(k.attachments) == 0 {
		return
	}
	reads := plan.ColumnSet{}
	reads.Add(key)
	read := func(c *expr.Column) bool { return reads[c] }
	for _, a := range slices.Backward(k.attachments) {
		if slices.ContainsFunc(a.outputs(), read) {
			a.stage = beforeAggregate
			reads.Add(a.reads()...)
		}
	}
	if slices.ContainsFunc(k.aggregation.outputs, read) ||
		slices.ContainsFunc(k.windows.nodes, func(w *plan.Window) bool { return slices.ContainsFunc(w.Outputs, read) }) {
		panic(b.invalid(place(n), "an aggregate or a window function is not allowed in GROUP BY"))
	}
}

// groupedCall gives the column of an aggregate without OVER.
func (b *binder) groupedCall(f *ast.FuncCall, name string, in *clause) expr.Expr {
	if in.stage == beforeAggregate {
		e := b.invalid(f.Location, "an aggregate is not allowed in %s", in.name)
		if in.name == "WHERE" {
			e.hint("use HAVING")
		}
		panic(e)
	}
	a := &in.block.aggregation
	call, order := b.aggregateCall(f, name, in.block.clause("the arguments of an aggregate", beforeAggregate))
	nth := 0
	if len(order) > 0 && !call.Overload.IgnoresOrder {
		nth = a.need(order)
	}
	text := call.String()
	for _, i := range a.byText[text] {
		if sameCall(a.calls[i], call) && a.orderOf[i] == nth {
			return a.outputs[i]
		}
	}
	if a.byText == nil {
		a.byText = map[string][]int{}
	}
	a.byText[text] = append(a.byText[text], len(a.calls))
	a.orderOf = append(a.orderOf, nth)
	a.calls, a.outputs = append(a.calls, call), append(a.outputs, expr.NewColumn(text, call.Type()))
	return a.outputs[len(a.outputs)-1]
}

// sameValue reports whether two expressions, which may be nil, always have one value.
func sameValue(a, b expr.Expr) bool {
	return a == b || a != nil && b != nil && expr.Equal(a, b) && expr.VolatilityOf(a) != expr.Volatile
}

func sameCall(a, b groups.Call) bool {
	return a.Function == b.Function && a.Distinct == b.Distinct && sameValue(a.Filter, b.Filter) &&
		slices.EqualFunc(a.Arguments, b.Arguments, sameValue)
}

// aggregateCall binds an aggregate, and the order in which it is to see its rows.
func (b *binder) aggregateCall(f *ast.FuncCall, name string, in *clause) (groups.Call, sortprops.Ordering) {
	at := f.Location
	arguments, order := b.expressions(f.Args, in), b.ordering(f.AggOrder, in)
	if f.AggWithinGroup {
		arguments, order = b.orderedSet(f, name, arguments, order), nil
	} else if takesWithinGroup(name) && len(arguments) == 1 {
		panic(b.invalid(at, "%s needs WITHIN GROUP (ORDER BY ...)", name))
	} else if len(arguments) == 0 && !f.AggStar && name == "count" {
		panic(b.invalid(at, "count needs an argument").hint("count(*) counts rows"))
	}
	call := b.bindAggregate(at, name, arguments...)
	if call.Distinct = f.AggDistinct; call.Distinct {
		b.sortable(func() position { return at }, "DISTINCT", arguments...)
		for _, key := range order {
			if !slices.ContainsFunc(arguments, func(e expr.Expr) bool { return expr.Equal(e, key.Expr) }) {
				panic(b.invalid(at, "with DISTINCT, an aggregate can be ordered only by its arguments"))
			}
		}
	}
	if f.AggFilter != nil {
		call.Filter = b.condition(f.AggFilter, "FILTER", b.expression(f.AggFilter, in))
	}
	return call, order
}

func (b *binder) bindAggregate(at position, name string, arguments ...expr.Expr) groups.Call {
	call, err := b.Aggregates.Bind(b.Binder, name, arguments)
	b.check(at, err)
	return call
}

// aggregate groups the rows of a block, and gives the function that rewrites an expression to read the groups.
func (b *binder) aggregate(k *block, s *ast.SelectStmt) func(expr.Expr) expr.Expr {
	a, c := &k.aggregation, k.correlation
	if c != nil && len(c.conditions) > 0 {
		b.needEqualities(c, "an aggregate")
		if len(a.keys.items) == 0 {
			c.empty = b.valueOverNoRows(k, s)
		}
		for _, key := range c.keys {
			a.keys.add(key)
		}
	}
	keys := a.keys.items
	var within sortprops.Ordering
	if len(a.orders) > 0 {
		// The sort below evaluates the keys too.
		keys = mapped(keys, func(e expr.Expr) expr.Expr { return b.stable(e, k.clause("GROUP BY", beforeAggregate)) })
		b.attach(k, beforeAggregate, unchanged)
		within = b.oneOrder(k)
	}
	ungrouped := plan.SetOf(k.node.Columns())
	node := plan.NewAggregate(k.node, keys, nil)
	node.Calls, node.Outputs = a.calls, append(node.Outputs, a.outputs...)
	if len(within) > 0 {
		node = node.Ordered(within)
	}
	k.node = node
	rewrite := func(e expr.Expr) expr.Expr {
		return expr.Replace(e, func(e expr.Expr) expr.Expr {
			if _, constant := e.(*expr.Literal); constant {
				return e
			}
			if i := a.keys.index(e); i != absent {
				return node.Outputs[i]
			}
			if c, ok := e.(*expr.Column); ok && ungrouped[c] {
				panic(b.invalid(k.placeOf(c), "column %q must be in GROUP BY or in an aggregate", c.Name()))
			}
			return nil
		})
	}
	if c != nil {
		c.keys = mapped(c.keys, rewrite)
	}
	return rewrite
}

// placeOf finds where a block first names a column or, failing that, has a *.
func (k *block) placeOf(c *expr.Column) position {
	at := nowhere
	for _, m := range k.mentions {
		if m.value == expr.Expr(c) {
			return m.at
		}
		if m.value == nil {
			at = m.at
		}
	}
	return at
}
