package column

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Batch is Len rows of any number of columns, none included.
type Batch struct {
	Columns []*Vector
	Len     int
}

// NewBatch makes an empty batch with a vector of each type.
func NewBatch(types ...arrow.DataType) *Batch {
	b := &Batch{Columns: make([]*Vector, len(types))}
	for i, t := range types {
		b.Columns[i] = New(t)
	}
	return b
}

// FromRecord makes a view of a whole record batch, which is not retained.
func FromRecord(record arrow.RecordBatch) *Batch {
	b := &Batch{Columns: make([]*Vector, record.NumCols()), Len: int(record.NumRows())}
	for i, a := range record.Columns() {
		b.Columns[i] = New(a.DataType())
		b.Columns[i].ViewArrow(a, 0, b.Len)
	}
	return b
}

// Reset empties the batch and keeps its buffers.
func (b *Batch) Reset() {
	for _, v := range b.Columns {
		v.Reset()
	}
	b.Len = 0
}

// View is [Vector.View] on each column.
func (b *Batch) View(src *Batch, from, to int) {
	for i, v := range b.Columns {
		v.View(src.Columns[i], from, to)
	}
	b.Len = to - from
}

// ViewRecord is [Vector.ViewArrow] on each column.
func (b *Batch) ViewRecord(record arrow.RecordBatch, from, to int) {
	for i, v := range b.Columns {
		v.ViewArrow(record.Column(i), from, to)
	}
	b.Len = to - from
}

// Append is [Vector.Append] on each column.
func (b *Batch) Append(src *Batch, from, to int) {
	for i, v := range b.Columns {
		v.Append(src.Columns[i], from, to)
	}
	b.Len += to - from
}

// AppendRows is [Vector.AppendRows] on each column.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for i, v := range b.Columns {
		v.AppendRows(src.Columns[i], rows)
	}
	b.Len += len(rows)
}

// Take is [Vector.Take] on each column.
func (b *Batch) Take(src *Batch, rows []int32) {
	for i, v := range b.Columns {
		v.Take(src.Columns[i], rows)
	}
	b.Len = len(rows)
}

// Hold is [Vector.Hold] on each column. The caller releases the result.
func (b *Batch) Hold() *Batch {
	held := &Batch{Columns: make([]*Vector, len(b.Columns)), Len: b.Len}
	for i, v := range b.Columns {
		held.Columns[i] = v.Hold()
	}
	return held
}

// Keep is [Vector.Keep] on each column.
func (b *Batch) Keep(src *Batch) {
	for i, v := range b.Columns {
		v.Keep(src.Columns[i])
	}
	b.Len = src.Len
}

// Release lets go of what [Batch.Hold] retained.
func (b *Batch) Release() { b.Reset() }

// Size is the number of bytes in the columns' own buffers.
func (b *Batch) Size() int {
	size := 0
	for _, v := range b.Columns {
		size += v.Size()
	}
	return size
}

// ToRecord is [Vector.ToArrow] on each column. The caller releases the result.
func (b *Batch) ToRecord(mem memory.Allocator, schema *arrow.Schema) (arrow.RecordBatch, error) {
	arrays := make([]arrow.Array, len(b.Columns))
	for i, v := range b.Columns {
		a, err := v.ToArrow(mem, schema.Field(i).Type)
		if err != nil {
			return nil, err
		}
		defer a.Release()
		arrays[i] = a
	}
	return array.NewRecordBatch(schema, arrays, int64(b.Len)), nil
}
