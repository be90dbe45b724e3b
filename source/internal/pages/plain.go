package pages

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/google/uuid"

	"github.com/sortless/sortless/column"
)

var errShort = errors.New("a page has fewer values than its header says")

// appendPlain decodes n values in the plain encoding, and gives the data that follows them.
func (r *Reader) appendPlain(out *column.Vector, data []byte, n int) ([]byte, error) {
	physical := r.leaf.PhysicalType()
	if physical == parquet.Types.ByteArray {
		return appendTexts(out, data, n)
	}
	width := physical.ByteSize()
	if physical == parquet.Types.FixedLenByteArray {
		width = r.leaf.TypeLength()
	}
	if n*width > len(data) {
		return nil, errShort
	}
	switch kind := out.Kind(); {
	case kind == column.Bytes:
		for id := range slices.Chunk(data[:n*width], width) {
			out.AppendString(uuid.UUID(id).String())
		}
	case kind == column.Interval:
		convert(column.Extend[arrow.MonthDayNanoInterval](out, n), data, width, interval)
	case physical == parquet.Types.FixedLenByteArray:
		convert(column.Extend[decimal128.Num](out, n), data, width, BigEndianDecimal)
	case physical == parquet.Types.Int96:
		convert(column.Extend[int64](out, n), data, width, julianMicroseconds)
	case kind.Width() == width:
		copy(out.ExtendRaw(n), data)
	case kind.Width() == 1:
		convert(column.Extend[uint8](out, n), data, width, func(b []byte) uint8 { return b[0] })
	case kind.Width() == 2:
		convert(column.Extend[uint16](out, n), data, width, binary.LittleEndian.Uint16)
	case width == 4:
		convert(column.Extend[decimal128.Num](out, n), data, width, func(b []byte) decimal128.Num {
			return decimal128.FromI64(int64(int32(binary.LittleEndian.Uint32(b))))
		})
	default:
		convert(column.Extend[decimal128.Num](out, n), data, width, func(b []byte) decimal128.Num {
			return decimal128.FromI64(int64(binary.LittleEndian.Uint64(b)))
		})
	}
	return data[n*width:], nil
}

func convert[T any](out []T, data []byte, width int, decode func([]byte) T) {
	for i := range out {
		out[i] = decode(data[i*width : (i+1)*width])
	}
}

// BigEndianDecimal decodes a two's complement number of 1 to 16 bytes.
func BigEndianDecimal(b []byte) decimal128.Num {
	high := int64(int8(b[0]) >> 7)
	low := uint64(high)
	for _, next := range b {
		high, low = high<<8|int64(low>>56), low<<8|uint64(next)
	}
	return decimal128.New(high, low)
}

// interval decodes months, days and milliseconds.
func interval(b []byte) arrow.MonthDayNanoInterval {
	return arrow.MonthDayNanoInterval{
		Months: int32(binary.LittleEndian.Uint32(b)), Days: int32(binary.LittleEndian.Uint32(b[4:])),
		Nanoseconds: int64(binary.LittleEndian.Uint32(b[8:])) * 1e6,
	}
}

// julianMicroseconds decodes the nanoseconds of a day and its Julian number.
func julianMicroseconds(b []byte) int64 {
	const epoch, microsecondsPerDay = 2440588, 86_400_000_000
	days := int64(int32(binary.LittleEndian.Uint32(b[8:])))
	return (days-epoch)*microsecondsPerDay + int64(binary.LittleEndian.Uint64(b))/1000
}

func appendTexts(out *column.Vector, data []byte, n int) ([]byte, error) {
	end := 0
	for range n {
		if end+4 > len(data) {
			return nil, errShort
		}
		end += 4 + int(binary.LittleEndian.Uint32(data[end:]))
	}
	if end > len(data) {
		return nil, errShort
	}
	texts := out.ExtendStrings(n, end-4*n)
	from, to := 0, int(texts.Offsets[0])
	for i := range n {
		size := int(binary.LittleEndian.Uint32(data[from:]))
		if from += 4; size <= 16 && from+16 <= len(data) && to+16 <= len(texts.Data) {
			*(*[16]byte)(texts.Data[to:]) = [16]byte(data[from:])
		} else {
			copy(texts.Data[to:], data[from:from+size])
		}
		from, to = from+size, to+size
		texts.Offsets[i+1] = int32(to)
	}
	return data[end:], nil
}
