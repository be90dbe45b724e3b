package exec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// runNumbers numbers n rows by their run. Runs have at most longest rows.
func runNumbers(n, longest int) []int {
	random := rand.New(rand.NewPCG(1, uint64(longest)))
	var runs []int
	for run := 0; len(runs) < n; run++ {
		for range 1 + random.IntN(longest) {
			runs = append(runs, run)
		}
	}
	return runs[:n]
}

func TestRunsOfEveryLengthAndType(t *testing.T) {
	floats := []column.Value{column.FloatValue(math.NaN()), null}
	keys := map[arrow.DataType]func(run, row int) column.Value{
		int64Type:                func(run, _ int) column.Value { return column.IntValue(int64(run)) },
		arrow.BinaryTypes.String: func(run, _ int) column.Value { return column.StringValue(fmt.Sprint(run)) },
		arrow.PrimitiveTypes.Float64: func(run, row int) column.Value {
			if run > 0 && run <= len(floats) {
				return floats[run-1]
			}
			return column.FloatValue(math.Copysign(float64(run), float64(run+row%2)-0.5))
		},
	}
	for _, longest := range []int{1, 4, 150, 1500} {
		runs := runNumbers(1200, longest)
		var want []string
		for row, run := range runs {
			if row == 0 || runs[row-1] != run {
				want = append(want, fmt.Sprint(row))
			}
		}
		for typ, key := range keys {
			scan := tableOf(generate(typ, len(runs), func(row int) column.Value { return key(runs[row], row) }), rowNumbers(len(runs))).node()
			expectRows(t, plan.Keep(&plan.DistinctOn{Input: scan, Keys: plan.Exprs(scan.All[:1])}, scan.All[1:]), want, nil)
		}
	}
}

func TestLongRunsAreSampled(t *testing.T) {
	const rows = 100_000
	table := tableOf(rowNumbers(rows))
	table.splitSizes, table.batchSizes = []int{30_000}, []int{30_000}
	scan, evaluated := table.node(), 0
	key := apply(t, func(x int64) (int64, error) { evaluated++; return x / 999, nil }, scan.All[0])
	got, err := collect(t, &plan.DistinctOn{Input: scan, Keys: []expr.Expr{key}}, Options{Threads: 1})
	var want []string
	for row := 0; row < rows; row += 999 {
		want = append(want, fmt.Sprint(row))
	}
	if compareRows(t, got, err, want, nil); evaluated > rows/5 {
		t.Errorf("the key was evaluated %d times", evaluated)
	}
}

func TestRunsWithLittleRoom(t *testing.T) {
	scan := tableOf(integers(3000, func(row int) int { return row / 1000 })).node()
	eachSetting(t, func(options Options) {
		options.MemoryLimit = 8
		rows, err := collect(t, &plan.DistinctOn{Input: scan, Keys: plan.Exprs(scan.All)}, options)
		compareRows(t, rows, err, numbered(0, 3), nil)
	})
}

func TestRunsKeepFailuresInPlace(t *testing.T) {
	for poison := range 30 {
		scan := tableOf(rowNumbers(100)).node()
		inKey := &plan.DistinctOn{Input: scan, Keys: []expr.Expr{poisoned(t, scan.All[0], int64(poison))}}
		expectRows(t, inKey, numbered(0, poison), errPoison)
		input := project(scan, inKey.Keys[0])
		expectRows(t, &plan.DistinctOn{Input: input, Keys: plan.Exprs(input.Columns())}, numbered(0, poison), errPoison)
	}
}
