package column

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/internal/simd"
)

const millisecondsPerDay = 86_400_000

// decode fills storage from source: in place where Arrow's layout is ours, through decoded otherwise.
func (v *Vector) decode() {
	if v.n > 0 && v.alias() {
		v.decodeNulls()
		return
	}
	if v.decoded == nil {
		v.decoded = New(v.typ)
	}
	v.decoded.Reset()
	if v.n > 0 {
		v.decoded.appendArrow(v.source, v.start, v.start+v.n)
	}
	v.storage, v.child = v.decoded.storage, v.decoded.child
	if len(v.nulls) == 0 {
		v.decodeNulls()
	}
}

func (v *Vector) alias() bool {
	data := v.source.Data()
	from := data.Offset() + v.start
	switch data.DataType().ID() {
	case arrow.STRING, arrow.BINARY:
		v.storage = storage{offsets: reinterpret[int32](bufferBytes(data, 1))[from : from+v.n+1], data: bufferBytes(data, 2)}
		return true
	case arrow.NULL, arrow.BOOL, arrow.FLOAT16, arrow.DATE64, arrow.DECIMAL32, arrow.DECIMAL64, arrow.DICTIONARY:
		return false
	}
	width := v.kind.Width()
	if width != 0 {
		v.storage = storage{data: bufferBytes(data, 1)[from*width : (from+v.n)*width]}
	}
	return width != 0
}

func (v *Vector) decodeNulls() {
	// The array's own NullN counts and caches, which would race with its other readers.
	data := v.source.Data()
	if bitmap := v.source.NullBitmapBytes(); len(bitmap) != 0 && data.NullN() != 0 {
		v.spare.nulls = grow(v.spare.nulls[:0], v.n)
		v.nulls = v.spare.nulls
		unpack(v.nulls, bitmap, data.Offset()+v.start, 0xff)
	}
}

func bufferBytes(data arrow.ArrayData, i int) []byte {
	if buffer := data.Buffers()[i]; buffer != nil {
		return buffer.Bytes()
	}
	return nil
}

// appendArrow converts rows of an array to an empty vector. It marks nulls only for the layouts
// whose validity bitmap does not tell them all.
func (v *Vector) appendArrow(source arrow.Array, from, to int) {
	if v.kind == Opaque {
		v.appendOpaque(source, from, to)
		return
	}
	switch a := source.(type) {
	case *array.Null:
		v.AppendNulls(to - from)
	case *array.Boolean:
		unpack(Extend[bool](v, to-from), bufferBytes(a.Data(), 1), a.Data().Offset()+from, 0)
	case *array.Float16:
		for _, f := range a.Values()[from:to] {
			Extend[float32](v, 1)[0] = halfToFloat(f.Uint16())
		}
	case *array.Date64:
		for _, ms := range a.Date64Values()[from:to] {
			days := ms / millisecondsPerDay
			if ms%millisecondsPerDay < 0 {
				days--
			}
			Extend[int32](v, 1)[0] = int32(days)
		}
	case *array.Decimal32:
		widenDecimals(v, a.Values()[from:to])
	case *array.Decimal64:
		widenDecimals(v, a.Values()[from:to])
	case *array.LargeString, *array.StringView:
		text := a.(interface{ Value(int) string })
		appendEach(v, a, from, to, func(row int) { v.AppendString(text.Value(row)) })
	case *array.LargeBinary, *array.BinaryView, *array.FixedSizeBinary:
		binary := a.(interface{ Value(int) []byte })
		appendEach(v, a, from, to, func(row int) { v.EndString(append(v.data, binary.Value(row)...)) })
	case *array.Dictionary:
		v.appendDictionary(a, from, to)
	case array.ListLike:
		first, _ := a.ValueOffsets(from)
		_, last := a.ValueOffsets(to - 1)
		elements := New(v.child.typ)
		elements.ViewArrow(a.ListValues(), int(first), int(last))
		v.child.Append(elements, 0, elements.n)
		for row := from; row < to; row++ {
			_, end := a.ValueOffsets(row)
			v.offsets = append(v.offsets, offset(int(end-first)))
		}
		v.added(to - from)
	default:
		panic(fmt.Sprintf("column: a vector of %s views an array of %s", v.typ, source.DataType()))
	}
}

func appendEach(v *Vector, a arrow.Array, from, to int, appendRow func(row int)) {
	for row := from; row < to; row++ {
		if a.IsNull(row) {
			v.AppendNulls(1)
		} else {
			appendRow(row)
		}
	}
}

func widenDecimals[T Signed](v *Vector, values []T) {
	out := Extend[decimal128.Num](v, len(values))
	for i, d := range values {
		out[i] = decimal128.FromI64(int64(d))
	}
}

func (v *Vector) appendDictionary(a *array.Dictionary, from, to int) {
	indices := FromArrow(a.Indices())
	indices.View(indices, from, to)
	// The array's own Dictionary caches its result, which would race with its other readers.
	dictionary := array.MakeFromData(a.Data().Dictionary())
	defer dictionary.Release()
	entries := FromArrow(dictionary)
	if dictionary.Len() > 16*indices.n && (dictionary.Data().NullN() != 0 || !entries.alias()) {
		// Decoding every entry would cost more than the rows are worth.
		appendEach(v, a, from, to, func(row int) {
			entries.ViewArrow(dictionary, a.GetValueIndex(row), a.GetValueIndex(row)+1)
			v.Append(entries, 0, 1)
		})
		return
	}
	var rows [512]int32
	for from := 0; from < indices.n; from += len(rows) {
		chunk := rows[:min(len(rows), indices.n-from)]
		switch indices.kind.Width() {
		case 1:
			widenIndices(chunk, Values[uint8](indices)[from:])
		case 2:
			widenIndices(chunk, Values[uint16](indices)[from:])
		case 4:
			copy(chunk, Values[int32](indices)[from:])
		default:
			widenIndices(chunk, Values[uint64](indices)[from:])
		}
		if nulls := indices.Nulls(); nulls != nil {
			for i := range chunk {
				chunk[i] |= -int32(simd.Bit(nulls[from+i]))
			}
		}
		v.AppendRowsOrNull(entries, chunk)
	}
}

func widenIndices[T Unsigned](out []int32, in []T) {
	for i := range out {
		out[i] = int32(in[i])
	}
}

// appendOpaque copies the rows to the Go heap, so that cells need no reference counts.
func (v *Vector) appendOpaque(source arrow.Array, from, to int) {
	slice := array.NewSlice(source, int64(from), int64(to))
	defer slice.Release()
	// Concatenating drops the rows outside the slice, but still shares dictionaries and the bytes of views.
	if compact, err := array.Concatenate([]arrow.Array{slice}, memory.NewGoAllocator()); err == nil {
		defer compact.Release()
		slice = compact
	}
	copied := array.MakeFromData(heapCopy(slice.Data()))
	for row := range to - from {
		v.cells = append(v.cells, cell{copied, row})
	}
	v.added(to - from)
}

func heapCopy(data arrow.ArrayData) *array.Data {
	buffers := make([]*memory.Buffer, len(data.Buffers()))
	for i, b := range data.Buffers() {
		if b != nil {
			buffers[i] = memory.NewBufferBytes(slices.Clone(b.Bytes()))
		}
	}
	var children []arrow.ArrayData
	for _, child := range data.Children() {
		children = append(children, heapCopy(child))
	}
	copied := array.NewData(data.DataType(), data.Len(), buffers, children, data.NullN(), data.Offset())
	if dictionary, _ := data.Dictionary().(*array.Data); dictionary != nil {
		copied.SetDictionary(heapCopy(dictionary))
	}
	return copied
}
