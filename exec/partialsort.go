package exec

import (
	"math"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/sortkey"
	"github.com/sortless/sortless/plan"
)

// partialSort holds one run at a time for each worker. Ties keep the sequence of the input.
func (op *operator) partialSort(n *plan.PartialSort) (stream, error) {
	if n.Count > 0 {
		return op.firstRows(n.Count, func(scope *operator) (stream, error) { return scope.sortEachRun(n) })
	}
	return op.sortEachRun(n)
}

func (op *operator) sortEachRun(n *plan.PartialSort) (stream, error) {
	shape, err := op.newSortShape(n.Keys)
	if err != nil {
		return nil, err
	}
	in, err := op.input(n.Input, only(shape.exprs...).with(n.Runs...))
	return shape.restore(op.runs(in, shape.columns, n.Runs, func(in *runCursor) (_ cursor, err error) {
		c := &partialSortCursor{op: op, shape: shape, in: in, limit: math.MaxInt, merger: op.newMerger(shape)}
		c.head, c.out = shape.newKeyed(), shape.newPayload()
		if n.Count > 0 && n.Count <= mostLeaders {
			c.limit, c.leaders = int(n.Count), op.newLeaders(shape, int(n.Count))
		}
		op.onClose(func() { c.pile.release(op) })
		c.evaluate, err = newProjection(shape.exprs, shape.columns)
		return c, err
	})), err
}

// A partialSortCursor sorts all the runs that lie within a batch at once, where they are. Only a run
// that goes on past its batch is set aside.
type partialSortCursor struct {
	op       *operator
	shape    *sortShape
	in       *runCursor
	evaluate func(*column.Batch) (*column.Batch, error)
	limit    int
	ended    bool
	failure  error

	// The run that was set aside is in leaders if there is a limit, and otherwise in pile.
	pile    pile
	leaders *leaders

	// What is ready goes out in this sequence: the run that was set aside, from aside, the runs within
	// the batch, as the rows of within in order, and then the tail is set aside.
	aside   func() (*column.Batch, error)
	merger  *merger
	mergers []*merger // for a run too long for one
	within  *column.Batch
	order   []int32
	tail    span

	head, out   *column.Batch
	keys        []*column.Vector
	ends, saved []int32
}

func (c *partialSortCursor) open(split int) error {
	c.ended = false
	return c.in.open(split)
}

func (c *partialSortCursor) next() (*column.Batch, error) {
	for {
		if c.aside != nil {
			if batch, err := c.aside(); batch != nil || err != nil {
				return batch, err
			}
			c.aside = nil
			c.forget()
		}
		if len(c.order) > 0 {
			c.out.Take(c.within, c.order[:min(len(c.order), c.op.BatchSize)])
			c.order = c.order[c.out.Len:]
			return c.out, nil
		}
		if c.ended || c.failure != nil {
			return nil, c.failure
		}
		if err := c.advance(); err != nil {
			return nil, err
		}
	}
}

// advance reads a batch, and readies the runs that end in it.
func (c *partialSortCursor) advance() error {
	if err := c.setAside(c.tail); err != nil {
		return err
	}
	c.tail = span{}
	batch, starts, err := c.in.next()
	if err != nil {
		return err
	}
	if c.ended = batch == nil; c.ended {
		return c.sortAside()
	}
	var keyed *column.Batch
	batch, c.failure = beforeFailure(batch, func(b *column.Batch) (err error) {
		keyed, err = c.evaluate(b)
		return err
	})
	if batch == nil {
		keyed = &column.Batch{}
	}
	// A run that ends just before a failure is whole.
	whole, _ := slices.BinarySearch(starts, int32(keyed.Len)+1)
	if starts = starts[:whole]; len(starts) == 0 {
		c.tail = span{keyed, 0, keyed.Len}
		return nil
	}
	first, last := int(starts[0]), int(starts[len(starts)-1])
	if err := c.setAside(span{keyed, 0, first}); err != nil {
		return err
	}
	if c.tail = (span{keyed, last, keyed.Len}); first < last {
		c.sortWithin(keyed, starts)
	}
	return c.sortAside()
}

func (c *partialSortCursor) sortWithin(keyed *column.Batch, starts []int32) {
	if c.within == nil {
		c.within = c.shape.newKeyed()
	}
	c.within.View(keyed, int(starts[0]), int(starts[len(starts)-1]))
	c.ends = c.ends[:0]
	for _, start := range starts[1:] {
		c.ends = append(c.ends, start-starts[0])
	}
	sorter := sortkey.NewSorter()
	defer sorter.Release()
	c.keys = c.shape.keys(c.keys[:0], c.within)
	c.saved = append(c.saved[:0], sorter.SortRuns(c.shape.orders, c.keys, c.ends, c.limit)...)
	c.order = c.saved
}

func (c *partialSortCursor) setAside(s span) error {
	if s.len() == 0 {
		return nil
	}
	c.head.View(s.batch, s.from, s.to)
	if c.leaders != nil {
		return c.leaders.add(0, c.head)
	}
	return c.pile.add(c.op, 0, c.head)
}

// sortAside readies the run that was set aside, which is whole.
func (c *partialSortCursor) sortAside() error {
	c.aside = func() (*column.Batch, error) { return c.merger.next(), nil }
	if l := c.leaders; l != nil && l.rows.Len > 0 {
		if err := l.prune(); err != nil {
			return err
		}
		return c.merger.merge([]span{{l.rows, 0, l.rows.Len}})
	}
	if len(c.pile.divide(2*c.op.runRows(0), c.op.mostRunBytes())) < 2 {
		return c.merger.sort(c.pile.spans())
	}
	sorted, err := c.op.sortPile(c.shape, c.pile)
	if err != nil {
		return err
	}
	for len(c.mergers) < c.op.Threads {
		c.mergers = append(c.mergers, c.op.newMerger(c.shape))
	}
	c.aside = sorted.inSequence(c.mergers)
	return nil
}

// forget lets go of the run that was set aside.
func (c *partialSortCursor) forget() {
	c.pile.release(c.op)
	if c.pile = c.pile[:0]; c.leaders != nil {
		c.leaders.reset()
	}
}
