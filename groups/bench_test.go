package groups_test

import (
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/groups"
)

func BenchmarkAggregator(b *testing.B) {
	const rows, groupCount, runLength = 1 << 14, 1000, 256
	qty, px := expr.NewColumn("qty", arrow.PrimitiveTypes.Int64), expr.NewColumn("px", arrow.PrimitiveTypes.Float64)
	batch, ids, ends := column.NewBatch(qty.Type(), px.Type()), make([]int32, rows), []int32{}
	for batch.Len = 0; batch.Len < rows; batch.Len++ {
		batch.Columns[0].AppendValue(column.IntValue(rand.Int64N(1000)))
		batch.Columns[1].AppendValue(column.FloatValue(1000 * rand.Float64()))
		if ids[batch.Len] = rand.Int32N(groupCount); (batch.Len+1)%runLength == 0 {
			ends = append(ends, int32(batch.Len+1))
		}
	}
	for _, c := range []struct {
		name      string
		arguments []expr.Expr
	}{{"count", nil}, {"sum", []expr.Expr{qty}}, {"avg", []expr.Expr{px}}, {"min", []expr.Expr{px}}, {"stddev", []expr.Expr{px}}} {
		call, err := groups.Builtins().Bind(expr.Binder{Catalog: builtin.Catalog()}, c.name, c.arguments)
		if err != nil {
			b.Fatal(err)
		}
		for _, way := range []string{"scattered", "runs"} {
			b.Run(c.name+"/"+way, func(b *testing.B) {
				a, err := groups.NewAggregator([]groups.Call{call}, []*expr.Column{qty, px})
				for err == nil && b.Loop() {
					if a.Grow(groupCount); way == "runs" {
						a.Reset()
						err = a.AddRuns(batch, 0, ends)
					} else {
						err = a.Add(batch, ids)
					}
				}
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
			})
		}
	}
}
