package proptest

import (
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// usage is an example of a function, and the position in it of a column.
type usage struct {
	function *expr.Function
	example  expr.Binding
	position int
}

// vocabulary lists, for a type's fingerprint, the usages of each function that takes the type.
type vocabulary map[string][][]usage

func newVocabulary(functions []*expr.Function) vocabulary {
	v := vocabulary{}
	for _, f := range functions {
		if f.Examples == nil {
			continue
		}
		byType := map[string][]usage{}
		for _, example := range f.Examples() {
			for i, a := range example.Arguments {
				if _, ok := a.(*expr.Column); ok {
					byType[a.Type().Fingerprint()] = append(byType[a.Type().Fingerprint()], usage{f, example, i})
				}
			}
		}
		for fingerprint, usages := range byType {
			v[fingerprint] = append(v[fingerprint], usages)
		}
	}
	return v
}

// fn binds a call, or gives nil.
func (g *generator) fn(name string, arguments ...expr.Expr) expr.Expr {
	e, err := g.binder.Call(name, arguments...)
	if err != nil {
		return nil
	}
	return e
}

func (g *generator) cast(e expr.Expr, t arrow.DataType) expr.Expr {
	if e == nil {
		return nil
	}
	e, err := g.binder.Cast(e, t)
	if err != nil {
		return nil
	}
	return e
}

func (g *generator) column(r *relation) expr.Expr {
	if len(r.columns) == 0 {
		return expr.Int(1)
	}
	return pick(g.choices, r.columns...)
}

// constantFor draws a constant of e's type, most often at or near one of e's values.
func (g *generator) constantFor(r *relation, e expr.Expr) expr.Expr {
	t := e.Type()
	if len(r.rows) == 0 || g.percent(8) {
		return expr.NewLiteral(t, g.value(t))
	}
	values, _ := g.interpreter.evaluate([]expr.Expr{e}, &relation{columns: r.columns, rows: []Row{pick(g.choices, r.rows...)}})
	if g.percent(25) {
		return expr.NewLiteral(t, g.near(t, values[0][0]))
	}
	return expr.NewLiteral(t, values[0][0])
}

// partner draws another column of e's type, or a constant.
func (g *generator) partner(r *relation, e expr.Expr) expr.Expr {
	alike := slices.DeleteFunc(slices.Clone(r.columns), func(c *expr.Column) bool { return c == e || !column.SameType(c.Type(), e.Type()) })
	if len(alike) == 0 || !g.percent(60) {
		return g.constantFor(r, e)
	}
	return pick(g.choices, alike...)
}

func (g *generator) expression(r *relation) expr.Expr {
	e := g.column(r)
	g.repeat(40, 3, func() { e = g.transform(r, e) })
	return e
}

// transform applies a function to e. The result seldom fails on the rows, though it may on others.
func (g *generator) transform(r *relation, e expr.Expr) expr.Expr {
	for range 3 {
		var call expr.Expr
		switch n := g.below(100); {
		case n >= 75 && len(g.own[e.Type().Fingerprint()]) > 0:
			call = g.fromExamples(g.own, r, e)
		case n == 59 || n == 58:
			call = g.trap(e)
		case n < 60:
			call = g.everyday(r, e)
		case n < 74:
			call = g.conditional(r, e)
		default:
			call = g.fromExamples(g.builtins, r, e)
		}
		if call == nil || !expr.Sortable(call.Type()) || call.Type().ID() == arrow.NULL {
			continue
		}
		if _, known := g.interpreter.evaluate([]expr.Expr{call}, r); known || g.percent(3) {
			return call
		}
	}
	return e
}

// trap draws a call that fails on one value that the tables may have, and on no other.
func (g *generator) trap(e expr.Expr) expr.Expr {
	for _, p := range shuffled(g.choices, g.pools) {
		if column.SameType(column.Canonical(p.layout), e.Type()) {
			same := g.fn("is_not_distinct", e, expr.NewLiteral(e.Type(), pick(g.choices, p.values...)))
			return g.fn("/", expr.Int(1), g.cast(g.fn("not", same), primitive.Int32))
		}
	}
	return nil
}

// guardedTest draws a condition that is true of the rows, and fails on some others.
func (g *generator) guardedTest(r *relation) expr.Expr {
	for range 6 {
		if test := g.fn(">", g.trap(g.column(r)), expr.Int(0)); test != nil {
			if _, known := g.interpreter.evaluate([]expr.Expr{test}, r); known {
				return test
			}
		}
	}
	return nil
}

// fromExamples puts e in any place of any function that takes its type.
func (g *generator) fromExamples(v vocabulary, r *relation, e expr.Expr) expr.Expr {
	functions := v[e.Type().Fingerprint()]
	if len(functions) == 0 {
		return nil
	}
	u := pick(g.choices, pick(g.choices, functions...)...)
	b := expr.Binding{Arguments: slices.Clone(u.example.Arguments), Target: u.example.Target}
	for i, a := range b.Arguments {
		switch _, literal := a.(*expr.Literal); {
		case i == u.position:
			b.Arguments[i] = e
		case literal:
		case column.SameType(a.Type(), e.Type()):
			b.Arguments[i] = g.partner(r, e)
		case arrow.IsInteger(a.Type().ID()):
			b.Arguments[i] = expr.NewLiteral(a.Type(), clamp(column.IntValue(g.signed(12)), wholeType(a.Type())))
		default:
			b.Arguments[i] = expr.NewLiteral(a.Type(), g.value(a.Type()))
		}
	}
	call, err := g.binder.Resolve(u.function, b)
	if err != nil || arrow.IsInteger(e.Type().ID()) && (&subject{options: &FunctionOptions{}, call: call}).growsWithIntegers() {
		return nil
	}
	return call
}

var (
	calendarUnits  = []string{"day", "hour", "month", "year", "minute", "week", "quarter", "second"}
	calendarFields = []string{"year", "month", "day", "hour", "minute", "epoch", "quarter", "dow", "doy", "week"}
)

// everyday draws the calls for which order is most often proved.
func (g *generator) everyday(r *relation, e expr.Expr) expr.Expr {
	t := e.Type()
	switch id := t.ID(); {
	case expr.IsNumeric(t):
		return g.arithmetic(r, e)
	case id == arrow.TIMESTAMP || id == arrow.DATE32:
		return g.calendar(r, e)
	case id == arrow.STRING && g.percent(50):
		return g.fn("||", shuffled(g.choices, []expr.Expr{expr.Text(g.piece(t)), e})...)
	case id == arrow.STRING:
		return g.fn("left", e, expr.Int(g.signed(3)))
	}
	return g.fromExamples(g.builtins, r, e)
}

func (g *generator) arithmetic(r *relation, e expr.Expr) expr.Expr {
	small := expr.Int(pick[int64](g.choices, 2, 1, 3, 10, 10, -1, -4, 0))
	switch g.below(10) {
	case 0, 1, 2, 3:
		return g.fn(pick(g.choices, "+", "/", "/", "*", "-", "%"), e, small)
	case 4:
		return g.fn(pick(g.choices, "-", "*", "/"), small, e)
	case 5:
		return g.fn(pick(g.choices, "+", "-", "*", "/"), e, g.partner(r, e))
	case 6, 7:
		return g.fn(pick(g.choices, "-", "-", "abs", "floor", "ceil", "round", "sign", "sqrt"), e)
	}
	return g.cast(e, pick[arrow.DataType](g.choices, primitive.Int64, primitive.Float64, primitive.Int32, primitive.Float32,
		primitive.Int16, textType, &arrow.Decimal128Type{Precision: 20, Scale: 1}))
}

func (g *generator) calendar(r *relation, e expr.Expr) expr.Expr {
	switch g.below(8) {
	case 0, 1:
		return g.fn("date_trunc", expr.Text(pick(g.choices, calendarUnits...)), e)
	case 2, 3:
		return g.fn("extract", expr.Text(pick(g.choices, calendarFields...)), e)
	case 4:
		return g.cast(e, pick[arrow.DataType](g.choices, fixed.Date32, fixed.Time64us, fixed.Timestamp_us, &arrow.TimestampType{Unit: arrow.Second}))
	case 5:
		return g.fn("timezone", expr.Text(g.zone.String()), e)
	case 6:
		return g.fn("date_bin", g.span(), e, g.constantFor(r, e))
	}
	return g.fn(pick(g.choices, "+", "-"), e, g.span())
}

func (g *generator) span() expr.Expr {
	return expr.NewLiteral(fixed.MonthDayNanoInterval, column.IntervalValue(pick(g.choices,
		arrow.MonthDayNanoInterval{Nanoseconds: int64(time.Hour)}, arrow.MonthDayNanoInterval{Days: 1},
		arrow.MonthDayNanoInterval{Months: 1}, arrow.MonthDayNanoInterval{Nanoseconds: int64(15 * time.Minute)})))
}

func (g *generator) comparison() string { return pick(g.choices, "<", ">=", "=", ">", "<=", "=", "<>") }

func (g *generator) conditional(r *relation, e expr.Expr) expr.Expr {
	switch g.below(5) {
	case 0:
		return g.test(r, e)
	case 1, 2:
		return g.fn(pick(g.choices, "coalesce", "coalesce", "greatest", "least", "nullif"), e, g.partner(r, e))
	}
	var arguments []expr.Expr
	numbered, operator := !g.percent(35), g.comparison()
	result := func() expr.Expr {
		switch {
		case numbered && g.percent(15):
			return pick[expr.Expr](g.choices, expr.Int(0), expr.Null())
		case numbered:
			return expr.Int(int64(len(arguments)))
		case g.percent(50):
			return g.partner(r, e)
		}
		return pick(g.choices, e, g.transform(&relation{columns: r.columns}, e))
	}
	for range g.between(1, 3) {
		condition := g.fn(operator, e, g.constantFor(r, e))
		if g.percent(15) {
			condition = g.test(r, e)
		}
		arguments = append(arguments, condition, result())
	}
	return g.fn("case", append(arguments, result())...)
}

// test draws a condition on e, or gives nil.
func (g *generator) test(r *relation, e expr.Expr) expr.Expr {
	switch g.below(14) {
	case 8:
		return g.fn("and", g.fn(">=", e, g.constantFor(r, e)), g.fn("<=", e, g.constantFor(r, e)))
	case 9:
		return g.fn(pick(g.choices, "is_not_null", "is_not_null", "is_null"), e)
	case 10:
		return g.fn("in", e, g.constantFor(r, e), g.partner(r, e))
	case 11:
		return g.fn(pick(g.choices, "=", g.comparison(), "is_not_distinct"), e, g.partner(r, e))
	case 12:
		return g.fn(g.comparison(), g.constantFor(r, e), e)
	case 13:
		return g.fn("not", g.test(r, e))
	}
	return g.fn(g.comparison(), e, g.constantFor(r, e))
}

func (g *generator) condition(r *relation) expr.Expr {
	condition := g.test(r, g.expression(r))
	if condition == nil {
		return expr.Bool(true)
	}
	switch n := g.below(100); {
	case n >= 98:
		return g.fn("=", g.cast(g.test(r, g.column(r)), primitive.Int32), g.coin())
	case n >= 85:
		return g.fn(pick(g.choices, "or", "or", "and"), condition, g.condition(r))
	}
	return condition
}

// coin is a volatile call that gives 0 or 1.
func (g *generator) coin() expr.Expr { return g.cast(g.fn("random"), primitive.Int32) }

// ordering draws keys that are close to one of the likely orderings, so that some of them follow
// from it and others just fail to.
func (g *generator) ordering(r *relation, likely []sortprops.Ordering) (keys sortprops.Ordering) {
	if len(likely) > 0 && !g.percent(12) {
		base := pick(g.choices, likely...)
		if g.percent(20) {
			base = base.Reverse()
		}
		for i := 0; i < len(base) && (i == 0 || !g.percent(15)); i++ {
			end := g.begin()
			switch n := g.below(100); {
			case n < 45:
				keys = append(keys, base[i])
			case n < 85:
				keys = append(keys, g.transformKey(r, base[i]))
			case n < 93:
				keys = append(keys, g.parts(r, base[i])...)
			case n < 97 && i+1 < len(base):
				scaled := g.fn("*", base[i].Expr, expr.Int(pick[int64](g.choices, 10, 4, 13, 1000)))
				if sum := g.fn("+", scaled, base[i+1].Expr); sum != nil {
					keys, i = append(keys, base[i].On(sum)), i+1
				}
			}
			end()
		}
	}
	for i, k := range keys {
		if g.percent(6) {
			keys[i] = g.direction(k.Expr)
		}
	}
	more := func() { keys = append(keys, g.direction(g.expression(r))) }
	if g.repeat(30, 2, more); len(keys) == 0 {
		more()
	}
	return keys
}

func (g *generator) transformKey(r *relation, k sortprops.Key) sortprops.Key {
	for range pick(g.choices, 1, 1, 1, 2, 3) {
		e := g.transform(r, k.Expr)
		if call, ok := e.(*expr.Call); ok && e != k.Expr {
			p := expr.Analyze(call, nil)
			k.Descending = k.Descending != slices.Contains(p.Monotonic, expr.Decreasing)
		}
		k.Expr = e
	}
	return k
}

// parts splits a key into a coarse one and finer ones, such as the year, the month and the day.
func (g *generator) parts(r *relation, k sortprops.Key) sortprops.Ordering {
	var parts []expr.Expr
	switch e := k.Expr; {
	case arrow.IsInteger(e.Type().ID()):
		width := expr.Int(pick[int64](g.choices, 10, 2, 3))
		parts = []expr.Expr{g.fn("/", e, width), g.fn("%", e, pick(g.choices, width, width, expr.Int(4)))}
	case !g.percent(30):
		for _, field := range calendarFields[:g.between(2, 5)] {
			if !g.percent(10) {
				parts = append(parts, g.fn("extract", expr.Text(field), e))
			}
		}
	}
	if parts = slices.DeleteFunc(parts, func(e expr.Expr) bool { return e == nil }); len(parts) == 0 || g.percent(20) {
		parts = []expr.Expr{g.transform(r, k.Expr), pick(g.choices, k.Expr, g.transform(r, k.Expr))}
	}
	return mapped(parts, k.On)
}

// covered cuts an ordering before the first key that reads another column.
func covered(o sortprops.Ordering, columns plan.ColumnSet) sortprops.Ordering {
	if i := slices.IndexFunc(o, func(k sortprops.Key) bool { return !columns.Covers(k.Expr) }); i >= 0 {
		return o[:i]
	}
	return o
}
