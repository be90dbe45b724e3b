package column

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// ErrDictionaryFull means that a vector has more distinct values than its dictionary's index type
// can number. Fewer rows at a time will fit.
var ErrDictionaryFull = errors.New("overflow: too many values for the dictionary's index type")

// ToArrow gives the rows as an array of the given layout, whose canonical type is v's. A view of
// such an array is shared, and anything else is copied into memory from mem. The caller releases
// the result.
func (v *Vector) ToArrow(mem memory.Allocator, layout arrow.DataType) (arrow.Array, error) {
	if v.source != nil && SameType(v.source.DataType(), layout) {
		if v.n == v.source.Len() {
			v.source.Retain()
			return v.source, nil
		}
		return array.NewSlice(v.source, int64(v.start), int64(v.start+v.n)), nil
	}
	v.Load()
	switch {
	case layout.ID() == arrow.NULL:
		return array.NewNull(v.n), nil
	case v.kind == Opaque:
		return v.encodeOpaque(mem, layout)
	case layout.ID() == arrow.DICTIONARY:
		return v.encodeDictionary(mem, layout.(*arrow.DictionaryType))
	case layout.ID() == arrow.STRING_VIEW, layout.ID() == arrow.BINARY_VIEW, layout.ID() == arrow.FIXED_SIZE_BINARY:
		return v.encodeWithBuilder(mem, layout), nil
	}
	e := encoder{mem: mem}
	defer e.release()
	nulls := e.validity(v)
	var children []arrow.ArrayData
	switch v.kind {
	case Bytes:
		e.offsets(v, layout)
		text := v.data[v.offsets[0]:v.offsets[v.n]]
		copy(e.buffer(len(text)), text)
	case List:
		e.offsets(v, layout)
		elements := New(v.child.typ)
		elements.View(v.child, int(v.offsets[0]), int(v.offsets[v.n]))
		child, err := elements.ToArrow(mem, layout.(arrow.ListLikeType).Elem())
		if err != nil {
			return nil, err
		}
		defer child.Release()
		children = []arrow.ArrayData{child.Data()}
	default:
		e.fixed(v, layout)
	}
	data := array.NewData(layout, v.n, e.buffers, children, nulls, 0)
	defer data.Release()
	return array.MakeFromData(data), nil
}

type encoder struct {
	mem     memory.Allocator
	buffers []*memory.Buffer
}

func (e *encoder) buffer(size int) []byte {
	b := memory.NewResizableBuffer(e.mem)
	b.Resize(size)
	e.buffers = append(e.buffers, b)
	return b.Bytes()
}

func (e *encoder) release() {
	for _, b := range e.buffers {
		if b != nil {
			b.Release()
		}
	}
}

func (e *encoder) validity(v *Vector) (nulls int) {
	if nulls = Count(v.nulls); nulls == 0 {
		e.buffers = append(e.buffers, nil)
	} else {
		pack(e.buffer((v.n+7)/8), v.nulls, 0xff)
	}
	return nulls
}

func (e *encoder) offsets(v *Vector, layout arrow.DataType) {
	first := v.offsets[0]
	if id := layout.ID(); id == arrow.LARGE_STRING || id == arrow.LARGE_BINARY || id == arrow.LARGE_LIST {
		convert(e.buffer(8*len(v.offsets)), v.offsets, func(o int32) int64 { return int64(o - first) })
		return
	}
	out := reinterpret[int32](e.buffer(4 * len(v.offsets)))
	out[0] = 0
	rebase(out, v.offsets)
}

func (e *encoder) fixed(v *Vector, layout arrow.DataType) {
	switch layout.ID() {
	case arrow.BOOL:
		pack(e.buffer((v.n+7)/8), Values[bool](v), 0)
	case arrow.FLOAT16:
		convert(e.buffer(2*v.n), Values[float32](v), floatToHalf)
	case arrow.DATE64:
		convert(e.buffer(8*v.n), Values[int32](v), func(days int32) int64 { return int64(days) * millisecondsPerDay })
	case arrow.DECIMAL32:
		convert(e.buffer(4*v.n), Values[decimal128.Num](v), func(d decimal128.Num) int32 { return int32(d.LowBits()) })
	case arrow.DECIMAL64:
		convert(e.buffer(8*v.n), Values[decimal128.Num](v), decimal128.Num.LowBits)
	default:
		copy(e.buffer(len(v.data)), v.data)
	}
}

func convert[From, To any](buffer []byte, in []From, f func(From) To) {
	out := reinterpret[To](buffer)
	for i, value := range in {
		out[i] = f(value)
	}
}

func (v *Vector) encodeWithBuilder(mem memory.Allocator, layout arrow.DataType) arrow.Array {
	builder := array.NewBuilder(mem, layout)
	defer builder.Release()
	builder.Reserve(v.n)
	for row := range v.n {
		value := v.data[v.offsets[row]:v.offsets[row+1]]
		if v.IsNull(row) {
			builder.AppendNull()
		} else if b, ok := builder.(*array.StringViewBuilder); ok {
			b.BinaryViewBuilder.Append(value)
		} else {
			builder.(interface{ Append([]byte) }).Append(value)
		}
	}
	return builder.NewArray()
}

func (v *Vector) encodeDictionary(mem memory.Allocator, layout *arrow.DictionaryType) (arrow.Array, error) {
	indices, values := New(layout.IndexType), New(v.typ)
	capacity := 1 << min(8*indices.kind.Width(), 31)
	if indices.kind.IsSigned() {
		capacity /= 2
	}
	seen := map[Value]int{}
	for row := range v.n {
		var value Value
		if v.IsNull(row) {
			indices.AppendNulls(1)
			continue
		} else if v.kind == Bytes {
			value = StringValue(v.Strings().At(row))
		} else {
			value = v.Value(row)
		}
		index, ok := seen[value]
		if !ok {
			if index = values.n; index == capacity {
				return nil, ErrDictionaryFull
			}
			seen[value] = index
			values.AppendValue(value)
		}
		indices.AppendValue(IntValue(int64(index)))
	}
	dictionary, err := values.ToArrow(mem, layout.ValueType)
	if err != nil {
		return nil, err
	}
	defer dictionary.Release()
	codes, err := indices.ToArrow(mem, layout.IndexType)
	if err != nil {
		return nil, err
	}
	defer codes.Release()
	return array.NewDictionaryArray(layout, codes, dictionary), nil
}

func (v *Vector) encodeOpaque(mem memory.Allocator, layout arrow.DataType) (arrow.Array, error) {
	var pieces []arrow.Array
	defer func() {
		for _, piece := range pieces {
			piece.Release()
		}
	}()
	for start, end := 0, 0; start < v.n; start = end {
		first, null := v.cells[start], v.IsNull(start)
		for end < v.n && v.IsNull(end) == null && (null || v.cells[end] == cell{first.array, first.row + end - start}) {
			end++
		}
		if null {
			pieces = append(pieces, nullArray(mem, layout, end-start))
		} else {
			pieces = append(pieces, array.NewSlice(first.array, int64(first.row), int64(first.row+end-start)))
		}
	}
	if len(pieces) == 0 {
		return nullArray(mem, layout, 0), nil
	}
	joined, err := array.Concatenate(pieces, mem)
	if err != nil {
		return nil, fmt.Errorf("cannot move values of type %s: %w", layout, err)
	}
	return joined, nil
}

func nullArray(mem memory.Allocator, layout arrow.DataType, n int) arrow.Array {
	builder := array.NewBuilder(mem, layout)
	defer builder.Release()
	builder.AppendNulls(n)
	return builder.NewArray()
}
