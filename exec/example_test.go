package exec_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

func ExampleRun() {
	x := expr.NewColumn("x", arrow.PrimitiveTypes.Int32)
	values := &plan.Values{Outputs: []*expr.Column{x}, Rows: [][]expr.Expr{{expr.Int(3)}, {expr.Int(1)}, {expr.Int(2)}}}
	least := &plan.Limit{Input: &plan.Sort{Input: values, Keys: sortprops.Ordering{sortprops.Asc(x)}}, Count: 2}

	rows, err := exec.Run(context.Background(), least, exec.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Release()
	for rows.Next() {
		fmt.Println(rows.RecordBatch().Column(0))
	}
	if err := rows.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: [1 2]
}
