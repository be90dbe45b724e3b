package exec

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
)

func aggregateCall(t *testing.T, name string, arguments ...expr.Expr) groups.Call {
	t.Helper()
	call, err := groups.Builtins().Bind(expr.Binder{}, name, arguments)
	if err != nil {
		t.Fatal(err)
	}
	return call
}

func inRuns(a *plan.Aggregate, runs ...int) *plan.Aggregate {
	a.Runs = runs
	return a
}

// groupedTable has a run number, a text of some values or null, and a number.
func groupedTable(n, longest, texts int) *testTable {
	runs, random := runNumbers(n, longest), rand.New(rand.NewPCG(2, 3))
	return tableOf(
		integers(n, func(row int) int { return runs[row] }),
		generate(arrow.BinaryTypes.String, n, func(int) column.Value {
			if k := random.IntN(texts); k > 0 {
				return column.StringValue(strings.Repeat("k", k%20) + fmt.Sprint(k))
			}
			return null
		}),
		integers(n, func(int) int { return random.IntN(10) }))
}

// groupByHand gives, in order of appearance, each key and what describe says of its rows' numbers.
func groupByHand(table *testTable, keys []int, describe func(values []int64) string) (rows []string) {
	var order []string
	members, picked := map[string][]int64{}, &column.Batch{}
	for _, key := range keys {
		picked.Columns = append(picked.Columns, table.rows.Columns[key])
	}
	for row, value := range column.Values[int64](table.rows.Columns[2]) {
		key := rowText(picked, row)
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = append(members[key], value)
	}
	for _, key := range order {
		rows = append(rows, strings.TrimSpace(key+" "+describe(members[key])))
	}
	return rows
}

func TestAggregatesAgreeWithGroupingByHand(t *testing.T) {
	describe := func(values []int64) string {
		var sum, odd int64
		for _, v := range values {
			sum, odd = sum+v, odd+v%2
		}
		return fmt.Sprint(len(values), sum, slices.Max(values), len(slices.Compact(slices.Sorted(slices.Values(values)))), odd)
	}
	for _, shape := range [][2]int{{1, 2}, {6, 4}, {40, 90}, {200, 7}} {
		for _, c := range []struct{ keys, runs []int }{{}, {keys: []int{0}}, {keys: []int{1}}, {keys: []int{1, 0}}, {[]int{0}, []int{0}}, {[]int{1, 0}, []int{1}}} {
			table := groupedTable(160, shape[0], shape[1])
			scan := table.node()
			var keys []expr.Expr
			for _, key := range c.keys {
				keys = append(keys, scan.All[key])
			}
			value := scan.All[2]
			distinct, odd := aggregateCall(t, "count", value), aggregateCall(t, "count")
			distinct.Distinct, odd.Filter = true, apply(t, func(x int64) (bool, error) { return x%2 == 1, nil }, value)
			calls := []groups.Call{aggregateCall(t, "count"), aggregateCall(t, "sum", value), aggregateCall(t, "max", value), distinct, odd}
			all, bare := inRuns(plan.NewAggregate(scan, keys, calls), c.runs...), inRuns(plan.NewAggregate(scan, keys, nil), c.runs...)
			want, wantBare := groupByHand(table, c.keys, describe), groupByHand(table, c.keys, func([]int64) string { return "" })
			if c.runs != nil {
				expectRows(t, all, want, nil)
				expectRows(t, bare, wantBare, nil)
			} else {
				expectAnyOrder(t, all, want)
				expectAnyOrder(t, bare, wantBare)
			}
		}
	}
}

func TestDistinctCallsAlone(t *testing.T) {
	table := groupedTable(400, 30, 9)
	scan := table.node()
	calls := []groups.Call{aggregateCall(t, "count", scan.All[2]), aggregateCall(t, "min", scan.All[2])}
	calls[0].Distinct, calls[1].Distinct = true, true
	describe := func(values []int64) string {
		return fmt.Sprint(len(slices.Compact(slices.Sorted(slices.Values(values)))), slices.Min(values))
	}
	expectRows(t, plan.NewAggregate(scan, nil, calls), groupByHand(table, nil, describe), nil)
	expectAnyOrder(t, plan.NewAggregate(scan, plan.Exprs(scan.All[:2]), calls), groupByHand(table, []int{0, 1}, describe))
}

func TestOrderedCallsSeeRowsInSequence(t *testing.T) {
	table := groupedTable(400, 30, 9)
	scan := table.node()
	calls := []groups.Call{aggregateCall(t, "array_agg", scan.All[2])}
	describe := func(values []int64) string {
		list := column.ListValue(integers(len(values), func(row int) int { return int(values[row]) }))
		return batchText(&column.Batch{Columns: []*column.Vector{column.Of(calls[0].Type(), list)}, Len: 1})[0]
	}
	expectRows(t, plan.NewAggregate(scan, nil, calls), groupByHand(table, nil, describe), nil)
	expectAnyOrder(t, plan.NewAggregate(scan, plan.Exprs(scan.All[1:2]), calls), groupByHand(table, []int{1}, describe))
	expectRows(t, inRuns(plan.NewAggregate(scan, plan.Exprs(scan.All[:1]), calls), 0), groupByHand(table, []int{0}, describe), nil)
}

func TestAggregatesOfNoRows(t *testing.T) {
	scan := tableOf(rowNumbers(0)).node()
	calls := []groups.Call{aggregateCall(t, "count"), aggregateCall(t, "sum", scan.All[0])}
	expectRows(t, plan.NewAggregate(scan, nil, calls), []string{"0 NULL"}, nil)
	expectRows(t, plan.NewAggregate(scan, plan.Exprs(scan.All), calls), nil, nil)
	expectRows(t, inRuns(plan.NewAggregate(scan, plan.Exprs(scan.All), calls), 0), nil, nil)
}

func TestGroupKeysAreCanonical(t *testing.T) {
	scan := tableOf(column.Of(arrow.PrimitiveTypes.Float64, column.FloatValue(math.Copysign(0, -1)), column.FloatValue(0))).node()
	expectRows(t, plan.NewAggregate(scan, plan.Exprs(scan.All), nil), []string{"0"}, nil)
	expectRows(t, inRuns(plan.NewAggregate(scan, plan.Exprs(scan.All), nil), 0), []string{"0"}, nil)
}

func TestStreamAggregateGivesWholeRunsBeforeAFailure(t *testing.T) {
	scan := tableOf(integers(90, func(row int) int { return row / 6 }), integers(90, func(row int) int { return row % 2 }), rowNumbers(90)).node()
	for poison := range 32 {
		calls := []groups.Call{aggregateCall(t, "count", poisoned(t, scan.All[2], int64(poison)))}
		var whole, halves []string
		for run := range poison / 6 {
			whole, halves = append(whole, fmt.Sprint(run, 6)), append(halves, fmt.Sprint(run, 0, 3), fmt.Sprint(run, 1, 3))
		}
		expectRows(t, inRuns(plan.NewAggregate(scan, plan.Exprs(scan.All[:1]), calls), 0), whole, errPoison)
		expectRows(t, inRuns(plan.NewAggregate(scan, plan.Exprs(scan.All[:2]), calls), 0), halves, errPoison)
	}
}

func TestAResultThatOverflowsComesInItsPlace(t *testing.T) {
	spans := generate(arrow.FixedWidthTypes.Duration_us, 40, func(row int) column.Value { return column.IntValue(int64(row/30) * math.MaxInt64) })
	scan := tableOf(integers(40, func(row int) int { return row / 2 }), spans).node()
	sums := inRuns(plan.NewAggregate(scan, plan.Exprs(scan.All[:1]), []groups.Call{aggregateCall(t, "sum", scan.All[1])}), 0)
	expectRows(t, plan.Keep(sums, sums.Outputs[:1]), numbered(0, 15), expr.ErrOverflow)
}

func TestTheFirstFailureIsReported(t *testing.T) {
	scan := tableOf(integers(3000, func(row int) int { return row / 700 }), rowNumbers(3000)).node()
	failing := apply(t, func(x int64) (int64, error) {
		if x > 700 {
			return 0, errors.New("a later failure")
		}
		return x, nil
	}, poisoned(t, scan.All[1], 700))
	runs := &plan.DistinctOn{Input: scan, Keys: plan.Exprs(scan.All[:1])}
	for _, input := range []plan.Node{scan, runs} {
		eachSetting(t, func(options Options) {
			options.MemoryLimit = 4000
			rows, err := collect(t, plan.NewAggregate(input, nil, []groups.Call{aggregateCall(t, "count", failing)}), options)
			compareRows(t, rows, err, nil, errPoison)
		})
	}
}

func TestOnlyHashAggregatesOutgrowTheLimit(t *testing.T) {
	table := tableOf(rowNumbers(100_000))
	table.splitSizes, table.batchSizes = []int{10_000}, []int{1000}
	scan := table.node()
	options, calls := Options{MemoryLimit: 800_000, Threads: 2, Profile: &plan.Profile{}}, []groups.Call{aggregateCall(t, "count")}
	_, err := collect(t, plan.NewAggregate(scan, plan.Exprs(scan.All), calls), options)
	if tooMuch, ok := errors.AsType[*MemoryError](err); !ok || tooMuch.Operator != "HashAggregate" {
		t.Errorf("the failure is %v", err)
	}
	streamed := inRuns(plan.NewAggregate(scan, plan.Exprs(scan.All), calls), 0)
	if rows, err := collect(t, streamed, options); err != nil || len(rows) != 100_000 || options.Profile.Of(streamed).PeakBytes.Load() == 0 {
		t.Errorf("%d rows, %v", len(rows), err)
	}
}
