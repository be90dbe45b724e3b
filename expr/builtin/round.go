package builtin

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/decimal"
)

func roundingFunctions() []*expr.Function {
	function := func(name, doc string, r rounding, lists ...string) *expr.Function {
		return &expr.Function{
			Name: name, Doc: doc, Conditions: "Increasing; strict on a decimal that loses no place.",
			Bind: r.bind, Examples: examples(append(lists, "floats", "decimals", "integer")...),
		}
	}
	places := []string{"float8, 2", "float8, -1", "decimals, 1", "numeric, 3", "integer, -1", "numeric, integer", "float8, integer"}
	ceil := function("ceil", "The least whole number that is not below the argument.", rounding{decimal.Ceiling, math.Ceil, nil})
	return immutable(
		function("floor", "The greatest whole number that is not above the argument.", rounding{decimal.Floor, math.Floor, nil}),
		ceil, alias("ceiling", ceil),
		function("round", "Rounds to a whole number, or to some places. Ties go away from zero, but to even for a float without places.",
			rounding{decimal.HalfAway, math.RoundToEven, math.Round}, places...),
		function("trunc", "Rounds toward zero, to a whole number or to some places.", rounding{decimal.TowardZero, math.Trunc, math.Trunc}, places...),
	)
}

type rounding struct {
	mode decimal.Rounding
	// whole rounds a float, and scaled one that was multiplied for places, if the function takes any.
	whole, scaled func(float64) float64
}

func (r rounding) bind(b expr.Binding) (expr.Overload, error) {
	switch {
	case b.Fits(float64Type) && b.Arguments[0].Type().ID() == arrow.DECIMAL128:
		return r.ofDecimal(b), nil
	case b.Fits(float64Type):
		return curve{f: r.whole, loop: r.loop, direction: expr.Increasing, accepts: realHull(false, math.NaN())}.overload(), nil
	case r.scaled == nil || !b.Fits(float64Type, int64Type):
		return noOverload()
	case !arrow.IsFloating(b.Arguments[0].Type().ID()):
		return r.ofDecimal(b), nil
	}
	return expr.Overload{
		Arguments: signature{float64Type, int64Type}, Result: float64Type,
		Kernel: expr.Map2(func(x float64, places int64) (float64, error) { return r.toPlaces(x, places), nil }),
		Properties: func(s expr.Site) expr.Properties {
			p := safe(expr.Increasing)
			p.Result.NotNaN = s.Domains[0].NotNaN
			return p
		},
	}, nil
}

// loop is whole on a slice; called by name, each function is one instruction.
func (r rounding) loop(out, in []float64) {
	out = out[:len(in)]
	for i, x := range in {
		switch r.mode {
		case decimal.Floor:
			out[i] = math.Floor(x)
		case decimal.Ceiling:
			out[i] = math.Ceil(x)
		case decimal.TowardZero:
			out[i] = math.Trunc(x)
		default:
			out[i] = math.RoundToEven(x)
		}
	}
}

// toPlaces leaves a float that has no digits at those places, and holds the others to that bound,
// so that it is monotonic across it.
func (r rounding) toPlaces(x float64, places int64) float64 {
	scale := math.Pow10(int(min(max(places, -places, 0), 308)))
	if places < 0 {
		return r.scaled(x/scale) * scale
	}
	bound := (1 << 52) / scale
	if math.Abs(x) >= bound {
		return x
	}
	return min(max(r.scaled(x*scale)/scale, -bound), bound)
}

// ofDecimal gives as many places as a constant asks for, and otherwise those of the argument.
func (r rounding) ofDecimal(b expr.Binding) expr.Overload {
	from := asDecimal(b.Arguments[0])
	types, fromScale, scale := signature{from}, int(from.Scale), 0
	if len(b.Arguments) == 2 {
		types, scale = append(types, int64Type), max(fromScale, 0)
		if places, constant := constantAs(b, b.Arguments[1], int64Type); constant {
			scale = int(min(max(places.Int(), 0), max(int64(fromScale), quotientScale)))
		}
	}
	result := decimalType(int(from.Precision)-fromScale+1+scale, scale)
	round := func(x decimal.Num, places int64) (decimal.Num, error) {
		kept := int(min(max(places, -2*decimal.MaxDigits), int64(fromScale)))
		x, _ = decimal.Shift(x, kept-fromScale, r.mode)
		x, ok := decimal.Shift(x, scale-kept, r.mode)
		return checked(x, ok, result)
	}
	o := expr.Overload{Arguments: types, Result: result, Kernel: expr.Map2(round), Properties: func(s expr.Site) expr.Properties {
		places := point(num(0))
		if len(s.Domains) == 2 {
			places = spanOf(s, 1)
		}
		// Rounding to any place at most doubles a number, or adds one.
		x := spanOf(s, 0).shift(max(scale-fromScale, 0), r.mode)
		fits := x.add(x).within(spanOfType(widestDecimal)) || result.Precision < decimal.MaxDigits
		return overflowing(s, fits, following(0, expr.Increasing, !places.low.Less(num(int64(fromScale)))))
	}}
	if len(types) == 1 {
		o.Kernel = expr.Map(func(x decimal.Num) (decimal.Num, error) { return round(x, 0) })
	}
	return o
}

func signFunctions() []*expr.Function {
	return immutable(
		&expr.Function{
			Name: "abs", Doc: "The size of a number.", Conditions: "Monotonic and one-to-one on each side of zero.",
			Bind: bindAbs, Examples: examples("numbers"),
		},
		&expr.Function{
			Name: "sign", Doc: "-1, 0 or 1; 0 for NaN.", Conditions: "Increasing without NaN.", Examples: examples("floats", "bigint", "decimals"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				if !b.Fits(float64Type) {
					return noOverload()
				}
				if b.Arguments[0].Type().ID() == arrow.DECIMAL128 {
					return expr.Overload{
						Result: decimalType(1, 0), Properties: expr.Always(safe(expr.Increasing)),
						Kernel: total(func(x decimal.Num) decimal.Num { return num(int64(x.Sign())) }),
					}, nil
				}
				return expr.Overload{
					Arguments: signature{float64Type}, Result: float64Type, Properties: signProperties, Kernel: total(sign),
				}, nil
			},
		},
	)
}

func sign(x float64) float64 { return float64(int(bit(x > 0)) - int(bit(x < 0))) }

func signProperties(s expr.Site) expr.Properties {
	x, p := realsOf(s, 0), safe(expr.Increasing)
	result := reals{low: sign(x.low), high: sign(x.high)}
	if x.nan {
		result, p.Monotonic, p.Hint = realHull(false, result.low, result.high, 0), nil, "its argument is never NaN"
	}
	p.Result = result.domain(float64Type)
	return p
}

func bindAbs(b expr.Binding) (expr.Overload, error) {
	t, ok := numericType(b.Arguments...)
	switch {
	case !ok || len(b.Arguments) != 1:
		return noOverload()
	case column.KindOf(t).IsUnsigned():
		return expr.Overload{Result: t, Kernel: identity, Properties: unchanged}, nil
	}
	return expr.Overload{Arguments: signature{t}, Result: t, Kernel: negation(t, b.Semantics, true), Properties: absProperties}, nil
}

func absProperties(s expr.Site) expr.Properties {
	p := safe(expr.Unordered)
	if t := s.Type(0); arrow.IsFloating(t.ID()) {
		x := realsOf(s, 0)
		p.Monotonic[0], p.Hint = sideOfZero(x.sign())
		p.Injective, p.Result = p.Hint == "", x.abs().domain(t)
		return p
	}
	x := spanOf(s, 0)
	p.Monotonic[0], p.Hint = sideOfZero(x.sign())
	switch p.Injective = p.Hint == ""; p.Monotonic[0] {
	case expr.Decreasing:
		x = x.negate()
	case expr.Unordered:
		x = hull(num(0), x.size())
	}
	return integerOverflow(s, bounded(s, x, p))
}
