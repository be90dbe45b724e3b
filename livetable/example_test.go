package livetable_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/livetable"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func fromJSON(schema *arrow.Schema, rows string) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	return must(batch, err)
}

// text writes each row in parentheses.
func text(batch arrow.RecordBatch) string {
	rows := make([]string, batch.NumRows())
	for row := range rows {
		var cells []string
		for _, c := range batch.Columns() {
			cells = append(cells, strings.Trim(c.ValueStr(row), "()"))
		}
		rows[row] = "(" + strings.Join(cells, ", ") + ")"
	}
	return strings.Join(rows, " ")
}

func current(g *livetable.Groups) string {
	batch := must(g.ToBatch())
	defer batch.Release()
	return text(batch)
}

var hosts = arrow.NewSchema([]arrow.Field{
	{Name: "host", Type: arrow.BinaryTypes.String},
	{Name: "region", Type: arrow.BinaryTypes.String},
	{Name: "ms", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
}, nil)

const threeHosts = `[
	{"host": "h1", "region": "eu", "ms": 10.0},
	{"host": "h2", "region": "eu", "ms": 30.0},
	{"host": "h3", "region": "us", "ms": 5.0}]`

func Example() {
	table := must(livetable.New(hosts, []string{"host"}))
	byRegion := must(table.AddGroups(groups.NewSpec().GroupBy("region").Aggregate(groups.Count()).Aggregate(groups.Mean("ms"))))

	must(table.Upsert(fromJSON(hosts, threeHosts)))
	fmt.Println(current(byRegion))

	must(table.Upsert(fromJSON(hosts, `[{"host": "h3", "region": "eu", "ms": 50.0}]`)))
	fmt.Println(current(byRegion))
	fmt.Println(byRegion)
	// Output:
	// (eu, 2, 20) (us, 1, 5)
	// (eu, 3, 30)
	// count, mean(ms) by region (groups: 1, revision: 2)
}

func Example_sql() {
	table := must(livetable.New(hosts, []string{"host"}))
	must(table.Upsert(fromJSON(hosts, threeHosts)))

	session := sortless.New()
	if err := session.Register("hosts", table); err != nil {
		log.Panic(err)
	}
	rows := must(session.Query(context.Background(), "SELECT host, ms FROM hosts ORDER BY ms DESC LIMIT 1"))
	defer rows.Release()
	for rows.Next() {
		fmt.Println(text(rows.RecordBatch()))
	}
	// Output: (h2, 30)
}

func ExampleWithNewestRowWindow() {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "ts", Type: arrow.FixedWidthTypes.Timestamp_s},
		{Name: "px", Type: arrow.PrimitiveTypes.Float64},
	}, nil)
	trades := must(livetable.New(schema, []string{"id"}, livetable.WithNewestRowWindow("ts", 2*time.Minute, time.Hour)))
	bars := must(trades.AddGroups(groups.NewSpec().GroupByKey(groups.TimeBucket("ts", time.Minute)).
		Aggregate(groups.First("px", "ts").As("open"), groups.Last("px", "ts").As("close"))))

	must(trades.Upsert(fromJSON(schema, `[
		{"id": 1, "ts": "2026-03-02T09:00:10Z", "px": 7},
		{"id": 2, "ts": "2026-03-02T09:02:20Z", "px": 8},
		{"id": 3, "ts": "2026-03-02T09:02:50Z", "px": 9}]`)))
	fmt.Println(current(bars))

	_, err := trades.Upsert(fromJSON(schema, `[{"id": 4, "ts": "2062-03-02T09:03:00Z", "px": 9}]`))
	fmt.Println(err)
	// Output:
	// (2026-03-02T09:02:00Z, 8, 9)
	// row 0: column "ts": unbelievable leap: 2062-03-02 09:03:00+00 is too far ahead of the other rows; if it is right, advance the table to it first
}
