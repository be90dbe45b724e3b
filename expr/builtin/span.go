package builtin

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/decimal"
)

// span is a range of integers, unscaled decimals or ticks. Arithmetic on spans stops at 10^38,
// which is outside every type.
type span struct {
	low, high decimal.Num
	// step divides the difference of any two values. It is 0 if there is only one value.
	step uint64
}

func num(i int64) decimal.Num { return decimal128.FromI64(i) }

func point(n decimal.Num) span { return span{low: n, high: n} }

func between(low, high int64) span { return span{num(low), num(high), 1} }

// boundsOf gives the range of an argument, or that of its type if it has no ordinary value.
func boundsOf(s expr.Site, argument int) (low, high column.Value) {
	d := &s.Domains[argument]
	if d.NoOrdinary || d.Min.IsNull() || d.Max.IsNull() {
		whole := expr.DomainOfType(s.Type(argument))
		return whole.Min, whole.Max
	}
	return d.Min, d.Max
}

func spanOf(s expr.Site, argument int) span {
	low, high := boundsOf(s, argument)
	if low.Decimal() == high.Decimal() {
		return point(low.Decimal())
	}
	return span{low.Decimal(), high.Decimal(), max(s.Domains[argument].Step, 1)}
}

func spanOfType(t arrow.DataType) span {
	d := expr.DomainOfType(t)
	return span{d.Min.Decimal(), d.Max.Decimal(), 1}
}

func (s span) domain() expr.Domain {
	return expr.Domain{NotNaN: true, Min: column.DecimalValue(s.low), Max: column.DecimalValue(s.high), Step: s.step}
}

// ints gives the bounds of a span of a signed type.
func (s span) ints() (low, high int64) { return int64(s.low.LowBits()), int64(s.high.LowBits()) }

func (s span) isPoint() bool      { return s.low == s.high }
func (s span) within(t span) bool { return !s.low.Less(t.low) && !t.high.Less(s.high) }
func (s span) has(i int64) bool   { return point(num(i)).within(s) }
func (s span) negate() span       { return span{s.high.Negate(), s.low.Negate(), s.step} }
func (s span) size() decimal.Num  { return decimal128.Max(s.low.Abs(), s.high.Abs()) }
func (s span) width() decimal.Num { return saturatedSum(s.high, s.low.Negate()) }

// sign gives the direction of multiplication by a value of the span.
func (s span) sign() expr.Direction { return signOf(s.low.Sign() >= 0, s.high.Sign() <= 0) }

func signOf(neverNegative, neverPositive bool) expr.Direction {
	return expr.Direction(bit(neverNegative))*expr.Increasing | expr.Direction(bit(neverPositive))*expr.Decreasing
}

func (s span) add(t span) span {
	return span{saturatedSum(s.low, t.low), saturatedSum(s.high, t.high), gcd(s.step, t.step)}
}

func (s span) multiply(t span) span {
	if s.isPoint() {
		s, t = t, s
	}
	product := hull(saturatedProduct(s.low, t.low), saturatedProduct(s.low, t.high),
		saturatedProduct(s.high, t.low), saturatedProduct(s.high, t.high))
	if step := saturatedProduct(decimal128.FromU64(s.step), t.low.Abs()); t.isPoint() && step.HighBits() == 0 {
		product.step = step.LowBits()
	}
	return product
}

// shift multiplies by a power of ten, which may be negative.
func (s span) shift(places int, mode decimal.Rounding) span {
	switch {
	case places == 0:
		return s
	case places > 0 && places <= decimal.MaxDigits:
		return s.multiply(point(decimal.Pow10(places)))
	}
	low, lowOK := decimal.Shift(s.low, places, mode)
	high, highOK := decimal.Shift(s.high, places, mode)
	return span{saturate(low, lowOK, s.low.Sign()), saturate(high, highOK, s.high.Sign()), 1}
}

func hull(first decimal.Num, rest ...decimal.Num) span {
	return span{decimal128.Min(first, rest...), decimal128.Max(first, rest...), 1}
}

func saturatedSum(a, b decimal.Num) decimal.Num {
	sum, ok := decimal.Add(a, b)
	return saturate(sum, ok, a.Sign()+b.Sign())
}

func saturatedProduct(a, b decimal.Num) decimal.Num {
	product, ok := decimal.Mul(a, b)
	return saturate(product, ok, a.Sign()*b.Sign())
}

func saturate(n decimal.Num, ok bool, sign int) decimal.Num {
	switch {
	case ok:
		return n
	case sign < 0:
		return decimal.Pow10(decimal.MaxDigits).Negate()
	}
	return decimal.Pow10(decimal.MaxDigits)
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// reals is a range of floats, and perhaps NaN.
type reals struct {
	low, high float64
	nan       bool
}

func realsOf(s expr.Site, argument int) reals {
	low, high := boundsOf(s, argument)
	return reals{low.Float(), high.Float(), !s.Domains[argument].NotNaN}
}

// realHull gives the range of some values, or every float if one of them is NaN.
func realHull(nan bool, values ...float64) reals {
	r := reals{math.Inf(1), math.Inf(-1), nan}
	for _, v := range values {
		if r.low, r.high = min(r.low, v), max(r.high, v); v != v {
			return reals{math.Inf(-1), math.Inf(1), nan}
		}
	}
	return r
}

func (r reals) has(f float64) bool   { return r.low <= f && f <= r.high }
func (r reals) size() float64        { return max(-r.low, r.high) }
func (r reals) finite() bool         { return r.size() <= math.MaxFloat64 }
func (r reals) negate() reals        { return reals{-r.high, -r.low, r.nan} }
func (r reals) sign() expr.Direction { return signOf(r.low >= 0, r.high <= 0) }

// domain rounds the bounds to the float type t.
func (r reals) domain(t arrow.DataType) expr.Domain {
	if t.ID() == arrow.FLOAT32 {
		r.low, r.high = float64(float32(r.low)), float64(float32(r.high))
	}
	return expr.Domain{NotNaN: !r.nan, Min: column.FloatValue(r.low), Max: column.FloatValue(r.high)}
}

// plain starts the properties of a call whose nulls propagate and that treats equal values alike.
func plain(directions ...expr.Direction) expr.Properties {
	return expr.Properties{Monotonic: directions, Nulls: expr.NullsPropagate, Congruent: true}
}

// safe is [plain] for a call that cannot fail.
func safe(directions ...expr.Direction) expr.Properties {
	p := plain(directions...)
	p.CannotFail = true
	return p
}

// overflowing gives p if the call fits its type or the engine fails when it does not. What the
// engine gives otherwise is in no order.
func overflowing(s expr.Site, fits bool, p expr.Properties) expr.Properties {
	if p.CannotFail = fits; fits || s.Semantics().Overflow == expr.OverflowFails {
		return p
	}
	return expr.Properties{Nulls: expr.NullInNullOut, Congruent: p.Congruent, Hint: "the range of its arguments rules out overflow"}
}

// bounded sets the range of an exact result, and what follows if it passes the call's type.
func bounded(s expr.Site, result span, p expr.Properties) expr.Properties {
	p.Result = result.domain()
	return overflowing(s, result.within(spanOfType(s.Call.Type())), p)
}
