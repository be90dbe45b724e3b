package builtin

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/decimal"
)

// exactProperties declares arithmetic on integers, decimals and ticks.
func exactProperties(op operator) declaration {
	return func(s expr.Site) expr.Properties {
		a, b := spanOf(s, 0), spanOf(s, 1)
		aScale, bScale, scale := scaleOf(s.Type(0)), scaleOf(s.Type(1)), scaleOf(s.Call.Type())
		var p expr.Properties
		switch op {
		case multiply:
			p = exactProduct(s, a, b, scale-aScale-bScale)
		case divide:
			p = exactQuotient(s, a, b, scale-aScale+bScale)
		case remainder:
			p = exactRemainder(s, a.shift(scale-aScale, decimal.HalfAway), b.shift(scale-bScale, decimal.HalfAway))
		default:
			p = exactSum(s, op, a.shift(scale-aScale, decimal.HalfAway), b.shift(scale-bScale, decimal.HalfAway))
		}
		p = integerOverflow(s, p)
		p.CannotFail = p.CannotFail && (op < divide || !b.has(0))
		return p
	}
}

// integerOverflow notes that integer arithmetic does not fail in an engine that gives a value instead.
func integerOverflow(s expr.Site, p expr.Properties) expr.Properties {
	if overflow := s.Semantics().Overflow; overflow != expr.OverflowFails && column.KindOf(s.Call.Type()) != column.Decimal {
		if p.CannotFail = true; overflow == expr.OverflowWraps {
			p.Nulls = expr.NullsPropagate
		}
	}
	return p
}

func exactSum(s expr.Site, op operator, a, b span) expr.Properties {
	p := plain(expr.Increasing, expr.Increasing)
	if op == subtract {
		b, p.Monotonic[1] = b.negate(), expr.Decreasing
	}
	p.InjectiveIn = []bool{true, true}
	widest := spanOfType(widestDecimal)
	if !a.within(widest) || !b.within(widest) {
		// An operand that is too large at the common scale fails, and its bounds are not exact.
		return overflowing(s, false, p)
	}
	aStep, bStep := decimal128.FromU64(a.step), decimal128.FromU64(b.step)
	p.PreservesLexOrdering = op == add && !aStep.Less(b.width())
	p.Injective = b.width().Less(aStep) || a.width().Less(bStep)
	if !p.PreservesLexOrdering && op == add && a.step > 1 {
		p.Hint = "the range of its second argument is no wider than the step of its first"
	}
	return bounded(s, a.add(b), p)
}

func exactProduct(s expr.Site, a, b span, shift int) expr.Properties {
	p := plain(b.sign(), a.sign())
	if a.sign() == expr.Unordered && !b.isPoint() || b.sign() == expr.Unordered && !a.isPoint() {
		p.Hint = "each factor is never negative, or never positive"
	}
	product := a.multiply(b)
	if shift == 0 {
		p.InjectiveIn = []bool{!b.has(0), !a.has(0)}
	} else if !product.within(spanOfType(widestDecimal)) {
		return overflowing(s, false, p)
	}
	return bounded(s, product.shift(shift, decimal.HalfAway), p)
}

func exactQuotient(s expr.Site, a, b span, shift int) expr.Properties {
	p := plain(b.sign(), expr.Unordered)
	if b.sign() != expr.Unordered {
		p.Monotonic[1] = a.sign().Reverse()
	}
	if !b.isPoint() && p.Monotonic[1] == expr.Unordered {
		p.Hint = "the dividend and the divisor are each never negative, or never positive"
	}
	if a.sign() == expr.Unordered {
		// The quotient 0 comes from both sides of zero, so a wide step does not keep values apart.
		a.step = 1
	}
	if shift >= 0 && shift <= decimal.MaxDigits {
		cell := b.size()
		if a.sign() == expr.Unordered && quotientRounding(s.Call.Type()) == decimal.TowardZero {
			cell = saturatedSum(cell, cell.Sub(num(1))) // -8 / 10 is 2 / 10
		}
		p.InjectiveIn = []bool{!saturatedProduct(decimal128.FromU64(a.step), decimal.Pow10(shift)).Less(cell)}
	}
	p.Bucket = quotients(s, b)
	quotient, found := point(num(0)), false
	for _, divisor := range [...]decimal.Num{b.low, b.high, num(-1), num(1)} {
		if divisor.Sign() == 0 || !point(divisor).within(b) {
			continue
		}
		for _, dividend := range [...]decimal.Num{a.low, a.high} {
			q, ok := decimal.Div(dividend, divisor, shift, quotientRounding(s.Call.Type()))
			if q = saturate(q, ok, dividend.Sign()*divisor.Sign()); !found {
				quotient, found = point(q), true
			}
			quotient = hull(q, quotient.low, quotient.high)
		}
	}
	return bounded(s, quotient, p)
}

func exactRemainder(s expr.Site, a, b span) expr.Properties {
	p := safe()
	greatest := decimal128.Max(b.size().Sub(num(1)), num(0))
	result := span{
		decimal128.Min(decimal128.Max(a.low, greatest.Negate()), num(0)),
		decimal128.Max(decimal128.Min(a.high, greatest), num(0)), 1,
	}
	if widest := spanOfType(widestDecimal); b.isPoint() && !b.has(0) && a.within(widest) && b.within(widest) {
		first, _ := decimal.Div(a.low, b.low, 0, decimal.TowardZero)
		last, _ := decimal.Div(a.high, b.low, 0, decimal.TowardZero)
		if p.Hint = "the range of the dividend lies within one quotient"; first == last {
			p.Monotonic, p.InjectiveIn, p.Hint = []expr.Direction{expr.Increasing}, []bool{true}, ""
			result = span{decimal.Rem(a.low, b.low, 0), decimal.Rem(a.high, b.low, 0), a.step}
		}
	}
	if p.Cycle = quotients(s, b); p.Cycle.Kind != expr.NoGrain {
		p.Bucket = unitGrain
	}
	p.Result = result.domain()
	return p
}

var unitGrain = expr.Grain{Kind: expr.Steps, Width: 1}

// quotients gives the cells of integer division by a constant.
func quotients(s expr.Site, divisor span) expr.Grain {
	width, fits := decimal.Int64(divisor.size())
	if _, constant := s.Constant(1); !constant || !fits || width == 0 || s.Type(0).ID() == arrow.DECIMAL128 {
		return expr.Grain{}
	}
	return expr.Grain{Kind: expr.Quotients, Width: width}
}
