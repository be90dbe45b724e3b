package builtin_test

import (
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

// What holds of a call depends on what is known of its arguments.
func ExampleCatalog() {
	x := expr.NewColumn("x", expr.TypeOf[int64]())
	size, err := expr.Binder{Catalog: builtin.Catalog()}.Call("abs", x)
	if err != nil {
		panic(err)
	}
	p := expr.Analyze(size, nil)
	fmt.Println(size, "is", p.Direction(0), "unless", p.Hint)

	p = expr.Analyze(size, func(*expr.Column) expr.Domain { return expr.Domain{Max: column.IntValue(0)} })
	fmt.Println(size, "is", p.Direction(0), "where x <= 0")
	// Output:
	// abs(x) is unordered unless its argument is never negative, or never positive
	// abs(x) is decreasing where x <= 0
}
