package plan_test

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

func Example() {
	x := expr.NewColumn("x", arrow.PrimitiveTypes.Int32)
	values := &plan.Values{Outputs: []*expr.Column{x}, Rows: [][]expr.Expr{{expr.Int(2)}, {expr.Int(3)}, {expr.Int(1)}}}
	root := &plan.Limit{Input: &plan.Sort{Input: values, Keys: sortprops.Ascending(x)}, Count: 2}

	var known plan.Knowledge
	fmt.Print(plan.Explanation{Plan: root})
	fmt.Println(known.Of(values).Prove(sortprops.Ascending(x)).Holds(), known.Of(root).Prove(sortprops.Ascending(x)).Holds())
	fmt.Println("x is", known.Of(root).Domain(x).Describe(x.Type()))
	// Output:
	// Limit 2
	//   Sort x
	//     Values (x); rows: 3
	// false true
	// x is between 1 and 3, not null
}
