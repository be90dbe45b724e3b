package exec

import (
	"errors"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// A stream is the output of one plan node, cut into splits that workers read independently. Its
// rows are those of split 0, then those of split 1, and so on.
//
// To add an operator, write a function that makes a stream of its node, and list it in
// [operator.build]. That function must be cheap and read no rows. There are three shapes:
//
//   - One that works batch by batch builds its input with [operator.input] and gives it a cursor of
//     its own with [mapCursors]. Filter is the model. If it needs whole runs of equal keys, it first
//     passes its input through [operator.runs].
//   - One that needs all rows first reads them with [operator.drain], works on them with
//     [operator.parallel], and offers the result in splits, all inside [blocking].
//   - One that must see rows one after another reads each input through [operator.sequence], which
//     runs that input on the other workers, and offers one split with [serial]. Limit is the model.
//
// Nothing is closed: whatever retains Arrow memory registers with [query.onClose], which runs after
// the last worker has stopped. Buffers that grow with the data are charged with
// [operator.reserve]. Cancellation, panics, empty batches and profiling are handled around each node.
//
// A failure must come in its place among the rows: a cursor gives every row that precedes it first,
// so that a limit that is met before it never sees it.
type stream interface {
	// has reports whether a split exists, after doing whatever must be done before it can be read.
	// It is safe for concurrent use, and is asked about a split only after it granted those before.
	has(split int) (bool, error)
	// newCursor makes the state of one worker. It is safe for concurrent use, and is called only after
	// has granted a split.
	newCursor() (cursor, error)
}

// A cursor reads one split at a time, for one goroutine at a time.
type cursor interface {
	// open starts a split that has granted, after the one before was read to its end. Each split is
	// opened at most once.
	open(split int) error
	// next gives the split's next rows, or nil at its end, after which it is not called again. The
	// batch has a vector for each column of the node, and is valid until the next call. The caller
	// must not change it. An operator's inputs never give an empty batch, but the operator itself may.
	next() (*column.Batch, error)
}

// mapCursors gives a stream with the splits of in, each read through a cursor that wrap makes.
func mapCursors(in stream, wrap func(in cursor) (cursor, error)) stream { return &mapped{in, wrap} }

type mapped struct {
	stream
	wrap func(cursor) (cursor, error)
}

func (m *mapped) newCursor() (cursor, error) {
	in, err := m.stream.newCursor()
	if err != nil {
		return nil, err
	}
	return m.wrap(in)
}

// blocking gives a stream that runs prepare once, when it is first read, to learn its number of splits.
func blocking(prepare func() (splits int, err error), newCursor func() (cursor, error)) stream {
	return &prepared{sync.OnceValues(prepare), newCursor}
}

type prepared struct {
	splits     func() (int, error)
	makeCursor func() (cursor, error)
}

func (p *prepared) has(split int) (bool, error) {
	n, err := p.splits()
	return err == nil && split < n, err
}

func (p *prepared) newCursor() (cursor, error) { return p.makeCursor() }

// serial is a stream of one split, whose batches the function gives as [cursor.next] does.
type serial func() (*column.Batch, error)

func (s serial) has(split int) (bool, error)  { return split == 0, nil }
func (s serial) newCursor() (cursor, error)   { return s, nil }
func (s serial) open(int) error               { return nil }
func (s serial) next() (*column.Batch, error) { return s() }

// beforeFailure calls try on the batch and, while an expression fails in some row, again on the rows
// before that one. It gives the rows on which try last succeeded, which may be none, and the failure
// that follows them.
func beforeFailure(batch *column.Batch, try func(*column.Batch) error) (_ *column.Batch, failure error) {
	for {
		err := try(batch)
		if err == nil {
			return batch, failure
		}
		failed, ok := errors.AsType[*expr.EvaluationError](err)
		if !ok || failed.Row <= 0 || failed.Row >= batch.Len {
			return nil, err
		}
		before := batchLike(batch)
		before.View(batch, 0, failed.Row)
		batch, failure = before, err
	}
}

// mapBatches gives a stream with one batch for each of in's. Each worker has a function of its own,
// which may be called again on the rows that precede a failure.
func mapBatches(in stream, newFunction func() (func(*column.Batch) (*column.Batch, error), error)) stream {
	return mapCursors(in, func(in cursor) (cursor, error) {
		f, err := newFunction()
		return &mappingCursor{cursor: in, apply: f}, err
	})
}

type mappingCursor struct {
	cursor
	apply   func(*column.Batch) (*column.Batch, error)
	failure error
}

func (c *mappingCursor) next() (*column.Batch, error) {
	if c.failure != nil {
		return nil, c.failure
	}
	in, err := c.cursor.next()
	if in == nil {
		return nil, err
	}
	var out *column.Batch
	in, c.failure = beforeFailure(in, func(in *column.Batch) (err error) {
		out, err = c.apply(in)
		return err
	})
	if in == nil {
		return nil, c.failure
	}
	return out, nil
}

// newBatch makes an empty batch of the columns.
func newBatch(columns []*expr.Column) *column.Batch {
	b := &column.Batch{Columns: make([]*column.Vector, len(columns))}
	for i, c := range columns {
		b.Columns[i] = column.New(c.Type())
	}
	return b
}

// batchLike makes an empty batch with the types of another.
func batchLike(model *column.Batch) *column.Batch {
	b := &column.Batch{Columns: make([]*column.Vector, len(model.Columns))}
	for i, v := range model.Columns {
		b.Columns[i] = column.New(v.Type())
	}
	return b
}

// footprint estimates the bytes of a batch's rows, whether it owns or views them, without decoding any.
func footprint(b *column.Batch) int {
	const unknownWidth = 32
	size := 0
	for _, v := range b.Columns {
		source, start := v.Source()
		texts, isText := source.(array.BinaryLike)
		switch _, constant := v.Constant(); {
		case constant || b.Len == 0:
		case v.Kind().Width() > 0:
			size += v.Kind().Width() * b.Len
		case isText:
			size += int(texts.ValueOffset64(start+b.Len-1)-texts.ValueOffset64(start)) + 4*b.Len
		case source == nil && v.Kind() == column.Bytes:
			offsets := v.Strings().Offsets
			size += int(offsets[b.Len]-offsets[0]) + 4*b.Len
		default:
			size += max(unknownWidth*b.Len, v.Size())
		}
	}
	return size
}
