package source_test

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/source"
)

func ExampleFromBatches() {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "day", Type: arrow.PrimitiveTypes.Int64},
		{Name: "city", Type: arrow.BinaryTypes.String},
	}, nil)
	batch, _, _ := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(
		`[{"day": 1, "city": "Oslo"}, {"day": 2, "city": "Rome"}, {"day": 2, "city": "Bern"}]`))
	defer batch.Release()
	batches := []arrow.RecordBatch{batch}

	table, err := source.FromBatches(schema, batches, source.OrderedBy("day"), source.Key("city"))
	fmt.Println(err)
	defer table.Release()

	_, err = source.FromBatches(schema, batches, source.Named("trips"), source.OrderedBy("day, city"))
	fmt.Println(err)
	// Output:
	// <nil>
	// table trips: the rows contradict the declared order (day, city): row 2 has (2, "Rome") and row 3 has (2, "Bern")
}
