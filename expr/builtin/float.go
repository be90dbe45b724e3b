package builtin

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/simd"
)

func floatArithmetic(op operator, t arrow.DataType) expr.Overload {
	kernel := floatKernel[float64](op)
	if t.ID() == arrow.FLOAT32 {
		kernel = floatKernel[float32](op)
	}
	return expr.Overload{Arguments: signature{t, t}, Result: t, Kernel: kernel, Properties: floatProperties(op)}
}

func floatKernel[T float32 | float64](op operator) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		results, a, b := column.Extend[T](out, n), column.Values[T](arguments[0]), column.Values[T](arguments[1])
		out.PropagateNulls(arguments...)
		if v, constant := constantOf(arguments[1]); op >= divide && (!constant || v.Float() == 0) {
			for i, y := range b {
				if y == 0 && a[i] == a[i] && !out.IsNull(i) {
					return failure(i, expr.ErrDivisionByZero)
				}
			}
		}
		if op != remainder {
			simd.Arithmetic(op, results, a, b)
			return nil
		}
		for i := range results {
			results[i] = T(math.Mod(float64(a[i]), float64(b[i])))
		}
		return nil
	}
}

// floatProperties rests on IEEE 754: each operator rounds the exact result, and rounding is monotonic.
func floatProperties(op operator) declaration {
	return func(s expr.Site) expr.Properties {
		a, b, t := realsOf(s, 0), realsOf(s, 1), s.Call.Type()
		p := safe(expr.Increasing, expr.Increasing)
		var makesNaN bool
		var result reals
		switch op {
		case add, subtract:
			if op == subtract {
				b, p.Monotonic[1] = b.negate(), expr.Decreasing
			}
			makesNaN = math.IsInf(a.high, 1) && math.IsInf(b.low, -1) || math.IsInf(a.low, -1) && math.IsInf(b.high, 1)
			result = realHull(false, a.low+b.low, a.high+b.high)
			p.InjectiveIn = []bool{b == reals{}, a == reals{}}
		case multiply:
			p.Monotonic[0], p.Monotonic[1] = b.sign(), a.sign()
			makesNaN = a.has(0) && !b.finite() || b.has(0) && !a.finite()
			result = realHull(false, a.low*b.low, a.low*b.high, a.high*b.low, a.high*b.high)
			p.InjectiveIn = []bool{scalesExactly(a, b, t), scalesExactly(b, a, t)}
		case divide:
			p.Monotonic[0], p.Monotonic[1] = b.sign(), expr.Unordered
			makesNaN, result = !a.finite() && !b.finite(), realHull(false, math.NaN())
			if b.sign() != expr.Unordered {
				p.Monotonic[1] = a.sign().Reverse()
			}
			if !b.has(0) {
				result = realHull(false, a.low/b.low, a.low/b.high, a.high/b.low, a.high/b.high)
			}
		case remainder:
			p.Monotonic, makesNaN = nil, !a.finite()
			result = reals{low: min(max(a.low, -b.size()), 0), high: max(min(a.high, b.size()), 0)}
		}
		if op == multiply || op == divide {
			p.Hint = "each argument is never negative, or never positive"
		}
		if a.low == a.high && op != divide || b.low == b.high {
			p.Hint = ""
		}
		for i, d := range p.Monotonic {
			if d == expr.Flat && !s.Domains[i].NotNaN {
				p.Monotonic[i] = expr.Increasing
			}
		}
		if makesNaN && op != remainder {
			p.Monotonic, p.InjectiveIn, p.Hint = nil, nil, "its arguments are finite, so that it cannot give NaN"
		}
		result.nan = makesNaN || a.nan || b.nan
		p.Result, p.CannotFail = result.domain(t), op < divide || !b.has(0)
		return p
	}
}

// scalesExactly reports whether the factor is one power of two that loses no bit of x.
func scalesExactly(x, factor reals, t arrow.DataType) bool {
	greatest := math.MaxFloat64
	if t.ID() == arrow.FLOAT32 {
		greatest = math.MaxFloat32
	}
	size := factor.size()
	fraction, _ := math.Frexp(size)
	return factor.low == factor.high && !factor.nan && fraction == 0.5 && (size == 1 || size > 1 && x.size()*size <= greatest)
}

// negateFloats flips or clears the sign of floats, whose bits are of type T.
func negateFloats[T uint32 | uint64](onlyNegative bool) expr.Kernel {
	keep, flip := ^T(0), ^(^T(0) >> 1)
	if onlyNegative {
		keep, flip = keep>>1, 0
	}
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		results := column.Extend[T](out, n)
		for i, x := range column.Values[T](arguments[0]) {
			results[i] = x&keep ^ flip
		}
		out.PropagateNulls(arguments...)
		return nil
	}
}
