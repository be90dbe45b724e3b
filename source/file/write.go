package file

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	pqschema "github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/source/internal/segment"
)

// WriteOptions say how [Write] writes.
type WriteOptions struct {
	// Zone is the one in which CSV and JSON Lines show zoned timestamps. Nil means UTC.
	Zone *time.Location
	// Order is one that the rows have, which Parquet records.
	Order []SortColumn
	// Delimiter separates the fields of CSV. Zero means a comma.
	Delimiter byte
	// Spreadsheet puts an apostrophe before each text of CSV that a spreadsheet would run as a formula.
	Spreadsheet bool
}

// SortColumn is a key of an ordering. Index is the column's position in the schema.
type SortColumn struct {
	Index                  int
	Descending, NullsFirst bool
}

// Write writes all the rows; Arrow is its IPC file format. It does not close w or release rows.
// If the rows end in an error, Write returns that, and leaves Arrow and Parquet without a footer.
func Write(w io.Writer, format Format, rows array.RecordReader, options WriteOptions) (err error) {
	defer segment.Recover(&err, "cannot write "+string(format))
	out := bufio.NewWriterSize(w, 64<<10)
	switch format {
	case CSV:
		err = writeCSV(out, rows, &options)
	case JSONL:
		err = writeJSONL(out, rows, &options)
	case Arrow:
		err = writeArrow(out, rows)
	case Parquet:
		err = writeParquet(out, rows, options.Order)
	default:
		return fmt.Errorf("the format %q is unknown", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// relayout gives a schema with the types that a format can hold.
func relayout(schema *arrow.Schema, layout func(arrow.DataType) arrow.DataType) *arrow.Schema {
	fields := schema.Fields()
	for i := range fields {
		fields[i].Type = layout(fields[i].Type)
	}
	return arrow.NewSchema(fields, nil)
}

// eachBatch gives the rows to write, in the layouts of a schema.
func eachBatch(rows array.RecordReader, schema *arrow.Schema, write func(arrow.RecordBatch, *column.Batch) error) error {
	for rows.Next() {
		if rows.RecordBatch().NumRows() == 0 {
			continue
		}
		batch := column.FromRecord(rows.RecordBatch())
		record, err := batch.ToRecord(memory.DefaultAllocator, schema)
		if err != nil {
			return err
		}
		err = write(record, batch)
		if record.Release(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// writeArrow spells dictionaries out, because the file format has only one for all batches.
func writeArrow(w io.Writer, rows array.RecordReader) error {
	schema := relayout(rows.Schema(), func(t arrow.DataType) arrow.DataType {
		if t.ID() == arrow.DICTIONARY || column.KindOf(t) == column.List {
			return column.Canonical(t)
		}
		return t
	})
	writer, err := ipc.NewFileWriter(w, ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	if err := eachBatch(rows, schema, func(record arrow.RecordBatch, _ *column.Batch) error { return writer.Write(record) }); err != nil {
		return err
	}
	return writer.Close()
}

const rowGroupRows, rowGroupBytes = 1 << 18, 64 << 20

func writeParquet(w io.Writer, rows array.RecordReader, order []SortColumn) error {
	schema := relayout(rows.Schema(), column.Canonical)
	converted, err := parquetSchema(schema)
	if err != nil {
		return err
	}
	sorting, err := sortingColumns(converted, order)
	if err != nil {
		return err
	}
	writer, err := pqarrow.NewFileWriter(schema, w, writerProperties(converted, sorting), pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	if err != nil {
		return err
	}
	noNaN := slices.DeleteFunc(segment.Sequence(schema.NumFields()), func(i int) bool { return !column.KindOf(schema.Field(i).Type).IsFloat() })
	err = eachBatch(rows, schema, func(record arrow.RecordBatch, batch *column.Batch) error {
		noNaN = slices.DeleteFunc(noNaN, func(i int) bool { return !segment.DomainOf(batch.Columns[i]).NotNaN })
		if writer.RowGroupTotalBytesWritten() > rowGroupBytes {
			if err := writer.NewBufferedRowGroupChecked(); err != nil {
				return err
			}
		}
		return writer.WriteBuffered(record)
	})
	if err != nil {
		return err
	}
	return errors.Join(
		writer.AppendKeyValueMetadata(orderEntry, strconv.FormatBool(len(sorting) > 0)),
		writer.AppendKeyValueMetadata(noNaNEntry, strings.Trim(fmt.Sprint(noNaN), "[]")),
		writer.Close())
}

func parquetSchema(schema *arrow.Schema) (*pqschema.Schema, error) {
	converted, err := pqarrow.ToParquet(schema, nil, pqarrow.DefaultWriterProps())
	for i := 0; err != nil && i < schema.NumFields(); i++ {
		field := schema.Field(i)
		if _, err := pqarrow.ToParquet(arrow.NewSchema([]arrow.Field{field}, nil), nil, pqarrow.DefaultWriterProps()); err != nil {
			return nil, fmt.Errorf("cannot write column %q of type %s as Parquet; cast it to another type", field.Name, expr.TypeName(field.Type))
		}
	}
	return converted, err
}

func writerProperties(schema *pqschema.Schema, sorting []parquet.SortingColumn) *parquet.WriterProperties {
	properties := []parquet.WriterProperty{
		parquet.WithCreatedBy(creator), parquet.WithCompression(compress.Codecs.Snappy), parquet.WithBatchSize(8192),
		parquet.WithDictionaryPageSizeLimit(256 << 10), parquet.WithMaxRowGroupLength(rowGroupRows), parquet.WithSortingColumns(sorting),
	}
	for _, leaf := range schema.Columns() {
		// The library's dictionaries take floats that are equal for the same, which loses the sign of zero.
		if t := leaf.PhysicalType(); t == parquet.Types.Float || t == parquet.Types.Double {
			properties = append(properties, parquet.WithDictionaryFor(leaf.Path(), false))
		}
	}
	return parquet.NewWriterProperties(properties...)
}

// sortingColumns gives the keys up to the first that is nested, by Parquet's numbers for columns.
func sortingColumns(schema *pqschema.Schema, order []SortColumn) (sorting []parquet.SortingColumn, err error) {
	leaves := map[pqschema.Node]int{}
	for i, leaf := range schema.Columns() {
		leaves[leaf.SchemaNode()] = i
	}
	for _, key := range order {
		if key.Index < 0 || key.Index >= schema.Root().NumFields() {
			return nil, fmt.Errorf("the order names column %d of %d", key.Index, schema.Root().NumFields())
		}
		leaf, ok := leaves[schema.Root().Field(key.Index)]
		if !ok {
			break
		}
		sorting = append(sorting, parquet.SortingColumn{ColumnIdx: int32(leaf), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return sorting, nil
}
