package builtin_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

// ranged makes columns that are not null, of known ranges.
type ranged struct {
	t       *testing.T
	domains map[*expr.Column]expr.Domain
}

func (r ranged) column(t arrow.DataType, low, high string) *expr.Column {
	bound := func(text string) *expr.Literal { return bind(r.t, expr.CastTo(expr.Text(text), t)).(*expr.Literal) }
	c := expr.NewColumn(low+".."+high, t)
	r.domains[c] = expr.Domain{NotNull: true, NotNaN: true, Min: bound(low).Value(), Max: bound(high).Value()}
	return c
}

// summary names the directions in the arguments that vary, and what else keeps order.
func summary(call *expr.Call, p expr.Properties) string {
	var words []string
	for i, a := range call.Arguments() {
		if !isLiteral(a) && !p.StrictlyOrderPreserving {
			words = append(words, p.Direction(i).String())
		}
	}
	for _, note := range []struct {
		holds bool
		word  string
	}{
		{p.StrictlyOrderPreserving, "strict"}, {p.PreservesLexOrdering, "lex"}, {p.Injective && !p.StrictlyOrderPreserving, "injective"},
		{p.Cycle.Kind != expr.NoGrain && !p.PreservesLexOrdering, "cyclic"},
		{p.Landing(0) == expr.LandsLow, "null-low"}, {p.Landing(0) == expr.LandsAbove, "null-above"},
	} {
		if note.holds {
			words = append(words, note.word)
		}
	}
	return strings.Join(words, " ")
}

// Package proptest shows that what is declared is true. This shows that enough is declared.
func TestDeclaredProperties(t *testing.T) {
	r := ranged{t, map[*expr.Column]expr.Domain{}}
	fn, n, text, cast := expr.Fn, expr.Int, expr.Text, expr.CastTo
	bigint, double, date, timestamp := expr.TypeOf[int64](), expr.TypeOf[float64](), expr.TypeOf[arrow.Date32](), expr.TypeOf[arrow.Timestamp]()
	instant := arrow.FixedWidthTypes.Timestamp_us
	x, y, big := expr.NewColumn("x", expr.TypeOf[int32]()), expr.NewColumn("y", expr.TypeOf[int32]()), expr.NewColumn("big", bigint)
	f, s := expr.NewColumn("f", double), expr.NewColumn("s", expr.TypeOf[string]())
	d, ts, tz := expr.NewColumn("d", date), expr.NewColumn("ts", timestamp), expr.NewColumn("tz", instant)
	small, negative, month := r.column(bigint, "0", "1000"), r.column(double, "-9", "-1"), r.column(x.Type(), "1", "12")
	spring, autumn := r.column(instant, "2024-02-01", "2024-04-01"), r.column(instant, "2024-10-01", "2024-12-01")
	newYork, stJohns := expr.Semantics{Zone: zone(t, "America/New_York")}, expr.Semantics{Zone: zone(t, "America/St_Johns")}
	type cases = []struct {
		e    expr.Expr
		want string
	}
	for semantics, list := range map[expr.Semantics]cases{
		{}: {
			{cast(x, bigint), "strict lex"}, {cast(big, double), "increasing lex"}, {cast(small, double), "strict lex"},
			{cast(x, s.Type()), "unordered injective"}, {cast(d, timestamp), "strict lex"}, {cast(ts, date), "increasing lex"},
			{fn("floor", f), "increasing lex"}, {fn("array_repeat", x, n(2)), "increasing lex injective null-above"},
			{fn("+", x, y), "strict"}, {fn("make_date", x, y, month), "strict lex"},
			{fn("+", fn("*", x, n(100)), month), "strict lex"}, {fn("+", fn("*", x, n(10)), month), "strict"},
			{fn("-", x), "decreasing injective"}, {fn("*", x, y), "unordered unordered"}, {fn("*", x, month), "increasing unordered"},
			{fn("/", n(100), x), "unordered"}, {fn("/", n(100), month), "decreasing"},
			{fn("%", x, n(10)), "unordered cyclic"}, {fn("%", month, n(20)), "strict lex"},
			{fn("abs", x), "unordered"}, {fn("abs", negative), "decreasing injective"},
			{fn("+", f, n(1)), "increasing lex"}, {fn("*", f, n(0)), "unordered"}, {fn("*", negative, n(4)), "strict lex"},
			{fn("^", f, n(2)), "unordered"}, {fn("^", negative, n(2)), "decreasing"}, {fn("^", f, n(3)), "increasing lex"},
			{fn("ln", f), "increasing lex"}, {fn("sin", f), "unordered"}, {fn("sign", f), "unordered"},
			{fn("<", x, n(2)), "decreasing"}, {fn("=", x, n(1)), "unordered"}, {fn("=", month, n(1)), "decreasing"},
			{fn("coalesce", x, n(0)), "increasing lex injective"}, {fn("coalesce", s, text("")), "increasing lex injective null-low"},
			{fn("coalesce", fn("nullif", month, n(3)), n(13)), "increasing lex injective null-above"},
			{fn("greatest", x, n(0)), "increasing lex null-low"}, {fn("nullif", month, n(0)), "strict lex"},
			{fn("||", text("id-"), s), "strict lex"}, {fn("||", s, text("x")), "unordered injective"},
			{fn("substring", s, n(1), n(2)), "increasing lex"}, {fn("substring", s, n(2), n(2)), "unordered"},
			{fn("+", ts, text("1 month")), "unordered"}, {fn("+", d, text("1 month")), "increasing lex"},
			{fn("extract", text("month"), d), "unordered cyclic"}, {fn("extract", text("month"), spring), "increasing lex"},
			{fn("extract", text("epoch"), fn("-", ts, text("2024-01-01"))), "increasing lex"},
			{fn("to_char", spring, text("YYYY-MM")), "increasing lex"}, {fn("to_char", spring, text("MM-YYYY")), "unordered"},
			{fn("timezone", text("America/New_York"), spring), "strict lex"}, {fn("timezone", text("America/New_York"), autumn), "unordered"},
		},
		newYork: {
			{cast(autumn, date), "increasing lex"}, {fn("date_trunc", text("hour"), autumn), "increasing lex"},
			{fn("extract", text("minute"), autumn), "unordered"}, {fn("extract", text("hour"), autumn), "unordered cyclic"},
			{fn("extract", text("year"), tz), "increasing lex"}, {cast(d, instant), "strict lex"},
			{fn("+", tz, text("24 hours")), "strict lex"}, {fn("+", spring, text("1 day")), "unordered"},
			{fn("+", r.column(instant, "2024-05-01", "2024-09-01"), text("1 day")), "strict lex"},
		},
		stJohns: {
			{cast(tz, date), "unordered"}, {cast(autumn, date), "increasing lex"}, {fn("date_trunc", text("day"), tz), "unordered"},
		},
		{Overflow: expr.OverflowWraps}: {{fn("+", x, n(1)), "unordered"}, {fn("+", month, n(1)), "strict lex"}},
		{Collation: "en_US"}:           {{fn("left", s, n(1)), "unordered"}, {fn(">", s, text("a")), "increasing lex"}},
	} {
		for _, c := range list {
			bound, err := expr.Binder{Catalog: builtin.Catalog(), Semantics: semantics}.Bind(c.e, nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(bound.(*expr.Call), expr.Analyze(bound, func(c *expr.Column) expr.Domain { return r.domains[c] })); got != c.want {
				t.Errorf("%s under %v is %q, want %q", bound, semantics, got, c.want)
			}
		}
	}
}

func TestConstantsTakeTheColumnsTypeIfThatChangesNoAnswer(t *testing.T) {
	p := arrow.PrimitiveTypes
	micros := func(text string) expr.Expr { return expr.CastTo(expr.Text(text), expr.TypeOf[arrow.Timestamp]()) }
	for _, c := range []struct {
		t        arrow.DataType
		constant expr.Expr
		want     string
	}{
		{p.Int8, expr.Int(5), "a < 5"},
		{p.Int8, expr.Int(500), "CAST(a AS integer) < 500"},
		{p.Int64, expr.Float(2), "a < 2"},
		{p.Int64, expr.Float(1 << 53), "CAST(a AS double precision) < 9.007199254740992e+15"},
		{p.Float32, expr.Float(0.1), "CAST(a AS double precision) < 0.1"},
		{p.Date32, micros("2024-01-02"), "a < DATE '2024-01-02'"},
		{&arrow.TimestampType{Unit: arrow.Second}, expr.Text("2024-01-02 00:00:00.5"), "CAST(a AS timestamp(3)) < TIMESTAMP '2024-01-02 00:00:00.5'"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, micros("9999-12-31"), "CAST(a AS timestamp) < TIMESTAMP '9999-12-31 00:00:00'"},
	} {
		if got := bind(t, expr.Fn("<", expr.NewColumn("a", c.t), c.constant)).String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestRangeCoversTimesThatSwapAtTheEndOfAMonth(t *testing.T) {
	r, timestamp := ranged{t, map[*expr.Column]expr.Domain{}}, expr.TypeOf[arrow.Timestamp]()
	sum := bind(t, expr.Fn("+", r.column(timestamp, "2023-01-30 23:00", "2023-01-31 01:00"), expr.Text("1 month")))
	got := expr.Analyze(sum, func(c *expr.Column) expr.Domain { return r.domains[c] }).Result
	if want := r.domains[r.column(timestamp, "2023-02-28 00:00", "2023-02-28 23:59")]; !got.Contains(want.Min) || !got.Contains(want.Max) {
		t.Errorf("%s is said to be %s", sum, got.Describe(timestamp))
	}
}
