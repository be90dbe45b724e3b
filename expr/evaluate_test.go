package expr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

var (
	x       = expr.NewColumn("x", expr.TypeOf[int32]())
	fn, num = expr.Fn, expr.Int
)

func bind(t *testing.T, e expr.Expr, functions ...*expr.Function) expr.Expr {
	t.Helper()
	bound, err := expr.Binder{Catalog: builtin.Catalog().With(functions...)}.Bind(e, []*expr.Column{x})
	if err != nil {
		t.Fatal(err)
	}
	return bound
}

// batchOf makes rows of x, then a null.
func batchOf(values ...int32) *column.Batch {
	b := column.NewBatch(x.Type())
	column.Write(b.Columns[0], values)
	b.Columns[0].AppendNulls(1)
	b.Len = len(values) + 1
	return b
}

func evaluate(t *testing.T, e expr.Expr, batch *column.Batch) (string, error) {
	t.Helper()
	evaluator, err := expr.NewEvaluator([]expr.Expr{e}, []*expr.Column{x})
	if err != nil {
		t.Fatal(err)
	}
	results, err := evaluator.Evaluate(batch)
	if err != nil {
		return "", err
	}
	var texts []string
	for row := range batch.Len {
		texts = append(texts, string(results[0].AppendText(nil, row, nil)))
	}
	return strings.Join(texts, " "), nil
}

func TestGuardsKeepRowsFromFailing(t *testing.T) {
	quotient, isZero := fn("/", num(12), x), fn("=", x, num(0))
	for want, e := range map[string]expr.Expr{
		"-1 3 -6 NULL":          fn("case", isZero, num(-1), quotient),
		"-1 1 2 2":              fn("case", isZero, num(-1), fn(">", quotient, num(0)), num(1), num(2)),
		"false true false NULL": fn("and", fn("not", isZero), fn(">", quotient, num(0))),
		"true true false NULL":  fn("or", isZero, fn(">", quotient, num(0))),
		"0 3 -2 NULL":           fn("coalesce", fn("nullif", x, num(4)), quotient),
		"1 1 1 1":               fn("case", fn(">", x, num(9)), fn("/", num(1), num(0)), num(1)),
	} {
		if got, err := evaluate(t, bind(t, e), batchOf(0, 4, -2)); got != want {
			t.Errorf("%s gives %q, %v; want %q", e, got, err, want)
		}
	}
}

func TestGuardedRowsNeverReachAFunctionThatIsNotCheap(t *testing.T) {
	var seen []int32
	spy := expr.Unary("spy", func(n int32) (int32, error) {
		seen = append(seen, n)
		return n, nil
	}, expr.Properties{})
	_, err := evaluate(t, bind(t, fn("case", fn(">", x, num(0)), fn("spy", x), num(0)), spy), batchOf(0, 4, -2))
	if err != nil || !slices.Equal(seen, []int32{4}) {
		t.Errorf("spy saw %v; error %v", seen, err)
	}
}

func TestFailureNamesItsRowAndCall(t *testing.T) {
	_, err := evaluate(t, bind(t, fn("case", fn("<", x, num(3)), fn("/", num(1), x), num(0))), batchOf(5, 1, 0))
	failure, ok := errors.AsType[*expr.EvaluationError](err)
	if !ok || failure.Row != 2 || !errors.Is(err, expr.ErrDivisionByZero) || err.Error() != "division by zero, in 1 / x" {
		t.Errorf("got %#v", err)
	}
}

func TestSharedPartsAreComputedOnceUnlessVolatile(t *testing.T) {
	for volatility, want := range map[expr.Volatility]int{expr.Immutable: 1, expr.Volatile: 2} {
		calls := 0
		f := expr.Unary("f", func(n int32) (int32, error) {
			calls++
			return n, nil
		}, expr.Properties{})
		f.Volatility = volatility
		if _, err := evaluate(t, bind(t, fn("+", fn("f", x), fn("f", x)), f), batchOf(7)); err != nil || calls != want {
			t.Errorf("volatility %d: %d calls, %v", volatility, calls, err)
		}
	}
}

func TestSelector(t *testing.T) {
	selector, err := expr.NewSelector([]expr.Expr{bind(t, fn("and", fn("<>", x, num(0)), fn(">", fn("/", num(12), x), num(2))))}, []*expr.Column{x})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ values, want []int32 }{
		{[]int32{1, 6, 4}, []int32{0, 2}},
		{append(make([]int32, 40), 2, 9), []int32{40}},
		{[]int32{0, 3, -1, 1}, []int32{1, 3}},
		{nil, nil},
	} {
		if got, err := selector.Select(batchOf(c.values...)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%v gives rows %v, %v", c.values, got, err)
		}
	}
	if got, err := selector.Select(column.NewBatch(x.Type())); err != nil || len(got) != 0 {
		t.Errorf("no rows give %v, %v", got, err)
	}
}

func TestWhatCannotBeEvaluatedIsAnError(t *testing.T) {
	host := expr.Define("host", expr.Overload{Result: x.Type()})
	for _, e := range []expr.Expr{nil, expr.Col("x"), expr.NewParameter(1, x.Type()), expr.NewColumn("other", x.Type()), bind(t, fn("host"), host)} {
		if _, err := expr.NewEvaluator([]expr.Expr{e}, []*expr.Column{x}); err == nil {
			t.Errorf("%v was accepted", e)
		}
	}
}
