package livetable

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/rowstore"
	"github.com/sortless/sortless/plan"
)

// Rows gives the present rows, in no promised order, untouched by later changes and without
// holding those up. Any Arrow writer can save them, and [Table.Upsert] loads them again. A batch is
// borrowed until the next Next, unless it is retained. The caller releases the reader.
func (t *Table) Rows() array.RecordReader {
	request := plan.ScanRequest{Allocator: t.allocator}
	for position := range t.columns {
		request.Fields = append(request.Fields, position)
	}
	s := t.snapshot()
	r := split{s, request, 0, s.stretches()}.reader(context.Background())
	r.schema, r.ownsSnapshot = t.schema, true
	return r
}

// split is some stretches of a snapshot's slots.
type split struct {
	snapshot *snapshot
	request  plan.ScanRequest
	from, to int
}

func (s split) Open(ctx context.Context) (array.RecordReader, error) { return s.reader(ctx), nil }

func (s split) reader(ctx context.Context) *reader {
	t := s.snapshot.table
	if s.request.Allocator == nil {
		s.request.Allocator = t.allocator
	}
	if s.request.BatchSize <= 0 {
		s.request.BatchSize = stretchSlots
	}
	r := &reader{
		split: s, ctx: ctx,
		schema: arrow.NewSchema(pick(t.schema.Fields(), s.request.Fields), nil),
		rows:   column.NewBatch(pick(t.types(), s.request.Fields)...),
	}
	r.references.Store(1)
	return r
}

type reader struct {
	split
	ctx          context.Context
	schema       *arrow.Schema
	ownsSnapshot bool
	references   atomic.Int64

	rows    *column.Batch
	slots   []int32
	current arrow.RecordBatch
	ready   []arrow.RecordBatch
	err     error
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *reader) Record() arrow.RecordBatch      { return r.current }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.references.Add(1) }

func (r *reader) Release() {
	if r.references.Add(-1) != 0 {
		return
	}
	for r.from = r.to; len(r.ready) > 0 || r.current != nil; {
		r.advance()
	}
	if r.ownsSnapshot {
		r.snapshot.Release()
	}
}

func (r *reader) advance() {
	if r.current != nil {
		r.current.Release()
	}
	if r.current = nil; len(r.ready) > 0 {
		r.current = r.ready[0]
		r.ready = slices.Delete(r.ready, 0, 1)
	}
}

func (r *reader) Next() bool {
	for ; len(r.ready) == 0 && r.from < r.to && r.err == nil; r.from++ {
		if r.err = r.ctx.Err(); r.err == nil {
			r.err = r.readStretch()
		}
	}
	r.advance()
	return r.current != nil && r.err == nil
}

// readStretch reads a whole stretch under one lock, since a change moves its rows from the shared
// to the saved.
func (r *reader) readStretch() (err error) {
	t, v := r.snapshot.table, r.snapshot.version
	t.mu.RLock()
	defer t.mu.RUnlock()
	defer column.Recover(&err)
	if r.snapshot.released.Load() {
		return errors.New("the snapshot was released before it was read")
	}
	r.slots = v.shared.appendSet(r.slots[:0], r.from*stretchSlots, (r.from+1)*stretchSlots)
	if err := r.read(t.store, r.slots); err != nil {
		return err
	}
	return r.read(v.saved, v.savedIn[r.from])
}

func (r *reader) read(store *rowstore.Store, slots []int32) error {
	for some := range slices.Chunk(slots, store.Step(r.request.BatchSize)) {
		r.rows.Reset()
		for i, position := range r.request.Fields {
			store.Read(position, some, r.rows.Columns[i])
		}
		r.rows.Len = len(some)
		batch, err := r.rows.ToRecord(r.request.Allocator, r.schema)
		if err != nil {
			return err
		}
		r.ready = append(r.ready, batch)
	}
	return nil
}
