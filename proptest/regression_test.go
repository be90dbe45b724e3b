package proptest_test

import (
	"testing"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/proptest"
	"github.com/sortless/sortless/rules"
	"github.com/sortless/sortless/sortprops"
)

var binder = expr.Binder{Catalog: builtin.Catalog()}

func bind(t testing.TB, e expr.Expr, columns ...*expr.Column) expr.Expr {
	t.Helper()
	bound, err := binder.Bind(e, columns)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}

func TestQuotientAcrossZeroIsNotInjective(t *testing.T) {
	x := expr.NewColumn("x", int32Type)
	e := bind(t, expr.Fn("/", expr.Fn("+", expr.Fn("*", x, expr.Int(10)), expr.Int(2)), expr.Int(10)))
	if expr.Analyze(e, nil).Injective {
		t.Errorf("%s is declared injective, but -1 and 0 both give 0", e)
	}
}

func TestUnreachedBranchThatAlwaysFails(t *testing.T) {
	x := expr.NewColumn("x", int32Type)
	large := expr.Int(2_000_000_000)
	e := bind(t, expr.Fn("case", expr.Fn(">=", x, large), large, expr.Fn("*", x, expr.Int(2))))
	d := expr.Analyze(e, func(*expr.Column) expr.Domain { return expr.Domain{NotNull: true, Min: large.Value()} }).Result
	if !d.Contains(large.Value()) {
		t.Errorf("%s is said to be %s", e, d.Describe(e.Type()))
	}
}

func TestProofEndsOnCycleThroughCase(t *testing.T) {
	x, y := expr.NewColumn("x", int32Type), expr.NewColumn("y", int32Type)
	itself := bind(t, expr.Fn("=", x, expr.Fn("case", expr.Fn("<", x, expr.Int(5)), y, expr.Int(7))))
	if new(sortprops.Facts).WithCondition(itself).Prove(sortprops.Ascending(x)).Holds() {
		t.Error("an order was proved from no order")
	}
}

// integers makes a plan that gives the numbers as one column.
func integers(numbers ...int64) plan.Node {
	values := &plan.Values{Outputs: []*expr.Column{expr.NewColumn("x", int32Type)}}
	for _, n := range numbers {
		values.Rows = append(values.Rows, []expr.Expr{expr.Int(n)})
	}
	return values
}

// optimizesTo runs a plan after the rules, which must leave it with that many rows and no error.
func optimizesTo(t *testing.T, root plan.Node, count int, list ...rules.Rule) {
	t.Helper()
	result, err := rules.Optimize(root, rules.Options{Rules: list, Validate: true})
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := proptest.Interpret(t.Context(), result.Plan); err != nil || len(rows) != count {
		t.Errorf("got %d rows and %v, want %d, from\n%s", len(rows), err, count, plan.Explanation{Plan: result.Plan})
	}
}

func TestMergeKeyDoesNotOvertakeItsFilter(t *testing.T) {
	union := plan.NewUnion(integers(1, 2, 2_000_000_000), integers(2, 3))
	x := union.Outputs[0]
	small := plan.NewFilter(union, bind(t, expr.Fn("<", x, expr.Int(10))))
	optimizesTo(t, &plan.Sort{Input: small, Keys: sortprops.Ascending(bind(t, expr.Fn("*", x, expr.Int(2))))}, 4, rules.RemoveSorts)
}

func TestDerivationThroughEqualFloats(t *testing.T) {
	x, y := expr.NewColumn("x", expr.TypeOf[float64]()), expr.NewColumn("y", expr.TypeOf[float64]())
	// Floats that are equal need not be identical, so the two stay apart, with a link between them.
	half := bind(t, expr.Fn("/", x, expr.Int(2)))
	facts := new(sortprops.Facts).WithOrdering(sortprops.Ascending(x)).WithEquality(half, y)
	if steps := facts.Prove(sortprops.Ascending(y)).Derivation(); len(steps) != 3 {
		t.Errorf("got the steps %q, want one for each of x, x / 2 and y", steps)
	}
}
