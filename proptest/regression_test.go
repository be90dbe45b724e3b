package proptest_test

import (
	"testing"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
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
