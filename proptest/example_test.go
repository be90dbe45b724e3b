package proptest_test

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/proptest"
	"github.com/sortless/sortless/rules"
)

func ExampleCheckFunction() {
	floor := expr.Unary("floor", func(x float64) (float64, error) { return math.Floor(x), nil }, expr.Strict())
	_, err := proptest.CheckFunction(floor, proptest.FunctionOptions{})
	fmt.Println(err)
	// Output: floor(a) is declared strict, but 1 and 1.5 both give 1 (a: double precision)
}

func ExampleCheckPlans() {
	// This rule forgets that a limit sees the order of its input.
	careless := rules.Rule{Name: "drop-inner-sorts", Visit: func(_ *rules.Context, n plan.Node) plan.Node {
		if limit, ok := n.(*plan.Limit); ok && limit.Input.Op() == "Sort" {
			return limit.WithInputs(limit.Input.Inputs())
		}
		return n
	}}
	_, err := proptest.CheckPlans(context.Background(), proptest.PlanOptions{Rules: []rules.Rule{careless}})
	// The whole message goes on with the rows, both plans, and the smallest table that shows the fault.
	fmt.Println(strings.Contains(err.Error(), "after the rule drop-inner-sorts: wrong rows"))
	// Output: true
}
