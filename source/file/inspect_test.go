package file_test

import (
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/source/file"
)

func TestInspect(t *testing.T) {
	for want, second := range map[string][]int64{
		"[a, b] [[a b]] false": {27, 30},
		"[a, b] [] false":      {25, 30},
		"[a] [] false":         {24, 30},
		"[a] [] true":          {31, 30},
	} {
		batches := []arrow.RecordBatch{pairBatch(10, 15, 25), pairBatch(second...)}
		report, err := file.Inspect(save(t, "t.parquet", foreignParquet(t, batches, sortedByPairs)))
		check(t, err)
		if got := fmt.Sprint(report.Orderings, report.Keys, report.Contradiction != nil); got != want {
			t.Errorf("%v gives %s, want %s", second, got, want)
		}
		if report.Rows != 5 || report.Recorded.String() != "a, b" {
			t.Errorf("got %d rows, recorded as %s", report.Rows, report.Recorded)
		}
	}
}
