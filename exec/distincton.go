package exec

import (
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/plan"
)

func (op *operator) distinctOn(n *plan.DistinctOn) (stream, error) {
	if err := checkComparable(n.Keys); err != nil {
		return nil, err
	}
	in, err := op.input(n.Input, op.need.with(n.Keys...))
	columns := n.Columns()
	read := op.need.marks(columns)
	return op.runs(in, columns, n.Keys, func(runs *runCursor) (cursor, error) {
		return &firstRows{runs, read, newBatch(columns)}, nil
	}), err
}

// firstRows gives the first row of each run.
type firstRows struct {
	*runCursor
	read []bool
	out  *column.Batch
}

func (c *firstRows) next() (*column.Batch, error) {
	batch, starts, err := c.runCursor.next()
	if batch == nil {
		return nil, err
	}
	takeRows(c.out, batch, starts, c.read)
	return c.out, nil
}
