package result

import (
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
)

var seed = maphash.MakeSeed()

const nullHash = 0x6a09e667f3bcc908

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9)
	high, low = bits.Mul64(high^low^b, 0x94d049bb133111eb)
	return high ^ low
}

// cellHash gives a hash of each row's value, whatever type an engine chose for it: 2, 2.00 and the
// float 2 are alike, and so are a date and its midnight.
func cellHash(v *column.Vector) func(row int) uint64 {
	hash := valueHash(v)
	nulls := v.Nulls()
	if nulls == nil {
		return hash
	}
	return func(row int) uint64 {
		if nulls[row] {
			return nullHash
		}
		return hash(row)
	}
}

func valueHash(v *column.Vector) func(row int) uint64 {
	switch kind := v.Kind(); kind {
	case column.Bytes:
		values := v.Strings()
		return func(row int) uint64 { return maphash.String(seed, values.At(row)) }
	case column.Float32, column.Float64:
		number := asFloat(v)
		return func(row int) uint64 {
			f := column.CanonicalFloat(number(row))
			if whole := int64(f); math.Abs(f) < 1<<63 && float64(whole) == f {
				return uint64(whole)
			}
			return mix(1, math.Float64bits(f))
		}
	case column.Decimal:
		values, scale := column.Values[decimal128.Num](v), v.Type().(arrow.DecimalType).GetScale()
		return func(row int) uint64 { return decimalHash(values[row], scale) }
	case column.Interval:
		return func(row int) uint64 {
			days, nanoseconds := column.IntervalSpan(v.Value(row).Interval())
			return uint64(days*nanosecondsPerDay + nanoseconds)
		}
	case column.List:
		offsets, elements := v.Lists()
		element := cellHash(elements)
		return func(row int) (hash uint64) {
			for i := offsets[row]; i < offsets[row+1]; i++ {
				hash = mix(hash, element(int(i)))
			}
			return hash
		}
	case column.Int64:
		values, unit := column.Values[int64](v), unitOf(v.Type())
		return func(row int) uint64 { return uint64(values[row] * unit) }
	default:
		unit := unitOf(v.Type())
		return func(row int) uint64 { return uint64(v.Value(row).Int() * unit) }
	}
}

func decimalHash(d decimal128.Num, scale int32) uint64 {
	for ; scale > 0; scale-- {
		tenth, rest := d.Div(decimal128.FromI64(10))
		if rest.Sign() != 0 {
			break
		}
		d = tenth
	}
	if scale == 0 && (d.HighBits() == 0 || d.HighBits() == int64(d.LowBits())>>63) {
		return d.LowBits()
	}
	return mix(mix(uint64(scale), uint64(d.HighBits())), d.LowBits())
}

const nanosecondsPerDay = 86400e9

// unitOf gives the nanoseconds in one unit of a temporal type, and 1 for any other.
func unitOf(t arrow.DataType) int64 {
	switch t := t.(type) {
	case *arrow.Date32Type:
		return nanosecondsPerDay
	case arrow.TemporalWithUnit:
		return int64(t.TimeUnit().Multiplier())
	}
	return 1
}

// asFloat reads a column of numbers.
func asFloat(v *column.Vector) func(row int) float64 {
	if v.Kind() == column.Float64 {
		values := column.Values[float64](v)
		return func(row int) float64 { return values[row] }
	}
	if v.Kind().IsFloat() {
		return func(row int) float64 { return v.Value(row).Float() }
	}
	var scale int32
	if t, ok := v.Type().(arrow.DecimalType); ok {
		scale = t.GetScale()
	}
	return func(row int) float64 { return v.Value(row).Decimal().ToFloat64(scale) }
}
