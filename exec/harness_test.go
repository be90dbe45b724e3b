package exec

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/pool"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

var (
	int64Type = arrow.PrimitiveTypes.Int64
	null      = column.Value{}
)

// testTable makes its batches, from the scan's allocator, only as they are read.
type testTable struct {
	schema *arrow.Schema
	rows   *column.Batch
	// splitSizes and batchSizes are used in turn, over and over. Each has a positive one.
	splitSizes, batchSizes []int
	opened                 atomic.Int64
}

// tableOf has the columns c0, c1, ... in splits and batches of uneven sizes, 0 among them.
func tableOf(columns ...*column.Vector) *testTable {
	fields := make([]arrow.Field, len(columns))
	for i, v := range columns {
		fields[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: v.Type(), Nullable: true}
	}
	return &testTable{
		schema: arrow.NewSchema(fields, nil), rows: &column.Batch{Columns: columns, Len: columns[0].Len()},
		splitSizes: []int{5, 0, 1, 17, 2, 3, 40, 300}, batchSizes: []int{0, 1, 2, 3, 11, 200},
	}
}

// generate makes a vector of n values.
func generate(t arrow.DataType, n int, value func(row int) column.Value) *column.Vector {
	v := column.New(t)
	for row := range n {
		v.AppendValue(value(row))
	}
	return v
}

func integers(n int, value func(row int) int) *column.Vector {
	return generate(int64Type, n, func(row int) column.Value { return column.IntValue(int64(value(row))) })
}

func rowNumbers(n int) *column.Vector { return integers(n, func(row int) int { return row }) }

func (t *testTable) node() *plan.Scan                      { return plan.NewScan("t", t) }
func (t *testTable) Schema() *arrow.Schema                 { return t.schema }
func (t *testTable) Shape() plan.Shape                     { return plan.Shape{} }
func (t *testTable) Facts([]*expr.Column) *sortprops.Facts { return nil }
func (t *testTable) Release()                              {}

func (t *testTable) Scan(_ context.Context, request plan.ScanRequest) (splits []plan.Split, _ error) {
	for from, i := 0, 0; from < t.rows.Len; i++ {
		to := min(from+t.splitSizes[i%len(t.splitSizes)], t.rows.Len)
		splits, from = append(splits, testSplit{t, request.Allocator, from, to}), to
	}
	return splits, nil
}

type testSplit struct {
	table     *testTable
	allocator memory.Allocator
	from, to  int
}

func (s testSplit) Open(context.Context) (array.RecordReader, error) {
	t := s.table
	t.opened.Add(1)
	var records []arrow.RecordBatch
	part := batchLike(t.rows)
	for from, i := s.from, s.from; from < s.to; i++ {
		part.View(t.rows, from, min(from+t.batchSizes[i%len(t.batchSizes)], s.to))
		record, err := part.ToRecord(s.allocator, t.schema)
		if err != nil {
			return nil, err
		}
		defer record.Release()
		records, from = append(records, record), from+part.Len
	}
	return array.NewRecordReader(t.schema, records)
}

// eachSetting calls f with every number of threads and several batch sizes, and workers from the start.
func eachSetting(t *testing.T, f func(Options)) {
	t.Helper()
	for threads := 1; threads <= 4; threads++ {
		for _, size := range []int{1, 2, 3, 0} {
			if f(Options{Threads: threads, BatchSize: size, Eager: true}); t.Failed() {
				t.Fatalf("with %d threads and a batch size of %d", threads, size)
			}
		}
	}
}

// withReader runs a plan, and checks that no memory or goroutine outlasts the reader.
func withReader(ctx context.Context, t *testing.T, node plan.Node, options Options, use func(array.RecordReader)) {
	t.Helper()
	allocator, goroutines := memory.NewCheckedAllocator(pool.Shared), runtime.NumGoroutine()
	options.Allocator = allocator
	reader, err := Run(ctx, node, options)
	if err != nil {
		t.Fatal(err)
	}
	use(reader)
	reader.Release()
	allocator.AssertSize(t, 0)
	// A goroutine that was waited for is still counted for an instant.
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines; runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-goroutines)
		}
	}
}

// collect gives the rows of a plan, as rowText writes them, up to its failure if it has one.
func collect(t *testing.T, node plan.Node, options Options) (rows []string, err error) {
	t.Helper()
	withReader(t.Context(), t, node, options, func(reader array.RecordReader) {
		for reader.Next() {
			batch := column.FromRecord(reader.RecordBatch())
			if batch.Len == 0 || options.BatchSize > 0 && batch.Len > options.BatchSize {
				t.Errorf("a batch has %d rows", batch.Len)
			}
			rows = append(rows, batchText(batch)...)
		}
		err = reader.Err()
	})
	return rows, err
}

func batchText(batch *column.Batch) (rows []string) {
	for row := range batch.Len {
		rows = append(rows, rowText(batch, row))
	}
	return rows
}

// rowText writes a row as "1 a NULL".
func rowText(batch *column.Batch, row int) string {
	texts := make([]string, len(batch.Columns))
	for i, v := range batch.Columns {
		if texts[i] = "NULL"; !v.IsNull(row) {
			texts[i] = string(column.AppendText(nil, v.Type(), v.Value(row), time.UTC))
		}
	}
	return strings.Join(texts, " ")
}

// expectRows checks a plan's rows, in sequence, and the failure after them, under every setting.
func expectRows(t *testing.T, node plan.Node, want []string, failure error) {
	t.Helper()
	eachSetting(t, func(options Options) {
		t.Helper()
		got, err := collect(t, node, options)
		compareRows(t, got, err, want, failure)
	})
}

// expectAnyOrder is expectRows for rows whose sequence is not promised.
func expectAnyOrder(t *testing.T, node plan.Node, want []string) {
	t.Helper()
	want = slices.Sorted(slices.Values(want))
	eachSetting(t, func(options Options) {
		t.Helper()
		got, err := collect(t, node, options)
		slices.Sort(got)
		compareRows(t, got, err, want, nil)
	})
}

func compareRows(t *testing.T, got []string, err error, want []string, failure error) {
	t.Helper()
	if !errors.Is(err, failure) {
		t.Errorf("the failure is %v, want %v", err, failure)
	}
	if !slices.Equal(got, want) {
		t.Errorf("rows (-want +got):\n%s", cmp.Diff(want, got))
	}
}

// apply calls a function of one int64.
func apply[R expr.Scalar](t *testing.T, f func(int64) (R, error), argument expr.Expr) expr.Expr {
	t.Helper()
	call, err := expr.Binder{}.Resolve(expr.Unary("f", f, expr.Properties{}), expr.Binding{Arguments: []expr.Expr{argument}})
	if err != nil {
		t.Fatal(err)
	}
	return call
}

var errPoison = errors.New("poison")

// poisoned is its argument, but fails on one value.
func poisoned(t *testing.T, argument expr.Expr, poison int64) expr.Expr {
	return apply(t, func(x int64) (int64, error) {
		if x == poison {
			return 0, errPoison
		}
		return x, nil
	}, argument)
}

// numbered gives the text of the numbers from from to to.
func numbered(from, to int) (rows []string) {
	for i := from; i < to; i++ {
		rows = append(rows, fmt.Sprint(i))
	}
	return rows
}
