package column_test

import (
	"cmp"
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
)

func TestOrderAndText(t *testing.T) {
	type shown struct {
		value column.Value
		text  string
	}
	i, f, null := column.IntValue, column.FloatValue, shown{text: "NULL"}
	list := func(values ...column.Value) column.Value {
		return column.ListValue(column.Of(arrow.BinaryTypes.String, values...))
	}
	interval := func(months, days int32, nanoseconds int64) column.Value {
		return column.IntervalValue(arrow.MonthDayNanoInterval{Months: months, Days: days, Nanoseconds: nanoseconds})
	}
	for typ, ascending := range map[arrow.DataType][]shown{
		arrow.PrimitiveTypes.Int64:  {{i(math.MinInt64), "-9223372036854775808"}, {i(1), "1"}, null},
		arrow.PrimitiveTypes.Uint64: {{i(1), "1"}, {column.UintValue(math.MaxUint64), "18446744073709551615"}, null},
		arrow.PrimitiveTypes.Float64: {
			{f(math.Inf(-1)), "-Infinity"}, {f(1e-5), "1e-05"}, {f(1e-4), "0.0001"}, {f(1e15), "1e+15"}, {f(math.Inf(1)), "Infinity"}, {f(math.NaN()), "NaN"}, null,
		},
		&arrow.Decimal128Type{Precision: 38, Scale: 2}: {{i(-5), "-0.05"}, {column.DecimalValue(decimal128.New(1, 0)), "184467440737095516.16"}},
		arrow.FixedWidthTypes.Timestamp_ms:             {{i(-1), "1969-12-31 23:59:59.999+00"}, {i(0), "1970-01-01 00:00:00+00"}},
		arrow.FixedWidthTypes.MonthDayNanoInterval: {
			{interval(0, -1, 1e9), "-1 days +00:00:01"}, {interval(0, 0, 0), "00:00:00"}, {interval(1, 0, 0), "1 mon"}, {interval(0, 31, 0), "31 days"},
		},
		arrow.ListOf(arrow.BinaryTypes.String): {
			{list(), "{}"}, {list(column.StringValue("a b")), `{"a b"}`}, {list(column.StringValue("a b"), null.value), `{"a b",NULL}`}, {list(null.value), "{NULL}"}, null,
		},
	} {
		v := column.New(typ)
		for _, s := range ascending {
			v.AppendValue(s.value)
		}
		for j, a := range ascending {
			if got := string(v.AppendText(nil, j, nil)); got != a.text {
				t.Errorf("%s is written as %s", a.text, got)
			}
			for k, b := range ascending {
				if want := cmp.Compare(j, k); column.Compare(a.value, b.value) != want || column.CompareRows(v, j, v, k) != want {
					t.Errorf("%s and %s do not compare as %d", a.text, b.text, want)
				}
			}
		}
	}
	if zero, negative := f(0), f(math.Copysign(0, -1)); column.Compare(zero, negative) != 0 || zero.Identical(negative) {
		t.Error("the zeros must be equal and not identical")
	}
}
