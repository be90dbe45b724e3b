// Embed shows an engine that declares one of its own functions, and has a sort removed.
package main

import (
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
	"github.com/sortless/sortless/sortprops"
)

func main() {
	bigint := arrow.PrimitiveTypes.Int64

	// The engine evaluates the function itself, so it needs no kernel.
	cents := expr.Define("to_cents", expr.Overload{
		Arguments:  []arrow.DataType{bigint},
		Result:     bigint,
		Properties: expr.Always(expr.Strict()),
	})
	binder := expr.Binder{Catalog: new(expr.Catalog).With(cents)}

	// The table has an index on (price, id).
	orders := must(plan.Declare(plan.Declaration{
		Schema:    arrow.NewSchema([]arrow.Field{{Name: "price", Type: bigint}, {Name: "id", Type: bigint}}, nil),
		Orderings: []sortprops.Ordering{must(sortprops.ParseOrdering("price, id"))},
	}))

	// SELECT * FROM orders ORDER BY to_cents(price), id
	scan := plan.NewScan("orders", orders)
	keys := sortprops.Ordering{sortprops.Asc(expr.Fn("to_cents", expr.Col("price"))), sortprops.Asc(expr.Col("id"))}
	query := &plan.Sort{Input: scan, Keys: must(keys.Bind(binder, scan.Columns()))}

	result := must(rules.Optimize(query, rules.Options{Rules: rules.Default(), Lacks: rules.PartialSort}))
	fmt.Print(plan.Explanation{Plan: result.Plan, Decisions: result.Decisions})
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
