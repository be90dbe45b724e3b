package gms

import (
	"math/big"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// span is a closed range of exact numbers.
type span struct{ low, high *big.Rat }

// ordinary gives the domain of an argument, with bounds even if it is always null.
func ordinary(site expr.Site, argument int) expr.Domain {
	if d := site.Domains[argument]; !d.NoOrdinary {
		return d
	}
	return expr.DomainOfType(site.Type(argument))
}

// spanOf bounds an argument of an exact type.
func spanOf(site expr.Site, argument int) span {
	d, unit := ordinary(site, argument), power(scaleOf(site.Type(argument)))
	number := func(v column.Value) *big.Rat { return new(big.Rat).SetFrac(v.Decimal().BigInt(), unit) }
	return span{number(d.Min), number(d.Max)}
}

func power(exponent int32) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

func floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

func ceiling(r *big.Rat) *big.Int {
	n := floor(new(big.Rat).Neg(r))
	return n.Neg(n)
}

// combine bounds an operation that has its extremes at the corners.
func (s span) combine(operation func(z, x, y *big.Rat) *big.Rat, t span) span {
	var corners []*big.Rat
	for _, x := range []*big.Rat{s.low, s.high} {
		corners = append(corners, operation(new(big.Rat), x, t.low), operation(new(big.Rat), x, t.high))
	}
	return span{slices.MinFunc(corners, (*big.Rat).Cmp), slices.MaxFunc(corners, (*big.Rat).Cmp)}
}

func (s span) negated() span { return span{new(big.Rat).Neg(s.high), new(big.Rat).Neg(s.low)} }

// outward widens s to multiples of a step, so that it holds any rounding to that step or a finer one.
func (s span) outward(step *big.Int) span {
	unit := new(big.Rat).SetInt(step)
	low, high := floor(new(big.Rat).Quo(s.low, unit)), ceiling(new(big.Rat).Quo(s.high, unit))
	return span{new(big.Rat).SetInt(low.Mul(low, step)), new(big.Rat).SetInt(high.Mul(high, step))}
}

// direction is how a product follows its other factor.
func (s span) direction() expr.Direction {
	switch {
	case s.low.Sign() >= 0:
		return expr.Increasing
	case s.high.Sign() <= 0:
		return expr.Decreasing
	}
	return expr.Unordered
}

func (s span) hasZero() bool { return s.low.Sign() <= 0 && s.high.Sign() >= 0 }

// in gives s as a domain of an exact type, and reports whether the type holds all of it.
func (s span) in(t arrow.DataType) (expr.Domain, bool) {
	unit := new(big.Rat).SetInt(power(scaleOf(t)))
	low, high := floor(new(big.Rat).Mul(s.low, unit)), ceiling(new(big.Rat).Mul(s.high, unit))
	if max(low.BitLen(), high.BitLen()) > 127 {
		return expr.Domain{}, false
	}
	d := expr.Domain{Min: column.DecimalValue(decimal128.FromBigInt(low)), Max: column.DecimalValue(decimal128.FromBigInt(high))}
	whole := expr.DomainOfType(t)
	return d, whole.Contains(d.Min) && whole.Contains(d.Max)
}
