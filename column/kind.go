package column

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// Kind is the machine representation of a type. Dates, times, timestamps and durations are Int32
// or Int64, as in Arrow.
type Kind uint8

// The kinds. Opaque values can be moved and tested for null, and nothing else.
const (
	Opaque Kind = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Decimal  // decimal128.Num
	Interval // arrow.MonthDayNanoInterval
	Bytes    // text and binary
	List
)

// Signed is a signed integer element.
type Signed interface {
	~int8 | ~int16 | ~int32 | ~int64
}

// Unsigned is an unsigned integer element.
type Unsigned interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Integer is an integer element.
type Integer interface{ Signed | Unsigned }

// Float is a floating-point element.
type Float interface{ ~float32 | ~float64 }

// Number is an element that Go's arithmetic operators accept.
type Number interface{ Integer | Float }

// Fixed is an element of fixed width.
type Fixed interface {
	Number | ~bool | decimal128.Num | arrow.MonthDayNanoInterval
}

// Element is the Go type of one value of any kind but List and Opaque.
type Element interface{ Fixed | string }

var widths = [...]int{
	Bool: 1, Int8: 1, Int16: 2, Int32: 4, Int64: 8, Uint8: 1, Uint16: 2, Uint32: 4, Uint64: 8,
	Float32: 4, Float64: 8, Decimal: 16, Interval: 16, List: 0,
}

// Width is the size of one value in bytes, or 0 for Bytes, List and Opaque.
func (k Kind) Width() int { return widths[k] }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return k >= Int8 && k <= Int64 }

// IsUnsigned reports whether k is an unsigned integer.
func (k Kind) IsUnsigned() bool { return k >= Uint8 && k <= Uint64 }

// IsFloat reports whether k is Float32 or Float64.
func (k Kind) IsFloat() bool { return k == Float32 || k == Float64 }

// KindOf gives the representation of t's canonical type. The null type is a Bool that is always null.
func KindOf(t arrow.DataType) Kind {
	switch t.ID() {
	case arrow.BOOL, arrow.NULL:
		return Bool
	case arrow.INT8:
		return Int8
	case arrow.INT16:
		return Int16
	case arrow.INT32, arrow.DATE32, arrow.DATE64, arrow.TIME32:
		return Int32
	case arrow.INT64, arrow.TIMESTAMP, arrow.TIME64, arrow.DURATION:
		return Int64
	case arrow.UINT8:
		return Uint8
	case arrow.UINT16:
		return Uint16
	case arrow.UINT32:
		return Uint32
	case arrow.UINT64:
		return Uint64
	case arrow.FLOAT16, arrow.FLOAT32:
		return Float32
	case arrow.FLOAT64:
		return Float64
	case arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128:
		return Decimal
	case arrow.INTERVAL_MONTH_DAY_NANO:
		return Interval
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW,
		arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return Bytes
	case arrow.DICTIONARY:
		return KindOf(t.(*arrow.DictionaryType).ValueType)
	case arrow.LIST, arrow.LARGE_LIST:
		if KindOf(t.(arrow.ListLikeType).Elem()) != Opaque {
			return List
		}
	}
	return Opaque
}

// Canonical gives the type in which values of t are computed: a dictionary's value type, String or
// Binary for every layout of those, Float32 for Float16, Date32 for Date64, Decimal128 for
// narrower decimals, and List for LargeList. Any other type is its own canonical type.
func Canonical(t arrow.DataType) arrow.DataType {
	switch t.ID() {
	case arrow.LARGE_STRING, arrow.STRING_VIEW:
		return arrow.BinaryTypes.String
	case arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return arrow.BinaryTypes.Binary
	case arrow.FLOAT16:
		return arrow.PrimitiveTypes.Float32
	case arrow.DATE64:
		return arrow.FixedWidthTypes.Date32
	case arrow.DECIMAL32, arrow.DECIMAL64:
		d := t.(arrow.DecimalType)
		return &arrow.Decimal128Type{Precision: d.GetPrecision(), Scale: d.GetScale()}
	case arrow.DICTIONARY:
		if KindOf(t) != Opaque {
			return Canonical(t.(*arrow.DictionaryType).ValueType)
		}
	case arrow.LIST, arrow.LARGE_LIST:
		if KindOf(t) == List {
			return arrow.ListOf(Canonical(t.(arrow.ListLikeType).Elem()))
		}
	}
	return t
}

// SameType reports whether a and b are the same Arrow type.
func SameType(a, b arrow.DataType) bool {
	if a.ID() != b.ID() {
		return false
	}
	if id := a.ID(); id <= arrow.BINARY || id == arrow.DATE32 {
		return true
	}
	if _, ok := a.(arrow.ExtensionType); a.ID() == arrow.EXTENSION && !ok {
		return a.Fingerprint() == b.Fingerprint()
	}
	return arrow.TypeEqual(a, b)
}

// EqualMeansIdentical reports whether two values of t that compare equal cannot be told apart.
// Floats (-0.0 and 0.0) and intervals (1 day and 24 hours) can.
func EqualMeansIdentical(t arrow.DataType) bool {
	switch KindOf(t) {
	case Float32, Float64, Interval, Opaque:
		return false
	case List:
		return EqualMeansIdentical(Canonical(t).(*arrow.ListType).Elem())
	}
	return true
}
