package exec

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// Sorts and merges drop rows that cannot be first, except when they are observed.
func TestDroppingLaterRowsEarlyChangesNothing(t *testing.T) {
	for seed := range 120 {
		random := rand.New(rand.NewPCG(5, uint64(seed)))
		order := sortprops.Key{Descending: seed%2 == 0, NullsFirst: seed%4 < 2}
		keys, odd := 1+random.IntN(8), []column.Value{column.FloatValue(0), column.FloatValue(math.NaN()), null}[seed%3]
		sorted := func() plan.Node {
			const n = 150
			scan := tableOf(integers(n, func(int) int { return random.IntN(keys) }), generate(arrow.PrimitiveTypes.Float64, n, func(int) column.Value {
				if random.IntN(30) == 0 {
					return odd
				}
				return column.FloatValue(float64(random.IntN(20)))
			}), rowNumbers(n)).node()
			return &plan.Sort{Input: scan, Keys: sortprops.Ordering{order.On(scan.All[0]), order.On(scan.All[1])}}
		}
		input := sorted()
		if seed%5 < 2 {
			merge := plan.NewUnion(input, sorted())
			merge.Order, input = sortprops.Ordering{order.On(merge.Outputs[0]), order.On(merge.Outputs[1])}, merge
		}
		first := &plan.DistinctOn{Input: input, Keys: plan.Exprs(input.Columns()[:1])}
		want, _ := collect(t, first, Options{Observe: func(plan.Node, *column.Batch) error { return nil }})
		for _, options := range []Options{{}, {Threads: 1 + seed%4, BatchSize: seed / 4 % 4, Eager: true}} {
			got, err := collect(t, first, options)
			if compareRows(t, got, err, want, nil); t.Failed() || len(want) != keys {
				t.Fatalf("seed %d: %d rows for %d keys", seed, len(want), keys)
			}
		}
	}
}
