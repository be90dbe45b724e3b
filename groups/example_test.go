package groups_test

import (
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
)

var bitXor = groups.Define("bit_xor", groups.Fold[int64, int64, int64]{
	Add:    func(bits *int64, value int64) { *bits ^= value },
	Remove: func(bits *int64, value int64) { *bits ^= value },
	Merge:  func(bits, other *int64) { *bits ^= *other },
	Result: func(bits *int64) (int64, bool) { return *bits, true },
})

// A session takes such a function with RegisterAggregate, and a Spec with Custom.
func ExampleDefine() {
	flags := expr.NewColumn("flags", arrow.PrimitiveTypes.Int64)
	call, err := groups.Builtins().With(bitXor).Bind(expr.Binder{}, "bit_xor", []expr.Expr{flags})
	if err != nil {
		log.Fatal(err)
	}
	aggregator, err := groups.NewAggregator([]groups.Call{call}, []*expr.Column{flags})
	if err != nil {
		log.Fatal(err)
	}
	values := column.Of(flags.Type(), column.IntValue(6), column.IntValue(9), column.IntValue(3))
	aggregator.Grow(2)
	if err := aggregator.Add(&column.Batch{Columns: []*column.Vector{values}, Len: 3}, []int32{0, 1, 0}); err != nil {
		log.Fatal(err)
	}
	results := column.NewBatch(call.Type()).Columns
	if err := aggregator.EmitRange(results, 0, 2); err != nil {
		log.Fatal(err)
	}
	fmt.Println(call, column.Values[int64](results[0]))
	// Output: bit_xor(flags) [5 9]
}

func ExampleSpec() {
	byRegion := groups.NewSpec().GroupBy("region").Aggregate(groups.Count())
	slow := byRegion.Where(expr.Fn(">", expr.Col("ms"), expr.Int(100))).Aggregate(groups.Quantile("ms", 0.99).As("p99"))
	fmt.Println(byRegion)
	fmt.Println(slow)
	// Output:
	// count by region
	// count, p99 by region where (ms > 100)
}
