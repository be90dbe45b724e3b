package exec

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// sort gives all rows in order. Ties keep the sequence of the input, however many workers there are.
func (op *operator) sort(input plan.Node, keys sortprops.Ordering) (stream, error) {
	shape, in, err := op.keyedInput(input, keys)
	if err != nil {
		return nil, err
	}
	if op.need.firstOf != nil {
		in = op.contenders(in, shape, op.need.firstOf)
	}
	var sorted *sortedRuns
	return shape.restore(blocking(func() (int, error) {
		all, err := op.pileUp(in)
		if err != nil {
			return 0, err
		}
		if sorted, err = op.sortPile(shape, all); err != nil {
			return 0, err
		}
		return sorted.splits(), nil
	}, func() (cursor, error) { return sorted.newCursor() })), nil
}

// keyedInput builds an input, as keyed rows.
func (op *operator) keyedInput(input plan.Node, keys sortprops.Ordering) (*sortShape, stream, error) {
	shape, err := op.newSortShape(keys)
	if err != nil {
		return nil, nil, err
	}
	in, err := op.input(input, only(shape.exprs...))
	return shape, evaluated(in, shape.exprs, input.Columns()), err
}

// A pile holds keyed rows until they are sorted or indexed.
type pile []*piled

type piled struct {
	*column.Batch
	split int
	bytes int
	open  bool // the batch owns its rows, and takes more
}

// pileUp holds all rows of a stream, in sequence, until the pile is released or the query ends.
func (op *operator) pileUp(in stream) (pile, error) {
	piles := make([]pile, op.Threads)
	op.onClose(func() {
		for _, p := range piles {
			p.release(op)
		}
	})
	err := op.drain(in, func(worker int) (sink, error) {
		return func(split int, batch *column.Batch) error { return piles[worker].add(op, split, batch) }, nil
	})
	all := slices.Concat(piles...)
	slices.SortStableFunc(all, func(a, b *piled) int { return a.split - b.split })
	return all, err
}

// Batches of fewer rows than this are copied together.
const worthHolding = 512

func (p *pile) add(op *operator, split int, batch *column.Batch) error {
	var last *piled
	if n := len(*p); n > 0 {
		last = (*p)[n-1]
	}
	switch {
	case batch.Len >= worthHolding:
		last = &piled{Batch: batch.Hold(), split: split}
		*p = append(*p, last)
	case last == nil || !last.open || last.split != split || last.Len >= op.runRows(0)/8:
		last = &piled{Batch: batchLike(batch), split: split, open: true}
		*p = append(*p, last)
		fallthrough
	default:
		last.Append(batch, 0, batch.Len)
	}
	bytes := footprint(last.Batch)
	err := op.charge(bytes - last.bytes)
	if err == nil {
		last.bytes = bytes
	}
	return err
}

// release lets go of the rows. It may be called again.
func (p pile) release(op *operator) {
	for _, held := range p {
		if held.Batch != nil {
			held.Release()
			_ = op.charge(-held.bytes)
			held.Batch = nil
		}
	}
}

func (p pile) spans() []span {
	spans := make([]span, len(p))
	for i, held := range p {
		spans[i] = span{held.Batch, 0, held.Len}
	}
	return spans
}
