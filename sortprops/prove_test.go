package sortprops_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/sortprops"
)

var (
	int32Type, int64Type, floatType = arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64

	a, b, x, y = expr.NewColumn("a", int32Type), expr.NewColumn("b", int32Type), expr.NewColumn("x", int32Type), expr.NewColumn("y", int32Type)
	n, m       = expr.NewColumn("n", int32Type), expr.NewColumn("m", int32Type)
	f, g       = expr.NewColumn("f", floatType), expr.NewColumn("g", floatType)
	big        = expr.NewColumn("big", int64Type)
	ts         = expr.NewColumn("ts", &arrow.TimestampType{Unit: arrow.Microsecond})
)

func bound(e expr.Expr) expr.Expr {
	e, err := expr.Binder{Catalog: builtin.Catalog()}.Bind(e, nil)
	if err != nil {
		panic(err)
	}
	return e
}

// fn calls a built-in function; an int or a string among the arguments is a literal.
func fn(name string, arguments ...any) expr.Expr {
	exprs := make([]expr.Expr, len(arguments))
	for i, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			exprs[i] = expr.Int(int64(argument))
		case string:
			exprs[i] = expr.Text(argument)
		default:
			exprs[i] = argument.(expr.Expr)
		}
	}
	return bound(expr.Fn(name, exprs...))
}

func cast(e expr.Expr, t arrow.DataType) expr.Expr { return bound(expr.CastTo(e, t)) }

func by(exprs ...expr.Expr) sortprops.Ordering { return sortprops.Ascending(exprs...) }

// sorted gives rows with the orderings, in which only n and m may be null.
func sorted(orderings ...sortprops.Ordering) *sortprops.Facts {
	domains := map[*expr.Column]expr.Domain{}
	for _, c := range []*expr.Column{a, b, x, y, f, g, big, ts} {
		domains[c] = expr.Domain{NotNull: true}
	}
	return new(sortprops.Facts).WithDomains(domains).WithOrdering(orderings...)
}

func TestProve(t *testing.T) {
	xy, fy, random := sorted(by(x, y)), sorted(by(f, y)), fn("random")
	positive, parameter := xy.WithCondition(fn(">=", x, 0)), expr.NewParameter(1, int32Type)
	for _, c := range []struct {
		name     string
		facts    *sortprops.Facts
		required sortprops.Ordering
		want     int
	}{
		{"nothing known", nil, by(x), 0},
		{"a widening cast keeps y", xy, by(cast(x, int64Type), y), 2},
		{"floor keeps only itself", fy, by(fn("floor", f), y), 1},
		{"date_trunc keeps only itself", sorted(by(ts, y)), by(fn("date_trunc", "hour", ts), y), 1},
		{"a lossy cast keeps only itself", sorted(by(big, y)), by(cast(big, floatType), y), 1},
		{"that cast is exact on a small range", sorted(by(big, y)).WithCondition(fn("<", big, 99), fn(">", big, -99)), by(cast(big, floatType), y), 2},
		{"coarse, then its source", xy, by(fn("/", x, 3), x, y), 3},
		{"strict over coarse", xy, by(fn("+", fn("/", x, 3), 1), y), 1},
		{"negation keeps y", xy, sortprops.Ordering{sortprops.Desc(fn("-", x)), sortprops.Asc(y)}, 2},
		{"negation leaves nulls last", sorted(by(n)), sortprops.Ordering{sortprops.Desc(fn("-", n))}, 0},
		{"negation leaves NaN last", fy, sortprops.Ordering{sortprops.Desc(fn("-", f))}, 0},
		{"a lower bound lets NaN through", fy.WithCondition(fn(">", f, 0)), sortprops.Ordering{sortprops.Desc(fn("-", f))}, 0},
		{"an upper bound does not", fy.WithCondition(fn("<", f, 0)), sortprops.Ordering{sortprops.Desc(fn("-", f)), sortprops.Asc(y)}, 2},
		{"a sum of two orders is strict", sorted(by(a), by(b, y)), by(fn("+", a, b), y), 2},
		{"but not with nulls", sorted(by(n), by(b, y)), by(fn("+", n, b), y), 1},
		{"nulls at opposite ends", sorted(by(n), sortprops.Ordering{{Expr: m, NullsFirst: true}}), by(fn("+", n, m)), 0},
		{"a sum is not lex-preserving", xy, by(fn("+", x, y)), 0},
		{"make_date is", sorted(by(a, b, x, y)), by(fn("make_date", a, b, x)), 1},
		{"packed digits", sorted(by(a, b)).WithCondition(fn(">=", b, 0), fn("<", b, 10)), by(fn("+", fn("*", a, 10), b)), 1},
		{"packed digits that overlap", sorted(by(a, b)).WithCondition(fn(">=", b, 0), fn("<", b, 12)), by(fn("+", fn("*", a, 10), b)), 0},
		{"packed digits with a null", sorted(by(a, n)).WithDomain(n, expr.Domain{Min: column.IntValue(0), Max: column.IntValue(9)}), by(fn("+", fn("*", a, 10), n)), 0},
		{"a fixed factor of unknown sign", sorted(by(a, b)), by(a, fn("*", a, b)), 1},
		{"a parameter of unknown sign", xy, by(fn("*", x, parameter)), 0},
		{"a parameter that may be null", xy, by(fn("+", x, parameter), y), 1},
		{"one that may not", xy.WithDomain(parameter, expr.Domain{NotNull: true}), by(fn("+", x, parameter), y), 2},
		{"zeros that tie still differ", fy, by(f, fn("atan2", f, -1), y), 1},
		{"unless there is no zero", fy.WithCondition(fn(">", f, 0), fn("<", f, 9)), by(f, fn("atan2", f, -1), y), 3},
		{"a constant", xy.WithCondition(fn("=", x, 2)), by(y), 1},
		{"a constant through a function", xy.WithCondition(fn("=", fn("+", x, 1), 2)), by(y), 1},
		{"a coarse constant is none", xy.WithCondition(fn("=", fn("/", x, 10), 3)), by(y), 0},
		{"nor is a volatile one", fy.WithCondition(fn("=", f, random)), by(y), 0},
		{"a volatile key never repeats", sorted(by(random)), by(random), 0},
		{"equal columns", sorted(by(a, y)).WithCondition(fn("=", a, b)), by(fn("+", b, 1), y), 2},
		{"functions of equal columns", sorted(by(fn("%", a, 7))).WithEquality(a, b), by(fn("%", b, 7)), 1},
		{"equal floats", fy.WithEquality(f, g), by(g, y), 2},
		{"a cycle of equalities", xy.WithEquality(a, fn("abs", a)), by(a), 0},
		{"a known order on a strict function", sorted(sortprops.Ordering{sortprops.Desc(fn("-", x)), sortprops.Asc(y)}), by(x, y), 2},
		{"a known order on a coarse one", sorted(by(fn("/", x, 2))), by(x), 0},
		{"after a unique key", sorted(by(x)).WithKey(x), by(x, random, b), 3},
		{"a dependency", xy.WithDependency([]expr.Expr{x}, []expr.Expr{a}), by(x, a, y), 3},
		{"a range through a function", xy.WithCondition(fn(">", fn("/", x, 3), 1)), by(fn("abs", x), y), 2},
		{"a range from either branch", xy.WithCondition(fn("or", fn(">", x, 5), fn("=", x, 1))), by(fn("abs", x), y), 2},
		{"a range from one branch only", xy.WithCondition(fn("or", fn(">", x, 5), fn("=", a, 1))), by(fn("abs", x)), 0},
		{"a guarded branch says nothing of other rows", xy.WithCondition(fn("or", fn("and", fn(">", a, 0), fn("=", fn("*", x, 2), 4)), fn("<", x, -2_000_000_000))), by(y), 0},
		{"quotient and remainder", positive, by(fn("/", x, 10), fn("%", x, 10), y), 3},
		{"another remainder", positive, by(fn("/", x, 10), fn("%", x, 7)), 1},
		{"year, month", sorted(by(ts)), by(fn("extract", "year", ts), fn("extract", "month", ts), fn("extract", "day", ts)), 3},
		{"year, day", sorted(by(ts)), by(fn("extract", "year", ts), fn("extract", "day", ts)), 1},
		{"month within a filtered year", sorted(by(ts)).WithCondition(fn("=", fn("extract", "year", ts), 2024)), by(fn("extract", "month", ts)), 1},
		{"a clamp by CASE", xy, by(fn("case", fn("<", x, 0), 0, x)), 1},
		{"abs by CASE", xy, by(fn("case", fn("<", x, 0), fn("-", x), x)), 0},
		{"buckets tested from the top", xy, by(fn("case", fn(">", x, 9), 2, fn(">", x, 0), 1, 0)), 1},
		{"nulls that fall into the low bucket", sorted(by(n)), by(fn("case", fn(">", n, 9), 1, 0)), 0},
		{"IS NULL, then its source", sorted(by(n, y)), by(fn("is_null", n), n, y), 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			for range 2 { // The second proof meets the graph that the first left.
				proof := c.facts.Prove(c.required)
				if proof.Satisfied != c.want {
					t.Fatalf("proved %d keys of [%s], want %d\n%s\n%s", proof.Satisfied, c.required, c.want,
						strings.Join(proof.Derivation(), "\n"), proof.Missing())
				}
				if len(proof.Derivation()) < c.want || (proof.Missing() == "") != proof.Holds() {
					t.Errorf("derivation %q, missing %q", proof.Derivation(), proof.Missing())
				}
			}
		})
	}
}

func TestStrictAndLexPreservingAreDifferentProperties(t *testing.T) {
	for _, c := range []struct {
		call        expr.Expr
		strict, lex bool
	}{
		{cast(x, int64Type), true, true},
		{fn("floor", f), false, true},
		{fn("date_trunc", "hour", ts), false, true},
		{cast(big, floatType), false, true},
		{cast(f, int32Type), false, true},
		{fn("array_repeat", x, 2), false, true},
		{fn("+", a, b), true, false},
		{fn("-", x), false, false},
	} {
		if p := expr.Analyze(c.call, nil); p.StrictlyOrderPreserving != c.strict || p.PreservesLexOrdering != c.lex {
			t.Errorf("%s: strict %t, lex-preserving %t", c.call, p.StrictlyOrderPreserving, p.PreservesLexOrdering)
		}
	}
	if !expr.Analyze(fn("make_date", a, b, x), nil).PreservesLexOrdering {
		t.Error("make_date is not lex-preserving")
	}
}

func TestRuns(t *testing.T) {
	text := cast(x, arrow.BinaryTypes.String)
	for _, c := range []struct {
		facts *sortprops.Facts
		keys  []expr.Expr
		want  int
	}{
		{sorted(by(x, y)), []expr.Expr{y, a, x}, 2},
		{sorted(by(x, y)), []expr.Expr{y, text}, 2},
		{sorted(by(x, y)), []expr.Expr{y, fn("/", x, 2)}, 1},
		{sorted(by(f)), []expr.Expr{cast(f, arrow.BinaryTypes.String)}, 0},
		{sorted().WithGrouping(x, y), []expr.Expr{y, text}, 2},
		{sorted().WithGrouping(x, y), []expr.Expr{x}, 0},
		{sorted().WithKey(x), []expr.Expr{a, x}, 2},
		{sorted().WithKey(x).Repeated(), []expr.Expr{a, x}, 1},
	} {
		if got := c.facts.Runs(c.keys); len(got) != c.want {
			t.Errorf("of %s, %v are adjacent; want %d", expr.Join(c.keys), got, c.want)
		}
	}
}

func TestFactsAreSafeForConcurrentUse(t *testing.T) {
	facts := sorted(by(x, y))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if !facts.Prove(by(fn("+", x, i), y)).Holds() || facts.Prove(by(y)).Holds() {
				t.Error("one proof saw another's state")
			}
		})
	}
	group.Wait()
}

func BenchmarkProve(bench *testing.B) {
	facts, required := sorted(by(x, y, a)), by(cast(x, int64Type), fn("+", y, 1), fn("/", a, 3))
	for bench.Loop() {
		facts.Prove(required)
	}
}
