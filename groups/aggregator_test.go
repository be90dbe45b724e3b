package groups_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/groups"
)

var (
	castingBinder = expr.Binder{Catalog: builtin.Catalog()}
	inputColumns  = []*expr.Column{
		expr.NewColumn("i", arrow.PrimitiveTypes.Int64), expr.NewColumn("f", arrow.PrimitiveTypes.Float64),
		expr.NewColumn("s", arrow.BinaryTypes.String), expr.NewColumn("b", arrow.FixedWidthTypes.Boolean),
		expr.NewColumn("d", &arrow.Decimal128Type{Precision: 38, Scale: 1}),
	}
)

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inputBatch(n int, row func(int) []column.Value) *column.Batch {
	b := &column.Batch{Len: n}
	for _, c := range inputColumns {
		b.Columns = append(b.Columns, column.New(c.Type()))
	}
	for i := range n {
		for c, value := range row(i) {
			b.Columns[c].AppendValue(value)
		}
	}
	return b
}

// everyCall applies each function to every one or two arguments that it takes.
func everyCall(t *testing.T) (calls []groups.Call) {
	catalog := groups.Builtins().With(bitXor)
	for _, f := range catalog.Functions() {
		known := len(calls)
		for i, first := range inputColumns {
			for _, arguments := range [][]expr.Expr{{first}, {first, inputColumns[0]}, {first, inputColumns[2]}, {first, expr.Float(0.3)}} {
				if call, err := catalog.Bind(castingBinder, f.Name, arguments); err == nil {
					distinct, filtered := call, call
					distinct.Distinct, filtered.Filter, filtered.Distinct = true, inputColumns[3], i%2 == 0
					calls = append(calls, call, distinct, filtered)
				}
			}
		}
		if len(calls) == known {
			t.Errorf("no call reaches %s", f.Name)
		}
	}
	return calls
}

func emitted(calls []groups.Call, emit func([]*column.Vector, []int32) error, group int32) (texts []string) {
	out := make([]*column.Vector, len(calls))
	for i, call := range calls {
		out[i] = column.New(call.Type())
	}
	succeed(0, emit(out, []int32{group}))
	for i, v := range out {
		texts = append(texts, fmt.Sprintf("%s = %s", calls[i], v.AppendText(nil, 0, nil)))
	}
	return texts
}

// The results themselves are held to a model by the state machine in proptest.
func TestEveryPathGivesTheSameBits(t *testing.T) {
	const groupCount = 3
	calls := everyCall(t)
	removable := slices.DeleteFunc(slices.Clone(calls), func(c groups.Call) bool { return c.Overload.NewRetractable == nil })
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := []int{2, 40, 150}[seed%3]
		batch := inputBatch(n, func(int) []column.Value {
			row := []column.Value{
				column.IntValue(r.Int64N(9) << r.IntN(60)), column.FloatValue([]float64{r.NormFloat64(), math.Copysign(0, -1), 0, 1e300, math.NaN()}[r.IntN(1+int(seed)%5)]),
				column.StringValue(strings.Repeat("ab", r.IntN(12))), column.BoolValue(r.IntN(4) > 0), column.DecimalValue(decimal128.New(r.Int64N(3)-1, r.Uint64N(5))),
			}
			if seed%2 == 0 {
				row[r.IntN(len(row))] = column.Value{}
			}
			return row
		})
		ids, rows, ends := make([]int32, n), make([]int32, n), []int32{int32(n / 3), int32(n / 3), int32(n)}
		for i := range ids {
			if rows[i] = int32(i); i >= n/3 {
				ids[i] = 2
			}
		}
		fresh := func(calls []groups.Call) *groups.Aggregator {
			a := succeed(groups.NewAggregator(calls, inputColumns))
			a.Grow(groupCount)
			return a
		}
		scattered, runs, merged, part, plain := fresh(calls), fresh(calls), fresh(calls), fresh(calls), fresh(removable)
		retractor, view := succeed(groups.NewRetractor(removable, inputColumns)), inputBatch(0, nil)
		succeed(0, errors.Join(scattered.Add(batch, ids), runs.AddRuns(batch, 0, ends), plain.Add(batch, ids)))
		for from := 0; from < n; from += 33 {
			view.View(batch, from, min(from+33, n))
			part.Reset()
			part.Grow(groupCount)
			succeed(0, errors.Join(part.Add(view, ids[from:]), merged.Merge([]int32{2, 1, 0}, part, []int32{2, 1, 0})))
		}
		retractor.Grow(groupCount)
		elsewhere := slices.Repeat([]int32{1}, n)
		succeed(0, errors.Join(retractor.Insert(batch, elsewhere, rows), retractor.Remove(batch, elsewhere, rows), retractor.Insert(batch, ids, rows)))

		same := func(path string, got, want []string) {
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("seed %d, %s: got %s, want %s", seed, path, got[i], want[i])
				}
			}
		}
		for group := range int32(groupCount) {
			want := emitted(calls, scattered.Emit, group)
			same("runs", emitted(calls, runs.Emit, group), want)
			same("merged", emitted(calls, merged.Emit, group), want)
			same("retracted", emitted(removable, retractor.Emit, group), emitted(removable, plain.Emit, group))
		}
		runs.Keep(2)
		same("kept", emitted(calls, runs.Emit, 0), emitted(calls, scattered.Emit, 2))
	}
}

func TestFilterGuardsArguments(t *testing.T) {
	call := succeed(groups.Builtins().Bind(castingBinder, "sum", []expr.Expr{succeed(castingBinder.Call("/", expr.Int(6), inputColumns[0]))}))
	call.Filter = inputColumns[3]
	for passes, want := range map[bool]error{false: nil, true: expr.ErrDivisionByZero} {
		batch := inputBatch(3, func(i int) []column.Value {
			return []column.Value{column.IntValue(int64(2 - i)), {}, {}, column.BoolValue(i == 1 || i == 2 && passes), {}}
		})
		err := succeed(groups.NewAggregator([]groups.Call{call}, inputColumns)).AddAll(batch, 0)
		if failure, failed := errors.AsType[*expr.EvaluationError](err); !errors.Is(err, want) || failed && failure.Row != 2 {
			t.Errorf("got %v, want %v in row 2", err, want)
		}
	}
}

func TestSumOverflowIsAnError(t *testing.T) {
	call := succeed(groups.Builtins().Bind(castingBinder, "sum", []expr.Expr{inputColumns[4]}))
	a := succeed(groups.NewAggregator([]groups.Call{call}, inputColumns))
	succeed(0, a.AddAll(inputBatch(10, func(int) []column.Value {
		return []column.Value{{}, {}, {}, {}, column.DecimalValue(decimal128.GetScaleMultiplier(37))}
	}), 0))
	if err := a.EmitRange(column.NewBatch(call.Type()).Columns, 0, 1); !errors.Is(err, expr.ErrOverflow) {
		t.Errorf("got %v", err)
	}
}
