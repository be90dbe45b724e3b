package proptest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// TableOptions adjust [CheckTable].
type TableOptions struct {
	Seed uint64
	// Requests is the number of random scans. Zero means 200.
	Requests int
}

// CheckTable reads a snapshot whole, holds its facts against the rows, and then checks that random
// requests for columns, partitions, ranges, limits and backward reading give the same rows, and
// free their memory. It holds the table in memory, and leaves out columns of opaque types.
func CheckTable(ctx context.Context, table plan.Table, options TableOptions) error {
	snapshot, err := table.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Release()
	return checkSnapshot(ctx, snapshot, seeded(options.Seed, 0), cmp.Or(options.Requests, 200))
}

func checkSnapshot(ctx context.Context, snapshot plan.Snapshot, c *choices, requests int) error {
	scan := plan.NewScan("table", snapshot)
	fields := slices.DeleteFunc(scan.Request.Fields, func(field int) bool { return !expr.Sortable(scan.All[field].Type()) })
	scan.Request.Fields = fields
	in, facts := newInterpreter(ctx), snapshot.Facts(scan.All)
	// Rows are spread out so that a field's position indexes them.
	var partitions [][]Row
	whole := &relation{columns: scan.Columns()}
	for p := range scan.PartitionCount() {
		request := scan.Request
		request.Partitions = []int{p}
		rows, err := readScan(ctx, snapshot, request)
		if err == nil {
			err = in.audit(facts, &relation{columns: whole.columns, rows: rows}).all(c, nil)
		}
		if err != nil {
			return fmt.Errorf("partition %d: %w", p, err)
		}
		whole.rows = append(whole.rows, rows...)
		partitions = append(partitions, mapped(rows, func(row Row) Row {
			spread := make(Row, len(scan.All))
			for i, field := range fields {
				spread[field] = row[i]
			}
			return spread
		}))
	}
	if err := in.audit(facts.Unordered(), whole).all(c, nil); err != nil {
		return err
	}
	for range requests {
		random := &plan.Scan{Snapshot: snapshot, All: scan.All, Request: randomRequest(c, scan, partitions)}
		if err := checkRequest(ctx, random, sequenceOf(partitions, random.Request)); err != nil {
			return fmt.Errorf("the scan of %s: %w", random.Detail(), err)
		}
	}
	return nil
}

func randomRequest(c *choices, scan *plan.Scan, partitions [][]Row) plan.ScanRequest {
	request, rows, fields := scan.Request, slices.Concat(partitions...), scan.Request.Fields
	request.Fields = slices.DeleteFunc(slices.Clone(fields), func(int) bool { return c.percent(25) })
	request.Backwards, request.BatchSize = scan.Snapshot.Shape().Backwards && c.percent(40), pick(c, 0, 1, 2, 3, 100)
	if c.percent(40) {
		request.Partitions = shuffled(c, upTo(len(partitions)))[:c.between(1, len(partitions))]
	}
	if c.percent(30) {
		request.Limit = int64(c.between(1, len(rows)+1))
	}
	if len(rows) == 0 || len(fields) == 0 {
		return request
	}
	c.repeat(60, 2, func() {
		field := pick(c, fields...)
		bound := func() column.Value {
			v := pick(c, rows...)[field]
			if v.IsNaN() || c.percent(25) {
				return column.Value{}
			}
			return pick(c, v, v, sampler{c, time.UTC}.near(scan.All[field].Type(), v))
		}
		d := expr.Domain{NotNull: c.percent(60), NotNaN: c.percent(50), NoOrdinary: c.percent(8), Min: bound(), Max: bound()}
		if !d.Min.IsNull() && column.Compare(d.Min, d.Max) > 0 {
			d.Min, d.Max = d.Max, d.Min
		}
		d.NotNaN = d.NotNaN || !arrow.IsFloating(scan.All[field].Type().ID())
		request.Ranges = append(request.Ranges, plan.Range{Field: field, Domain: d})
	})
	return request
}

// checkRequest accepts any rows that are all of want in sequence, but for some that the request
// allows to be left out.
func checkRequest(ctx context.Context, scan *plan.Scan, want []Row) error {
	request, memory := scan.Request, &watchedAllocator{}
	request.Allocator = memory
	got, err := readScan(ctx, scan.Snapshot, request)
	if err = cmp.Or(err, memory.leak()); err != nil {
		return err
	}
	// matched holds every number of the rows given that can account for the rows of want so far.
	matched, stopped := []int{0}, false
	for i, row := range want {
		stopped = stopped || request.Limit > 0 && int64(len(got)) >= request.Limit && slices.Contains(matched, len(got))
		var next []int
		for _, n := range matched {
			if !inRanges(row, request.Ranges) {
				next = append(next, n)
			}
			if n < len(got) && sameRow(got[n], fieldsOf(row, request.Fields)) {
				next = append(next, n+1)
			}
		}
		if matched = slices.Compact(next); len(matched) == 0 && !stopped {
			return fmt.Errorf("row %d, %s, is missing or out of place", i+1, showRow(scan.All, row))
		}
	}
	if !stopped && !slices.Contains(matched, len(got)) {
		return fmt.Errorf("it gives %d rows, some of which are not the table's", len(got))
	}
	return nil
}
