package expr_test

import (
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

// A function of one's own takes a line, and then composes with the built-in ones.
func ExampleUnary() {
	dozens := expr.Unary("dozens", func(n int64) (int64, error) { return n / 12, nil }, expr.Monotone(expr.Increasing))

	eggs := expr.NewColumn("eggs", expr.TypeOf[int32]())
	binder := expr.Binder{Catalog: builtin.Catalog().With(dozens)}
	e, err := binder.Bind(expr.Fn("dozens", expr.Col("eggs")), []*expr.Column{eggs})
	if err != nil {
		panic(err)
	}
	p := expr.Analyze(e, func(*expr.Column) expr.Domain { return expr.Domain{Min: column.IntValue(0), Max: column.IntValue(100)} })
	fmt.Println(e, "is", p.Direction(0), "and", p.Result.Describe(e.Type()))

	evaluator, err := expr.NewEvaluator([]expr.Expr{e}, []*expr.Column{eggs})
	if err != nil {
		panic(err)
	}
	batch := column.NewBatch(eggs.Type())
	column.Write(batch.Columns[0], []int32{11, 12, 30})
	batch.Len = 3
	results, err := evaluator.Evaluate(batch)
	if err != nil {
		panic(err)
	}
	fmt.Println(column.Values[int64](results[0]))
	// Output:
	// dozens(CAST(eggs AS bigint)) is increasing and between 0 and 8
	// [0 1 2]
}
