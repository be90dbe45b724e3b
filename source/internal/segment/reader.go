package segment

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
)

// reader gives the rows of a split. It takes the segments off its copy of the split.
type reader struct {
	split
	ctx        context.Context
	references atomic.Int64

	stream *checkedStream
	rows   stretch
	given  int64
	record arrow.RecordBatch
	err    error

	// view, taken and positions serve to reverse rows and to change their layout.
	view, taken *column.Batch
	positions   []int32
}

func (r *reader) Schema() *arrow.Schema          { return r.output }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.record }
func (r *reader) Record() arrow.RecordBatch      { return r.record }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.references.Add(1) }

func (r *reader) Release() {
	if r.references.Add(-1) == 0 {
		r.dropRecord()
		r.rows.release()
		r.closeStream()
	}
}

func (r *reader) dropRecord() {
	if r.record != nil {
		r.record.Release()
		r.record = nil
	}
}

func (r *reader) closeStream() {
	if r.stream != nil {
		r.stream.close()
		r.stream = nil
	}
}

func (r *reader) Next() bool {
	r.dropRecord()
	if r.err == nil && r.given < r.limit {
		r.err = named(r.advance(), r.request.Table)
	}
	return r.record != nil
}

func (r *reader) advance() (err error) {
	defer Recover(&err, "cannot read the rows")
	for r.rows.from == r.rows.to {
		r.rows.release()
		switch {
		case r.ctx.Err() != nil:
			return r.ctx.Err()
		case r.stream != nil:
			if r.rows, err = r.stream.next(); r.rows.to == 0 {
				r.closeStream()
			}
		case r.from == r.to:
			return nil
		default:
			err = r.openSegment()
		}
		if err != nil {
			return err
		}
	}
	return r.emit()
}

func (r *reader) openSegment() (err error) {
	i := r.from
	if r.request.Backwards {
		r.to--
		i = r.to
	} else {
		r.from++
	}
	segment := r.segments[i]
	if segment.Stream != nil {
		r.stream, err = newCheckedStream(&r.split, i)
	} else if r.rows, err = segment.whole(r.request.Fields); err == nil {
		r.trim(segment, &r.rows)
	}
	return err
}

// emit makes a record of the next rows of the current stretch.
func (r *reader) emit() error {
	n := int(min(int64(r.rows.to-r.rows.from), r.limit-r.given))
	from := r.rows.from
	if r.request.Backwards {
		// A query that reads backwards often wants few rows, so batches start small.
		n = int(min(int64(n), int64(r.request.BatchSize), max(r.given, r.request.Limit, 512)))
		r.rows.to -= n
		from = r.rows.to
	} else {
		r.rows.from += n
	}
	r.given += int64(n)
	arrays := make([]arrow.Array, 0, len(r.request.Fields))
	defer func() { release(arrays) }()
	for i, a := range r.rows.arrays[:len(r.request.Fields)] {
		a, err := r.slice(i, a, from, from+n)
		if err != nil {
			return err
		}
		arrays = append(arrays, a)
	}
	r.record = array.NewRecordBatch(r.output, arrays, int64(n))
	return nil
}

// slice gives rows of the array of output column i, in the direction and layout that are asked for.
func (r *reader) slice(i int, a arrow.Array, from, to int) (arrow.Array, error) {
	layout := r.columns[r.request.Fields[i]].Layout()
	if !r.request.Backwards && column.SameType(a.DataType(), layout) {
		if to-from == a.Len() {
			a.Retain()
			return a, nil
		}
		return array.NewSlice(a, int64(from), int64(to)), nil
	}
	if r.view == nil {
		var types []arrow.DataType
		for _, field := range r.output.Fields() {
			types = append(types, field.Type)
		}
		r.view, r.taken = column.NewBatch(types...), column.NewBatch(types...)
	}
	v := r.view.Columns[i]
	if v.ViewArrow(a, from, to); r.request.Backwards {
		if len(r.positions) != to-from {
			r.positions = slices.Grow(r.positions[:0], to-from)
			for row := to - from - 1; row >= 0; row-- {
				r.positions = append(r.positions, int32(row))
			}
		}
		r.taken.Columns[i].Take(v, r.positions)
		v = r.taken.Columns[i]
	}
	return v.ToArrow(r.request.Allocator, layout)
}
