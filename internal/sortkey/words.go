package sortkey

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
)

const signBit = 1 << 63

// wordCount is the number of words in a value of fixed width, and 0 for other kinds.
func wordCount(kind column.Kind) int { return (kind.Width() + 7) / 8 }

// loadWords gives one word of each of the rows of a fixed-width vector, XORed with flip. A word
// varies only in as many of its low bytes as the kind is wide.
func loadWords(out []uint64, v *column.Vector, word int, rows []int32, flip uint64) {
	out = out[:len(rows)]
	switch v.Kind() {
	case column.Bool, column.Uint8:
		loadIntegers(out, column.Values[uint8](v), rows, flip)
	case column.Uint16:
		loadIntegers(out, column.Values[uint16](v), rows, flip)
	case column.Uint32:
		loadIntegers(out, column.Values[uint32](v), rows, flip)
	case column.Uint64:
		loadIntegers(out, column.Values[uint64](v), rows, flip)
	case column.Int8:
		loadIntegers(out, column.Values[uint8](v), rows, flip^1<<7)
	case column.Int16:
		loadIntegers(out, column.Values[uint16](v), rows, flip^1<<15)
	case column.Int32:
		loadIntegers(out, column.Values[uint32](v), rows, flip^1<<31)
	case column.Int64:
		loadIntegers(out, column.Values[uint64](v), rows, flip^signBit)
	case column.Float32:
		loadFloats(out, column.Values[uint32](v), rows, 0x7f800000, flip)
	case column.Float64:
		loadFloats(out, column.Values[uint64](v), rows, 0x7ff0000000000000, flip)
	case column.Decimal:
		values := column.Values[decimal128.Num](v)
		for i, row := range rows {
			// The low word counts as signed, so that numbers near zero share their high word.
			low := values[row].LowBits()
			out[i] = [2]uint64{uint64(values[row].HighBits()) + low>>63, low}[word] ^ signBit ^ flip
		}
	case column.Interval:
		values := column.Values[arrow.MonthDayNanoInterval](v)
		for i, row := range rows {
			days, nanoseconds := column.IntervalSpan(values[row])
			out[i] = uint64([2]int64{days, nanoseconds}[word]) ^ signBit ^ flip
		}
	}
}

//go:noinline
func loadIntegers[T column.Unsigned](out []uint64, values []T, rows []int32, flip uint64) {
	out = out[:len(rows)]
	for i, row := range rows {
		out[i] = uint64(values[row]) ^ flip
	}
}

// loadFloats reads sign and magnitude as a signed number, which makes the two zeros one.
//
//go:noinline
func loadFloats[T uint32 | uint64](out []uint64, values []T, rows []int32, infinity T, flip uint64) {
	out = out[:len(rows)]
	top := unsafe.Sizeof(infinity)*8 - 1
	for i, row := range rows {
		magnitude, negative := values[row]&^(1<<top), -(values[row] >> top)
		word := magnitude ^ negative - negative
		if magnitude > infinity {
			word = infinity + 1
		}
		out[i] = uint64(word^1<<top) ^ flip
	}
}

// textWord gives the first eight bytes of data[from:to], padded with zeros. from may be past to.
func textWord(data []byte, from, to int) uint64 {
	if from+8 <= len(data) {
		return binary.BigEndian.Uint64(data[from:from+8]) & leadingBytes[min(max(to-from, 0), 8)]
	}
	var padded [8]byte
	copy(padded[:], data[min(from, to):to])
	return binary.BigEndian.Uint64(padded[:])
}

var leadingBytes = [9]uint64{
	0, 0xff << 56, 0xffff << 48, 0xffffff << 40, 0xffffffff << 32,
	0xffffffffff << 24, 0xffffffffffff << 16, 0xffffffffffffff << 8, 0xffffffffffffffff,
}

// sharedPrefix is the number of bytes, from depth on, that all the rows have in common.
func sharedPrefix(text column.Strings, rows []int32, depth int) int {
	rest := func(row int32) []byte {
		to := int(text.Offsets[row+1])
		return text.Data[min(int(text.Offsets[row])+depth, to):to]
	}
	shared := rest(rows[0])
	for _, row := range rows[1:] {
		other := rest(row)
		if len(other) >= len(shared) && string(other[:len(shared)]) == string(shared) {
			continue
		}
		if shared = shared[:mismatch(shared, other)]; len(shared) == 0 {
			break
		}
	}
	return len(shared)
}

func mismatch(a, b []byte) int {
	i, n := 0, min(len(a), len(b))
	for ; i+8 <= n; i += 8 {
		if x := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); x != 0 {
			return i + bits.TrailingZeros64(x)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}
