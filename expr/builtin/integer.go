package builtin

import (
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/decimal"
)

// integerArithmetic works on three types of one integer kind.
func integerArithmetic(op operator, s expr.Semantics, a, b, result arrow.DataType) expr.Overload {
	kernels := [...]func(operator, expr.Overflow) expr.Kernel{
		column.Int8: integerKernel[int8], column.Int16: integerKernel[int16],
		column.Int32: integerKernel[int32], column.Int64: integerKernel[int64],
		column.Uint8: integerKernel[uint8], column.Uint16: integerKernel[uint16],
		column.Uint32: integerKernel[uint32], column.Uint64: integerKernel[uint64],
	}
	return expr.Overload{
		Arguments: signature{a, b}, Result: result,
		Kernel: kernels[column.KindOf(result)](op, s.Overflow), Properties: exactProperties(op),
	}
}

// integerKernel wraps around in a tight loop, and looks at single rows only if that saw a risk.
func integerKernel[T column.Integer](op operator, overflow expr.Overflow) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		results, a := column.Extend[T](out, n), column.Values[T](arguments[0])
		out.PropagateNulls(arguments...)
		if v, ok := constantOf(arguments[1]); ok && op >= divide && v.Int() > 1 && out.Kind() != column.Uint64 {
			divideByConstant(op, results, a, v.Int())
			return nil
		}
		b := column.Values[T](arguments[1])
		if !wrapAround(op, results, a, b, 8*out.Kind().Width()) {
			return nil
		}
		nulls := out.Nulls()
		for i, result := range results {
			switch {
			case nulls != nil && nulls[i]:
			case op >= divide && b[i] == 0:
				return failure(i, expr.ErrDivisionByZero)
			case !isExact(op, a[i], b[i], result):
				if err := overflowed(out, i, overflow); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// overflowed does to a row that has wrapped around what the engine would.
func overflowed(out *column.Vector, row int, overflow expr.Overflow) error {
	switch overflow {
	case expr.OverflowFails:
		return failure(row, outOfRange(out.Type()))
	case expr.OverflowGivesNull:
		out.WritableNulls()[row] = true
	}
	return nil
}

// wrapAround reports whether any row may have overflowed or divided by zero.
func wrapAround[T column.Integer](op operator, out, a, b []T, width int) bool {
	a, b = a[:len(out)], b[:len(out)]
	signed := ^T(0) < 0
	var risk, more T
	switch op {
	case add:
		for i, x := range a {
			y := b[i]
			if out[i] = x + y; signed {
				risk |= (x ^ (x + y)) & (y ^ (x + y))
			} else {
				risk |= x | y
			}
		}
	case subtract:
		for i, x := range a {
			y := b[i]
			if out[i] = x - y; signed {
				risk |= (x ^ y) & (x ^ (x - y))
			} else {
				risk |= x | y | (x - y)
			}
		}
	case multiply:
		for i, x := range a {
			y := b[i]
			out[i], risk, more = x*y, risk|(x^signMask(x)), more|(y^signMask(y))
		}
		return bits.Len64(uint64(risk))+bits.Len64(uint64(more)) > width-2
	default:
		for i, x := range a {
			switch y := b[i]; {
			case y == 0:
				risk = ^T(0)
			case op == remainder:
				out[i] = x % y
			default:
				out[i] = x / y
				risk |= x & y & out[i]
			}
		}
	}
	return risk>>(width-1) != 0
}

// signMask is all ones for a negative number, and else zero.
func signMask[T column.Integer](x T) T {
	if ^T(0) > 0 {
		return 0
	}
	return T(int64(x) >> 63)
}

func isExact[T column.Integer](op operator, a, b, result T) bool {
	switch op {
	case add:
		return (result < a) == (b < 0)
	case subtract:
		return (result > a) == (b < 0)
	case multiply:
		product, ok := decimal.Mul(widen(a), widen(b))
		return ok && product == widen(result)
	}
	return op == remainder || a&b&result >= 0
}

func widen[T column.Integer](x T) decimal.Num { return decimal128.New(int64(signMask(x)), uint64(x)) }

// divisor divides by a positive constant with one multiplication.
type divisor struct {
	multiplier uint64
	shift      uint
}

// newDivisor takes the multiplier 2^(63 + shift) / d, rounded up, whose error stays below 1 / d
// for any dividend below 2^63.
func newDivisor(d int64) divisor {
	shift := uint(bits.Len64(uint64(d - 1)))
	if shift == 0 {
		return divisor{1 << 63, 0}
	}
	multiplier, rest := bits.Div64(1<<(shift-1), 0, uint64(d))
	return divisor{multiplier + uint64(bit(rest != 0)), shift}
}

// floor divides, rounding down.
func (d divisor) floor(x int64) int64 {
	sign := x >> 63
	high, _ := bits.Mul64(d.multiplier, uint64(x^sign)<<1)
	return int64(high>>(d.shift&63)) ^ sign
}

func divideByConstant[T column.Integer](op operator, out, a []T, by int64) {
	d := newDivisor(by)
	out = out[:len(a)]
	for i, x := range a {
		out[i] = T(d.floor(int64(x) + int64(x)>>63&(by-1)))
	}
	if op == remainder {
		for i, x := range a {
			out[i] = x - out[i]*T(by)
		}
	}
}

func negateIntegers[T column.Signed](overflow expr.Overflow, onlyNegative bool) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		results, values := column.Extend[T](out, n), column.Values[T](arguments[0])
		out.PropagateNulls(arguments...)
		always := T(bit(onlyNegative)) - 1
		var risk T
		for i, x := range values {
			flip := signMask(x) | always
			results[i] = (x ^ flip) - flip
			risk |= x & results[i]
		}
		least := T(int64(math.MinInt64) >> (64 - 8*out.Kind().Width()))
		for i := 0; risk < 0 && i < n; i++ {
			if values[i] == least && !out.IsNull(i) {
				if err := overflowed(out, i, overflow); err != nil {
					return err
				}
			}
		}
		return nil
	}
}
