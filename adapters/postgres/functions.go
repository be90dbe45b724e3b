package postgres

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// kindOf gives a letter for a type, so that signatures can be written as patterns: i integer,
// 4 real, 8 double, n numeric, c numeric constant, d date, t timestamp, z timestamptz, v interval,
// s bytewise text, b boolean, and o for any other.
func kindOf(t arrow.DataType) string {
	switch {
	case t == numericType:
		return "n"
	case arrow.IsInteger(t.ID()):
		return "i"
	case column.SameType(t, timestamptzType):
		return "z"
	}
	if kind, ok := map[arrow.Type]string{
		arrow.FLOAT32: "4", arrow.FLOAT64: "8", arrow.DECIMAL128: "c", arrow.DATE32: "d", arrow.TIMESTAMP: "t",
		arrow.INTERVAL_MONTH_DAY_NANO: "v", arrow.STRING: "s", arrow.BOOL: "b",
	}[t.ID()]; ok {
		return kind
	}
	return "o"
}

// kindsOf gives a letter for each argument, and u for a quoted constant.
func kindsOf(arguments []expr.Expr) (kinds string) {
	for _, e := range arguments {
		if expr.Untyped(e) {
			kinds += "u"
		} else {
			kinds += kindOf(e.Type())
		}
	}
	return kinds
}

// patterns holds each pattern of this package, compiled when it is first used.
var patterns sync.Map

func matches(pattern, text string) bool {
	compiled, ok := patterns.Load(pattern)
	if !ok {
		compiled, _ = patterns.LoadOrStore(pattern, regexp.MustCompile("^("+pattern+")$"))
	}
	return compiled.(*regexp.Regexp).MatchString(text)
}

// shared gives the signatures on which a built-in function here computes what the server's does.
// The server's infinite dates and timestamps stay at their ends under each. Left out are functions
// of the C library (exp, ln), whose rounding varies, and fields such as month, which are null for
// an infinite argument.
var shared = map[string]string{
	"+": "ii|[48][i48c]|[ic][48]|di|id|[dtz]v|v[dtz]", "-": "[i48]|ii|[48][i48c]|[ic][48]|di|[dtz]v",
	"*": "ii|[48][i48c]|[ic][48]", "/": "ii|[48][i48c]|[ic][48]", "%": "ii",
	"abs": "[i48]", "floor": "8", "ceil": "8", "ceiling": "8", "round": "8", "trunc": "8", "sqrt": "8", "sign": "8",
	"date_trunc": "u[tz]|uzu", "date_bin": "[uv]t[ut]|[uv]z[uz]", "timezone": "u[tz]",
	"||": "us", "left": "si",
}

const comparisons = "[i48c][i48c]|[dt][dt]|zz|[dtzs]u|u[dtzs]|bb|ss"

func (q *query) builtin(name string, arguments []expr.Expr) (expr.Expr, error) {
	kinds := kindsOf(arguments)
	switch {
	case slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, name) && len(arguments) == 2:
		return q.compare(name, arguments)
	case (name == "extract" || name == "date_part") && matches("u[dtz]", kinds):
		return q.extract(name, arguments)
	case name == "date_trunc" && kinds == "ud":
		instant, err := q.convert(arguments[1], timestamptzType)
		if err != nil {
			return nil, err
		}
		return q.call(name, arguments[0], instant)
	case matches("di|id", kinds) && !slices.ContainsFunc(arguments, isLiteral):
		return nil, unknown("an infinite date absorbs the days that are added to it")
	case shared[name] != "" && matches(shared[name], kinds):
		return q.call(name, arguments...)
	case matches("[ni][ic]|[ic]n|ci|n", kinds) && kinds != "ii":
		return q.numeric(name, arguments)
	}
	return nil, unknown(fmt.Sprintf("nothing is known of %s on these types", name))
}

func isLiteral(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

func (q *query) compare(name string, arguments []expr.Expr) (expr.Expr, error) {
	for i, e := range arguments {
		// A numeric that holds an integer compares as that does. An extracted year may be infinite
		// instead, which only a constant past every finite year could tell.
		call, _ := e.(*expr.Call)
		constant, _ := arguments[1-i].(*expr.Literal)
		if call != nil && constant != nil && call.Function() == q.numerics[widened] && kindOf(constant.Type()) == "i" &&
			max(constant.Value().Int(), -constant.Value().Int()) < 10_000 {
			arguments[i] = call.Arguments()[0]
		}
	}
	if !matches(comparisons, kindsOf(arguments)) {
		return nil, unknown(fmt.Sprintf("nothing is known of %s on these types", name))
	}
	return q.call(name, arguments...)
}

func (q *query) extract(name string, arguments []expr.Expr) (expr.Expr, error) {
	field := strings.ToLower(arguments[0].(*expr.Literal).Value().Text())
	if !slices.Contains([]string{"epoch", "year", "isoyear", "decade", "century", "millennium"}, field) {
		return nil, unknown(fmt.Sprintf("the field %s cycles, and is null for an infinite time", field))
	}
	e, err := q.call(name, arguments...)
	switch {
	case err != nil:
		return nil, err
	case name == "extract" && strings.HasSuffix(field, "year"):
		return q.declared(widened, e, numericType, expr.Strict())
	}
	// The server's result may be infinite, and its epoch rounds otherwise: only the direction carries over.
	if p := expr.Analyze(e, nil); p.Direction(1) != expr.Increasing {
		return nil, unknown(fmt.Sprintf("the %s is not monotonic in this zone", field))
	}
	result := map[string]arrow.DataType{"extract": numericType, "date_part": types["float8"]}[name]
	return q.declared(name+"_"+field, arguments[1], result, expr.Monotone(expr.Increasing))
}

// widened is the name of the exact conversion of an integer to a numeric.
const widened = "numeric"

// numeric declares the arithmetic of the server's numeric on one value and a constant. Nothing
// decreasing is declared, because NaN stays greatest. Nor is division: its precision depends on
// the operands, so 2 / 3 > 2.0000000000000000000000001 / 3.
func (q *query) numeric(name string, arguments []expr.Expr) (expr.Expr, error) {
	value, other := arguments[0], arguments[len(arguments)-1]
	if _, first := value.(*expr.Literal); first && (name == "+" || name == "*") {
		value, other = other, value
	}
	constant, _ := other.(*expr.Literal)
	if _, literal := value.(*expr.Literal); literal || len(arguments) == 2 && constant == nil {
		return nil, unknown(name + " on numerics is known only of a value and a constant")
	}
	switch {
	case len(arguments) == 1 && slices.Contains([]string{"floor", "ceil", "ceiling", "round", "trunc", "sign"}, name):
		return q.declared(name, value, numericType, expr.Monotone(expr.Increasing))
	case constant == nil:
	case name == "+", name == "-":
		return q.declared(fmt.Sprintf("(%s %s)", name, constant), value, numericType, expr.Strict())
	case name == "*" && constant.Value().Int() > 0, (name == "round" || name == "trunc") && kindsOf(arguments) == "ni":
		return q.declared(fmt.Sprintf("(%s %s)", name, constant), value, numericType, expr.Monotone(expr.Increasing))
	}
	return nil, unknown(fmt.Sprintf("%s on numerics is not monotonic, or would move NaN", name))
}

// declared applies a function of one argument that only the server computes.
func (q *query) declared(name string, argument expr.Expr, result arrow.DataType, p expr.Properties) (expr.Expr, error) {
	if q.numerics[name] == nil {
		q.numerics[name] = &expr.Function{Name: name, Volatility: expr.Immutable}
	}
	p.Nulls = expr.NullsPropagate
	q.numerics[name].Bind = func(expr.Binding) (expr.Overload, error) {
		return expr.Overload{Result: result, Properties: expr.Always(p)}, nil
	}
	return q.binder.Resolve(q.numerics[name], expr.Binding{Arguments: []expr.Expr{argument}})
}

func (q *query) convert(e expr.Expr, to arrow.DataType) (expr.Expr, error) {
	switch pair := kindsOf([]expr.Expr{e}) + kindOf(to); {
	case pair == "nn":
		return e, nil
	case pair == "in":
		return q.declared(widened, e, to, expr.Strict())
	case matches("n[i48]", pair):
		return q.declared("as_"+to.Name(), e, to, expr.Monotone(expr.Increasing))
	case !matches("[i48c][i48]|[dtzu][dtz]|uv|[su]s", pair):
		return nil, unknown("nothing is known of that cast to " + expr.TypeName(to))
	}
	if err := q.admit(to, e); err != nil {
		return nil, err
	}
	return q.checked(q.binder.Cast(e, to))
}

func (q *query) call(name string, arguments ...expr.Expr) (expr.Expr, error) {
	for _, e := range arguments {
		if err := q.admit(e.Type(), e); err != nil {
			return nil, err
		}
	}
	if name == "timezone" || name == "date_trunc" && len(arguments) == 3 {
		// An abbreviation or an offset may mean something else to the server.
		zone := arguments[map[string]int{"timezone": 0, "date_trunc": 2}[name]].(*expr.Literal).Value().Text()
		if !matches(`UTC|[A-Z][a-z]+/[A-Za-z_/]+`, zone) {
			return nil, unknown(fmt.Sprintf("the zone %q is not a place", zone))
		}
		q.namedZone = q.namedZone || zone != "UTC"
	}
	for _, e := range arguments {
		if expr.Untyped(e) && name != "||" && name != "timezone" && name != "date_trunc" && name != "extract" && name != "date_part" &&
			!strings.Contains(kindsOf(arguments), "s") && !isPlainTime(e) {
			return nil, errSpelling
		}
	}
	return q.checked(q.binder.Call(name, arguments...))
}

const errSpelling = unknown("a time or interval is not spelled in ISO form, so its meaning may depend on the server's settings")

// isPlainTime reports whether a quoted constant is a date, time or interval that every DateStyle
// and IntervalStyle reads alike. 24:00 is not: as a date, the server keeps the day that is written.
func isPlainTime(e expr.Expr) bool {
	const part = `\d{1,6} (microsecond|millisecond|second|minute|hour|day|week|month|year)s?`
	return matches(`\d{4}-\d\d-\d\d([ T]([01]\d|2[0-3]):\d\d(:[0-5]\d(\.\d{1,6})?)?(Z|[+-]\d\d(:\d\d)?)?)?|-?`+part+`|`+part+`( `+part+`)+`,
		e.(*expr.Literal).Value().Text())
}

// admit checks that a value of type t can be made of e, or used, as the server would.
func (q *query) admit(t arrow.DataType, e expr.Expr) error {
	if expr.Untyped(e) && t.ID() != arrow.STRING && !isPlainTime(e) {
		return errSpelling
	}
	if kindOf(t) == "z" || kindOf(e.Type()) == "z" {
		if q.binder.Semantics.Zone == nil {
			return unknown(fmt.Sprintf("the rules of the zone %q are unknown", q.catalog.Zone))
		}
		q.usesZone = true
	}
	return nil
}

func (q *query) checked(e expr.Expr, err error) (expr.Expr, error) {
	if err != nil {
		return nil, unknown(err.Error())
	}
	return e, nil
}
