package sql

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// The bits of WindowDef.FrameOptions. The bit of each kind of end follows that of the same kind of start.
const (
	frameWritten = 1 << iota
	_
	frameRows
	frameGroups
	_
	startUnboundedPreceding
	_
	startUnboundedFollowing
	_
	_
	_
	startPreceding
	_
	startFollowing
	_
	excludeCurrentRow
	excludeGroup
	excludeTies
)

func (b *binder) frame(d *ast.WindowDef, order sortprops.Ordering) plan.Frame {
	frame, options := plan.DefaultFrame(), d.FrameOptions
	if options&frameWritten == 0 {
		return frame
	}
	switch {
	case options&frameRows != 0:
		frame.Unit = plan.RowsFrame
	case options&frameGroups != 0 && len(order) == 0:
		panic(b.invalid(d.Location, "a GROUPS frame needs ORDER BY"))
	case options&frameGroups != 0:
		frame.Unit = plan.GroupsFrame
	}
	switch {
	case options&excludeCurrentRow != 0:
		frame.Exclude = plan.ExcludeCurrentRow
	case options&excludeGroup != 0:
		frame.Exclude = plan.ExcludeGroup
	case options&excludeTies != 0:
		frame.Exclude = plan.ExcludeTies
	}
	frame.Start = b.frameBound(frame.Unit, options, d.StartOffset, order)
	frame.End = b.frameBound(frame.Unit, options>>1, d.EndOffset, order)
	return frame
}

func (b *binder) frameBound(unit plan.FrameUnit, options int32, distance *ast.Node, order sortprops.Ordering) plan.Bound {
	var bound plan.Bound
	switch {
	case options&startUnboundedPreceding != 0:
		return plan.Bound{Kind: plan.UnboundedPreceding}
	case options&startUnboundedFollowing != 0:
		return plan.Bound{Kind: plan.UnboundedFollowing}
	case options&startPreceding != 0:
		bound.Kind = plan.Preceding
	case options&startFollowing != 0:
		bound.Kind = plan.Following
	default:
		return plan.Bound{Kind: plan.CurrentRow}
	}
	if unit != plan.RangeFrame {
		if bound.Count = b.count(distance, "a frame's distance"); bound.Count == plan.NoLimit {
			panic(b.invalid(place(distance), "a frame's distance must not be null"))
		}
		return bound
	}
	at := place(distance)
	if len(order) != 1 {
		panic(b.invalid(at, "RANGE with a distance needs exactly one key in ORDER BY"))
	}
	key, span := b.rangeOperands(order[0].Expr, distance)
	operator := "+"
	if (bound.Kind == plan.Preceding) != order[0].Descending {
		operator = "-"
	}
	bound.Limit = b.call(at, operator, key, span)
	bound.Key = b.cast(at, order[0].Expr, bound.Limit.Type())
	return bound
}

// rangeOperands gives a key and a distance in types whose sum does not overflow.
func (b *binder) rangeOperands(key expr.Expr, distance *ast.Node) (_, _ expr.Expr) {
	const name = "a frame's distance"
	at, t := place(distance), key.Type()
	span := b.expression(distance, &clause{name: name, scope: &scope{}})
	switch id := t.ID(); {
	case id == arrow.DATE32 && arrow.IsInteger(span.Type().ID()):
		t = span.Type()
	case id == arrow.DATE32, id == arrow.TIMESTAMP, id == arrow.DURATION, id == arrow.INTERVAL_MONTH_DAY_NANO:
		t = types["interval"]
	case !expr.IsNumeric(t):
		panic(b.unsupported(at, "RANGE with a distance on a key of type "+expr.TypeName(t)))
	case arrow.IsFloating(id):
		t = arrow.PrimitiveTypes.Float64
	case expr.IsNumeric(span.Type()):
		t = span.Type()
	}
	value := b.constantValue(distance, name, span, t)
	zero := b.constantValue(distance, name, expr.Text("0"), t)
	if value.IsNull() || value.IsNaN() || column.Compare(value, zero) < 0 {
		panic(b.invalid(at, "%s must not be negative or null", name))
	}
	if arrow.IsFloating(t.ID()) && math.IsInf(value.Float(), 1) {
		// An infinite key less an infinite distance is NaN, which is no limit.
		panic(b.invalid(at, "%s must be finite; write UNBOUNDED instead", name))
	}
	if arrow.IsInteger(key.Type().ID()) && arrow.IsInteger(t.ID()) {
		var wide arrow.DataType = arrow.PrimitiveTypes.Int64
		if column.KindOf(key.Type()).Width() == 8 || column.KindOf(t).Width() == 8 {
			wide = expr.AsDecimal(key.Type())
		}
		key = b.cast(at, key, wide)
	}
	return key, expr.NewLiteral(t, value)
}
