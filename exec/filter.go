package exec

import (
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

func (op *operator) filter(n *plan.Filter) (stream, error) {
	in, err := op.input(n.Input, op.need.with(n.Conditions...))
	columns := n.Columns()
	read := op.need.marks(columns)
	return mapBatches(in, func() (func(*column.Batch) (*column.Batch, error), error) {
		selector, err := expr.NewSelector(n.Conditions, columns)
		out := newBatch(columns)
		return func(batch *column.Batch) (*column.Batch, error) {
			rows, err := selector.Select(batch)
			if err != nil {
				return nil, err
			}
			takeRows(out, batch, rows, read)
			return out, nil
		}, err
	}), err
}
