package exec

import (
	"errors"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
)

// reader is the [array.RecordReader] that [Run] gives.
type reader struct {
	references atomic.Int64
	schema     *arrow.Schema
	query      *query // nil after the end
	rows       *sequence[[]arrow.RecordBatch]
	records    []arrow.RecordBatch // the current one first
	err        error
}

func (r *reader) Schema() *arrow.Schema { return r.schema }
func (r *reader) Err() error            { return r.err }
func (r *reader) Retain()               { r.references.Add(1) }

func (r *reader) Release() {
	if r.references.Add(-1) == 0 {
		r.end()
	}
}

func (r *reader) Next() bool {
	if len(r.records) > 1 {
		r.records = r.records[1:]
		return true
	}
	if r.query == nil {
		return false
	}
	r.err = guard(func() (err error) {
		r.records, err = r.rows.next()
		return err
	})
	if r.err != nil || r.records == nil {
		r.end()
	}
	return r.records != nil
}

func (r *reader) RecordBatch() arrow.RecordBatch {
	if r.records == nil {
		return nil
	}
	return r.records[0]
}

// Record is the older name of RecordBatch, which Arrow's interface still has.
func (r *reader) Record() arrow.RecordBatch { return r.RecordBatch() }

func (r *reader) end() {
	if r.query != nil {
		r.query.close()
	}
	r.query, r.rows, r.records = nil, nil, nil
}

// exporter turns a batch into Arrow records: one, or more if a dictionary cannot number its values.
type exporter struct {
	allocator memory.Allocator
	schema    *arrow.Schema
}

func (e exporter) lend(*column.Batch) (none []arrow.RecordBatch, ok bool) { return nil, false }

func (e exporter) keep(b *column.Batch) ([]arrow.RecordBatch, error) {
	record, err := b.ToRecord(e.allocator, e.schema)
	if err == nil {
		return []arrow.RecordBatch{record}, nil
	}
	if !errors.Is(err, column.ErrDictionaryFull) || b.Len < 2 {
		return nil, err
	}
	half := batchLike(b)
	half.View(b, 0, b.Len/2)
	first, err := e.keep(half)
	if err != nil {
		return nil, err
	}
	half.View(b, b.Len/2, b.Len)
	second, err := e.keep(half)
	if err != nil {
		e.drop(first)
		return nil, err
	}
	return append(first, second...), nil
}

func (exporter) drop(records []arrow.RecordBatch) {
	for _, record := range records {
		record.Release()
	}
}
