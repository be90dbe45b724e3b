package sortprops

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// narrowToPreimage turns a range on f(x) into a range on x, for an f that is monotonic in its one
// varying argument. No function declares an inverse: a binary search on the kernel finds the ends.
func (g *graph) narrowToPreimage(f *form, result expr.Domain) {
	if f.call.Overload().Kernel == nil || f.call.Function().Volatility != expr.Immutable {
		return
	}
	site := expr.Site{Call: f.call, Domains: make([]expr.Domain, len(f.args))}
	values, varying := make([]column.Value, len(f.args)), -1
	for i, a := range f.args {
		site.Domains[i] = *g.domain(a)
		if v, constant := site.Constant(i); constant {
			values[i] = v
		} else if varying >= 0 {
			return
		} else {
			varying = i
		}
	}
	p := g.properties(f)
	if varying < 0 || p.Direction(varying) == expr.Unordered || p.Direction(varying) == expr.Flat {
		return
	}
	x, input := f.args[varying], site.Domains[varying]
	if !countable(x.typ) || input.NoOrdinary || result.NoOrdinary || g.semantics.NaN != expr.NaNGreatest && !p.Result.NotNaN {
		return
	}
	apply := func(v column.Value) column.Value {
		values[varying] = v
		out, _ := f.call.Apply(values...)
		return out
	}
	s := search{typ: x.typ, low: ordinal(x.typ, input.Min), high: ordinal(x.typ, input.Max), apply: apply}
	var narrowed expr.Domain
	under, over, side := &narrowed.Min, &narrowed.Max, 1
	if p.Direction(varying) == expr.Decreasing {
		under, over, side = over, under, -1
	}
	if !result.Min.IsNull() && !p.Result.AtLeast(result.Min) {
		*under = s.edge(side, func(out column.Value) bool { return column.Compare(out, result.Min) < 0 })
	}
	if result.NotNaN && !result.Max.IsNull() && !p.Result.AtMost(result.Max) {
		*over = s.edge(-side, func(out column.Value) bool { return column.Compare(out, result.Max) > 0 })
	}
	if !input.NotNaN {
		out := apply(column.FloatValue(math.NaN()))
		narrowed.NotNaN = !out.IsNull() && !result.Contains(out)
	}
	g.narrow(x, narrowed)
}

// search looks through the values of a countable type from low to high.
type search struct {
	typ       arrow.DataType
	low, high decimal128.Num
	apply     func(column.Value) column.Value // null if the call fails
}

// edge finds a lower bound (side 1) or an upper bound (side -1) on the inputs whose output is not
// excluded, or null. Only an output that was seen to be excluded moves the bound. An input on which
// the call fails proves nothing, and steers the search toward zero.
func (s search) edge(side int, excluded func(column.Value) bool) (bound column.Value) {
	one := decimal128.FromI64(1)
	for low, high := s.low, s.high; !high.Less(low); {
		span := high.Sub(low)
		middle := low.Add(decimal128.New(int64(uint64(span.HighBits())>>1), span.LowBits()>>1|uint64(span.HighBits())<<63))
		input := fromOrdinal(s.typ, middle)
		upward := middle.Sign() < 0
		if out := s.apply(input); !out.IsNull() {
			if excluded(out) {
				bound = neighbour(s.typ, input, side)
			}
			upward = excluded(out) == (side > 0)
		}
		if upward {
			low = middle.Add(one)
		} else {
			high = middle.Sub(one)
		}
	}
	return bound
}

// countable reports whether the ordinary values of t can be numbered in order.
func countable(t arrow.DataType) bool {
	kind := column.KindOf(t)
	return kind.Width() > 0 && kind != column.Interval && t.ID() != arrow.NULL
}

// ordinal numbers the ordinary values of a countable type consecutively; both zeros are 0.
func ordinal(t arrow.DataType, v column.Value) decimal128.Num {
	var size int64
	switch t.ID() {
	case arrow.FLOAT32:
		size = int64(math.Float32bits(float32(math.Abs(v.Float()))))
	case arrow.FLOAT64:
		size = int64(math.Float64bits(math.Abs(v.Float())))
	default:
		return v.Decimal()
	}
	if v.Float() < 0 {
		size = -size
	}
	return decimal128.FromI64(size)
}

func fromOrdinal(t arrow.DataType, n decimal128.Num) column.Value {
	size, sign := n.Abs().LowBits(), float64(n.Sign()|1)
	switch t.ID() {
	case arrow.FLOAT32:
		return column.FloatValue(sign * float64(math.Float32frombits(uint32(size))))
	case arrow.FLOAT64:
		return column.FloatValue(sign * math.Float64frombits(size))
	}
	return column.DecimalValue(n)
}

// neighbour gives the next value of type t above v (step 1) or below it (step -1), or v itself if
// there is none that can be named.
func neighbour(t arrow.DataType, v column.Value, step int) column.Value {
	if v.IsNull() || !countable(t) {
		return v
	}
	next := fromOrdinal(t, ordinal(t, v).Add(decimal128.FromI64(int64(step))))
	if next.IsNaN() || !expr.DomainOfType(t).Contains(next) {
		return v
	}
	return next
}
