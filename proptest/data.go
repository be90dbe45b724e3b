package proptest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// Data is a random table, with random facts that are true of it. It is a [plan.Table] and its own
// [plan.Snapshot], and takes every liberty that a scan request allows.
type Data struct {
	columns    []*expr.Column
	schema     *arrow.Schema
	partitions [][]Row

	orderings       []sortprops.Ordering
	groupings, keys [][]expr.Expr
	equalities      [][2]*expr.Column
	constants       []expr.Expr
	domains         map[*expr.Column]expr.Domain

	// cuts gives, in turn, the lengths of batches.
	cuts             []int
	batchesInSplit   int
	estimate         int64
	forwards, honest bool
}

// Schema implements [plan.Table].
func (d *Data) Schema() *arrow.Schema { return d.schema }

// Snapshot implements [plan.Table].
func (d *Data) Snapshot(context.Context) (plan.Snapshot, error) { return d, nil }

// Release implements [plan.Snapshot].
func (d *Data) Release() {}

// Shape implements [plan.Snapshot].
func (d *Data) Shape() plan.Shape {
	return plan.Shape{Partitions: len(d.partitions), Rows: d.estimate, Backwards: !d.forwards}
}

// Facts implements [plan.Snapshot].
func (d *Data) Facts(columns []*expr.Column) (facts *sortprops.Facts) {
	own := renaming(d.columns, columns)
	for _, o := range d.orderings {
		facts = facts.WithOrdering(o.Map(own))
	}
	for _, g := range d.groupings {
		facts = facts.WithGrouping(mapped(g, own)...)
	}
	for _, k := range d.keys {
		facts = facts.WithKey(mapped(k, own)...)
	}
	for _, e := range d.equalities {
		facts = facts.WithEquality(own(e[0]), own(e[1]))
	}
	domains := map[*expr.Column]expr.Domain{}
	for c, domain := range d.domains {
		domains[own(c).(*expr.Column)] = domain
	}
	return facts.WithConstant(mapped(d.constants, own)...).WithDomains(domains)
}

func renaming(from, to []*expr.Column) func(expr.Expr) expr.Expr {
	names := make(map[*expr.Column]expr.Expr, len(from))
	for i, c := range from {
		names[c] = to[i]
	}
	return func(e expr.Expr) expr.Expr { return expr.Substitute(e, names) }
}

func mapped[A, B any](items []A, f func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// Batches gives the rows of one partition. They are on the Go heap, and need no release.
func (d *Data) Batches(partition int) ([]arrow.RecordBatch, error) {
	return d.batches(d.partitions[partition], upTo(len(d.columns)))
}

// Scan implements [plan.Snapshot].
func (d *Data) Scan(_ context.Context, request plan.ScanRequest) ([]plan.Split, error) {
	if request.Backwards && d.forwards {
		return nil, fmt.Errorf("table %s cannot be read backwards", request.Table)
	}
	batches, err := d.batches(d.requested(request), request.Fields)
	if err != nil {
		return nil, err
	}
	var splits []plan.Split
	for chunk := range slices.Chunk(batches, d.batchesInSplit) {
		splits = append(splits, batchSplit(chunk))
	}
	return splits, nil
}

func (d *Data) requested(request plan.ScanRequest) []Row {
	rows := sequenceOf(d.partitions, request)
	if d.honest {
		return rows
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool { return !inRanges(row, request.Ranges) })
	if request.Limit > 0 {
		rows = rows[:min(int64(len(rows)), request.Limit)]
	}
	return rows
}

// sequenceOf gives all the rows of the requested partitions, in the requested direction.
func sequenceOf(partitions [][]Row, request plan.ScanRequest) []Row {
	if request.Partitions != nil {
		partitions = mapped(request.Partitions, func(p int) []Row { return partitions[p] })
	}
	rows := slices.Concat(partitions...)
	if request.Backwards {
		slices.Reverse(rows)
	}
	return rows
}

func inRanges(row Row, ranges []plan.Range) bool {
	return !slices.ContainsFunc(ranges, func(r plan.Range) bool { return !r.Domain.Contains(row[r.Field]) })
}

// batches gives slices of one record, so that they have offsets. Other rows' values lie under nulls.
func (d *Data) batches(rows []Row, fields []int) ([]arrow.RecordBatch, error) {
	batch := &column.Batch{Len: len(rows)}
	for _, field := range fields {
		v, last := column.New(d.columns[field].Type()), column.Value{}
		for _, row := range rows {
			if !row[field].IsNull() {
				last = row[field]
			}
			v.AppendValue(last)
		}
		for i, row := range rows {
			if row[field].IsNull() {
				v.WritableNulls()[i] = true
			}
		}
		batch.Columns = append(batch.Columns, v)
	}
	record, err := batch.ToRecord(memory.NewGoAllocator(), arrow.NewSchema(mapped(fields, d.schema.Field), nil))
	if err != nil {
		return nil, err
	}
	var batches []arrow.RecordBatch
	for from := 0; from < len(rows); {
		to := min(from+d.cuts[len(batches)%len(d.cuts)], len(rows))
		batches, from = append(batches, record.NewSlice(int64(from), int64(to))), to
	}
	return batches, nil
}

type batchSplit []arrow.RecordBatch

func (s batchSplit) Open(context.Context) (array.RecordReader, error) {
	return array.NewRecordReader(s[0].Schema(), s)
}

// String writes the columns, the facts and the rows.
func (d *Data) String() string {
	lines := mapped(d.columns, func(c *expr.Column) string {
		return strings.TrimSpace(fmt.Sprintf("%s %s %s", c, c.Layout(), d.domains[c].Describe(c.Type())))
	})
	lines = slices.Concat(lines,
		mapped(d.orderings, func(o sortprops.Ordering) string { return "ordered by " + o.String() }),
		mapped(d.groupings, func(g []expr.Expr) string { return "grouped by " + expr.Join(g) }),
		mapped(d.keys, func(k []expr.Expr) string { return "key (" + expr.Join(k) + ")" }),
		mapped(d.equalities, func(e [2]*expr.Column) string { return fmt.Sprint(e[0], " = ", e[1]) }),
		mapped(d.constants, func(e expr.Expr) string { return e.String() + " is constant" }))
	for _, rows := range d.partitions {
		lines = append(lines, "rows: "+strings.Join(mapped(rows, func(row Row) string { return showRow(d.columns, row) }), " "))
	}
	return strings.Join(lines, "\n")
}

// readScan gives the rows of a request.
func readScan(ctx context.Context, snapshot plan.Snapshot, request plan.ScanRequest) (rows []Row, _ error) {
	if d, ok := snapshot.(*Data); ok && !(request.Backwards && d.forwards) {
		return mapped(d.requested(request), func(row Row) Row { return fieldsOf(row, request.Fields) }), nil
	}
	splits, err := snapshot.Scan(ctx, request)
	if err != nil {
		return nil, err
	}
	want := arrow.NewSchema(mapped(request.Fields, snapshot.Schema().Field), nil)
	for _, split := range splits {
		reader, err := split.Open(ctx)
		if err != nil {
			return nil, err
		}
		more, err := drain(reader, want)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

func fieldsOf(row Row, fields []int) Row {
	return mapped(fields, func(field int) column.Value { return row[field] })
}

// drain reads and releases a reader whose batches must have the types of a schema.
func drain(reader array.RecordReader, want *arrow.Schema) (rows []Row, _ error) {
	defer reader.Release()
	for reader.Next() {
		record := reader.RecordBatch()
		if !slices.EqualFunc(record.Columns(), want.Fields(), func(a arrow.Array, f arrow.Field) bool { return arrow.TypeEqual(a.DataType(), f.Type) }) {
			return nil, fmt.Errorf("a batch has the %s\nin place of the %s", record.Schema(), want)
		}
		rows = append(rows, rowsOf(column.FromRecord(record))...)
	}
	return rows, reader.Err()
}
