package builtin

import (
	"math"
	"math/rand/v2"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/monotone"
)

// curve is a function of one float that gives NaN for NaN, and only then.
type curve struct {
	f func(float64) float64
	// loop, if set, is f on a slice, for a function that is one instruction.
	loop func(out, in []float64)
	// direction must hold of f on machine values. If even is set, it holds from zero on and is
	// mirrored below.
	direction expr.Direction
	even      bool
	// accepts is the range outside which the call fails, and gives that of an unordered result.
	accepts, gives reals
}

func mathFunctions() []*expr.Function {
	const up, down, unordered = expr.Increasing, expr.Decreasing, expr.Unordered
	infinity := math.Inf(1)
	all, finite := reals{low: -infinity, high: infinity}, reals{low: -math.MaxFloat64, high: math.MaxFloat64}
	positive, unit := reals{low: math.SmallestNonzeroFloat64, high: infinity}, reals{low: -1, high: 1}
	log10 := curve{f: monotone.Log10, direction: up, accepts: positive}
	return immutable(
		curve{f: math.Sqrt, direction: up, accepts: reals{low: 0, high: infinity}}.function("sqrt", "The square root."),
		curve{f: monotone.Cbrt, direction: up, accepts: all}.function("cbrt", "The cube root."),
		curve{f: monotone.Exp, direction: up, accepts: all}.function("exp", "e to the power of the argument."),
		curve{f: monotone.Log, direction: up, accepts: positive}.function("ln", "The natural logarithm."),
		curve{f: monotone.Log2, direction: up, accepts: positive}.function("log2", "The logarithm to base 2."),
		log10.function("log10", "The logarithm to base 10."),
		curve{f: func(x float64) float64 { return x / (math.Pi / 180) }, direction: up, accepts: all}.function("degrees", "Radians as degrees."),
		curve{f: func(x float64) float64 { return x * (math.Pi / 180) }, direction: up, accepts: all}.function("radians", "Degrees as radians."),
		curve{f: math.Sin, accepts: finite, gives: unit}.function("sin", "The sine."),
		curve{f: math.Cos, accepts: finite, gives: unit}.function("cos", "The cosine."),
		curve{f: math.Tan, accepts: finite, gives: all}.function("tan", "The tangent."),
		curve{f: monotone.Asin, direction: up, accepts: unit}.function("asin", "The arcsine."),
		curve{f: monotone.Acos, direction: down, accepts: unit}.function("acos", "The arccosine."),
		curve{f: monotone.Atan, direction: up, accepts: all}.function("atan", "The arctangent."),
		curve{f: monotone.Sinh, direction: up, accepts: all}.function("sinh", "The hyperbolic sine."),
		curve{f: monotone.Cosh, direction: up, even: true, accepts: all}.function("cosh", "The hyperbolic cosine."),
		curve{f: monotone.Tanh, direction: up, accepts: all}.function("tanh", "The hyperbolic tangent."),
		curve{f: math.Asinh, direction: unordered, accepts: all, gives: all}.function("asinh", "The inverse hyperbolic sine."),
		curve{f: math.Acosh, accepts: reals{low: 1, high: infinity}, gives: all}.function("acosh", "The inverse hyperbolic cosine."),
		curve{f: math.Atanh, accepts: unit, gives: all}.function("atanh", "The inverse hyperbolic tangent."),
		&expr.Function{
			Name: "cot", Doc: "The cotangent.", Examples: examples("float8"),
			Bind: firstFit(expr.Overload{
				Arguments: signature{float64Type}, Result: float64Type, Properties: expr.Always(expr.Properties{Nulls: expr.NullsPropagate}),
				Kernel: curve{f: func(x float64) float64 { return 1 / math.Tan(x) }, accepts: finite}.overload().Kernel,
			}),
		},
		&expr.Function{
			Name: "log", Doc: "log(x) is the logarithm to base 10, and log(b, x) that to base b.",
			Conditions: "Increasing in x for a base above 1, and decreasing for one below.",
			Examples:   examples("float8", "float8, float8", "2, float8", "0.5, float8"),
			Bind: firstFit(log10.overload(), expr.Overload{
				Arguments: signature{float64Type, float64Type}, Result: float64Type, Kernel: expr.Map2(logarithm), Properties: logarithmProperties,
			}),
		},
		&expr.Function{
			Name: "atan2", Doc: "atan2(y, x) is the angle of the point (x, y).", Conditions: "Tells -0.0 from 0.0.",
			Examples: examples("float8, float8", "float8, -1"),
			Bind: firstFit(expr.Overload{
				Arguments: signature{float64Type, float64Type}, Result: float64Type,
				Kernel: expr.Map2(func(y, x float64) (float64, error) { return math.Atan2(y, x), nil }),
				Properties: func(s expr.Site) expr.Properties {
					y, x, p := realsOf(s, 0), realsOf(s, 1), safe()
					p.Congruent, p.Result = !y.has(0) || x.low > 0, reals{-math.Pi, math.Pi, x.nan || y.nan}.domain(float64Type)
					return p
				},
			}),
		},
		&expr.Function{
			Name: "pi", Doc: "The ratio of a circle to its diameter.", Examples: examples(""),
			Bind: firstFit(constantOverload(float64Type, column.FloatValue(math.Pi))),
		},
	)
}

func (c curve) function(name, doc string) *expr.Function {
	f := &expr.Function{Name: name, Doc: doc, Bind: firstFit(c.overload()), Examples: examples("float8", "integer")}
	switch {
	case c.even:
		f.Conditions = "Monotonic on each side of zero."
	case c.direction == expr.Increasing:
		f.Conditions = "Increasing."
	case c.direction == expr.Decreasing:
		f.Conditions = "Decreasing."
	}
	return f
}

func (c curve) overload() expr.Overload {
	return expr.Overload{Arguments: signature{float64Type}, Result: float64Type, Kernel: c.kernel, Properties: c.properties}
}

func (c curve) kernel(out *column.Vector, arguments []*column.Vector, n int) error {
	results, values := column.Extend[float64](out, n), column.Values[float64](arguments[0])
	out.PropagateNulls(arguments...)
	if low, high := c.accepts.low, c.accepts.high; !math.IsInf(low, -1) {
		for i, x := range values {
			if (x < low || x > high) && !out.IsNull(i) {
				return failure(i, invalid("the function is not defined at %v", x))
			}
		}
	}
	if c.loop != nil {
		c.loop(results, values)
		return nil
	}
	for i, x := range values {
		results[i] = c.f(x)
	}
	return nil
}

func (c curve) properties(s expr.Site) expr.Properties {
	x, p, result := realsOf(s, 0), plain(c.direction), c.gives
	p.CannotFail = c.accepts.has(x.low) && c.accepts.has(x.high)
	if c.even {
		p.Monotonic[0], p.Hint = sideOfZero(x.sign())
		x = x.abs()
	}
	if c.direction != expr.Unordered {
		clamp := func(f float64) float64 { return min(max(f, c.accepts.low), c.accepts.high) }
		result = realHull(false, c.f(clamp(x.low)), c.f(clamp(x.high)))
	}
	result.nan = x.nan
	p.Result = result.domain(float64Type)
	return p
}

// sideOfZero gives the direction of a function that rises with the size of an argument of that sign.
func sideOfZero(sign expr.Direction) (direction expr.Direction, hint string) {
	switch sign {
	case expr.Unordered:
		return sign, "its argument is never negative, or never positive"
	case expr.Flat:
		return expr.Increasing, ""
	}
	return sign, ""
}

func (r reals) abs() reals { return reals{max(r.low, -r.high, 0), r.size(), r.nan} }

func logarithm(base, x float64) (float64, error) {
	switch {
	case base <= 0 || x <= 0:
		return 0, invalid("a logarithm needs positive numbers")
	case base == 1:
		return 0, expr.ErrDivisionByZero
	}
	return monotone.LogBase(base, x), nil
}

func logarithmProperties(s expr.Site) expr.Properties {
	base, x, p := realsOf(s, 0), realsOf(s, 1), plain(expr.Unordered, expr.Unordered)
	if p.Hint = "the base is finite, and stays on one side of 1"; base.finite() && (base.low >= 1) != (base.high <= 1) {
		p.Monotonic[1], p.Hint, p.Result.NotNaN = signOf(base.low >= 1, base.high <= 1), "", !base.nan && !x.nan
	}
	p.CannotFail = base.low > 0 && x.low > 0 && !base.has(1)
	return p
}

func powerFunctions() []*expr.Function {
	power := &expr.Function{
		Name: "^", Doc: "The first argument to the power of the second.", Format: infix("^"), Operator: true,
		Conditions: "Monotonic in the base if that keeps one sign or the exponent is a constant that is not even, and in the exponent if the base stays on one side of 1.",
		Examples:   examples("float8, float8", "float8, 2", "integer, 3", "float8, 0.5", "float8, -1", "float8, -2", "2, float8", "0.5, integer"),
		Bind: func(b expr.Binding) (expr.Overload, error) {
			o := expr.Overload{Arguments: signature{float64Type, float64Type}, Result: float64Type, Kernel: expr.Map2(raise), Properties: powerProperties}
			if !b.Fits(o.Arguments...) {
				return noOverload()
			}
			if y, _ := constantAs(b, b.Arguments[1], float64Type); y.Float() == 2 {
				o.Kernel, o.Variant = total(func(x float64) float64 { return x * x }), "square"
			}
			return o, nil
		},
	}
	return immutable(power, alias("power", power), alias("pow", power))
}

func raise(x, y float64) (float64, error) {
	switch {
	case x == 0 && y < 0:
		return 0, invalid("zero has no negative power")
	case x < 0 && y != math.Trunc(y) && y == y:
		return 0, invalid("a negative number has no real power that is not whole")
	}
	return monotone.Pow(x, y), nil
}

func powerProperties(s expr.Site) expr.Properties {
	x, y, p := realsOf(s, 0), realsOf(s, 1), plain(expr.Unordered, expr.Unordered)
	constant := y.low == y.high && !y.nan && y.finite()
	whole := constant && y.low == math.Trunc(y.low)
	odd := whole && math.Mod(y.low, 2) != 0
	switch {
	case y.nan:
	case x.low >= 0, constant && !whole, odd && (y.low > 0 || x.high <= 0), constant && y.low == 0:
		p.Monotonic[0] = y.sign()
	case whole && x.high <= 0:
		p.Monotonic[0] = y.sign().Reverse()
	}
	if !x.nan && x.low >= 0 {
		p.Monotonic[1] = signOf(x.low >= 1, x.high <= 1)
	}
	if constant && p.Monotonic[0] == expr.Unordered {
		p.Hint = "the base is never negative, or never positive"
	}
	p.CannotFail, p.Result.NotNaN = (x.low >= 0 || whole) && (y.low >= 0 || !x.has(0)), !x.nan && !y.nan
	if x.low >= 0 || constant && !odd {
		p.Result.Min = column.FloatValue(0)
	}
	return p
}

func randomFunction() *expr.Function {
	p := safe()
	p.Result = reals{low: 0, high: math.Nextafter(1, 0)}.domain(float64Type)
	return &expr.Function{
		Name: "random", Doc: "A random number from 0 to just below 1, new in each row.", Volatility: expr.Volatile, Examples: examples(""),
		Bind: firstFit(expr.Overload{Result: float64Type, Properties: expr.Always(p), Kernel: func(out *column.Vector, _ []*column.Vector, n int) error {
			results := column.Extend[float64](out, n)
			for i := range results {
				results[i] = rand.Float64()
			}
			return nil
		}}),
	}
}
