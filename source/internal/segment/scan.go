package segment

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/sortkey"
	"github.com/sortless/sortless/plan"
)

const defaultBatch = 8192

// scan is what the splits of one request share.
type scan struct {
	*Table
	request plan.ScanRequest
	output  *arrow.Schema
	// mutex guards the edges of each sequence.
	mutex sync.Mutex
}

// sequence is the segments that a scan reads of one partition, in the partition's order.
type sequence struct {
	segments []*Segment
	// edges has, for each streamed segment and each claim, the ends that were read so far.
	edges [][]edges
}

// split is segments from to to of a sequence.
type split struct {
	*scan
	*sequence
	from, to int
	// limit is the most rows to give.
	limit int64
}

// Scan implements [plan.Snapshot].
func (t *Table) Scan(_ context.Context, request plan.ScanRequest) ([]plan.Split, error) {
	s, err := t.newScan(request)
	if err != nil {
		return nil, err
	}
	var splits []plan.Split
	for _, partition := range s.request.Partitions {
		q := &sequence{segments: s.prune(partition)}
		if t.sorted == nil {
			q.edges = make([][]edges, len(q.segments))
		}
		for from, to := 0, 0; from < len(q.segments); from = to {
			for rows := 0; to < len(q.segments) && rows < splitRows/2; to++ {
				rows += q.segments[to].Rows
			}
			splits = append(splits, &split{s, q, from, to, math.MaxInt64})
		}
	}
	if request.Backwards {
		slices.Reverse(splits)
	}
	for i, left := 0, s.request.Limit; i < len(splits) && left > 0; i++ {
		p := splits[i].(*split)
		p.limit = left
		for _, segment := range p.segments[p.from:p.to] {
			left -= int64(segment.Rows)
		}
		if left <= 0 {
			splits = splits[:i+1]
		}
	}
	return splits, nil
}

func (t *Table) newScan(request plan.ScanRequest) (*scan, error) {
	if request.Partitions == nil {
		request.Partitions = Sequence(len(t.partitions))
	}
	if request.Allocator == nil {
		request.Allocator = memory.DefaultAllocator
	}
	if request.BatchSize <= 0 {
		request.BatchSize = defaultBatch
	}
	if len(request.Ranges) > 0 {
		// Some rows outside the ranges are given too, and must not count.
		request.Limit = 0
	}
	noField := func(i int) bool { return i < 0 || i >= len(t.columns) }
	if slices.ContainsFunc(request.Fields, noField) ||
		slices.ContainsFunc(request.Ranges, func(r plan.Range) bool { return noField(r.Field) }) ||
		slices.ContainsFunc(request.Partitions, func(i int) bool { return i < 0 || i >= len(t.partitions) }) {
		return nil, fmt.Errorf("the scan asks for a field or partition that table %s lacks", expr.QuoteName(request.Table))
	}
	fields := make([]arrow.Field, len(request.Fields))
	for i, field := range request.Fields {
		fields[i] = t.schema.Field(field)
	}
	return &scan{Table: t, request: request, output: arrow.NewSchema(fields, nil)}, nil
}

// prune gives the segments of a partition that may have rows within the ranges.
func (s *scan) prune(partition int) []*Segment {
	segments := s.partitions[partition]
	if len(s.request.Ranges) == 0 || len(segments) == 0 {
		return segments
	}
	for _, r := range s.request.Ranges {
		if s.sorted == nil {
			break
		}
		if w, ok := windowOf(&s.sorted[partition][r.Field], r.Domain); ok {
			from, to := w.search(len(segments),
				func(i int) column.Value { return segments[i].Summaries[r.Field].first },
				func(i int) column.Value { return segments[i].Summaries[r.Field].last })
			segments = segments[from:to]
		}
	}
	return slices.DeleteFunc(slices.Clone(segments), func(segment *Segment) bool {
		return slices.ContainsFunc(s.request.Ranges, func(r plan.Range) bool {
			return segment.domain(r.Field).Intersect(r.Domain).Empty()
		})
	})
}

// window is the values from first to last in an order.
type window struct {
	order       sortkey.Order
	first, last column.Value
}

// windowOf gives the window that holds the values of a sorted column that are in a domain.
func windowOf(s *Summary, d expr.Domain) (w window, ok bool) {
	if w.order, ok = s.order(); ok {
		w.first, w.last, ok = extremes(s.Domain.Intersect(d), w.order)
	}
	return w, ok
}

// search finds which of n consecutive items, each with a first and a last value, meet the window.
func (w *window) search(n int, first, last func(int) column.Value) (from, to int) {
	from = sort.Search(n, func(i int) bool { return compareValues(w.order, last(i), w.first) >= 0 })
	to = sort.Search(n, func(i int) bool { return compareValues(w.order, first(i), w.last) > 0 })
	return from, max(from, to)
}

// trim narrows the rows of a segment by binary search in each requested column that is sorted there.
func (s *scan) trim(segment *Segment, rows *stretch) {
	for _, r := range s.request.Ranges {
		i := slices.Index(s.request.Fields, r.Field)
		w, ok := windowOf(&segment.Summaries[r.Field], r.Domain)
		if i < 0 || !ok {
			continue
		}
		v := column.New(rows.arrays[i].DataType())
		value := func(row int) column.Value {
			v.ViewArrow(rows.arrays[i], rows.from+row, rows.from+row+1)
			return v.Value(0)
		}
		from, to := w.search(rows.to-rows.from, value, value)
		rows.from, rows.to = rows.from+from, rows.from+to
	}
}

// Open implements [plan.Split].
func (p *split) Open(ctx context.Context) (array.RecordReader, error) {
	r := &reader{split: *p, ctx: ctx}
	r.references.Store(1)
	return r, nil
}
