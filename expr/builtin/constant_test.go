package builtin_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

func TestACallWithAbsorbedArgumentsOnAConstantColumn(t *testing.T) {
	const rows = 1000
	x := expr.NewColumn("x", arrow.PrimitiveTypes.Int32)
	arguments := []expr.Expr{x}
	for i := range int64(40) {
		arguments = append(arguments, expr.Int(2*i))
	}
	in, err := expr.Binder{Catalog: builtin.Catalog()}.Call("in", arguments...)
	if err != nil {
		t.Fatal(err)
	}
	evaluator, err := expr.NewEvaluator([]expr.Expr{in}, []*expr.Column{x})
	if err != nil {
		t.Fatal(err)
	}
	batch := &column.Batch{Columns: []*column.Vector{column.New(x.Type())}, Len: rows}
	for value := range int64(4) {
		batch.Columns[0].Fill(column.IntValue(value), rows)
		results, err := evaluator.Evaluate(batch)
		if err != nil || column.Count(column.Values[bool](results[0])) != rows*int(1-value%2) {
			t.Errorf("for %d: %v", value, err)
		}
	}
}
