package builtin

import (
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/decimal"
	"github.com/sortless/sortless/internal/parse"
)

func betweenNumbers(from, to arrow.DataType) expr.Overload {
	source, target := column.KindOf(from), column.KindOf(to)
	o := expr.Overload{Properties: exactToExact}
	switch {
	case source.IsFloat() && target.IsFloat():
		o.Properties = floatToFloat
	case source.IsFloat():
		o.Properties = floatToExact
	case target.IsFloat():
		o.Properties = exactToFloat
	}
	if source == column.Decimal {
		o.Kernel = fromDecimal(from, to)
		return o
	}
	o.Kernel = [...]func(from, to arrow.DataType) expr.Kernel{
		column.Bool: fromNumber[uint8], column.Float32: fromNumber[float32], column.Float64: fromNumber[float64],
		column.Int8: fromNumber[int8], column.Int16: fromNumber[int16], column.Int32: fromNumber[int32], column.Int64: fromNumber[int64],
		column.Uint8: fromNumber[uint8], column.Uint16: fromNumber[uint16], column.Uint32: fromNumber[uint32], column.Uint64: fromNumber[uint64],
	}[source](from, to)
	return o
}

func exactToExact(s expr.Site) expr.Properties {
	shift := scaleOf(s.Call.Type()) - scaleOf(s.Type(0))
	return bounded(s, spanOf(s, 0).shift(shift, decimal.HalfAway), following(0, expr.Increasing, shift >= 0))
}

func exactToFloat(s expr.Site) expr.Properties {
	x, scale, width := spanOf(s, 0), scaleOf(s.Type(0)), 8*column.KindOf(s.Call.Type()).Width()
	significand := 53
	if width == 32 {
		significand = 24
	}
	if scale != 0 {
		// A fraction is rounded, so neighbours must be two floats apart.
		significand--
	}
	limit := int64(1) << significand
	strict := x.within(between(-limit, limit))
	p := following(0, expr.Increasing, strict)
	if !strict {
		p.Hint = "the digits of its argument stay within 2^" + strconv.Itoa(significand)
	}
	p.CannotFail, p.Result = true, reals{low: decimal.Float(x.low, scale, width), high: decimal.Float(x.high, scale, width)}.domain(s.Call.Type())
	return p
}

func floatToFloat(s expr.Site) expr.Properties {
	p := following(0, expr.Increasing, s.Call.Type().ID() == arrow.FLOAT64)
	p.CannotFail, p.Result = true, realsOf(s, 0).domain(s.Call.Type())
	return p
}

func floatToExact(s expr.Site) expr.Properties {
	x, t := realsOf(s, 0), s.Call.Type()
	whole, scale := spanOfType(t), scaleOf(t)
	// A thousandth of the range is more than any rounding on the way.
	fits := !x.nan && x.low >= decimal.Float(whole.low, scale, 64)*0.999 && x.high <= decimal.Float(whole.high, scale, 64)*0.999
	return overflowing(s, fits, plain(expr.Increasing))
}

func fromNumber[From number](from, to arrow.DataType) expr.Kernel {
	if d, ok := to.(*arrow.Decimal128Type); ok {
		return toDecimal[From](from, d)
	}
	return [...]expr.Kernel{
		column.Float32: convertNumbers[From, float32], column.Float64: convertNumbers[From, float64],
		column.Int8: convertNumbers[From, int8], column.Int16: convertNumbers[From, int16],
		column.Int32: convertNumbers[From, int32], column.Int64: convertNumbers[From, int64],
		column.Uint8: convertNumbers[From, uint8], column.Uint16: convertNumbers[From, uint16],
		column.Uint32: convertNumbers[From, uint32], column.Uint64: convertNumbers[From, uint64],
	}[column.KindOf(to)]
}

func convertNumbers[From, To number](out *column.Vector, arguments []*column.Vector, n int) error {
	values := column.Values[From](arguments[0])
	results := column.Extend[To](out, n)[:len(values)]
	out.PropagateNulls(arguments...)
	source, target := arguments[0].Kind(), out.Kind()
	switch {
	case target.IsFloat(), !source.IsFloat() && source.Width() < target.Width() && (target.IsSigned() || !source.IsSigned()):
		for i, x := range values {
			results[i] = To(x)
		}
	case source.IsFloat():
		least, beyond := 0.0, math.Ldexp(1, 8*target.Width())
		if target.IsSigned() {
			least, beyond = -beyond/2, beyond/2
		}
		for i, x := range values {
			rounded := math.RoundToEven(float64(x))
			if results[i] = To(rounded); !(rounded >= least && rounded < beyond) && !out.IsNull(i) {
				return failure(i, outOfRange(out.Type()))
			}
		}
	default:
		for i, x := range values {
			y := To(x)
			if results[i] = y; (From(y) != x || (y < 0) != (x < 0)) && !out.IsNull(i) {
				return failure(i, outOfRange(out.Type()))
			}
		}
	}
	return nil
}

func toDecimal[From number](from arrow.DataType, to *arrow.Decimal128Type) expr.Kernel {
	precision, scale, kind := int(to.Precision), int(to.Scale), column.KindOf(from)
	if kind.IsFloat() {
		// As in PostgreSQL, a float counts for the digits that it always holds.
		digits := 15
		if kind == column.Float32 {
			digits = 6
		}
		return expr.Map(func(x From) (decimal.Num, error) {
			var buffer [32]byte
			n, ok := parse.Decimal(string(strconv.AppendFloat(buffer[:0], float64(x), 'e', digits-1, 64)), precision, scale)
			return checked(n, ok, to)
		})
	}
	exact := func(x From) decimal.Num { return decimal128.New(-int64(bit(x < 0)), uint64(x)) }
	if scale == 0 && to.Precision >= expr.AsDecimal(from).Precision {
		return total(exact)
	}
	return expr.Map(func(x From) (decimal.Num, error) {
		n, ok := decimal.Shift(exact(x), scale, decimal.HalfAway)
		return checked(n, ok && decimal.Fits(n, precision), to)
	})
}

func checked[T any](value T, ok bool, t arrow.DataType) (T, error) {
	if !ok {
		return value, outOfRange(t)
	}
	return value, nil
}

func fromDecimal(from, to arrow.DataType) expr.Kernel {
	scale := scaleOf(from)
	switch to.ID() {
	case arrow.FLOAT32:
		return expr.Map(func(x decimal.Num) (float32, error) { return float32(decimal.Float(x, scale, 32)), nil })
	case arrow.FLOAT64:
		return expr.Map(func(x decimal.Num) (float64, error) { return decimal.Float(x, scale, 64), nil })
	}
	shift, whole := scaleOf(to)-scale, spanOfType(to)
	convert := func(x decimal.Num) (decimal.Num, error) {
		n, ok := decimal.Shift(x, shift, decimal.HalfAway)
		return checked(n, ok && point(n).within(whole), to)
	}
	if to.ID() == arrow.DECIMAL128 {
		return expr.Map(convert)
	}
	return eachValue(func(r row) (column.Value, error) {
		n, err := convert(r.value(0).Decimal())
		return column.DecimalValue(n), err
	})
}
