package livetable

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// match finds the table's columns in a batch, by name, and leaves them in t.arrays. With onlyKey,
// the others may be missing and are left out.
func (t *Table) match(batch arrow.RecordBatch, onlyKey bool) error {
	if batch == nil {
		return columnError("", ErrSchema, "the batch is nil")
	}
	for i, array := range batch.Columns() {
		name, position := batch.ColumnName(i), i
		if i >= len(t.columns) || t.columns[i].Name() != name {
			positions := t.schema.FieldIndices(name)
			if len(positions) == 0 {
				return columnError(name, ErrSchema, "the table has no such column")
			}
			position = positions[0]
		}
		switch c := t.columns[position]; {
		case t.arrays[position] != nil:
			return columnError(name, ErrSchema, "two columns of the batch have this name")
		case !fits(array.DataType(), c.Layout()):
			return columnError(name, ErrSchema, "it is %s in the batch, and %s in the table", array.DataType(), c.Layout())
		}
		t.arrays[position] = array
	}
	for position, c := range t.columns {
		if onlyKey && !slices.Contains(t.key, position) {
			t.arrays[position] = nil
		} else if t.arrays[position] == nil {
			return columnError(c.Name(), ErrSchema, "the batch lacks it")
		}
	}
	return nil
}

// fits reports whether the two layouts are of one type, and every value of the first has a place in the second.
func fits(from, to arrow.DataType) bool {
	if column.SameType(from, to) {
		return true
	}
	if column.KindOf(from) == column.Opaque {
		return false
	}
	if d, ok := from.(*arrow.DictionaryType); ok {
		return fits(d.ValueType, to)
	}
	if column.KindOf(from) == column.List && column.KindOf(to) == column.List {
		return fits(from.(arrow.ListLikeType).Elem(), to.(arrow.ListLikeType).Elem())
	}
	return to.ID() != arrow.FLOAT16 && to.ID() != arrow.FIXED_SIZE_BINARY && column.SameType(column.Canonical(from), column.Canonical(to))
}
