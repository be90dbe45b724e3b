package exec

import (
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// window gives each batch as soon as the rows that decide its results have come, and keeps only the
// arguments that later frames can reach. Workers take whole partitions.
func (op *operator) window(n *plan.Window) (stream, error) {
	if len(n.Calls) != len(n.Outputs) {
		return nil, fmt.Errorf("a window has %d calls and %d outputs", len(n.Calls), len(n.Outputs))
	}
	need := op.need.with(n.Expressions()...)
	if len(n.Partition) > 0 {
		in, err := op.input(n.Input, need)
		return op.runs(in, n.Input.Columns(), n.Partition, func(in *runCursor) (cursor, error) {
			return op.newWindowCursor(n, in)
		}), err
	}
	rows := &onePartition{}
	var err error
	rows.in, err = newSequence(op, &batchKeeper{}, func(scope *operator) (stream, error) {
		in, err := scope.input(n.Input, need)
		if peers := peerKeys(n); peers != nil {
			in, rows.marks = withStartMarks(in, peers, n.Input.Columns()), true
		}
		return in, err
	})
	return blocking(func() (int, error) { return 1, nil }, func() (cursor, error) { return op.newWindowCursor(n, rows) }), err
}

// A windowFunction computes one call. Rows are numbered as they arrive.
type windowFunction interface {
	// load evaluates what the function needs of a batch, and push keeps what was last loaded.
	load(*column.Batch) error
	push(*windowRows) error
	// ready gives a row before which the rows to come change no result, if the last partition goes on.
	ready(*windowRows) int
	// emit appends the results of the current rows. It gives the first row whose peers it may still need.
	emit(out *column.Vector, rows *windowRows) (oldest int, err error)
	size() int
}

type windowCursor struct {
	op        *operator
	in        partitioned
	peers     *runFinder // nil if no function needs them
	findPeers func(*column.Batch) ([]int32, error)
	functions []windowFunction
	memory    reservation

	rows    windowRows
	ready   int
	ended   bool
	failure error

	batches batchKeeper
	waiting []queued[*column.Batch]
	bytes   int // in waiting
	lent    *column.Batch
	results []*column.Vector
	out     column.Batch
}

func (op *operator) newWindowCursor(n *plan.Window, in partitioned) (_ cursor, err error) {
	c := &windowCursor{op: op, in: in, memory: op.reserve(), rows: newWindowRows(), results: newBatch(n.Outputs).Columns}
	op.onClose(func() {
		c.takeBack()
		for _, w := range c.waiting {
			w.item.Release()
		}
	})
	for i, call := range n.Calls {
		f, err := op.newWindowFunction(n, call, n.Outputs[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", call.Function, err)
		}
		c.functions = append(c.functions, f)
	}
	if keys := peerKeys(n); keys != nil {
		if c.peers, err = newRunFinder(keys, n.Input.Columns()); err != nil {
			return nil, err
		}
		c.findPeers = c.peers.starts
		if rows, ok := in.(*onePartition); ok {
			c.findPeers = func(batch *column.Batch) ([]int32, error) { return rows.peers(c.peers, batch) }
		}
	}
	return c, nil
}

// peerKeys gives the keys on which peers are equal, or nil if no call needs peers.
func peerKeys(n *plan.Window) []expr.Expr {
	if !slices.ContainsFunc(n.Calls, needsPeers) {
		return nil
	}
	return append(append([]expr.Expr{}, n.Partition...), n.Order.Exprs()...)
}

func needsPeers(call plan.WindowCall) bool {
	if f := call.Frame; call.Function.UsesFrame() {
		bounded := f.Start.Kind != plan.UnboundedPreceding || f.End.Kind != plan.UnboundedFollowing
		return f.Unit != plan.RowsFrame && bounded || f.Exclude >= plan.ExcludeGroup
	}
	return call.Function >= plan.Rank && call.Function <= plan.CumeDist
}

func (c *windowCursor) open(split int) error {
	if c.ended = false; c.peers != nil {
		c.peers.reset()
	}
	return c.in.open(split)
}

func (c *windowCursor) next() (*column.Batch, error) {
	c.takeBack()
	for {
		if len(c.waiting) > 0 {
			first := c.waiting[0]
			if n := min(first.item.Len, c.ready-c.rows.to); n == first.item.Len || n > 0 && c.failure != nil {
				c.waiting, c.bytes, c.lent = c.waiting[1:], c.bytes-first.bytes, first.item
				if n < first.item.Len {
					first.item.View(first.item, 0, n)
				}
				return c.emit(first.item)
			}
		}
		if c.ended || c.failure != nil {
			return nil, c.failure
		}
		batch, err := c.read()
		switch {
		case err != nil:
			return nil, err
		case batch == nil:
		case len(c.waiting) == 0 && c.ready == c.rows.end:
			return c.emit(batch)
		default:
			kept := c.batches.copyOf(batch)
			bytes := footprint(kept)
			c.waiting, c.bytes = append(c.waiting, queued[*column.Batch]{kept, bytes}), c.bytes+bytes
		}
	}
}

// read hands the functions the next batch, if there is one, and finds which rows are ready.
func (c *windowCursor) read() (*column.Batch, error) {
	batch, partitions, err := c.in.next()
	if batch == nil {
		if c.failure, c.ended = err, err == nil; c.ended {
			c.ready = c.rows.end
		}
		return nil, nil
	}
	var peers []int32
	batch, c.failure = beforeFailure(batch, func(b *column.Batch) (err error) {
		for _, f := range c.functions {
			if err := f.load(b); err != nil {
				return err
			}
		}
		if c.peers != nil {
			peers, err = c.findPeers(b)
		}
		return err
	})
	n := 0
	if batch != nil {
		n = batch.Len
	}
	within, closes := slices.BinarySearch(partitions, int32(n))
	c.rows.add(n, partitions[:within], peers)
	size, ready := c.bytes+c.rows.size(), c.rows.end
	for _, f := range c.functions {
		if n > 0 {
			if err := f.push(&c.rows); err != nil {
				return nil, err
			}
		}
		// A partition that ends just before a failure is whole.
		if size += f.size(); n > 0 && !closes {
			ready = min(ready, f.ready(&c.rows))
		}
	}
	if n > 0 || closes {
		c.ready = max(c.ready, ready, c.rows.partitions.last(0))
	}
	return batch, c.memory.resize(size)
}

func (c *windowCursor) emit(batch *column.Batch) (*column.Batch, error) {
	c.rows.advance(batch.Len)
	oldest := c.rows.to - 1
	for i, f := range c.functions {
		c.results[i].Reset()
		needed, err := f.emit(c.results[i], &c.rows)
		if err != nil {
			return nil, err
		}
		oldest = min(oldest, needed)
	}
	c.rows.forget(oldest)
	c.out.Columns, c.out.Len = append(append(c.out.Columns[:0], batch.Columns...), c.results...), batch.Len
	return &c.out, nil
}

func (c *windowCursor) takeBack() {
	if c.lent != nil {
		c.batches.drop(c.lent)
		c.lent = nil
	}
}
