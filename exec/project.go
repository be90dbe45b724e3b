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
	return evaluated(in, n.Exprs, n.Input.Columns()), err
}

// evaluated gives a stream of the values of expressions over the columns of in.
func evaluated(in stream, exprs []expr.Expr, columns []*expr.Column) stream {
	return mapBatches(in, func() (func(*column.Batch) (*column.Batch, error), error) {
		return newProjection(exprs, columns)
	})
}

// newProjection gives a function whose result is valid until its next call.
func newProjection(exprs []expr.Expr, columns []*expr.Column) (func(*column.Batch) (*column.Batch, error), error) {
	evaluator, err := expr.NewEvaluator(exprs, columns)
	var out column.Batch
	return func(batch *column.Batch) (_ *column.Batch, err error) {
		out.Columns, err = evaluator.Evaluate(batch)
		out.Len = batch.Len
		return &out, err
	}, err
}

func isColumn(e expr.Expr) bool {
	_, ok := e.(*expr.Column)
	return ok
}
