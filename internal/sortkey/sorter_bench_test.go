package sortkey

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

func BenchmarkSorter(b *testing.B) {
	const n = 1 << 16
	r := rand.New(rand.NewPCG(1, 2))
	floats, skewed := column.New(arrow.PrimitiveTypes.Float64), column.New(arrow.PrimitiveTypes.Int64)
	symbols, urls := column.New(arrow.BinaryTypes.String), column.New(arrow.BinaryTypes.String)
	for range n {
		floats.AppendValue(column.FloatValue(r.Float64() * 1000))
		skewed.AppendValue(column.IntValue(r.Int64() >> r.IntN(63)))
		symbols.AppendString(fmt.Sprintf("S%04d", r.IntN(1000)))
		urls.AppendString(fmt.Sprintf("https://example.org/%d/a/long/way/down/the/tree/%d", r.IntN(20), r.IntN(n)))
	}
	for name, keys := range map[string][]*column.Vector{
		"floats": {floats}, "skewed": {skewed}, "symbols": {symbols}, "urls": {urls}, "symbols,floats": {symbols, floats},
	} {
		for _, run := range []int32{8, 256, n} {
			b.Run(fmt.Sprintf("%s/run=%d", name, run), func(b *testing.B) {
				var ends []int32
				for end := run; end <= n; end += run {
					ends = append(ends, end)
				}
				s, orders := NewSorter(), make([]Order, len(keys))
				for b.Loop() {
					s.SortRuns(orders, keys, ends, n)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/row")
			})
		}
	}
}
