package file_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source/file"
)

type row = []column.Value

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(string, ...any)
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func record(schema *arrow.Schema, rows []row) arrow.RecordBatch {
	batch := &column.Batch{Len: len(rows)}
	for i, field := range schema.Fields() {
		v := column.New(field.Type)
		for _, r := range rows {
			v.AppendValue(r[i])
		}
		batch.Columns = append(batch.Columns, v)
	}
	made, err := batch.ToRecord(memory.DefaultAllocator, schema)
	if err != nil {
		panic(err)
	}
	return made
}

func fromJSON(t tester, rows string, fields ...arrow.Field) arrow.RecordBatch {
	t.Helper()
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	check(t, err)
	return batch
}

func field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

func written(t tester, format file.Format, options file.WriteOptions, batches ...arrow.RecordBatch) []byte {
	t.Helper()
	reader, err := array.NewRecordReader(batches[0].Schema(), batches)
	check(t, err)
	var out bytes.Buffer
	check(t, file.Write(&out, format, reader, options))
	return out.Bytes()
}

// foreignParquet writes a row group of each batch, as another tool would.
func foreignParquet(t tester, batches []arrow.RecordBatch, properties ...parquet.WriterProperty) []byte {
	t.Helper()
	var out bytes.Buffer
	writer, err := pqarrow.NewFileWriter(batches[0].Schema(), &out, parquet.NewWriterProperties(properties...), pqarrow.DefaultWriterProps())
	check(t, err)
	for _, batch := range batches {
		check(t, writer.Write(batch))
	}
	check(t, writer.Close())
	return out.Bytes()
}

func arrowStream(t tester, batches []arrow.RecordBatch) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := ipc.NewWriter(&out, ipc.WithSchema(batches[0].Schema()))
	for _, batch := range batches {
		check(t, writer.Write(batch))
	}
	check(t, writer.Close())
	return out.Bytes()
}

func save[T string | []byte](t *testing.T, name string, content T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func scanOf(t tester, table plan.Table) *plan.Scan {
	t.Helper()
	snapshot, err := table.Snapshot(context.Background())
	check(t, err)
	return plan.NewScan("t", snapshot)
}

// visit reads the splits, and fails the test if that leaks memory.
func visit(t tester, s plan.Snapshot, request plan.ScanRequest, each func(arrow.RecordBatch)) error {
	t.Helper()
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	request.Allocator = mem
	splits, err := s.Scan(context.Background(), request)
	for i := 0; i < len(splits) && err == nil; i++ {
		var reader array.RecordReader
		if reader, err = splits[i].Open(context.Background()); err == nil {
			for reader.Next() {
				each(reader.RecordBatch())
			}
			err = reader.Err()
			reader.Release()
		}
	}
	if mem.CurrentAlloc() != 0 {
		t.Fatalf("the scan leaks %d bytes (error: %v)", mem.CurrentAlloc(), err)
	}
	return err
}

func read(t tester, s plan.Snapshot, request plan.ScanRequest) (rows []row, err error) {
	t.Helper()
	err = visit(t, s, request, func(record arrow.RecordBatch) {
		batch := column.FromRecord(record)
		for i := range batch.Len {
			r := make(row, len(batch.Columns))
			for k, v := range batch.Columns {
				r[k] = v.Value(i)
			}
			rows = append(rows, r)
		}
	})
	return rows, err
}

// show writes a table on one line: "name type, ...: cell|cell; cell|cell".
func show(t tester, table plan.Table) (string, error) {
	t.Helper()
	scan := scanOf(t, table)
	var header, lines []string
	for _, c := range scan.All {
		header = append(header, c.Name()+" "+expr.TypeName(c.Type()))
	}
	err := visit(t, scan.Snapshot, scan.Request, func(record arrow.RecordBatch) {
		batch := column.FromRecord(record)
		for i := range batch.Len {
			var cells []string
			for _, v := range batch.Columns {
				cells = append(cells, string(v.AppendText(nil, i, nil)))
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
	})
	return strings.Join(header, ", ") + ": " + strings.Join(lines, "; "), err
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}
