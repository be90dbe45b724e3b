package exec

import (
	"context"
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// operator is what the code of one node has to work with.
type operator struct {
	*query
	*usage
	node plan.Node
	// need is what the node's reader wants.
	need demand
	// ctx ends when the node's rows are no longer wanted. Long loops that read no input check it.
	ctx    context.Context
	cancel context.CancelFunc
}

// UnsupportedError says that a plan has a node of a kind that this executor cannot run.
type UnsupportedError struct{ Node plan.Node }

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("the executor has no operator %s", e.Node.Op())
}

// build makes the stream of the operator's node.
func (op *operator) build() (stream, error) {
	switch n := op.node.(type) {
	case *plan.Scan:
		return op.scan(n), nil
	case *plan.Values:
		return op.values(n), nil
	case *plan.Filter:
		return op.filter(n)
	case *plan.Project:
		return op.project(n)
	case *plan.Limit:
		return op.limit(n)
	case *plan.Aggregate:
		return op.aggregate(n)
	case *plan.Join:
		return op.join(n)
	case *plan.DistinctOn:
		return op.distinctOn(n)
	case *plan.Union:
		if len(n.Order) == 0 {
			return op.union(n)
		}
		return op.merge(n)
	case *plan.Sort:
		return op.sort(n.Input, n.Keys)
	case *plan.Window:
		return op.window(n)
	case *plan.TopK:
		return op.topK(n)
	case *plan.PartialSort:
		return op.partialSort(n)
	}
	return nil, &UnsupportedError{op.node}
}

// input builds the stream of one of the node's inputs.
func (op *operator) input(node plan.Node, need demand) (stream, error) {
	if op.Observe != nil {
		need = demand{}
	}
	child := &operator{query: op.query, usage: &usage{}, node: node, need: need}
	child.ctx, child.cancel = context.WithCancel(op.ctx)
	if op.Profile != nil {
		child.counters = op.Profile.Of(node)
		op.onClose(child.report)
	}
	s, err := child.build()
	return &watched{s, child, op}, err
}

// watched is a node's stream as its reader sees it.
type watched struct {
	stream
	op, reader *operator
}

func (w *watched) has(split int) (bool, error) {
	defer w.op.served(w.reader, w.op.now())
	return w.stream.has(split)
}

func (w *watched) newCursor() (cursor, error) {
	c, err := w.stream.newCursor()
	return &watchedCursor{c, w.op, w.reader}, err
}

type watchedCursor struct {
	cursor
	op, reader *operator
}

func (c *watchedCursor) open(split int) error {
	defer c.op.served(c.reader, c.op.now())
	return c.cursor.open(split)
}

func (c *watchedCursor) next() (*column.Batch, error) {
	op := c.op
	defer op.served(c.reader, op.now())
	for {
		if err := c.reader.ctx.Err(); err != nil {
			return nil, err
		}
		batch, err := c.cursor.next()
		if batch == nil || err != nil {
			return nil, err
		}
		if batch.Len == 0 {
			continue
		}
		if op.counters != nil {
			op.counters.Rows.Add(int64(batch.Len))
		}
		if op.Observe != nil {
			if err := op.Observe(op.node, batch); err != nil {
				return nil, err
			}
		}
		return batch, nil
	}
}

// positions gives the place of each wanted column among columns.
func positions(wanted, columns []*expr.Column) ([]int, error) {
	places := make(map[*expr.Column]int, len(columns))
	for i, c := range columns {
		places[c] = i
	}
	found := make([]int, len(wanted))
	for i, c := range wanted {
		place, ok := places[c]
		if !ok {
			return nil, fmt.Errorf("column %s is not among the inputs", c)
		}
		found[i] = place
	}
	return found, nil
}
