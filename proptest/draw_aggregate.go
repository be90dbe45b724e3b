package proptest

import (
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// argument draws an expression, often of a key that may be in order.
func (g *generator) argument(d draft) expr.Expr {
	if len(d.likely) == 0 || g.percent(55) {
		return g.expression(d.relation)
	}
	k := pick(g.choices, pick(g.choices, d.likely...)...)
	return pick(g.choices, k, k, g.transformKey(d.relation, k)).Expr
}

var aggregateNames = sync.OnceValue(func() []string {
	return mapped(groups.Builtins().Functions(), func(f *groups.Function) string { return f.Name })
})

func (g *generator) aggregateCall(d draft) groups.Call {
	name := pick(g.choices, "count", "min", "max", "sum", "sum", "avg", "array_agg", "string_agg")
	if g.percent(30) {
		name = pick(g.choices, aggregateNames()...)
	}
	e := g.argument(d)
	call, _ := groups.Builtins().Bind(g.binder, "count", nil)
	for attempt := range 5 {
		var arguments []expr.Expr
		switch attempt {
		case 0:
			arguments = []expr.Expr{e}
		case 1:
			arguments = []expr.Expr{e, g.expression(d.relation)}
		case 2:
			arguments = []expr.Expr{e, expr.Float(pick(g.choices, 0.5, 0.25, 0, 1, 0.9))}
		case 3:
			arguments = []expr.Expr{g.test(d.relation, e)}
		default:
			arguments = []expr.Expr{g.cast(e, textType), expr.Text(",")}
		}
		if bound, err := groups.Builtins().Bind(g.binder, name, arguments); err == nil && !g.percent(3) {
			call = bound
			break
		}
	}
	if call.Distinct = len(call.Arguments) > 0 && g.percent(12); g.percent(12) {
		call.Filter = g.condition(d.relation)
	}
	return call
}

// extremes asks only for least and greatest values, which the ends of an ordered input can answer.
func (g *generator) extremes(d draft) draft {
	if len(d.likely) == 0 || g.percent(60) {
		return g.aggregate(d)
	}
	var calls []groups.Call
	for range g.between(1, 2) {
		k := pick(g.choices, d.likely...)[0]
		call, err := groups.Builtins().Bind(g.binder, pick(g.choices, "min", "max"), []expr.Expr{pick(g.choices, k, g.transformKey(d.relation, k)).Expr})
		if err != nil {
			return d
		}
		calls = append(calls, call)
	}
	return g.draft(plan.NewAggregate(d.node, nil, calls))
}

func (g *generator) aggregate(d draft) draft {
	keys, within := g.groupedOrdering(d, 0)
	var calls []groups.Call
	add := func() { calls = append(calls, g.aggregateCall(d)) }
	if g.repeat(60, 3, add); len(keys)+len(calls) == 0 {
		add()
	}
	a := plan.NewAggregate(d.node, keys, calls)
	a.Outputs = mapped(a.Outputs, func(c *expr.Column) *expr.Column { return expr.NewColumn(g.name(), c.Type()) })
	if slices.ContainsFunc(calls, func(c groups.Call) bool { return !c.Overload.IgnoresOrder }) {
		if within = g.decisive(d, within); len(within) > 0 && !g.percent(30) {
			a = a.Ordered(within)
		} else if len(within) > 0 {
			a.Input = &plan.Sort{Input: d.node, Keys: within}
		}
	}
	likely := []sortprops.Ordering{sortprops.Ascending(a.Outputs...), sortprops.Ascending(a.Outputs[len(keys):]...)}
	for _, o := range d.likely {
		var follows sortprops.Ordering
		for _, k := range o {
			mentioned := plan.ColumnSet{}
			mentioned.Add(k.Expr)
			for i, key := range keys {
				if mentioned.Covers(key) {
					follows = append(follows, k.On(a.Outputs[i]))
				}
			}
		}
		likely = append(likely, follows, follows)
	}
	return g.draft(a, likely...)
}

func (g *generator) window(d draft) draft {
	if len(d.rows) > 200 || len(d.columns) > 10 {
		return d
	}
	partition, order := g.groupedOrdering(d, 0)
	if g.percent(35) {
		order = order[:min(len(order), g.below(2))]
	}
	var calls []plan.WindowCall
	var outputs []*expr.Column
	for range pick(g.choices, 1, 1, 2, 3) {
		end := g.begin()
		call, t := g.windowCall(d, order)
		calls, outputs = append(calls, call), append(outputs, expr.NewColumn(g.name(), t))
		end()
	}
	if slices.ContainsFunc(calls, tellsPeersApart) && !slices.ContainsFunc(calls, func(c plan.WindowCall) bool {
		return c.Frame.Start.Key != nil || c.Frame.End.Key != nil
	}) {
		order = g.decisive(d, order)
	}
	grouped := sortprops.Ascending(partition...)
	result := slices.Concat(grouped, sortprops.Ordering{g.direction(outputs[0])}, order)
	return g.draft(plan.NewWindow(d.node, partition, order, calls, outputs), append(slices.Clip(d.likely), slices.Concat(grouped, order), result, result)...)
}

func (g *generator) windowCall(d draft, order sortprops.Ordering) (plan.WindowCall, arrow.DataType) {
	call := plan.WindowCall{Frame: plan.DefaultFrame()}
	if g.percent(60) {
		call.Function = plan.WindowFunction(g.between(int(plan.RowNumber), int(plan.NthValue)))
	}
	if call.Function.UsesFrame() && g.percent(70) {
		call.Frame = g.frame(order)
	}
	count := func(from, to int) expr.Expr {
		if g.percent(3) {
			return expr.NewLiteral(primitive.Int64, column.Value{})
		}
		return expr.NewLiteral(primitive.Int64, column.IntValue(int64(g.between(from, to))))
	}
	switch call.Function {
	case plan.WindowAggregate:
		call.Aggregate = g.aggregateCall(d)
		call.Aggregate.Distinct = false
		return call, call.Aggregate.Type()
	case plan.RowNumber, plan.Rank, plan.DenseRank:
		return call, primitive.Int64
	case plan.PercentRank, plan.CumeDist:
		return call, primitive.Float64
	case plan.NTile:
		call.Arguments = []expr.Expr{count(1, 5)}
		return call, primitive.Int64
	}
	value := g.argument(d)
	switch call.Arguments = []expr.Expr{value}; call.Function {
	case plan.Lag, plan.Lead:
		distance := count(-1, 3)
		if varying := g.cast(g.fn("%", g.column(d.relation), expr.Int(3)), primitive.Int64); varying != nil && g.percent(20) {
			distance = varying
		}
		call.Arguments = append(call.Arguments, distance, g.partner(d.relation, value))
	case plan.NthValue:
		call.Arguments = append(call.Arguments, count(1, 3))
	}
	return call, value.Type()
}

func (g *generator) frame(order sortprops.Ordering) plan.Frame {
	f := plan.Frame{Unit: pick(g.choices, plan.RowsFrame, plan.RangeFrame, plan.GroupsFrame)}
	if len(order) == 0 && f.Unit == plan.GroupsFrame {
		f.Unit = plan.RangeFrame
	}
	start := plan.BoundKind(g.between(int(plan.UnboundedPreceding), int(plan.Following)))
	end := plan.BoundKind(g.between(int(max(start, plan.Preceding)), int(plan.UnboundedFollowing)))
	f.Start, f.End = g.bound(f.Unit, start, order), g.bound(f.Unit, end, order)
	if g.percent(20) {
		f.Exclude = pick(g.choices, plan.ExcludeCurrentRow, plan.ExcludeGroup, plan.ExcludeTies)
	}
	return f
}

func (g *generator) bound(unit plan.FrameUnit, kind plan.BoundKind, order sortprops.Ordering) plan.Bound {
	if kind != plan.Preceding && kind != plan.Following {
		return plan.Bound{Kind: kind}
	}
	distance := pick[int64](g.choices, 1, 1, 2, 3, 0, 10)
	if unit != plan.RangeFrame {
		return plan.Bound{Kind: kind, Count: pick(g.choices, distance, distance, distance, distance, 1<<63-1)}
	}
	if len(order) == 1 && expr.VolatilityOf(order[0].Expr) != expr.Volatile {
		operator, offset := "+", expr.Expr(expr.Int(distance))
		if (kind == plan.Preceding) != order[0].Descending {
			operator = "-"
		}
		if id := order[0].Expr.Type().ID(); id == arrow.TIMESTAMP || id == arrow.DATE32 {
			offset = g.span()
		}
		if limit := g.fn(operator, order[0].Expr, offset); limit != nil {
			if key := g.cast(order[0].Expr, limit.Type()); key != nil && expr.Converts(order[0].Expr, limit.Type()) {
				return plan.Bound{Kind: kind, Key: key, Limit: limit}
			}
		}
	}
	return plan.Bound{Kind: plan.CurrentRow}
}
