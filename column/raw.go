package column

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
)

// RawValue reads a value of a fixed-width kind from the start of bytes, as [Vector.Raw] gives them.
// They need not be aligned.
func RawValue(kind Kind, bytes []byte) Value {
	var word uint64
	switch kind.Width() {
	case 1:
		word = uint64(bytes[0])
	case 2:
		word = uint64(binary.NativeEndian.Uint16(bytes))
	case 4:
		word = uint64(binary.NativeEndian.Uint32(bytes))
	default:
		word = binary.NativeEndian.Uint64(bytes)
	}
	switch kind {
	case Int8, Int16, Int32, Int64:
		unused := 64 - 8*kind.Width()
		return IntValue(int64(word) << unused >> unused)
	case Float32:
		return FloatValue(float64(math.Float32frombits(uint32(word))))
	case Float64:
		return FloatValue(math.Float64frombits(word))
	case Decimal:
		return Value{class: integerClass, low: word, high: int64(binary.NativeEndian.Uint64(bytes[8:]))}
	case Interval:
		var interval [1]arrow.MonthDayNanoInterval
		copy(reinterpret[byte](interval[:]), bytes)
		return IntervalValue(interval[0])
	}
	return UintValue(word)
}
