package exec

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// A sortCase has three columns to sort by, then each row's number, and an ordering of the first three.
type sortCase struct {
	*rand.Rand
	rows *column.Batch
	keys []sortprops.Key // without expressions
	at   []int
}

func newSortCase(seed, n int) sortCase {
	c := sortCase{Rand: rand.New(rand.NewPCG(uint64(seed), 7))}
	distinct := []int{2, 9, 1000}[c.IntN(3)]
	sometimesNull := func(t arrow.DataType, value func(int) column.Value) *column.Vector {
		share := c.IntN(3)
		return generate(t, n, func(int) column.Value {
			if c.IntN(10) < share {
				return null
			}
			return value(c.IntN(distinct))
		})
	}
	odd := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), math.Inf(1)}
	c.rows = &column.Batch{Len: n, Columns: []*column.Vector{
		sometimesNull(int64Type, func(i int) column.Value { return column.IntValue(int64(i - 4)) }),
		sometimesNull(arrow.PrimitiveTypes.Float64, func(i int) column.Value {
			if i%2 == 0 {
				return column.FloatValue(odd[c.IntN(len(odd))])
			}
			return column.FloatValue(float64(i) / 3)
		}),
		sometimesNull(arrow.BinaryTypes.String, func(i int) column.Value { return column.StringValue(fmt.Sprint("a shared prefix ", i)) }),
		rowNumbers(n),
	}}
	c.at = c.Perm(3)[:1+c.IntN(3)]
	for range c.at {
		c.keys = append(c.keys, sortprops.Key{Descending: c.IntN(2) == 0, NullsFirst: c.IntN(2) == 0})
	}
	return c
}

func (c sortCase) ordering(columns []*expr.Column) (o sortprops.Ordering) {
	for i, key := range c.keys {
		o = append(o, key.On(columns[c.at[i]]))
	}
	return o
}

// compareValues is the order of one key, by its definition.
func compareValues(key sortprops.Key, a, b column.Value) int {
	if null := a.IsNull() || b.IsNull(); null && key.NullsFirst || !null && key.Descending {
		a, b = b, a
	}
	return column.Compare(a, b)
}

// sorted gives the rows from from to to, stably sorted.
func (c sortCase) sorted(from, to int) *column.Batch {
	var rows []int32
	for row := from; row < to; row++ {
		rows = append(rows, int32(row))
	}
	slices.SortStableFunc(rows, func(a, b int32) int {
		for i, key := range c.keys {
			v := c.rows.Columns[c.at[i]]
			if order := compareValues(key, v.Value(int(a)), v.Value(int(b))); order != 0 {
				return order
			}
		}
		return 0
	})
	out := batchLike(c.rows)
	out.AppendRows(c.rows, rows)
	return out
}

// expectUnderSomeSetting is expectRows under the few settings that a seed picks, the defaults among them.
func expectUnderSomeSetting(t *testing.T, seed int, node plan.Node, want []string) {
	t.Helper()
	for _, options := range []Options{{Threads: 1 + seed%4, BatchSize: seed / 4 % 4, Eager: true}, {Threads: 1 + seed%3}} {
		got, err := collect(t, node, options)
		if compareRows(t, got, err, want, nil); t.Failed() {
			t.Fatalf("seed %d, %+v: %s over %s", seed, options, node.Detail(), node.Inputs()[0].Detail())
		}
	}
}

func TestSortAndTopKAreStable(t *testing.T) {
	for seed := range 48 {
		n := []int{0, 1, 2, 30, 200, 700}[seed%6]
		c := newSortCase(seed, n)
		scan, want := tableOf(c.rows.Columns...).node(), batchText(c.sorted(0, n))
		expectUnderSomeSetting(t, seed, &plan.Sort{Input: scan, Keys: c.ordering(scan.All)}, want)
		for _, count := range []int64{1, 2 + c.Int64N(20), 1 + c.Int64N(int64(n+2)), math.MaxInt64} {
			top := &plan.TopK{Input: scan, Keys: c.ordering(scan.All), Count: count}
			expectUnderSomeSetting(t, seed, top, want[:min(count, int64(n))])
		}
	}
}

func TestLargeSortsOfOneColumn(t *testing.T) {
	const n = 150_000
	for name, key := range map[string]func(int) int{
		"scattered": func(row int) int { return row * 7919 % n },
		"ascending": func(row int) int { return row },
		"few":       func(row int) int { return row * 31 % 3 },
		"blocks":    func(row int) int { return row/100*7919%1500*100 + row%100 },
	} {
		table := tableOf(integers(n, key), rowNumbers(n))
		table.splitSizes, table.batchSizes = []int{20_000, 7}, []int{3000, 100}
		scan, want := table.node(), numbered(0, n)
		order := make([]int, n)
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return key(a) - key(b) })
		for i, row := range order {
			want[i] = fmt.Sprint(row)
		}
		keys := sortprops.Ordering{sortprops.Asc(scan.All[0])}
		for _, node := range []plan.Node{&plan.Sort{Input: scan, Keys: keys}, &plan.PartialSort{Input: scan, Keys: keys}} {
			if got, err := collect(t, plan.Keep(node, scan.All[1:]), Options{Threads: 3}); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s of %s keys is wrong, or fails: %v", node.Op(), name, err)
			}
		}
	}
}

func TestPartialSort(t *testing.T) {
	for seed := range 48 {
		n := []int{0, 1, 40, 600, 600}[seed%5]
		c, runs := newSortCase(seed, n), runNumbers(n, []int{1, 3, 30, 400}[seed%4])
		c.rows.Columns = append(c.rows.Columns, integers(n, func(row int) int { return -runs[row] }))
		var want []string
		for from := 0; from < n; {
			to, _ := slices.BinarySearch(runs, runs[from]+1)
			want, from = append(want, batchText(c.sorted(from, to))...), to
		}
		scan := tableOf(c.rows.Columns...).node()
		for _, count := range []int{0, 1, 1 + c.IntN(n+2)} {
			node := &plan.PartialSort{Input: scan, Runs: plan.Exprs(scan.All[4:]), Keys: c.ordering(scan.All), Count: int64(count)}
			if count == 0 {
				count = n
			}
			expectUnderSomeSetting(t, seed/4, node, want[:min(count, n)])
		}
	}
}

func TestPartialSortGivesWholeRunsBeforeAFailure(t *testing.T) {
	scan := tableOf(integers(100, func(row int) int { return row / 10 }), rowNumbers(100)).node()
	for poison, rows := range map[int64]int{0: 0, 40: 40, 41: 40, 49: 40} {
		keys := sortprops.Ordering{sortprops.Asc(poisoned(t, scan.All[1], poison))}
		node := &plan.PartialSort{Input: scan, Runs: plan.Exprs(scan.All[:1]), Keys: keys}
		expectRows(t, plan.Keep(node, scan.All[1:]), numbered(0, rows), errPoison)
		if node.Count = 40; rows == 40 {
			expectRows(t, plan.Keep(node, scan.All[1:]), numbered(0, rows), nil)
		}
	}
}

func TestMerge(t *testing.T) {
	for seed := range 40 {
		n, branches := []int{0, 5, 300, 900}[seed%4], []int{1, 2, 3, 9, 60}[seed%5]
		c := newSortCase(seed, n)
		if seed%3 == 0 {
			// The branches barely overlap.
			c.rows = c.sorted(0, n)
		}
		ends := []int{0, n}
		for range branches - 1 {
			ends = append(ends, c.IntN(n+1))
		}
		slices.Sort(ends)
		var inputs []plan.Node
		for i := range branches {
			inputs = append(inputs, tableOf(c.sorted(ends[i], ends[i+1]).Columns...).node())
		}
		merge, want := plan.NewUnion(inputs...), batchText(c.sorted(0, n))
		merge.Order = c.ordering(merge.Outputs)
		expectUnderSomeSetting(t, seed, merge, want)
		expectUnderSomeSetting(t, seed, &plan.Limit{Input: merge, Count: int64(n / 3)}, want[:n/3])
	}
}

func interleaved(branches, rows int) *plan.Union {
	var inputs []plan.Node
	for b := range branches {
		table := tableOf(integers(rows, func(row int) int { return row*branches + b }))
		table.splitSizes, table.batchSizes = []int{5000}, []int{40, 1000}
		inputs = append(inputs, table.node())
	}
	merge := plan.NewUnion(inputs...)
	merge.Order = sortprops.Ordering{sortprops.Asc(merge.Outputs[0])}
	return merge
}

func TestMergeOfManyBranchesAndOfLongOnes(t *testing.T) {
	expectUnderSomeSetting(t, 1, interleaved(1000, 20), numbered(0, 20_000))
	got, err := collect(t, interleaved(3, 150_000), Options{Threads: 1, MemoryLimit: 3_500_000})
	compareRows(t, got, err, numbered(0, 450_000), nil)
}

func TestMergeKeepsAFailureInPlace(t *testing.T) {
	merge := interleaved(2, 100)
	merge.Order[0].Expr = poisoned(t, merge.Outputs[0], 101)
	expectRows(t, merge, numbered(0, 100), errPoison)
}

// orderers gives a node of each kind that must hold the rows of a table of one column.
func orderers(table *testTable) []plan.Node {
	scan := table.node()
	keys := sortprops.Ordering{sortprops.Desc(scan.All[0])}
	return []plan.Node{
		&plan.Sort{Input: scan, Keys: keys},
		&plan.TopK{Input: scan, Keys: keys, Count: int64(table.rows.Len)},
		&plan.PartialSort{Input: scan, Keys: keys},
		interleaved(4, table.rows.Len),
	}
}

func TestOrderingDrawsOnTheMemoryAccount(t *testing.T) {
	for _, node := range orderers(tableOf(rowNumbers(5000))) {
		_, err := collect(t, node, Options{MemoryLimit: 20_000})
		if failure, ok := errors.AsType[*MemoryError](err); !ok || failure.Operator != node.Op() {
			t.Errorf("%s fails with %v", node.Op(), err)
		}
	}
}

func TestOrderingStopsWhenCancelledOrAbandoned(t *testing.T) {
	for _, node := range orderers(tableOf(rowNumbers(1000))) {
		for threads := 1; threads <= 4; threads++ {
			options := Options{Threads: threads, BatchSize: 3, Eager: true}
			withReader(t.Context(), t, node, options, func(reader array.RecordReader) { reader.Next() })
			ctx, cancel := context.WithCancel(t.Context())
			withReader(ctx, t, node, options, func(reader array.RecordReader) {
				for reader.Next() {
					cancel()
				}
				if !errors.Is(reader.Err(), context.Canceled) {
					t.Errorf("%s ends with %v", node.Op(), reader.Err())
				}
			})
			cancel()
		}
	}
}

func TestSortFailsWithItsKey(t *testing.T) {
	scan := tableOf(rowNumbers(500)).node()
	keys := sortprops.Ordering{sortprops.Asc(poisoned(t, scan.All[0], 400))}
	expectRows(t, &plan.Sort{Input: scan, Keys: keys}, nil, errPoison)
	expectRows(t, &plan.TopK{Input: scan, Keys: keys, Count: 3}, nil, errPoison)
}
