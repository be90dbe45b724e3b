package livetable_test

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/livetable"
)

var large = flag.Bool("large", false, "run the test that needs about 10 GB of memory")

func TestTooMuchTextIsAnError(t *testing.T) {
	if !*large {
		t.Skip("needs -large")
	}
	schema, long := idAnd(arrow.BinaryTypes.String), column.StringValue(strings.Repeat("x", 720<<20))
	table := must(livetable.New(schema, []string{"id"}))
	batch := generated(schema, 1, func(int) []column.Value { return []column.Value{column.IntValue(0), long} })
	g := must(table.AddGroups(groups.NewSpec().GroupBy("id").Aggregate(groups.Max("v"))))
	for id := range int64(3) {
		column.Values[int64](column.FromArrow(batch.Column(0)))[0] = id
		must(table.Upsert(batch))
	}
	if _, err := g.ToBatch(); !errors.Is(err, column.ErrTooLarge) {
		t.Fatalf("got %v", err)
	}
	must(table.Delete(fromJSON(arrow.NewSchema(schema.Fields()[:1], nil), `[{"id": 0}, {"id": 1}]`)))
	if rows := must(g.ToBatch()).NumRows(); rows != 1 {
		t.Errorf("%d groups are left", rows)
	}
}
