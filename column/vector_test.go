package column_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
)

// layout is an Arrow type with some values in JSON.
type layout struct {
	typ    arrow.DataType
	values []string
}

func layouts() (all []layout) {
	add := func(values string, types ...arrow.DataType) {
		for _, t := range types {
			all = append(all, layout{t, strings.Split(values, "; ")})
		}
	}
	p, f, b := arrow.PrimitiveTypes, arrow.FixedWidthTypes, arrow.BinaryTypes
	dictionary := func(index, value arrow.DataType) arrow.DataType {
		return &arrow.DictionaryType{IndexType: index, ValueType: value}
	}
	add("null", arrow.Null)
	add("true; false", f.Boolean)
	add("-128; 0; 127", p.Int8, p.Int16, p.Int32, p.Int64, f.Date32, f.Timestamp_ns, f.Duration_ms, dictionary(p.Uint16, p.Int64))
	add("0; 1; 255", p.Uint8, p.Uint16, p.Uint32, p.Uint64, f.Time32s, f.Time64us)
	add("-1.5; 0; 1024", f.Float16, p.Float32, p.Float64)
	add("-86400000; 0; 172800000", f.Date64)
	add(`"-1.25"; "0"; "99.99"`, &arrow.Decimal32Type{Precision: 4, Scale: 2}, &arrow.Decimal64Type{Precision: 12, Scale: 2},
		&arrow.Decimal128Type{Precision: 30, Scale: 2}, &arrow.Decimal256Type{Precision: 50, Scale: 2})
	add(`{"months": 1, "days": -2, "nanoseconds": 3}; {"months": 0, "days": 0, "nanoseconds": 0}`, f.MonthDayNanoInterval)
	add(`""; "é"; "more than sixteen bytes of text"`, b.String, b.LargeString, b.StringView,
		dictionary(p.Int8, b.String), dictionary(p.Int32, b.String), dictionary(p.Int64, b.String))
	add(`""; "AAEC"; "/////////////////////////w=="`, b.Binary, b.LargeBinary, b.BinaryView)
	add(`"AAEC"; "////"`, &arrow.FixedSizeBinaryType{ByteWidth: 3})
	add("[]; [1, null]; [3, 4, 5]", arrow.ListOf(p.Int32), arrow.LargeListOf(p.Int64), arrow.ListViewOf(p.Int32))
	add(`[]; [["a"], null, []]; [["b", null]]`, arrow.ListOf(arrow.LargeListOf(b.LargeString)))
	add("[1, 2]; [null, 3]", arrow.FixedSizeListOf(2, p.Int8))
	add(`{"a": 1}; {"a": null}`, arrow.StructOf(arrow.Field{Name: "a", Type: p.Int32, Nullable: true}))
	add(`[]; [{"key": "k", "value": 1}]`, arrow.MapOf(b.String, p.Int32))
	return all
}

func checkedAllocator(t *testing.T) memory.Allocator {
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	t.Cleanup(func() { mem.AssertSize(t, 0) })
	return mem
}

// draw gives a slice of an array, with values under some of its nulls.
func (l layout) draw(t *testing.T, mem memory.Allocator, r *rand.Rand, n int) arrow.Array {
	const before = 3
	items := make([]string, before+n+1)
	for i := range items {
		if items[i] = l.values[r.IntN(len(l.values))]; n%2 == 0 && r.IntN(4) == 0 {
			items[i] = "null"
		}
	}
	whole, _, err := array.FromJSON(mem, l.typ, strings.NewReader("["+strings.Join(items, ",")+"]"))
	if err != nil {
		t.Fatal(err)
	}
	defer whole.Release()
	if whole.NullN() > 0 && len(whole.NullBitmapBytes()) > 0 {
		whole.NullBitmapBytes()[0] &^= 1 << (before + 1)
		whole.Data().(*array.Data).SetNullN(array.UnknownNullCount)
	}
	slice := array.NewSlice(whole, before, int64(before+n))
	t.Cleanup(slice.Release)
	return slice
}

// expectRows holds v to rows of an array; a negative row is null.
func expectRows(t *testing.T, mem memory.Allocator, step string, v *column.Vector, from arrow.Array, rows []int32) {
	t.Helper()
	got, err := v.ToArrow(mem, from.DataType())
	if err != nil {
		t.Fatalf("%s: %v", step, err)
	}
	defer got.Release()
	if got.Len() != len(rows) || !arrow.TypeEqual(got.DataType(), from.DataType()) {
		t.Fatalf("%s gives %d rows of %s, want %d", step, got.Len(), got.DataType(), len(rows))
	}
	for i, row := range rows {
		null := row < 0 || from.IsNull(int(row)) || from.DataType().ID() == arrow.NULL
		if v.IsNull(i) != null || from.DataType().ID() != arrow.NULL && got.IsNull(i) != null || !null && got.ValueStr(i) != from.ValueStr(int(row)) {
			t.Fatalf("%s gives %v for rows %v of %v", step, got, rows, from)
		}
	}
}

func span(from, to int) (rows []int32) {
	for row := from; row < to; row++ {
		rows = append(rows, int32(row))
	}
	return rows
}

// One pair of vectors serves every step, so that stale state would show.
func TestEveryLayoutSurvivesEveryMove(t *testing.T) {
	for _, l := range layouts() {
		t.Run(l.typ.String(), func(t *testing.T) {
			mem, r := checkedAllocator(t), rand.New(rand.NewPCG(1, 2))
			view, own := column.New(l.typ), column.New(l.typ)
			for _, n := range []int{0, 1, 2, 70, 9, 600, 4} {
				a := l.draw(t, mem, r, n)
				from, to := n/3, n-n/4
				view.ViewArrow(a, 0, n)
				own.View(view, from, to)
				expectRows(t, mem, "View", own, a, span(from, to))
				own.Reset()
				own.Append(view, from, to)
				own.Append(view, 0, n)
				expectRows(t, mem, "Append", own, a, append(span(from, to), span(0, n)...))
				own.View(own, 0, to-from)
				held := own.Hold()
				rows := make([]int32, 2*n)
				for i := range rows {
					rows[i] = r.Int32N(int32(n))
				}
				own.Take(view, rows)
				expectRows(t, mem, "Take", own, a, rows)
				expectRows(t, mem, "Hold", held, a, span(from, to))
				held.Release()
				rows = append(rows, -1)
				rows[n/2] = -1
				own.Reset()
				own.AppendRowsOrNull(view, rows)
				expectRows(t, mem, "AppendRowsOrNull", own, a, rows)
				own.Reset()
				for row := range n {
					own.AppendValue(view.Value(row))
				}
				expectRows(t, mem, "AppendValue", own, a, span(0, n))
				for _, size := range []int{min(n, 5), min(n, 2), min(n, 4), n} {
					if n > 0 {
						own.Fill(view.Value(0), size)
						expectRows(t, mem, "Fill", own, a, make([]int32, size))
					}
				}
			}
		})
	}
}

func TestViewIsPassedOnUncopiedAndHeld(t *testing.T) {
	mem := checkedAllocator(t)
	a, _, err := array.FromJSON(mem, arrow.BinaryTypes.StringView, strings.NewReader(`["a", "b"]`))
	if err != nil {
		t.Fatal(err)
	}
	held := column.FromArrow(a).Hold()
	defer held.Release()
	a.Release()
	same, err := held.ToArrow(mem, a.DataType())
	if err != nil {
		t.Fatal(err)
	}
	defer same.Release()
	if same != a || held.Strings().At(1) != "b" {
		t.Errorf("got %v", same)
	}
}

func TestDictionaries(t *testing.T) {
	mem := checkedAllocator(t)
	words := column.New(arrow.BinaryTypes.String)
	for i := range 200 {
		words.AppendString(fmt.Sprint(i))
	}
	layout := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.StringView}
	if _, err := words.ToArrow(mem, layout); !errors.Is(err, column.ErrDictionaryFull) {
		t.Errorf("200 words under int8 give %v", err)
	}
	layout.IndexType = arrow.PrimitiveTypes.Uint8
	encoded, err := words.ToArrow(mem, layout)
	if err != nil {
		t.Fatal(err)
	}
	defer encoded.Release()
	shared := array.MakeFromData(encoded.Data())
	defer shared.Release()
	var readers sync.WaitGroup
	for _, from := range []int{0, 100, 198} {
		readers.Go(func() {
			v := column.New(layout)
			if v.ViewArrow(shared, from, 200); v.Strings().At(199-from) != "199" {
				t.Errorf("from row %d on, the last word is %q", from, v.Strings().At(199-from))
			}
		})
	}
	readers.Wait()
}

func TestTooMuchTextIsAnError(t *testing.T) {
	write := func() (err error) {
		defer column.Recover(&err)
		column.New(arrow.BinaryTypes.String).ExtendStrings(1, 1<<31)
		return nil
	}
	if err := write(); !errors.Is(err, column.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
