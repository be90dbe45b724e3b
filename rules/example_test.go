package rules_test

import (
	"fmt"
	"log"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
	"github.com/sortless/sortless/sortprops"
)

func ExampleOptimize() {
	scan := plan.NewScan("t", declared(plan.Shape{}, "x, y", "")) // any plan.Snapshot
	keys, err := sortprops.Ordering{
		sortprops.Desc(expr.Fn("-", expr.Int(100), expr.Col("x"))),
		sortprops.Asc(expr.Col("y")),
	}.Bind(expr.Binder{Catalog: builtin.Catalog()}, scan.Columns())
	if err != nil {
		log.Fatal(err)
	}

	result, err := rules.Optimize(&plan.Sort{Input: scan, Keys: keys}, rules.Options{Rules: rules.Default()})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(plan.Explanation{Plan: result.Plan, Decisions: result.Decisions})
	// Output:
	// Scan t (x, y, z, n, f, s, ts)
	//
	// remove-sorts: removed the sort by 100 - x DESC, y: the rows are in that order
	//   - x is key 1 of the known order [x, y]
	//   - 100 - x is strictly decreasing in x: ordered by 100 - x DESC
	//   - among rows equal on 100 - x, y is key 2 of the known order [x, y]
}
