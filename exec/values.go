package exec

import (
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

func (op *operator) values(n *plan.Values) stream {
	rows, out := n.Rows, newBatch(n.Outputs)
	var failure error
	return serial(func() (*column.Batch, error) {
		if failure != nil || len(rows) == 0 {
			return nil, failure
		}
		for out.Reset(); out.Len < op.BatchSize && len(rows) > 0 && failure == nil; rows = rows[1:] {
			failure = appendRow(out, rows[0])
		}
		return out, nil
	})
}

// appendRow adds the values of expressions that read no column, or fails and adds nothing.
func appendRow(out *column.Batch, row []expr.Expr) error {
	if len(row) != len(out.Columns) {
		return fmt.Errorf("the row (%s) does not have %d values", expr.Join(row), len(out.Columns))
	}
	values := make([]column.Value, len(row))
	for i, e := range row {
		if literal, ok := e.(*expr.Literal); ok {
			values[i] = literal.Value()
			continue
		}
		evaluator, err := expr.NewEvaluator(row[i:i+1], nil)
		if err != nil {
			return err
		}
		results, err := evaluator.Evaluate(&column.Batch{Len: 1})
		if err != nil {
			return err
		}
		values[i] = results[0].Value(0)
	}
	for i, v := range out.Columns {
		v.AppendValue(values[i])
	}
	out.Len++
	return nil
}
