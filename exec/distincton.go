package exec

import (
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

func (op *operator) distinctOn(n *plan.DistinctOn) (stream, error) {
	if err := checkComparable(n.Keys); err != nil {
		return nil, err
	}
	in, err := op.input(n.Input, op.need.firstOfRuns(n.Input, n.Keys))
	return op.firstOfRuns(in, n.Columns(), n.Keys, op.need), err
}

// firstOfRuns gives the first row of each run of equal keys.
func (op *operator) firstOfRuns(in stream, columns []*expr.Column, keys []expr.Expr, need demand) stream {
	read := need.marks(columns)
	return op.runs(in, columns, keys, func(runs *runCursor) (cursor, error) {
		return &firstRows{runs, read, newBatch(columns)}, nil
	})
}

// firstRows gives the first row of each run, and never an empty batch.
type firstRows struct {
	*runCursor
	read []bool
	out  *column.Batch
}

func (c *firstRows) next() (*column.Batch, error) {
	for {
		batch, starts, err := c.runCursor.next()
		if batch == nil {
			return nil, err
		}
		if len(starts) > 0 {
			takeRows(c.out, batch, starts, c.read)
			return c.out, nil
		}
	}
}
