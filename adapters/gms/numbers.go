package gms

import (
	"math"
	"math/big"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// declare makes one of the engine's functions. It takes its arguments as they are, and its result
// has the binding's Target. A call for which properties promises nothing about nulls is not
// understood at all: its values need not even be of its type.
func declare(name string, takes func(arrow.DataType) bool, properties func(expr.Site) expr.Properties) *expr.Function {
	return &expr.Function{Name: name, Volatility: expr.Immutable, Bind: func(b expr.Binding) (expr.Overload, error) {
		if !expr.IsNumeric(b.Target) && !isTemporal(b.Target) || !takes(b.Arguments[0].Type()) ||
			slices.ContainsFunc(b.Arguments[1:], func(a expr.Expr) bool { return !expr.IsNumeric(a.Type()) }) {
			return expr.Overload{}, expr.ErrNoOverload
		}
		return expr.Overload{Result: b.Target, Properties: properties}, nil
	}}
}

// infix declares a function that is written between its arguments.
func infix(symbol string, properties func(expr.Site) expr.Properties) *expr.Function {
	f := declare(symbol, expr.IsNumeric, properties)
	f.Format = func(c *expr.Call) string {
		return "(" + c.Arguments()[0].String() + " " + symbol + " " + c.Arguments()[1].String() + ")"
	}
	return f
}

var (
	operators = map[string]*expr.Function{
		"+": infix("+", arithmetic('+')), "-": infix("-", arithmetic('-')), "*": infix("*", arithmetic('*')),
	}
	divide       = infix("/", division)
	divideWhole  = infix("div", wholeDivision)
	negate       = declare("-", expr.IsNumeric, negation)
	absolute     = declare("abs", expr.IsNumeric, magnitude)
	roundDown    = declare("floor", expr.IsNumeric, nearby)
	roundUp      = declare("ceil", expr.IsNumeric, nearby)
	roundTo      = declare("round", isExact, rounding)
	castNumber   = declare("convert", expr.IsNumeric, nearby)
	replaceNulls = declare("coalesce", isExact, coalescing)
)

func unless(condition string) expr.Properties { return expr.Properties{Hint: condition} }

const inRange = "it stays within its type, outside which the engine wraps or clips"

// within completes p for a call whose exact results lie in a span.
func within(site expr.Site, results span, p expr.Properties) expr.Properties {
	var fits bool
	if p.Result, fits = results.in(site.Call.Type()); !fits {
		return unless(inRange)
	}
	p.Nulls |= expr.NullsPropagate
	return p
}

func follows(direction expr.Direction, oneToOne bool) expr.Properties {
	return expr.Properties{Monotonic: []expr.Direction{direction}, InjectiveIn: []bool{oneToOne}}
}

func allExact(site expr.Site) bool {
	return isExact(site.Call.Type()) && !slices.ContainsFunc(site.Call.Arguments(), func(a expr.Expr) bool { return !isExact(a.Type()) })
}

func arithmetic(operator byte) func(expr.Site) expr.Properties {
	return func(site expr.Site) expr.Properties {
		if !allExact(site) {
			return floatArithmetic(operator, site)
		}
		a, b := spanOf(site, 0), spanOf(site, 1)
		// An unsigned operand beside a signed one is first clipped to a signed BIGINT.
		for _, operand := range []span{a, b} {
			if _, fits := operand.in(site.Call.Type()); !fits {
				return unless(inRange)
			}
		}
		p := expr.Properties{Monotonic: []expr.Direction{expr.Increasing, expr.Increasing}, InjectiveIn: []bool{true, true}}
		operation := (*big.Rat).Add
		switch operator {
		case '-':
			operation, p.Monotonic[1] = (*big.Rat).Sub, expr.Decreasing
		case '*':
			operation = (*big.Rat).Mul
			p.Monotonic, p.InjectiveIn = []expr.Direction{b.direction(), a.direction()}, []bool{!b.hasZero(), !a.hasZero()}
		}
		return within(site, a.combine(operation, b), p)
	}
}

// roundedArithmetic declares arithmetic on a quotient, whose result the engine rounds.
func roundedArithmetic(operator string) *expr.Function {
	return infix(operator, func(site expr.Site) expr.Properties {
		p := arithmetic(operator[0])(site)
		if p.Nulls == 0 || !allExact(site) {
			return p
		}
		unit := power(scaleOf(site.Call.Type()))
		exact := span{new(big.Rat).SetFrac(p.Result.Min.Decimal().BigInt(), unit), new(big.Rat).SetFrac(p.Result.Max.Decimal().BigInt(), unit)}
		return within(site, exact.outward(power(0)), expr.Monotone(p.Monotonic...))
	})
}

// quotientDigits is how many more decimals a quotient has than its dividend.
const quotientDigits = 4

const neverZero = "its divisor is never zero"

func division(site expr.Site) expr.Properties {
	if !allExact(site) {
		return floatArithmetic('/', site)
	}
	a, b := spanOf(site, 0), spanOf(site, 1)
	if b.hasZero() {
		return unless(neverZero)
	}
	most := new(big.Rat).SetInt(power(quotientDigits))
	keepsApart := b.high.Cmp(most) <= 0 && b.negated().high.Cmp(most) <= 0
	return within(site, a.combine((*big.Rat).Quo, b).outward(power(0)), follows(b.direction(), keepsApart))
}

func wholeDivision(site expr.Site) expr.Properties {
	if !allExact(site) {
		return unless("its operands are integers or decimals")
	}
	a, b := spanOf(site, 0), spanOf(site, 1)
	if b.hasZero() {
		return unless(neverZero)
	}
	return within(site, a.combine((*big.Rat).Quo, b).outward(power(0)), follows(b.direction(), false))
}

func negation(site expr.Site) expr.Properties {
	p := follows(expr.Decreasing, true)
	if !allExact(site) {
		low, high := floatsOf(site, 0)
		return floatsWithin(site, p, -low, -high)
	}
	a := spanOf(site, 0)
	if least := new(big.Rat).SetInt64(-math.MaxInt64); site.Type(0).ID() == arrow.INT64 && a.low.Cmp(least) < 0 {
		// The least BIGINT is an error here, though it wraps elsewhere.
		a.low = least
	}
	return within(site, a.negated(), p)
}

func magnitude(site expr.Site) expr.Properties {
	switch low, high := floatsOf(site, 0); {
	case low < 0 && high > 0:
		return unless("its argument is never negative, or never positive")
	case low < 0 && allExact(site):
		return within(site, spanOf(site, 0).negated(), follows(expr.Decreasing, true))
	case low < 0:
		return negation(site)
	case allExact(site):
		return within(site, spanOf(site, 0), expr.Strict())
	default:
		return floatsWithin(site, expr.Strict(), low, high)
	}
}

// exactIntegers bounds the integers that doubles tell apart.
const exactIntegers = 1 << 53

// nearby declares a conversion that moves a number no further than the next integer.
func nearby(site expr.Site) expr.Properties {
	from, to := site.Type(0), site.Call.Type()
	low, high := floatsOf(site, 0)
	switch {
	case allExact(site):
		return within(site, spanOf(site, 0).outward(power(0)), follows(expr.Increasing, arrow.IsInteger(from.ID())))
	case to.ID() == arrow.FLOAT64:
		keepsApart := arrow.IsFloating(from.ID()) || arrow.IsInteger(from.ID()) && -exactIntegers < low && high < exactIntegers
		return floatsWithin(site, follows(expr.Increasing, keepsApart), low, high)
	case !arrow.IsInteger(to.ID()) || !finite(low, high) || !site.Domains[0].NotNaN:
		return unless(inRange)
	}
	// The engine turns the double 2^63 into the least BIGINT.
	exact := span{new(big.Rat).SetFloat64(low), new(big.Rat).SetFloat64(high)}
	if _, fits := exact.in(arrow.PrimitiveTypes.Int64); !fits {
		return unless(inRange)
	}
	return within(site, exact, expr.Monotone(expr.Increasing))
}

func rounding(site expr.Site) expr.Properties {
	var digits int64
	if len(site.Domains) > 1 {
		v, constant := site.Constant(1)
		if digits = v.Int(); !constant || !arrow.IsInteger(site.Type(1).ID()) || digits < -18 || digits > 30 {
			return unless("its digits are a constant from -18 to 30")
		}
	}
	unchanged := digits >= 0 && arrow.IsInteger(site.Type(0).ID())
	return within(site, spanOf(site, 0).outward(power(int32(max(0, -digits)))), follows(expr.Increasing, unchanged))
}

func coalescing(site expr.Site) expr.Properties {
	if _, constant := site.Constant(1); !constant || !allExact(site) || !arrow.IsInteger(site.Call.Type().ID()) {
		return unless("it puts a constant integer in place of an integer")
	}
	a, other := spanOf(site, 0), spanOf(site, 1).low
	p := follows(expr.Increasing, true)
	switch {
	case other.Cmp(a.low) < 0:
		p.NullLands, a.low = []expr.Landing{expr.LandsBelow}, other
	case other.Cmp(a.low) == 0:
		p.NullLands = []expr.Landing{expr.LandsLow}
	case other.Cmp(a.high) > 0:
		a.high = other
	}
	if p = within(site, a, p); p.Nulls != 0 {
		p.Nulls = expr.NeverNull
	}
	return p
}

// floatsOf bounds a numeric argument after its conversion to a double.
func floatsOf(site expr.Site, argument int) (low, high float64) {
	if !isExact(site.Type(argument)) {
		d := ordinary(site, argument)
		return d.Min.Float(), d.Max.Float()
	}
	s := spanOf(site, argument)
	low, _ = s.low.Float64()
	high, _ = s.high.Float64()
	return low, high
}

func finite(low, high float64) bool { return !math.IsInf(low, 0) && !math.IsInf(high, 0) }

// floatsWithin completes p for a call whose extremes are among the given floats.
func floatsWithin(site expr.Site, p expr.Properties, extremes ...float64) expr.Properties {
	if !arrow.IsFloating(site.Call.Type().ID()) || slices.ContainsFunc(site.Domains, func(d expr.Domain) bool { return !d.NotNaN }) {
		return unless("it is computed in floats, none of them NaN")
	}
	p.Nulls |= expr.NullsPropagate
	p.Result = expr.Domain{NotNaN: true, Min: column.FloatValue(slices.Min(extremes)), Max: column.FloatValue(slices.Max(extremes))}
	return p
}

// floatArithmetic rounds, so it is never one-to-one, and must be kept from making NaN.
func floatArithmetic(operator byte, site expr.Site) expr.Properties {
	a0, a1 := floatsOf(site, 0)
	b0, b1 := floatsOf(site, 1)
	scaling := func(low, high float64) expr.Direction {
		switch {
		case finite(low, high) && low > 0:
			return expr.Increasing
		case finite(low, high) && high < 0:
			return expr.Decreasing
		}
		return expr.Unordered
	}
	byA, byB := scaling(a0, a1), scaling(b0, b1)
	switch bounded := finite(a0, a1) || finite(b0, b1); {
	case operator == '+' && bounded:
		return floatsWithin(site, expr.Monotone(expr.Increasing, expr.Increasing), a0+b0, a1+b1)
	case operator == '-' && bounded:
		return floatsWithin(site, expr.Monotone(expr.Increasing, expr.Decreasing), a0-b1, a1-b0)
	case operator == '*' && byA|byB != expr.Unordered:
		return floatsWithin(site, expr.Monotone(byB, byA), a0*b0, a0*b1, a1*b0, a1*b1)
	case operator == '/' && byB != expr.Unordered:
		return floatsWithin(site, expr.Monotone(byB), a0/b0, a0/b1, a1/b0, a1/b1)
	}
	return unless("one operand is finite and, in a product or quotient, of one sign")
}
