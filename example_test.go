package sortless_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
	"github.com/sortless/sortless/source"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// trades makes a table that is in order by time.
func trades() *source.Table {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "millis", Type: arrow.PrimitiveTypes.Int64}, {Name: "qty", Type: arrow.PrimitiveTypes.Int32},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(
		`[{"millis": 100, "qty": 5}, {"millis": 900, "qty": 1}, {"millis": 1200, "qty": 7}, {"millis": 3000, "qty": 2}]`))
	check(err)
	table, err := source.FromBatches(schema, []arrow.RecordBatch{batch}, source.OrderedBy("millis"))
	check(err)
	return table
}

// printColumns prints each column of a result on a line, and releases the reader.
func printColumns(rows array.RecordReader) {
	defer rows.Release()
	lines := make([]string, rows.Schema().NumFields())
	for rows.Next() {
		for i, values := range rows.RecordBatch().Columns() {
			for row := range values.Len() {
				lines[i] += " " + values.ValueStr(row)
			}
		}
	}
	check(rows.Err())
	for i, line := range lines {
		fmt.Println(rows.Schema().Field(i).Name + ":" + line)
	}
}

func Example() {
	session := sortless.New()
	check(session.Register("trades", trades()))

	rows, err := session.Query(context.Background(),
		"SELECT millis / 1000 AS second, sum(qty) FROM trades WHERE qty >= $1 GROUP BY 1 ORDER BY 1", 1)
	check(err)
	printColumns(rows)
	// Output:
	// second: 0 1 3
	// sum: 6 7 2
}

// A function that declares itself monotone takes part in proofs like a built-in one.
func ExampleSession_RegisterFunction() {
	session := sortless.New()
	check(session.Register("trades", trades()))
	check(session.RegisterFunction(
		expr.Unary("tick", func(millis int64) (int64, error) { return millis >> 10, nil }, expr.Monotone(expr.Increasing))))

	explanation, err := session.Explain(context.Background(), "SELECT tick(millis) FROM trades ORDER BY 1")
	check(err)
	plan.Walk(explanation.Plan, func(n plan.Node) { fmt.Println(n.Op()) })
	// Output:
	// Project
	// Scan
}

func ExampleSession_Execute() {
	ctx, session := context.Background(), sortless.New()
	snapshot, err := trades().Snapshot(ctx)
	check(err)
	defer snapshot.Release()

	scan := plan.NewScan("trades", snapshot)
	age, err := session.Binder().Bind(expr.Fn("-", expr.Int(5000), expr.Col("millis")), scan.Columns())
	check(err)
	sort := &plan.Sort{Input: scan, Keys: sortprops.Ascending(age)}
	rows, err := session.Execute(ctx, &plan.Limit{Input: sort, Count: 2})
	check(err)
	printColumns(rows)
	// Output:
	// millis: 3000 1200
	// qty: 2 7
}
