package proptest_test

import (
	"fmt"
	"math"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/proptest"
)

func ExampleCheckFunction() {
	floor := expr.Unary("floor", func(x float64) (float64, error) { return math.Floor(x), nil }, expr.Strict())
	_, err := proptest.CheckFunction(floor, proptest.FunctionOptions{})
	fmt.Println(err)
	// Output: floor(a) is declared strict, but 1 and 1.5 both give 1 (a: double precision)
}
