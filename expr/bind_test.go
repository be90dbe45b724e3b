package expr_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

func TestTypeOf(t *testing.T) {
	var names []string
	for _, typ := range []arrow.DataType{
		expr.TypeOf[bool](), expr.TypeOf[int8](), expr.TypeOf[int16](), expr.TypeOf[int32](), expr.TypeOf[int64](),
		expr.TypeOf[uint8](), expr.TypeOf[uint16](), expr.TypeOf[uint32](), expr.TypeOf[uint64](), expr.TypeOf[float32](),
		expr.TypeOf[float64](), expr.TypeOf[string](), expr.TypeOf[arrow.Date32](), expr.TypeOf[arrow.Timestamp](),
	} {
		names = append(names, expr.TypeName(typ))
	}
	const want = "boolean tinyint smallint integer bigint utinyint usmallint uinteger ubigint real double precision text date timestamp"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestSupertype(t *testing.T) {
	p, f := arrow.PrimitiveTypes, arrow.FixedWidthTypes
	for want, pair := range map[string][2]arrow.DataType{
		"smallint": {p.Uint8, p.Int8}, "bigint": {p.Uint32, p.Int16}, "numeric(20, 0)": {p.Uint64, p.Int8}, "double precision": {p.Float32, p.Int8},
		"numeric(12, 2)": {p.Int32, &arrow.Decimal128Type{Precision: 5, Scale: 2}}, "timestamptz(9)": {f.Timestamp_ns, f.Date32},
		"bigint[]": {arrow.ListOf(p.Int64), arrow.ListOf(p.Int8)}, "none": {f.Date32, p.Int32},
	} {
		for i := range pair {
			got := "none"
			if typ, ok := expr.Supertype(pair[i], pair[1-i]); ok {
				got = expr.TypeName(typ)
			}
			if got != want {
				t.Errorf("%v meet in %s, want %s", pair, got, want)
			}
		}
	}
}

func TestBind(t *testing.T) {
	columns := []*expr.Column{x, expr.NewColumn("Twin", x.Type()), expr.NewColumn("TWIN", x.Type())}
	for want, e := range map[string]expr.Expr{
		"x * 5":                           fn("*", expr.Col("X"), fn("+", num(2), num(3))),
		"x + (1 / 0)":                     fn("+", x, fn("/", num(1), num(0))),
		"x = 7":                           fn("=", x, expr.Text("7")),
		`"Twin" - (-1)`:                   fn("-", expr.Col("Twin"), num(-1)),
		`column name "twin" is ambiguous`: expr.Col("twin"),
		`column "X" does not exist`:       expr.QuotedCol("X"),
		`function "nope" does not exist`:  fn("nope"),
		"cannot cast integer to date":     expr.CastTo(x, expr.TypeOf[arrow.Date32]()),
		`"lower" does not take (integer); an explicit`: fn("lower", x),
		`"seven" is not a value of type integer`:       fn("=", x, expr.Text("seven")),
	} {
		bound, err := expr.Binder{Catalog: builtin.Catalog()}.Bind(e, columns)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && bound.String() != want {
			t.Errorf("%s gives %v, %v; want %s", e, bound, err, want)
		}
	}
}

func TestEqualGoesByStructure(t *testing.T) {
	sum := bind(t, fn("+", x, num(1)))
	if !expr.Equal(sum, bind(t, fn("+", x, num(1)))) || expr.Equal(sum, bind(t, fn("+", x, num(2)))) {
		t.Error("constants decide whether calls are equal")
	}
	if other := expr.Substitute(sum, map[*expr.Column]expr.Expr{x: expr.NewColumn("x", x.Type())}); expr.Equal(sum, other) {
		t.Error("columns of one name are taken for the same")
	}
}

func TestDomains(t *testing.T) {
	between := func(low, high int64) expr.Domain {
		return expr.Domain{NotNull: true, NotNaN: true, Min: column.IntValue(low), Max: column.IntValue(high)}
	}
	for want, d := range map[string]expr.Domain{
		"= 5, not null":               between(0, 5).Intersect(between(5, 9)),
		"no ordinary value, not null": between(0, 4).Intersect(between(5, 9)),
		"between 0 and 9, not null":   between(0, 1).Hull(between(8, 9)),
		"between 0 and 1":             between(0, 1).Hull(expr.DomainOfValue(column.Value{})),
		"":                            between(0, 1).Hull(expr.Domain{}),
	} {
		if got := d.Describe(x.Type()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
