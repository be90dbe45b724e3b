package exec

import (
	"sync"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// runs gives a stream with the rows of in, whose splits hold whole runs of equal keys. Rows with equal
// keys must be adjacent; with no keys, all rows are one run. Each worker reads through the cursor that
// wrap makes of a [runCursor].
//
// The first run of every split but the first is its head, and moves to the end of the split before.
// Whoever first needs a split opens it and sets its head aside, so no row is read twice.
func (op *operator) runs(in stream, columns []*expr.Column, keys []expr.Expr, wrap func(*runCursor) (cursor, error)) stream {
	r := &runStream{stream: in, op: op, columns: columns, keys: keys, wrap: wrap, cuts: map[int]*cut{}}
	r.freed.L = &r.mu
	op.onClose(r.close)
	return r
}

type runStream struct {
	stream
	op      *operator
	columns []*expr.Column
	keys    []expr.Expr
	wrap    func(*runCursor) (cursor, error)
	batches batchKeeper

	mu       sync.Mutex
	freed    sync.Cond
	watching bool
	cuts     map[int]*cut // until both parts are read
	idle     []cursor
	bytes    int // in heads
}

// A cut is an input split, divided after its head.
type cut struct {
	once    sync.Once
	begun   bool
	readers int
	head    []queued[*column.Batch]
	body    cursor        // nil if the head is all
	first   *column.Batch // the rows that body has already given
	err     error         // follows the head
}

// A runCursor reads whole runs. A run never continues past the end of a split.
type runCursor struct {
	stream *runStream
	finder *runFinder
	scout  *runFinder // finds the end of a head

	split   int // of the input
	body    cursor
	first   *column.Batch
	cut     *cut // whose head is being read
	lent    bool
	ended   bool
	failure error
}

func (r *runStream) newCursor() (_ cursor, err error) {
	c := &runCursor{stream: r}
	if c.finder, err = newRunFinder(r.keys, r.columns); err != nil {
		return nil, err
	}
	return r.wrap(c)
}

func (c *runCursor) open(split int) (err error) {
	c.split, c.ended = split, false
	c.finder.reset()
	if split == 0 {
		c.body, err = c.stream.openInput(0)
		return err
	}
	cut := c.cutOf(split, true)
	defer c.stream.leave(split, cut)
	c.body, c.first, c.ended = cut.body, cut.first, cut.body == nil
	return cut.err
}

// next gives the next rows, as [cursor.next] does, and those among them that start a run, ascending.
func (c *runCursor) next() (batch *column.Batch, starts []int32, err error) {
	if c.failure != nil {
		return nil, nil, c.failure
	}
	if batch, err = c.read(); batch == nil {
		return nil, nil, err
	}
	batch, c.failure = beforeFailure(batch, func(b *column.Batch) (err error) {
		starts, err = c.finder.starts(b)
		return err
	})
	if batch == nil {
		return nil, nil, c.failure
	}
	return batch, starts, nil
}

func (c *runCursor) read() (*column.Batch, error) {
	r := c.stream
	if first := c.first; first != nil {
		c.first = nil
		return first, nil
	}
	if c.body != nil {
		if batch, err := c.body.next(); batch != nil || err != nil {
			return batch, err
		}
		r.retire(c.body)
		c.body = nil
	}
	if c.lent {
		r.dropFirst(c.cut)
		c.lent = false
	}
	for !c.ended {
		if c.cut == nil {
			c.split++
			if ok, err := r.has(c.split); !ok {
				return nil, err
			}
			c.cut = c.cutOf(c.split, false)
		}
		if c.lent = len(c.cut.head) > 0; c.lent {
			return c.cut.head[0].item, nil
		}
		if c.cut.err != nil {
			return nil, c.cut.err
		}
		r.leave(c.split, c.cut)
		c.ended, c.cut = c.cut.body != nil, nil
	}
	return nil, nil
}

// cutOf divides a split, unless another worker has. Only the reader of its head may pass the bound on
// the memory of heads, since it alone frees them.
func (c *runCursor) cutOf(split int, patient bool) *cut {
	r := c.stream
	r.mu.Lock()
	at := r.cuts[split]
	if at == nil {
		at = &cut{readers: 2}
		r.cuts[split] = at
	}
	for patient && !at.begun && r.bytes > r.op.ahead() && r.op.ctx.Err() == nil {
		r.awaitRoom()
	}
	at.begun = true
	r.mu.Unlock()
	r.freed.Broadcast()
	at.once.Do(func() { at.err = guard(func() error { return c.divide(split, at) }) })
	return at
}

func (r *runStream) awaitRoom() {
	if !r.watching {
		r.watching = true
		r.op.onCancel(r.op.ctx, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.freed.Broadcast()
		})
	}
	r.op.waitFor(r.freed.Wait)
}

func (c *runCursor) divide(split int, at *cut) (err error) {
	r := c.stream
	if c.scout == nil {
		if c.scout, err = newRunFinder(r.keys, r.columns); err != nil {
			return err
		}
	}
	c.scout.reset()
	rows, err := r.openInput(split)
	for skip := 1; err == nil; skip = 0 {
		var batch *column.Batch
		if batch, err = rows.next(); batch == nil {
			if err == nil {
				r.retire(rows)
			}
			break
		}
		var starts []int32
		var failure error
		if batch, failure = beforeFailure(batch, func(b *column.Batch) (err error) {
			starts, err = c.scout.starts(b)
			return err
		}); failure != nil || len(starts) == skip {
			r.addHead(at, batch)
			err = failure
			continue
		}
		end := int(starts[skip])
		at.body, at.first = rows, batchLike(batch)
		at.first.View(batch, 0, end)
		r.addHead(at, at.first)
		at.first.View(batch, end, batch.Len)
		break
	}
	return err
}

func (r *runStream) addHead(at *cut, batch *column.Batch) {
	if batch == nil || batch.Len == 0 {
		return
	}
	kept := r.batches.copyOf(batch)
	bytes := footprint(kept)
	r.mu.Lock()
	defer r.mu.Unlock()
	at.head, r.bytes = append(at.head, queued[*column.Batch]{kept, bytes}), r.bytes+bytes
}

func (r *runStream) dropFirst(at *cut) {
	r.batches.drop(at.head[0].item)
	r.mu.Lock()
	defer r.mu.Unlock()
	at.head, r.bytes = at.head[1:], r.bytes-at.head[0].bytes
	if len(at.head) == 0 {
		r.freed.Broadcast()
	}
}

func (r *runStream) openInput(split int) (rows cursor, err error) {
	r.mu.Lock()
	if n := len(r.idle); n > 0 {
		rows, r.idle = r.idle[n-1], r.idle[:n-1]
	}
	r.mu.Unlock()
	if rows == nil {
		if rows, err = r.stream.newCursor(); err != nil {
			return nil, err
		}
	}
	return rows, rows.open(split)
}

func (r *runStream) retire(rows cursor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, rows)
}

func (r *runStream) leave(split int, at *cut) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at.readers--; at.readers == 0 {
		delete(r.cuts, split)
	}
}

func (r *runStream) close() {
	for _, at := range r.cuts {
		for _, waiting := range at.head {
			waiting.item.Release()
		}
	}
}
