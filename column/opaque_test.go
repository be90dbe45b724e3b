package column_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
)

func TestMovedOpaqueValuesHoldNothingOfTheirSource(t *testing.T) {
	layout := arrow.StructOf(
		arrow.Field{Name: "d", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
		arrow.Field{Name: "v", Type: arrow.BinaryTypes.StringView},
	)
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	source, _, err := array.FromJSON(mem, layout, strings.NewReader(`[{"d": "a", "v": "short"}, {"d": "b", "v": "longer than twelve bytes"}]`))
	if err != nil {
		t.Fatal(err)
	}
	want, moved := source.ValueStr(1), column.New(layout)
	moved.Take(column.FromArrow(source), []int32{1})
	source.Release()
	mem.AssertSize(t, 0)
	if got := string(moved.AppendText(nil, 0, nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
