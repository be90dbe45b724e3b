package column

import (
	"cmp"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

type class uint8

const (
	nullClass class = iota
	integerClass
	floatClass
	bytesClass
	intervalClass
	listClass
	opaqueClass
)

// Value is one immutable value, without its type. The zero Value is null.
//
// Booleans, integers, temporal values and unscaled decimals are all held as 128-bit integers, so
// their constructors and accessors can be mixed wherever the number fits.
type Value struct {
	class class
	low   uint64
	high  int64
	text  string
	rows  *Vector // a list's elements, or the one opaque value
}

// BoolValue makes a boolean.
func BoolValue(b bool) Value {
	if b {
		return IntValue(1)
	}
	return IntValue(0)
}

// IntValue makes an integer, or a date, time, timestamp or duration in its type's unit.
func IntValue(i int64) Value { return Value{class: integerClass, low: uint64(i), high: i >> 63} }

// UintValue makes an unsigned integer.
func UintValue(u uint64) Value { return Value{class: integerClass, low: u} }

// DecimalValue makes a decimal from its unscaled digits.
func DecimalValue(d decimal128.Num) Value {
	return Value{class: integerClass, low: d.LowBits(), high: d.HighBits()}
}

// FloatValue makes a float of either width.
func FloatValue(f float64) Value { return Value{class: floatClass, low: math.Float64bits(f)} }

// StringValue makes a text or binary value.
func StringValue(s string) Value { return Value{class: bytesClass, text: s} }

// IntervalValue makes an interval.
func IntervalValue(i arrow.MonthDayNanoInterval) Value {
	return Value{class: intervalClass, low: uint64(uint32(i.Months))<<32 | uint64(uint32(i.Days)), high: i.Nanoseconds}
}

// ListValue makes a list of a copy of the elements.
func ListValue(elements *Vector) Value {
	return Value{class: listClass, rows: elements.copyOf(0, elements.n)}
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.class == nullClass }

// IsNaN reports whether v is a float that is not a number.
func (v Value) IsNaN() bool { return v.class == floatClass && math.IsNaN(v.Float()) }

// Bool reads a boolean.
func (v Value) Bool() bool { return v.low != 0 }

// Int reads a signed integer or a temporal value.
func (v Value) Int() int64 { return int64(v.low) }

// Uint reads an unsigned integer.
func (v Value) Uint() uint64 { return v.low }

// Decimal reads an unscaled decimal, or any integer exactly.
func (v Value) Decimal() decimal128.Num { return decimal128.New(v.high, v.low) }

// Float reads a float.
func (v Value) Float() float64 { return math.Float64frombits(v.low) }

// Text reads a text or binary value.
func (v Value) Text() string { return v.text }

// Interval reads an interval.
func (v Value) Interval() arrow.MonthDayNanoInterval {
	return arrow.MonthDayNanoInterval{Months: int32(v.low >> 32), Days: int32(v.low), Nanoseconds: v.high}
}

// List reads a list's elements, which the caller must not change.
func (v Value) List() *Vector { return v.rows }

// Identical reports whether nothing can tell v and w apart. Unlike [Compare], it separates -0.0
// from 0.0.
func (v Value) Identical(w Value) bool {
	if v.class != listClass || w.class != listClass {
		return v == w
	}
	if v.rows.n != w.rows.n {
		return false
	}
	for i := range v.rows.n {
		if !v.rows.Value(i).Identical(w.rows.Value(i)) {
			return false
		}
	}
	return true
}

// Hash is the same for identical values.
func (v Value) Hash() uint64 {
	h := v.low*0x9e3779b97f4a7c15 ^ uint64(v.high)*0xc2b2ae3d27d4eb4f ^ uint64(v.class)
	for i := range len(v.text) {
		h = (h ^ uint64(v.text[i])) * 0x100000001b3
	}
	return h
}

// Value copies out one row.
func (v *Vector) Value(row int) Value {
	if v.constant {
		return v.value
	}
	if v.IsNull(row) {
		return Value{}
	}
	switch v.kind {
	case Bool:
		return BoolValue(Values[bool](v)[row])
	case Int8:
		return IntValue(int64(Values[int8](v)[row]))
	case Int16:
		return IntValue(int64(Values[int16](v)[row]))
	case Int32:
		return IntValue(int64(Values[int32](v)[row]))
	case Int64:
		return IntValue(Values[int64](v)[row])
	case Uint8:
		return UintValue(uint64(Values[uint8](v)[row]))
	case Uint16:
		return UintValue(uint64(Values[uint16](v)[row]))
	case Uint32:
		return UintValue(uint64(Values[uint32](v)[row]))
	case Uint64:
		return UintValue(Values[uint64](v)[row])
	case Float32:
		return FloatValue(float64(Values[float32](v)[row]))
	case Float64:
		return FloatValue(Values[float64](v)[row])
	case Decimal:
		return DecimalValue(Values[decimal128.Num](v)[row])
	case Interval:
		return IntervalValue(Values[arrow.MonthDayNanoInterval](v)[row])
	case Bytes:
		return StringValue(strings.Clone(v.Strings().At(row)))
	case List:
		return Value{class: listClass, rows: v.child.copyOf(int(v.offsets[row]), int(v.offsets[row+1]))}
	}
	return Value{class: opaqueClass, rows: v.copyOf(row, row+1)}
}

// AppendValue adds one row.
func (v *Vector) AppendValue(value Value) {
	if value.IsNull() {
		v.AppendNulls(1)
		return
	}
	switch v.kind {
	case Bool, Int8, Uint8:
		Extend[uint8](v, 1)[0] = uint8(value.low)
	case Int16, Uint16:
		Extend[uint16](v, 1)[0] = uint16(value.low)
	case Int32, Uint32:
		Extend[uint32](v, 1)[0] = uint32(value.low)
	case Int64, Uint64, Float64:
		Extend[uint64](v, 1)[0] = value.low
	case Float32:
		Extend[float32](v, 1)[0] = float32(value.Float())
	case Decimal:
		Extend[decimal128.Num](v, 1)[0] = value.Decimal()
	case Interval:
		Extend[arrow.MonthDayNanoInterval](v, 1)[0] = value.Interval()
	case Bytes:
		v.AppendString(value.text)
	case List:
		v.Elements().Append(value.rows, 0, value.rows.n)
		v.EndList()
	default:
		v.Append(value.rows, 0, 1)
	}
}

// Compare orders two values of one type, and returns -1, 0 or 1. Null is the greatest, then NaN;
// -0.0 equals 0.0; text compares bytewise and lists element by element. Opaque values all tie.
func Compare(a, b Value) int {
	if a.IsNull() || b.IsNull() {
		return compareBools(a.IsNull(), b.IsNull())
	}
	switch a.class {
	case integerClass:
		if a.high != b.high {
			return cmp.Compare(a.high, b.high)
		}
		return cmp.Compare(a.low, b.low)
	case floatClass:
		return CompareFloats(a.Float(), b.Float())
	case bytesClass:
		return strings.Compare(a.text, b.text)
	case intervalClass:
		return CompareIntervals(a.Interval(), b.Interval())
	case listClass:
		return compareLists(a.rows, 0, a.rows.n, b.rows, 0, b.rows.n)
	}
	return 0
}
