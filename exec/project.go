package exec

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

func (op *operator) project(n *plan.Project) (stream, error) {
	var read []expr.Expr
	for i, e := range n.Exprs {
		if !isColumn(e) || op.need.reads(n.Outputs[i]) {
			read = append(read, e)
		}
	}
	need := only(read...)
	need.whole = op.need.whole && !slices.ContainsFunc(n.Exprs, func(e expr.Expr) bool { return !isColumn(e) })
	in, err := op.input(n.Input, need)
	columns := n.Input.Columns()
	return mapBatches(in, func() (func(*column.Batch) (*column.Batch, error), error) {
		evaluator, err := expr.NewEvaluator(n.Exprs, columns)
		var out column.Batch
		return func(batch *column.Batch) (_ *column.Batch, err error) {
			out.Columns, err = evaluator.Evaluate(batch)
			out.Len = batch.Len
			return &out, err
		}, err
	}), err
}

func isColumn(e expr.Expr) bool {
	_, ok := e.(*expr.Column)
	return ok
}
