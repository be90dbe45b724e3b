package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

func project(input plan.Node, e expr.Expr) plan.Node {
	return plan.NewProject(input, []string{"e"}, []expr.Expr{e})
}

func TestFilterAndProject(t *testing.T) {
	scan := tableOf(rowNumbers(500), integers(500, func(row int) int { return -row })).node()
	filter := plan.NewFilter(scan, apply(t, func(x int64) (bool, error) { return x%3 == 0 || x > 400, nil }, scan.All[0]))
	var want []string
	for row := range 500 {
		if row%3 == 0 || row > 400 {
			want = append(want, fmt.Sprint(-2*row))
		}
	}
	expectRows(t, project(filter, apply(t, func(x int64) (int64, error) { return 2 * x, nil }, scan.All[1])), want, nil)
}

func TestValues(t *testing.T) {
	one := expr.NewLiteral(int64Type, column.IntValue(1))
	values := &plan.Values{Outputs: []*expr.Column{expr.NewColumn("x", int64Type)}, Rows: [][]expr.Expr{
		{one}, {expr.NewLiteral(int64Type, null)}, {poisoned(t, one, 2)}, {poisoned(t, one, 1)}, {one},
	}}
	expectRows(t, values, []string{"1", "NULL", "1"}, errPoison)
	expectRows(t, &plan.Values{Rows: [][]expr.Expr{{}}}, []string{""}, nil)
}

func TestLimit(t *testing.T) {
	for _, c := range []struct{ offset, count, to int }{{0, 0, 0}, {0, 5, 5}, {5, 1, 6}, {22, 60, 82}, {90, plan.NoLimit, 100}, {90, 1<<63 - 1, 100}, {200, 1, 0}} {
		limit := &plan.Limit{Input: tableOf(rowNumbers(100)).node(), Offset: int64(c.offset), Count: int64(c.count)}
		expectRows(t, limit, numbered(c.offset, c.to), nil)
	}
}

func TestFailureComesInItsPlace(t *testing.T) {
	scan := tableOf(rowNumbers(400)).node()
	failing := project(scan, poisoned(t, poisoned(t, scan.All[0], 95), 90))
	expectRows(t, failing, numbered(0, 90), errPoison)
	expectRows(t, &plan.Limit{Input: failing, Count: 90}, numbered(0, 90), nil)
	expectRows(t, &plan.Limit{Input: failing, Count: 91}, numbered(0, 90), errPoison)
}

func TestLimitOpensOnlyWhatItNeeds(t *testing.T) {
	table := tableOf(rowNumbers(1000))
	table.batchSizes = []int{5}
	rows, err := collect(t, &plan.Limit{Input: table.node(), Count: 3}, Options{Threads: 4})
	if compareRows(t, rows, err, numbered(0, 3), nil); table.opened.Load() != 1 {
		t.Errorf("%d splits were opened", table.opened.Load())
	}
}

func TestUnion(t *testing.T) {
	branch := func(from, to int) plan.Node {
		return tableOf(integers(to-from, func(row int) int { return from + row })).node()
	}
	union := plan.NewUnion(branch(0, 30), branch(30, 30), plan.NewUnion(branch(30, 31), branch(31, 90)), &plan.Limit{Input: branch(90, 200), Count: 10})
	expectRows(t, union, numbered(0, 100), nil)
}

func TestPanicComesBack(t *testing.T) {
	scan := tableOf(rowNumbers(400)).node()
	node := project(scan, apply(t, func(x int64) (int64, error) { return 1 / (x - 390), nil }, scan.All[0]))
	eachSetting(t, func(options Options) {
		_, err := collect(t, node, options)
		if _, ok := errors.AsType[*PanicError](err); !ok {
			t.Errorf("the failure is %v", err)
		}
	})
}

func TestStoppingEarly(t *testing.T) {
	node := &plan.Limit{Input: tableOf(rowNumbers(3000)).node(), Count: plan.NoLimit}
	eachSetting(t, func(options Options) {
		options.MemoryLimit = 100
		for _, batches := range []int{0, 1, 9} {
			for _, cancelled := range []bool{false, true} {
				ctx, cancel := context.WithCancel(t.Context())
				withReader(ctx, t, node, options, func(reader array.RecordReader) {
					for range batches {
						reader.Next()
					}
					if !cancelled {
						return
					}
					if cancel(); reader.Next() || !errors.Is(reader.Err(), context.Canceled) {
						t.Errorf("after a cancel the failure is %v", reader.Err())
					}
				})
				cancel()
			}
		}
	})
}

func TestSmallDictionaryGetsFewerRows(t *testing.T) {
	scan := tableOf(rowNumbers(1000)).node()
	layout := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: int64Type}
	node := &plan.Project{Input: scan, Outputs: []*expr.Column{expr.NewColumn("d", layout)}, Exprs: plan.Exprs(scan.All)}
	expectRows(t, node, numbered(0, 1000), nil)
}

func TestObserveAndProfile(t *testing.T) {
	scan := tableOf(integers(60, func(row int) int { return row / 3 })).node()
	distinct := &plan.DistinctOn{Input: scan, Keys: plan.Exprs(scan.All)}
	seen, profile := map[plan.Node][]string{}, &plan.Profile{}
	rows, err := collect(t, distinct, Options{Profile: profile, Observe: func(n plan.Node, b *column.Batch) error {
		seen[n] = append(seen[n], batchText(b)...)
		return nil
	}})
	compareRows(t, rows, err, numbered(0, 20), nil)
	if !slices.Equal(seen[distinct], rows) || len(seen[scan]) != 60 || !slices.Equal(slices.Compact(seen[scan]), rows) {
		t.Errorf("observed %v", seen)
	}
	if in, out := profile.Of(scan).Rows.Load(), profile.Of(distinct).Rows.Load(); in != 60 || out != 20 {
		t.Errorf("the profile has %d and %d rows", in, out)
	}
}

func TestBadOptionsAndPlans(t *testing.T) {
	scan := tableOf(rowNumbers(1)).node()
	for _, options := range []Options{{BatchSize: -1}, {Threads: -1}, {Threads: 1 << 20}, {MemoryLimit: -1}} {
		if _, err := Run(t.Context(), scan, options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
	_, err := Run(t.Context(), struct{ plan.Node }{scan}, Options{})
	if _, ok := errors.AsType[*UnsupportedError](err); !ok {
		t.Errorf("an unknown node gives %v", err)
	}
}
