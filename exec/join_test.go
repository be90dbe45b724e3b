package exec

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// joinCase is a random join of tables that have two key columns, in order, and a row number.
type joinCase struct {
	*plan.Join
	left, right *column.Batch
	condition   func(left, right int64) (bool, error)
}

func joinSide(random *rand.Rand, t arrow.DataType, order sortprops.Key, values int) *testTable {
	n, nulls := []int{0, 1, 3, 20, 45}[random.IntN(5)], random.IntN(2) == 0
	value := func(values int) column.Value {
		switch k := random.IntN(values); {
		case nulls && random.IntN(6) == 0:
			return null
		case t == int64Type:
			return column.IntValue(int64(k))
		default:
			return column.StringValue(fmt.Sprint(k))
		}
	}
	keys := make([][2]column.Value, n)
	for i := range keys {
		keys[i] = [2]column.Value{value(values), value(2)}
	}
	slices.SortFunc(keys, func(a, b [2]column.Value) int {
		return cmp.Or(compareValues(order, a[0], b[0]), compareValues(order, a[1], b[1]))
	})
	if random.IntN(3) == 0 {
		keys = slices.CompactFunc(keys, func(a, b [2]column.Value) bool { return a[0] == b[0] })
	}
	key := func(i int) *column.Vector {
		return generate(t, len(keys), func(row int) column.Value { return keys[row][i] })
	}
	return tableOf(key(0), key(1), rowNumbers(len(keys)))
}

func newJoinCase(t *testing.T, seed int) joinCase {
	random := rand.New(rand.NewPCG(7, uint64(seed)))
	typ := []arrow.DataType{int64Type, arrow.BinaryTypes.String}[random.IntN(2)]
	order, values := sortprops.Key{Descending: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0}, 2+random.IntN(20)
	leftTable, rightTable := joinSide(random, typ, order, values), joinSide(random, typ, order, values)
	left, right := leftTable.node(), rightTable.node()
	c := joinCase{Join: plan.NewJoin(plan.JoinKind(seed%8), left, right), left: leftTable.rows, right: rightTable.rows}
	keys := []int{0, 1, 1, 1, 2}[random.IntN(5)]
	c.LeftKeys, c.RightKeys = plan.Exprs(left.All[:keys]), plan.Exprs(right.All[:keys])
	c.NullAware = c.Kind == plan.MarkJoin && keys > 0 && random.IntN(3) > 0
	if random.IntN(2) == 0 {
		for _, key := range c.LeftKeys {
			c.Order = append(c.Order, order.On(key))
		}
	}
	c.condition = func(int64, int64) (bool, error) { return true, nil }
	if random.IntN(2) == 0 {
		modulus, fails := 2+random.Int64N(30), !c.Kind.PadsLeft() && !c.NullAware && random.IntN(3) == 0
		c.condition = func(l, r int64) (bool, error) {
			if fails && l > 5 && (l+r)%7 == 0 {
				return false, errPoison
			}
			return (3*l+r)%modulus == 0, nil
		}
		call, err := expr.Binder{}.Resolve(expr.Binary("f", c.condition, expr.Properties{}), expr.Binding{Arguments: []expr.Expr{left.All[2], right.All[2]}})
		if err != nil {
			t.Fatal(err)
		}
		c.Conditions = []expr.Expr{call}
	}
	return c
}

// meet tries one pair of rows. It is unknown if it matches but for a null in the last key.
func (c joinCase) meet(l, r int) (match, unknown bool, err error) {
	for key := range c.LeftKeys {
		a, b := c.left.Columns[key].Value(l), c.right.Columns[key].Value(r)
		unknown = a.IsNull() || b.IsNull()
		if unknown && !(c.NullAware && key == len(c.LeftKeys)-1) || !unknown && a != b {
			return false, false, nil
		}
	}
	passed, err := c.condition(int64(l), int64(r))
	return passed && !unknown, passed && unknown, err
}

// byHand tries every pair.
func (c joinCase) byHand() (rows []string, failure error) {
	const padding = "NULL NULL NULL"
	matched := make([]bool, c.right.Len)
	for l := range c.left.Len {
		left, mark := rowText(c.left, l), "false"
		var pairs []string
		for r := 0; r < c.right.Len && (pairs == nil || c.Kind.KeepsRight()); r++ {
			match, unknown, err := c.meet(l, r)
			switch {
			case err != nil && c.Kind == plan.SingleJoin:
				return rows, err
			case err != nil:
				return append(rows, pairs...), err
			case match && pairs != nil && c.Kind == plan.SingleJoin:
				return rows, ErrSecondMatch
			case match:
				pairs, matched[r], mark = append(pairs, left+" "+rowText(c.right, r)), true, "true"
			case unknown:
				mark = "NULL"
			}
		}
		switch {
		case c.Kind == plan.MarkJoin:
			rows = append(rows, left+" "+mark)
		case c.Kind == plan.SemiJoin && pairs != nil, c.Kind == plan.AntiJoin && pairs == nil:
			rows = append(rows, left)
		case c.Kind.PadsRight() && pairs == nil:
			rows = append(rows, left+" "+padding)
		case c.Kind.KeepsRight():
			rows = append(rows, pairs...)
		}
	}
	for r, had := range matched {
		if !had && c.Kind.PadsLeft() {
			rows = append(rows, padding+" "+rowText(c.right, r))
		}
	}
	return rows, nil
}

func TestJoinsAgreeWithTryingEveryPair(t *testing.T) {
	for seed := range 1200 {
		c := newJoinCase(t, seed)
		want, failure := c.byHand()
		for i := range 2 {
			options := Options{Threads: 1 + (seed/8+i)%4, BatchSize: (seed/32 + 2*i) % 4, Eager: true}
			got, err := collect(t, c.Join, options)
			if c.Kind.PadsLeft() {
				slices.Sort(got)
				slices.Sort(want)
			}
			if compareRows(t, got, err, want, failure); t.Failed() {
				t.Fatalf("seed %d: %s %s, with %+v", seed, c.Op(), c.Detail(), options)
			}
		}
	}
}

func TestJoinsGiveAnyOneColumn(t *testing.T) {
	for seed := range 400 {
		c := newJoinCase(t, seed)
		place := seed / 8 % len(c.Columns())
		var want []string
		options := Options{Threads: 1, BatchSize: 3, Observe: func(n plan.Node, b *column.Batch) error {
			if n == c.Join {
				want = append(want, batchText(&column.Batch{Columns: b.Columns[place : place+1], Len: b.Len})...)
			}
			return nil
		}}
		_, failure := collect(t, c.Join, options)
		options.Observe = nil
		got, err := collect(t, plan.Keep(c.Join, c.Columns()[place:place+1]), options)
		if !slices.Equal(got, want) || (err == nil) != (failure == nil) {
			t.Fatalf("seed %d: %v and %v, want %v and %v", seed, got, err, want, failure)
		}
	}
}

func TestNestedLoopsOfManyRightRows(t *testing.T) {
	left, right := tableOf(rowNumbers(4)).node(), tableOf(rowNumbers(5000)).node()
	divides := expr.Binary("f", func(l, r int64) (bool, error) { return r%(l+700) == 0, nil }, expr.Properties{})
	condition, err := expr.Binder{}.Resolve(divides, expr.Binding{Arguments: []expr.Expr{left.All[0], right.All[0]}})
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for l := range 4 {
		for r := 0; r < 5000; r += l + 700 {
			want = append(want, fmt.Sprint(l, r))
		}
	}
	expectRows(t, plan.NewJoin(plan.LeftJoin, left, right, condition), want, nil)
}

func TestNestedLoopsComputeFromFewRightRows(t *testing.T) {
	table := tableOf(rowNumbers(600))
	table.splitSizes, table.batchSizes = []int{300}, []int{300}
	left, right := table.node(), tableOf(rowNumbers(3)).node()
	equal := expr.Binary("f", func(l, r int64) (bool, error) { return l == r, nil }, expr.Properties{})
	scaled := apply(t, func(r int64) (int64, error) { return 250 * r, nil }, right.All[0])
	condition, err := expr.Binder{}.Resolve(equal, expr.Binding{Arguments: []expr.Expr{left.All[0], scaled}})
	if err != nil {
		t.Fatal(err)
	}
	expectRows(t, plan.NewJoin(plan.InnerJoin, left, right, condition), []string{"0 0", "250 1", "500 2"}, nil)
}

func TestOnlyHashJoinsOutgrowTheLimit(t *testing.T) {
	table := tableOf(rowNumbers(50_000))
	table.splitSizes, table.batchSizes = []int{10_000}, []int{1000}
	left, right := table.node(), table.node()
	join, options := plan.NewJoin(plan.FullJoin, left, right), Options{MemoryLimit: 200_000}
	join.LeftKeys, join.RightKeys = plan.Exprs(left.All), plan.Exprs(right.All)
	_, err := collect(t, join, options)
	if _, ok := errors.AsType[*MemoryError](err); !ok {
		t.Errorf("the failure is %v", err)
	}
	join.Order = sortprops.Ordering{sortprops.Asc(left.All[0])}
	if rows, err := collect(t, join, options); err != nil || len(rows) != 50_000 {
		t.Errorf("%d rows, %v", len(rows), err)
	}
}
