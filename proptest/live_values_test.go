package proptest_test

import (
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"pgregory.net/rapid"

	"github.com/sortless/sortless/column"
)

var liveNumberTypes = []arrow.DataType{
	arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Uint64,
	&arrow.Decimal128Type{Precision: 38, Scale: 2}, &arrow.Decimal64Type{Precision: 12, Scale: 11},
	arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32,
	arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32,
}

var liveTypes = append([]arrow.DataType{
	arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView, arrow.BinaryTypes.Binary,
	&arrow.FixedSizeBinaryType{ByteWidth: 17},
	&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: arrow.BinaryTypes.String},
	arrow.FixedWidthTypes.Boolean, arrow.FixedWidthTypes.Float16, arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Date64,
	arrow.FixedWidthTypes.Time64us, arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Timestamp_ns,
	arrow.FixedWidthTypes.MonthDayNanoInterval, arrow.ListOf(arrow.BinaryTypes.String), arrow.LargeListOf(arrow.PrimitiveTypes.Float64),
}, liveNumberTypes...)

var liveFloats = []float64{
	1, 0, math.Copysign(0, -1), 0.1, -2.5, 5, 1e20, 1e40, -1e40, 2e-30, 1e308, -1e308, 1e-308, 5e-324,
	math.MaxFloat64, 1 << 53, math.Inf(1), math.Inf(-1), math.NaN(), math.Float64frombits(0xfff8 << 48),
}

// drawLiveValue gives a value that is not null, and often one that it gave before.
func drawLiveValue(t *rapid.T, layout arrow.DataType) column.Value {
	small := rapid.IntRange(0, 19).Draw(t, "value")
	switch kind := column.KindOf(layout); {
	case kind == column.Bool:
		return column.BoolValue(small%2 == 1)
	case layout.ID() == arrow.FLOAT16:
		return column.FloatValue([]float64{0, math.Copysign(0, -1), 1.5, math.Inf(1), float64(small)}[min(small, 4)])
	case kind.IsFloat():
		f := liveFloats[small]
		if rapid.Bool().Draw(t, "ordinary") {
			f = float64(rapid.IntRange(-999, 9999).Draw(t, "cents")) / 100
		}
		if kind == column.Float32 {
			f = float64(float32(f))
		}
		return column.FloatValue(f)
	case layout.ID() == arrow.FIXED_SIZE_BINARY:
		return column.StringValue(strings.Repeat("\xff", 16) + string(rune(small)))
	case kind == column.Bytes:
		return column.StringValue(strings.Repeat("a", []int{0, 6, 7, 14, 15, 40, 4100}[small/3]) + []string{"", "\x00", "é"}[small%3])
	case kind == column.Interval:
		return column.IntervalValue(arrow.MonthDayNanoInterval{Months: int32(small%3 - 1), Nanoseconds: int64(small / 3)})
	case kind == column.List:
		elements := column.New(layout.(arrow.ListLikeType).Elem())
		for range small % 3 {
			elements.AppendValue(drawLiveValueOrNull(t, elements.Type()))
		}
		return column.ListValue(elements)
	case small < 14:
		return liveInteger(kind, int64(small))
	case kind == column.Decimal:
		greatest := decimal128.GetScaleMultiplier(int(layout.(arrow.DecimalType).GetPrecision())).Sub(decimal128.FromI64(int64(small - 13)))
		return column.DecimalValue([]decimal128.Num{greatest, greatest, greatest.Negate()}[small%3])
	case kind.IsUnsigned():
		return column.UintValue(math.MaxUint64>>(64-8*kind.Width()) - uint64(small%2))
	default:
		return column.IntValue(math.MaxInt64>>(64-8*kind.Width()) ^ -int64(small%2))
	}
}

func liveInteger(kind column.Kind, n int64) column.Value {
	if kind.IsUnsigned() {
		return column.IntValue(n)
	}
	return column.IntValue(n - 5)
}

func drawLiveValueOrNull(t *rapid.T, layout arrow.DataType) column.Value {
	if rapid.IntRange(0, 5).Draw(t, "null") == 5 {
		return column.Value{}
	}
	return drawLiveValue(t, layout)
}

// slicedLiveBatch gives the rows as a slice of a longer batch, with other values under the nulls.
func slicedLiveBatch(t *rapid.T, mem memory.Allocator, fields []arrow.Field, rows [][]column.Value) arrow.RecordBatch {
	skipped := rapid.IntRange(0, 9).Draw(t, "offset")
	arrays := make([]arrow.Array, len(fields))
	for c, f := range fields {
		v, filler := column.New(f.Type), drawLiveValue(t, f.Type)
		for range skipped {
			v.AppendValue(filler)
		}
		for _, row := range rows {
			if !row[c].IsNull() {
				v.AppendValue(row[c])
				continue
			}
			v.AppendValue(filler)
			v.WritableNulls()[v.Len()-1] = true
		}
		whole, err := v.ToArrow(mem, f.Type)
		if err != nil {
			t.Fatal(err)
		}
		defer whole.Release()
		arrays[c] = array.NewSlice(whole, int64(skipped), int64(v.Len()))
		defer arrays[c].Release()
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(len(rows)))
}

// scribblingAllocator overwrites what is freed, so that a kept reference shows.
type scribblingAllocator struct{ memory.Allocator }

func (scribblingAllocator) Free(b []byte) {
	for i := range b {
		b[i] = 0xa5
	}
}

func appendLiveRows(rows [][]column.Value, batch arrow.RecordBatch) [][]column.Value {
	b := column.FromRecord(batch)
	for row := range b.Len {
		values := make([]column.Value, len(b.Columns))
		for c, v := range b.Columns {
			values[c] = v.Value(row)
		}
		rows = append(rows, values)
	}
	return rows
}
