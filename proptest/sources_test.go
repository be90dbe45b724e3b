package proptest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/proptest"
	"github.com/sortless/sortless/sortprops"
	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/file"
)

// declarations states those of the data's orderings that are on plain columns.
func declarations(data *proptest.Data) (options []source.Option) {
	for _, o := range data.Facts(expr.ColumnsOf(data.Schema())).Orderings() {
		if !slices.ContainsFunc(o, func(k sortprops.Key) bool { _, plain := k.Expr.(*expr.Column); return !plain }) {
			options = append(options, source.OrderedBy(o.String()))
		}
	}
	return options
}

func inMemory(data *proptest.Data) (plan.Table, error) {
	var batches []arrow.RecordBatch
	for p := range data.Shape().Partitions {
		more, err := data.Batches(p)
		if err != nil {
			return nil, err
		}
		batches = append(batches, more...)
	}
	if data.Shape().Partitions > 1 {
		return source.FromBatches(data.Schema(), batches)
	}
	return source.FromBatches(data.Schema(), batches, declarations(data)...)
}

// inFiles stores each partition in a file of its own, if the format keeps the types as they are.
func inFiles(t *testing.T, format file.Format, lacks []arrow.Type, write func(*os.File, *arrow.Schema, []arrow.RecordBatch) error) func(*proptest.Data) (plan.Table, error) {
	root := t.TempDir()
	return func(data *proptest.Data) (plan.Table, error) {
		if slices.ContainsFunc(data.Schema().Fields(), func(f arrow.Field) bool {
			unit, timed := f.Type.(arrow.TemporalWithUnit)
			return slices.Contains(lacks, f.Type.ID()) || format == file.Parquet && timed && unit.TimeUnit() == arrow.Second
		}) {
			return data, nil
		}
		folder, err := os.MkdirTemp(root, "")
		for p := 0; err == nil && p < data.Shape().Partitions; p++ {
			batches, problem := data.Batches(p)
			out, another := os.Create(filepath.Join(folder, fmt.Sprint(p, ".", format)))
			if err = errors.Join(problem, another); err == nil {
				err = write(out, data.Schema(), batches)
				out.Close()
			}
		}
		if err != nil {
			return nil, err
		}
		table, err := file.Open(folder, append(declarations(data), file.Cache(data.Shape().Rows%2<<20))...)
		return folderTable{table, folder}, err
	}
}

type folderTable struct {
	*file.Table
	folder string
}

func (t folderTable) Release() { os.RemoveAll(t.folder) }

func writeArrow(out *os.File, schema *arrow.Schema, batches []arrow.RecordBatch) error {
	reader, err := array.NewRecordReader(schema, batches)
	if err != nil {
		return err
	}
	defer reader.Release()
	return file.Write(out, file.Arrow, reader, file.WriteOptions{})
}

// writeRowGroups makes a row group of each batch.
func writeRowGroups(out *os.File, schema *arrow.Schema, batches []arrow.RecordBatch) error {
	writer, err := pqarrow.NewFileWriter(schema, out, parquet.NewWriterProperties(parquet.WithDictionaryDefault(false), parquet.WithDataPageSize(1024)), pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	for _, batch := range batches {
		err = errors.Join(err, writer.Write(batch))
	}
	return errors.Join(err, writer.Close())
}

func TestSources(t *testing.T) {
	for name, kind := range map[string]struct {
		table func(*proptest.Data) (plan.Table, error)
		plans int
	}{
		"memory": {inMemory, 1500},
		"arrow":  {inFiles(t, file.Arrow, nil, writeArrow), 300},
		"parquet": {inFiles(t, file.Parquet, []arrow.Type{
			arrow.INTERVAL_MONTH_DAY_NANO, arrow.DURATION, arrow.STRING_VIEW, arrow.BINARY_VIEW, arrow.DECIMAL64, arrow.LARGE_LIST,
		}, writeRowGroups), 300},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := proptest.CheckPlans(t.Context(), proptest.PlanOptions{Seed: *seed, Plans: kind.plans * *effort, Table: kind.table}); err != nil {
				t.Fatal(err)
			}
		})
	}
}
