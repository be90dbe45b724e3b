package exec

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

var windowBinder = expr.Binder{Catalog: builtin.Catalog()}

// The columns of a windowCase.
const (
	partitionColumn = iota
	orderColumn
	smallColumn // from 1 to 4, or null
	flagColumn
	firstValueColumn
)

// A windowCase is a table in a window's order, and the definitions of that window's functions on it.
type windowCase struct {
	*rand.Rand
	t    *testing.T
	rows *column.Batch
	scan *plan.Scan
	key  sortprops.Key
}

func newWindowCase(t *testing.T, seed, n int) *windowCase {
	c := &windowCase{Rand: rand.New(rand.NewPCG(uint64(seed), 3)), t: t}
	runs, spread := runNumbers(n, []int{1, 4, 40, 1000}[c.IntN(4)]), []int{2, 15, 300}[c.IntN(3)]
	sometimesNull := func(typ arrow.DataType, value func() column.Value) *column.Vector {
		share := []int{0, 0, 1, 6}[c.IntN(4)]
		return generate(typ, n, func(row int) column.Value {
			if row >= n/3 && c.IntN(10) < share {
				return null
			}
			return value()
		})
	}
	integer := func(from, to int64) func() column.Value {
		return func() column.Value { return column.IntValue(from + c.Int64N(to-from)) }
	}
	float := func() column.Value {
		odd := []float64{math.NaN(), math.Inf(1), math.Copysign(0, -1), 1e40, 1e-30}
		if c.IntN(15) == 0 {
			return column.FloatValue(odd[c.IntN(len(odd))])
		}
		return column.FloatValue(float64(c.IntN(spread)-5) / 3)
	}
	// Around the end of March, a month earlier is not monotonic.
	march := time.Date(2021, 3, 27, 0, 0, 0, 0, time.UTC).Unix()
	order := []*column.Vector{
		sometimesNull(int64Type, integer(-3, int64(spread))),
		sometimesNull(arrow.PrimitiveTypes.Float64, float),
		sometimesNull(&arrow.TimestampType{Unit: arrow.Second}, func() column.Value {
			return column.IntValue(march + 3600*(c.Int64N(30)*4+24*[]int64{-28, 0, 0, 30}[c.IntN(4)]))
		}),
	}[c.IntN(3)]
	c.key = sortprops.Key{Descending: c.IntN(2) == 0, NullsFirst: c.IntN(2) == 0}
	unsorted := &column.Batch{Len: n, Columns: []*column.Vector{
		integers(n, func(row int) int { return runs[row] }), order, sometimesNull(int64Type, integer(1, 5)),
		sometimesNull(arrow.FixedWidthTypes.Boolean, integer(0, 2)),
		sometimesNull(int64Type, func() column.Value { return column.IntValue(int64(c.Uint64()) >> (c.IntN(2) * 55)) }),
		sometimesNull(arrow.PrimitiveTypes.Int32, integer(-9, 9)),
		sometimesNull(arrow.PrimitiveTypes.Float64, float),
		sometimesNull(&arrow.Decimal128Type{Precision: 9, Scale: 2}, integer(-999, 999)),
		sometimesNull(arrow.BinaryTypes.String, func() column.Value { return column.StringValue(fmt.Sprint("v", c.IntN(20))) }),
	}}
	c.rows = sortCase{rows: unsorted, keys: []sortprops.Key{{}, c.key}, at: []int{partitionColumn, orderColumn}}.sorted(0, n)
	c.scan = tableOf(c.rows.Columns...).node()
	c.key.Expr = c.scan.All[orderColumn]
	return c
}

func (c *windowCase) bound(kind plan.BoundKind, unit plan.FrameUnit) plan.Bound {
	b := plan.Bound{Kind: kind, Count: []int64{0, 1, 1, 2, 3, 20, math.MaxInt64}[c.IntN(7)]}
	if unit != plan.RangeFrame || kind != plan.Preceding && kind != plan.Following {
		return b
	}
	distance, sign := expr.Int(min(b.Count, 99)), "+"
	if kind == plan.Preceding != c.key.Descending {
		sign = "-"
	}
	if c.key.Expr.Type().ID() == arrow.TIMESTAMP {
		interval := arrow.MonthDayNanoInterval{Months: c.Int32N(2), Days: c.Int32N(2)}
		distance = expr.NewLiteral(arrow.FixedWidthTypes.MonthDayNanoInterval, column.IntervalValue(interval))
	}
	var err error
	if b.Limit, err = windowBinder.Call(sign, c.key.Expr, distance); err == nil {
		b.Key, err = windowBinder.Cast(c.key.Expr, b.Limit.Type())
	}
	if err != nil {
		c.t.Fatal(err)
	}
	return b
}

func (c *windowCase) call() (call plan.WindowCall, result arrow.DataType) {
	unit, start := plan.FrameUnit(c.IntN(3)), plan.BoundKind(max(c.IntN(5)-3, -2))
	end := max(start, plan.Preceding)
	end += plan.BoundKind(c.IntN(int(3 - end)))
	call.Frame = plan.Frame{Unit: unit, Start: c.bound(start, unit), End: c.bound(end, unit), Exclude: plan.Exclusion(max(c.IntN(7)-3, 0))}
	values := c.scan.All[flagColumn:]
	value := values[c.IntN(len(values))]
	small := []expr.Expr{c.scan.All[smallColumn], int64Literal(1), int64Literal(3), int64Literal(30), expr.NewLiteral(int64Type, null)}[c.IntN(5)]
	switch call.Function = plan.WindowFunction(max(c.IntN(22)-10, 0)); call.Function {
	case plan.WindowAggregate:
		call.Aggregate = c.aggregate(values)
		return call, call.Aggregate.Type()
	case plan.PercentRank, plan.CumeDist:
		return call, arrow.PrimitiveTypes.Float64
	case plan.NTile:
		call.Arguments = []expr.Expr{small}
	case plan.Lag, plan.Lead:
		fallbacks := []expr.Expr{value, expr.NewLiteral(value.Type(), null)}
		if c.rows.Len > 0 {
			fallbacks = append(fallbacks, expr.NewLiteral(value.Type(), c.evaluate(value).Value(0)))
		}
		distances := []expr.Expr{small, small, int64Literal(0), int64Literal(-2), int64Literal(math.MinInt64)}
		call.Arguments = []expr.Expr{value, distances[c.IntN(len(distances))], fallbacks[c.IntN(len(fallbacks))]}
		return call, value.Type()
	case plan.FirstValue, plan.LastValue:
		call.Arguments = []expr.Expr{value}
		return call, value.Type()
	case plan.NthValue:
		call.Arguments = []expr.Expr{value, small}
		return call, value.Type()
	}
	return call, int64Type
}

func int64Literal(i int64) expr.Expr { return expr.NewLiteral(int64Type, column.IntValue(i)) }

// aggregate picks any built-in aggregate that takes some of the values, the commonest ones most often.
func (c *windowCase) aggregate(values []*expr.Column) groups.Call {
	for functions := groups.Builtins().Functions(); ; {
		names := []string{"sum", "avg", "min", "max", "count", functions[c.IntN(len(functions))].Name}
		arguments := []expr.Expr{values[c.IntN(len(values))], values[c.IntN(len(values))], expr.Float(0.3), expr.Text(",")}
		arguments[1] = arguments[1+c.IntN(3)]
		call, err := groups.Builtins().Bind(windowBinder, names[min(c.IntN(9), 5)], arguments[:(c.IntN(6)+2)/3])
		if err != nil {
			continue
		}
		if call.Distinct = len(call.Arguments) > 0 && c.IntN(8) == 0; c.IntN(5) == 0 {
			call.Filter = c.scan.All[flagColumn]
		}
		return call
	}
}

func (c *windowCase) evaluate(e expr.Expr) *column.Vector {
	evaluator, err := expr.NewEvaluator([]expr.Expr{e}, c.scan.All)
	if err != nil {
		c.t.Fatal(err)
	}
	values, err := evaluator.Evaluate(c.rows)
	if err != nil {
		c.t.Fatal(err)
	}
	return values[0]
}

// definition is a call's result in each row, computed without regard to cost.
type definition struct {
	*windowCase
	call       plan.WindowCall
	values     map[expr.Expr]*column.Vector
	from, to   int   // the partition
	peerGroups []int // of each row, from 0 in each partition
}

func (c *windowCase) define(call plan.WindowCall, result arrow.DataType, partitioned bool) *column.Vector {
	d := &definition{windowCase: c, call: call, values: map[expr.Expr]*column.Vector{}, peerGroups: make([]int, c.rows.Len)}
	differs := func(at, row int) bool {
		return column.CompareRows(c.rows.Columns[at], row-1, c.rows.Columns[at], row) != 0
	}
	return generate(result, c.rows.Len, func(row int) column.Value {
		if row == d.to {
			for d.from, d.to = row, row+1; d.to < c.rows.Len && !(partitioned && differs(partitionColumn, d.to)); d.to++ {
				if d.peerGroups[d.to] = d.peerGroups[d.to-1]; differs(orderColumn, d.to) {
					d.peerGroups[d.to]++
				}
			}
		}
		return d.at(row, result)
	})
}

func (d *definition) value(e expr.Expr, row int) column.Value {
	if d.values[e] == nil {
		d.values[e] = d.evaluate(e)
	}
	return d.values[e].Value(row)
}

func (d *definition) at(row int, result arrow.DataType) column.Value {
	partition, arguments := d.peerGroups[d.from:d.to], d.call.Arguments
	before, _ := slices.BinarySearch(partition, d.peerGroups[row])
	through, _ := slices.BinarySearch(partition, d.peerGroups[row]+1)
	switch d.call.Function {
	case plan.RowNumber:
		return column.IntValue(int64(row - d.from + 1))
	case plan.Rank:
		return column.IntValue(int64(before + 1))
	case plan.DenseRank:
		return column.IntValue(int64(d.peerGroups[row] + 1))
	case plan.PercentRank:
		return column.FloatValue(float64(before) / float64(max(len(partition)-1, 1)))
	case plan.CumeDist:
		return column.FloatValue(float64(through) / float64(len(partition)))
	case plan.NTile:
		buckets := d.value(arguments[0], d.from)
		if buckets.IsNull() {
			return null
		}
		var dealt []int64
		for i := range int64(len(partition)) {
			dealt = append(dealt, i%buckets.Int()+1)
		}
		slices.Sort(dealt)
		return column.IntValue(dealt[row-d.from])
	case plan.Lag, plan.Lead:
		distance := d.value(arguments[1], row)
		other := row + int(max(distance.Int(), -9999))*map[plan.WindowFunction]int{plan.Lag: -1, plan.Lead: 1}[d.call.Function]
		if distance.IsNull() {
			return null
		} else if other < d.from || other >= d.to {
			return d.value(arguments[2], row)
		}
		return d.value(arguments[0], other)
	}
	return d.overFrame(row, result)
}

func (d *definition) overFrame(row int, result arrow.DataType) column.Value {
	var frame []int32
	for other := d.from; other < d.to; other++ {
		peer := d.peerGroups[other] == d.peerGroups[row]
		excluded := [...]bool{false, other == row, peer, peer && other != row}[d.call.Frame.Exclude]
		if !excluded && d.against(d.call.Frame.Start, row, other) >= 0 && d.against(d.call.Frame.End, row, other) <= 0 {
			frame = append(frame, int32(other))
		}
	}
	position := 1
	switch d.call.Function {
	case plan.WindowAggregate:
		rows, out := batchLike(d.rows), column.New(result)
		rows.AppendRows(d.rows, frame)
		aggregator, err := groups.NewAggregator([]groups.Call{d.call.Aggregate}, d.scan.All)
		if err != nil {
			d.t.Fatal(err)
		}
		aggregator.Grow(1)
		if err := errors.Join(aggregator.AddAll(rows, 0), aggregator.EmitRange([]*column.Vector{out}, 0, 1)); err != nil {
			d.t.Fatal(err)
		}
		return out.Value(0)
	case plan.LastValue:
		position = len(frame)
	case plan.NthValue:
		position = int(d.value(d.call.Arguments[1], row).Int())
	}
	if position < 1 || position > len(frame) {
		return null
	}
	return d.value(d.call.Arguments[0], int(frame[position-1]))
}

// against tells by its sign on which side of one row's bound another row lies.
func (d *definition) against(b plan.Bound, row, other int) int {
	switch distance := int(b.Kind) * int(min(b.Count, 9999)); {
	case b.Kind == plan.UnboundedPreceding || b.Kind == plan.UnboundedFollowing:
		return -int(b.Kind)
	case b.Key != nil:
		return compareValues(d.key, d.value(b.Key, other), d.value(b.Limit, row))
	case d.call.Frame.Unit == plan.RowsFrame:
		return other - row - distance
	default:
		return d.peerGroups[other] - d.peerGroups[row] - distance
	}
}

func TestWindowsMeetTheirDefinitions(t *testing.T) {
	for seed := range 500 {
		c := newWindowCase(t, seed, []int{0, 1, 7, 50, 90, 140, 33}[seed%7])
		window := &plan.Window{Input: c.scan, Order: sortprops.Ordering{c.key}}
		if c.rows.Len == 0 || c.rows.Columns[partitionColumn].Value(c.rows.Len-1).Int() > 0 {
			window.Partition = plan.Exprs(c.scan.All[:1])
		}
		want := &column.Batch{Len: c.rows.Len, Columns: []*column.Vector{c.rows.Columns[orderColumn]}}
		for range 1 + c.IntN(2) {
			call, result := c.call()
			window.Calls, window.Outputs = append(window.Calls, call), append(window.Outputs, expr.NewColumn("w", result))
			want.Columns = append(want.Columns, c.define(call, result, window.Partition != nil))
		}
		expectUnderSomeSetting(t, seed, plan.Keep(window, slices.Concat(c.scan.All[orderColumn:][:1], window.Outputs)), batchText(want))
	}
}

func TestSlidingThroughLongBatches(t *testing.T) {
	for seed := range 80 {
		c := newWindowCase(t, seed, 350)
		table := tableOf(c.rows.Columns...)
		table.splitSizes, table.batchSizes = []int{400}, []int{170, 3, 120}
		call := c.callOverFrame()
		scan := table.node()
		scan.All = c.scan.All
		window := &plan.Window{Input: scan, Partition: plan.Exprs(scan.All[:1]), Order: sortprops.Ordering{c.key}, Calls: []plan.WindowCall{call}}
		window.Outputs = []*expr.Column{expr.NewColumn("w", call.Aggregate.Type())}
		got, err := collect(t, plan.Keep(window, window.Outputs), Options{Threads: 1})
		want := &column.Batch{Len: c.rows.Len, Columns: []*column.Vector{c.define(call, call.Aggregate.Type(), true)}}
		if compareRows(t, got, err, batchText(want), nil); t.Failed() {
			t.Fatalf("seed %d: %s", seed, call)
		}
	}
}

// callOverFrame gives an aggregate, more often than not over a narrow frame.
func (c *windowCase) callOverFrame() plan.WindowCall {
	for {
		call, _ := c.call()
		narrow := call.Frame.Start.Kind != plan.UnboundedPreceding && call.Frame.End.Kind != plan.UnboundedFollowing
		if call.Function == plan.WindowAggregate && (narrow || c.IntN(4) == 0) {
			return call
		}
	}
}

// windowOf gives only the result of one call on rows that are ordered by their first column.
func windowOf(scan *plan.Scan, call plan.WindowCall, result arrow.DataType, partition ...expr.Expr) plan.Node {
	outputs := []*expr.Column{expr.NewColumn("w", result)}
	order := sortprops.Ordering{sortprops.Asc(scan.All[0])}
	return plan.Keep(&plan.Window{Input: scan, Partition: partition, Order: order, Calls: []plan.WindowCall{call}, Outputs: outputs}, outputs)
}

func TestWindowsStreamInBoundedMemory(t *testing.T) {
	const n = 60_000
	table := tableOf(rowNumbers(n), generate(arrow.PrimitiveTypes.Float64, n, func(row int) column.Value {
		return []column.Value{null, column.FloatValue(float64(-row))}[min(row%5, 1)]
	}))
	table.splitSizes, table.batchSizes = []int{5000}, []int{250}
	scan := table.node()
	c := &windowCase{Rand: rand.New(rand.NewPCG(1, 1)), t: t, key: sortprops.Asc(scan.All[0])}
	run := func(call plan.WindowCall, result arrow.DataType) (err error) {
		withReader(t.Context(), t, windowOf(scan, call, result), Options{MemoryLimit: 200_000, Threads: 1}, func(reader array.RecordReader) {
			for reader.Next() {
			}
			err = reader.Err()
		})
		return err
	}
	value := plan.Exprs(scan.All[:1])
	calls := []plan.WindowCall{
		{Function: plan.DenseRank}, {Function: plan.FirstValue, Arguments: value, Frame: plan.DefaultFrame()},
		{Function: plan.LastValue, Arguments: value, Frame: plan.DefaultFrame()},
		{Function: plan.Lead, Arguments: []expr.Expr{value[0], int64Literal(3), value[0]}},
	}
	for _, call := range calls {
		if err := run(call, int64Type); err != nil {
			t.Errorf("%s: %v", call, err)
		}
	}
	for _, name := range []string{"sum", "max", "count"} {
		aggregate, err := groups.Builtins().Bind(windowBinder, name, plan.Exprs(scan.All[1:]))
		if err != nil {
			t.Fatal(err)
		}
		frames := []plan.Frame{plan.DefaultFrame()}
		for unit := range plan.GroupsFrame + 1 {
			frame := plan.Frame{Unit: unit, Start: c.bound(plan.Preceding, unit), End: c.bound(plan.Following, unit), Exclude: plan.Exclusion(unit)}
			frame.Start.Count, frame.End.Count = 40, 7
			frames = append(frames, frame)
		}
		for _, frame := range frames {
			if err := run(plan.WindowCall{Aggregate: aggregate, Frame: frame}, aggregate.Type()); err != nil {
				t.Errorf("%s %s: %v", name, frame, err)
			}
		}
	}
	if _, ok := errors.AsType[*MemoryError](run(plan.WindowCall{Function: plan.CumeDist}, arrow.PrimitiveTypes.Float64)); !ok {
		t.Error("a whole partition was held past the limit")
	}
}

func TestWindowGivesSettledRowsBeforeAFailure(t *testing.T) {
	scan := tableOf(rowNumbers(100), integers(100, func(row int) int { return row / 50 })).node()
	lead := func(poison int64) plan.WindowCall {
		return plan.WindowCall{Function: plan.Lead, Arguments: []expr.Expr{poisoned(t, scan.All[0], poison), int64Literal(1), int64Literal(50)}}
	}
	expectRows(t, windowOf(scan, lead(30), int64Type), numbered(1, 30), errPoison)
	expectRows(t, windowOf(scan, lead(50), int64Type, scan.All[1]), numbered(1, 51), errPoison)
	expectRows(t, &plan.Limit{Input: windowOf(scan, lead(30), int64Type), Count: 29}, numbered(1, 30), nil)
}

func TestWindowStopsWhenCancelled(t *testing.T) {
	scan := tableOf(rowNumbers(2000), integers(2000, func(row int) int { return row / 70 })).node()
	eachSetting(t, func(options Options) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		node := windowOf(scan, plan.WindowCall{Function: plan.NTile, Arguments: []expr.Expr{int64Literal(3)}}, int64Type, scan.All[1])
		withReader(ctx, t, node, options, func(reader array.RecordReader) {
			for reader.Next() {
				cancel()
			}
			if !errors.Is(reader.Err(), context.Canceled) {
				t.Errorf("the failure is %v", reader.Err())
			}
		})
	})
}

func TestBadWindowCalls(t *testing.T) {
	scan := tableOf(rowNumbers(5)).node()
	value := plan.Exprs(scan.All)
	for message, call := range map[string]plan.WindowCall{
		"ntile must be greater than zero":     {Function: plan.NTile, Arguments: []expr.Expr{int64Literal(0)}},
		"nth_value must be greater than zero": {Function: plan.NthValue, Arguments: []expr.Expr{value[0], int64Literal(-1)}},
		"the arguments must be":               {Function: plan.Lag, Arguments: value},
		"is negative":                         {Function: plan.FirstValue, Arguments: value, Frame: plan.Frame{Unit: plan.RowsFrame, Start: plan.Bound{Kind: plan.Preceding, Count: -1}}},
		"a key and a limit":                   {Function: plan.FirstValue, Arguments: value, Frame: plan.Frame{Start: plan.Bound{Kind: plan.Preceding}}},
	} {
		if _, err := collect(t, windowOf(scan, call, int64Type), Options{}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("want %q, got %v", message, err)
		}
	}
}
