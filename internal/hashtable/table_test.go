package hashtable_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/hashtable"
)

var (
	int64Type = arrow.PrimitiveTypes.Int64
	textType  = arrow.BinaryTypes.String
	keyTypes  = []arrow.DataType{
		int64Type, textType, arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Uint16,
		arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, &arrow.Decimal128Type{Precision: 38},
		arrow.FixedWidthTypes.MonthDayNanoInterval, arrow.ListOf(textType), arrow.ListOf(arrow.PrimitiveTypes.Float64),
	}
)

// draw gives one of about spread values.
func draw(r *rand.Rand, t arrow.DataType, spread int) column.Value {
	n := r.IntN(spread)
	switch kind := column.KindOf(t); kind {
	case column.Bool:
		return column.BoolValue(n%2 == 0)
	case column.Float32, column.Float64:
		return column.FloatValue([]float64{0, math.Copysign(0, -1), math.NaN(), -math.NaN(), float64(n)}[min(n, 4)])
	case column.Decimal:
		return column.DecimalValue(decimal128.New(int64(n%3-1), uint64(n/3)))
	case column.Interval:
		return column.IntervalValue(arrow.MonthDayNanoInterval{Months: int32(n % 2), Days: int32(n/2) * 30})
	case column.Bytes:
		return column.StringValue(strings.Repeat("\x00", n%min(20, spread/50+2)) + strings.TrimLeft(fmt.Sprint(n/20), "0"))
	case column.List:
		elements := column.New(t.(*arrow.ListType).Elem())
		for range n % 3 {
			elements.AppendValue(draw(r, elements.Type(), 5))
		}
		return column.ListValue(elements)
	}
	if spread > 5000 {
		return column.IntValue(int64(n) * 0x123456789abcd)
	}
	return column.IntValue(int64(n - spread/2))
}

func identify(keys []*column.Vector, row int) (text string) {
	for _, key := range keys {
		one := column.Of(key.Type(), key.Value(row))
		if one.CanonicalizeFloats(0); key.Kind() == column.Interval && !key.IsNull(row) {
			text += fmt.Sprintln(column.IntervalSpan(key.Value(row).Interval()))
		} else {
			text += fmt.Sprintf("%q\n", one.AppendText(nil, 0, nil))
		}
	}
	return text
}

func TestAgreesWithMap(t *testing.T) {
	for seed := range uint64(90) {
		r := rand.New(rand.NewPCG(seed, 0))
		types := []arrow.DataType{keyTypes[seed%2]}
		if seed > 30 {
			types = make([]arrow.DataType, r.IntN(4))
			for i := range types {
				types[i] = keyTypes[r.IntN(len(keyTypes))]
			}
		}
		table, hasher := hashtable.New(types...), hashtable.NewHasher(types...)
		finder, model, hashOf := table.NewFinder(), map[string]int32{}, map[string]uint64{}
		for range 8 {
			if r.IntN(6) == 0 {
				table.Reset()
				clear(model)
			}
			n, spread, nulls := []int{0, 1, 7, 200, 1300}[r.IntN(5)], []int{3, 40, 900, 4000, 9000}[r.IntN(5)], r.IntN(8) == 0
			keys := column.NewBatch(types...).Columns
			for _, key := range keys {
				for row := range n {
					if key.AppendValue(draw(r, key.Type(), spread)); nulls && r.IntN(4) == 0 {
						key.WritableNulls()[row] = true
					}
				}
			}
			found, ids, hashes, known := make([]int32, n), make([]int32, n), make([]uint64, n), int32(len(model))
			finder.Find(keys, found)
			table.Insert(keys, ids)
			hasher.Hash(keys, hashes)
			for row, id := range ids {
				key := identify(keys, row)
				if _, ok := model[key]; !ok {
					model[key] = int32(len(model))
				}
				if _, ok := hashOf[key]; !ok {
					hashOf[key] = hashes[row]
				}
				before := id
				if id >= known {
					before = -1
				}
				if id != model[key] || found[row] != before || hashes[row] != hashOf[key] || identify(table.Keys(), int(id)) != key {
					t.Fatalf("seed %d, %v: key %s is numbered %d and found as %d, want %d", seed, types, key, id, found[row], model[key])
				}
			}
			if table.Len() != len(model) || len(table.Fresh()) != len(model)-int(known) {
				t.Fatalf("seed %d: %d keys, %d of them fresh; want %d after %d", seed, table.Len(), len(table.Fresh()), len(model), known)
			}
		}
	}
}

func BenchmarkInsert(b *testing.B) {
	const rows, batch = 1 << 22, 4096
	for _, c := range []struct {
		name  string
		t     arrow.DataType
		keys  int
		value func(int) column.Value
	}{
		{"short text", textType, 1000, func(n int) column.Value { return column.StringValue(fmt.Sprint("S", n)) }},
		{"medium text", textType, 1000, func(n int) column.Value { return column.StringValue(fmt.Sprint("symbol-", n)) }},
		{"long text", textType, 1000, func(n int) column.Value { return column.StringValue(fmt.Sprint("a rather long name ", n)) }},
		{"dense", int64Type, 1e6, func(n int) column.Value { return column.IntValue(int64(n)) }},
		{"sparse", int64Type, 1e6, func(n int) column.Value { return column.IntValue(int64(n) * 60e6) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			keys, ids := []*column.Vector{column.New(c.t)}, make([]int32, batch)
			for range rows {
				keys[0].AppendValue(c.value(rand.IntN(c.keys)))
			}
			for b.Loop() {
				table := hashtable.New(c.t)
				for from := 0; from < rows; from += batch {
					table.InsertRange(keys, from, ids)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}
