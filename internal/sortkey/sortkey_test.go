package sortkey

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"pgregory.net/rapid"

	"github.com/sortless/sortless/column"
)

var sortableTypes = []arrow.DataType{
	arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16,
	arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Uint8,
	arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64,
	arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, &arrow.Decimal128Type{Precision: 38},
	arrow.FixedWidthTypes.MonthDayNanoInterval, arrow.BinaryTypes.String, arrow.BinaryTypes.Binary,
	arrow.ListOf(arrow.PrimitiveTypes.Float64), arrow.ListOf(arrow.ListOf(arrow.BinaryTypes.Binary)),
}

var oddFloats = []float64{
	0, math.Copysign(0, -1), math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, -5e-324, math.MaxFloat64,
}

func randomValue(r *rand.Rand, t arrow.DataType, magnitude int) column.Value {
	number := int64(r.Uint64()) >> (63 - r.IntN(magnitude+1))
	switch column.KindOf(t) {
	case column.Bool:
		return column.BoolValue(number&1 == 1)
	case column.Float32, column.Float64:
		if r.IntN(8) == 0 {
			return column.FloatValue(oddFloats[r.IntN(len(oddFloats))])
		}
		return column.FloatValue(float64(number) / 7)
	case column.Decimal:
		return column.DecimalValue(decimal128.New(number>>(1+r.IntN(64)), uint64(number)))
	case column.Interval:
		return column.IntervalValue(arrow.MonthDayNanoInterval{
			Months: r.Int32N(3) - 1, Days: 30 * (r.Int32N(3) - 1), Nanoseconds: number,
		})
	case column.Bytes:
		pieces := []string{"a", "b", "7", "\xff", "shared prefix of some length", "\x00", "\x01", "\x00\x00\x00\x00\x00\x00\x00\x00"}
		if t.ID() == arrow.STRING {
			pieces = pieces[:2+magnitude%4]
		}
		var text strings.Builder
		for range r.IntN(magnitude/4 + 2) {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		return column.StringValue(text.String())
	case column.List:
		return column.ListValue(randomVector(r, t.(*arrow.ListType).Elem(), r.IntN(4), 2, 3))
	}
	return column.IntValue(number)
}

// randomVector gives a view that starts inside its buffers and has values under its nulls.
func randomVector(r *rand.Rand, t arrow.DataType, n, magnitude, distinct int) *column.Vector {
	values := make([]column.Value, min(distinct, n+1))
	for i := range values {
		values[i] = randomValue(r, t, magnitude)
	}
	v := column.New(t)
	for range n + 1 {
		v.AppendValue(values[r.IntN(len(values))])
	}
	if share := []float64{0, 0, 0, 0.1, 0.1, 0.9, 1}[r.IntN(7)]; share > 0 {
		for i := range v.WritableNulls() {
			v.WritableNulls()[i] = r.Float64() < share
		}
	}
	v.View(v, 1, n+1)
	return v
}

type table struct {
	*rand.Rand
	orders []Order
	keys   []*column.Vector
	n      int
}

func drawTable(t *rapid.T, sizes ...int) table {
	d := table{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))}
	d.n = d.IntN(sizes[d.IntN(len(sizes))] + 1)
	for range 1 + d.IntN(3) {
		typ, distinct := sortableTypes[d.IntN(len(sortableTypes))], []int{1, 3, 40, 1 << 20}[d.IntN(4)]
		d.keys = append(d.keys, randomVector(d.Rand, typ, d.n, d.IntN(64), distinct))
		d.orders = append(d.orders, Order{d.IntN(2) == 0, d.IntN(2) == 0})
	}
	return d
}

// compare is the order by its definition.
func (d table) compare(i, j int32) int {
	for k, order := range d.orders {
		a, b := d.keys[k].Value(int(i)), d.keys[k].Value(int(j))
		c := column.Compare(a, b)
		if null := a.IsNull() || b.IsNull(); null && order.NullsFirst || !null && order.Descending {
			c = -c
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

func TestEncodingAgreesWithCompare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			d, encoded := drawTable(t, 20), column.New(arrow.BinaryTypes.Binary)
			Encode(encoded, d.orders, d.keys, d.n)
			for i := range d.n {
				for j := range d.n {
					a, b := []byte(encoded.Strings().At(i)), []byte(encoded.Strings().At(j))
					want := d.compare(int32(i), int32(j))
					if bytes.Compare(a, b) != want || want != 0 && bytes.HasPrefix(a, b) {
						t.Fatalf("%x against %x, want %d", a, b, want)
					}
					if got := Compare(d.orders, d.keys, i, d.keys, j); got != want {
						t.Fatalf("Compare(%d, %d) = %d, want %d", i, j, got, want)
					}
				}
			}
		}
	})
}

func TestSorterIsAStableSort(t *testing.T) {
	s := NewSorter()
	defer s.Release()
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			d := drawTable(t, 3, 30, 30, 300, 300, 4000)
			check := func(name string, got, want []int32) {
				if !slices.Equal(got, want) {
					t.Fatalf("%s on %s gives %v, want %v", name, d.keys[0].Type(), got, want)
				}
			}
			want := everyRow(nil, d.n)
			slices.SortStableFunc(want, d.compare)
			check("Sort", s.Sort(d.orders, d.keys, d.n), want)

			limit := d.IntN(d.n+2) >> d.IntN(5)
			odd := func(row int32) bool { return row%3 == 1 }
			top := slices.DeleteFunc(slices.Clone(want), odd)
			check("Top", s.Top(d.orders, d.keys, slices.DeleteFunc(everyRow(nil, d.n), odd), limit), top[:min(limit, len(top))])

			size := 1 + d.Int32N(100)
			var ends []int32
			for end := int32(0); int(end) < d.n; end += size {
				ends = append(ends, min(end+size, int32(d.n)))
			}
			slices.SortStableFunc(want, func(i, j int32) int { return cmp.Compare(i/size, j/size) })
			check("SortRuns", s.SortRuns(d.orders, d.keys, ends, limit), want[:min(limit, d.n)])
		}
	})
}

func TestNotAfter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			d := drawTable(t, 10, 300)
			if d.orders = d.orders[:1]; d.n == 0 {
				continue
			}
			at := d.IntN(d.n)
			want := slices.DeleteFunc(everyRow(nil, d.n), func(row int32) bool { return d.compare(row, int32(at)) > 0 })
			if got := d.orders[0].NotAfter(nil, d.keys[0], d.keys[0], at); !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v", d.keys[0].Type(), got, want)
			}
		}
	})
}

func TestPairsAgreeWithCompare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawTable(t, 10, 300)
		if d.orders = d.orders[:1]; d.keys[0].Kind().Width() == 0 {
			return
		}
		pairs := d.orders[0].AppendPairs(nil, d.keys[0], 0, d.n)
		for i, pair := range pairs {
			if j := d.IntN(d.n); pair.Less(pairs[j]) != (d.compare(int32(i), int32(j)) < 0) {
				t.Fatalf("%s: rows %d and %d are %x and %x", d.keys[0].Type(), i, j, pair, pairs[j])
			}
		}
	})
}
