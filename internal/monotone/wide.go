// Package monotone has elementary functions that keep their direction on every pair of floats.
// Those of package math are accurate, and yet now and then step backwards between neighbours.
//
// Each function rests on one of two arguments, and its comment says which.
//
//   - By construction: rounding never reverses an order, so a composition of rounded operations
//     that are each monotonic in the arguments that they get is monotonic.
//   - By margin: if a value is computed with an error below half the distance between the true
//     values at neighbouring inputs, it rises strictly, and rounding it once keeps it in order.
//
// Special values follow package math.
package monotone

import "math"

// wide is the number high + low, of about 106 bits; high is that sum, rounded.
type wide struct{ high, low float64 }

// sum is exact.
func sum(a, b float64) wide {
	s := a + b
	part := s - a
	return wide{s, (a - (s - part)) + (b - part)}
}

// orderedSum is [sum] where b is the smaller.
func orderedSum(a, b float64) wide {
	s := a + b
	return wide{s, b - (s - a)}
}

func (a wide) add(b wide) wide {
	s := sum(a.high, b.high)
	return orderedSum(s.high, s.low+(a.low+b.low))
}

func (a wide) times(b wide) wide {
	p := float64(a.high * b.high)
	return orderedSum(p, math.FMA(a.high, b.high, -p)+(a.high*b.low+a.low*b.high))
}

func (a wide) over(b wide) wide {
	q := a.high / b.high
	return orderedSum(q, (math.FMA(-q, b.high, a.high)+a.low-q*b.low)/b.high)
}

func (a wide) sqrt() wide {
	r := math.Sqrt(a.high)
	return orderedSum(r, (math.FMA(-r, r, a.high)+a.low)/(2*r))
}

// scale multiplies by a power of two, or by its negative.
func (a wide) scale(factor float64) wide { return wide{a.high * factor, a.low * factor} }

// oddSeries gives s + s³/3 + s⁵/5 + ..., with every other term negated if sign is -1. For |s| up to
// 0.2, the terms from s⁵ on are less than 2^-11 of the whole, so its relative error is below 2^-61.
func oddSeries(s wide, sign float64) wide {
	const third = float64(1.0 / 3)
	square := s.times(s).scale(sign)
	z := square.high
	z2 := z * z
	z4 := z2 * z2
	tail := (1.0/5 + z*(1.0/7)) + z2*(1.0/9+z*(1.0/11)) +
		z4*((1.0/13+z*(1.0/15))+z2*(1.0/17+z*(1.0/19))+z4*((1.0/21+z*(1.0/23))+z2*(1.0/25+z*(1.0/27))))
	factor := orderedSum(third, z*tail)
	factor.low += 1.0 / 3 / (1 << 54)
	return s.add(s.times(square).times(factor))
}
