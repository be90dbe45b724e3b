//go:build duckdb_arrow

package duck_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/bench/duck"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	db, err := duck.Open(ctx, 2)
	check(err)
	defer db.Close()

	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: arrow.PrimitiveTypes.Int64}}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"x": 3}, {"x": 1}]`))
	check(err)
	check(db.Load(ctx, "t", schema, batch))
	check(db.ExecOn(ctx, "INSERT INTO t SELECT x * 2 FROM incoming", schema, batch))

	rows, err := db.Query(ctx, "SELECT x FROM t ORDER BY x")
	check(err)
	defer rows.Release()
	for rows.Next() {
		fmt.Println(rows.RecordBatch().Column(0))
	}
	// Output: [1 2 3 6]
}
