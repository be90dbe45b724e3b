// Package result decides whether two engines gave the same rows.
package result

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
)

// Rows is a whole result.
type Rows struct{ *column.Batch }

// Collect copies and releases what a query returned.
func Collect(reader array.RecordReader, err error) (Rows, error) {
	if err != nil {
		return Rows{}, err
	}
	defer reader.Release()
	all := &column.Batch{}
	for _, field := range reader.Schema().Fields() {
		all.Columns = append(all.Columns, column.New(field.Type))
	}
	for reader.Next() {
		batch := column.FromRecord(reader.RecordBatch())
		all.Append(batch, 0, batch.Len)
	}
	return Rows{all}, reader.Err()
}

// Drain iterates and releases what a query returned.
func Drain(reader array.RecordReader, err error) error {
	if err != nil {
		return err
	}
	defer reader.Release()
	for reader.Next() {
	}
	return reader.Err()
}

// Row gives one row as text.
func (r Rows) Row(row int) string {
	cells := make([]string, len(r.Columns))
	for i, v := range r.Columns {
		cells[i] = string(v.AppendText(nil, row, nil))
	}
	return "(" + strings.Join(cells, ", ") + ")"
}
