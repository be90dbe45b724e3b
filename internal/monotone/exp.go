package monotone

import (
	"math"
	"sync"
)

const (
	pieces = 64 // for each doubling
	// Beyond this size, an exponent gives zero or infinity.
	hugeExponent = 746
	// Below this size, an odd function of slope 1 rounds to its argument.
	tiny = 0x1p-30
	// From this size on, e^-x is lost beside e^x.
	oneSided = 40
)

// rootsOfTwo gives 2^(i / pieces).
var rootsOfTwo = sync.OnceValue(func() *[pieces + 1]wide {
	root := wide{high: 2}
	for n := 1; n < pieces; n *= 2 {
		root = root.sqrt()
	}
	table := [pieces + 1]wide{0: {high: 1}, pieces: {high: 2}}
	for i := 1; i < pieces; i++ {
		table[i] = table[i-1].times(root)
	}
	return &table
})

// exp gives e^x * 2^shift, by construction. It takes the last piece that starts at or below x.
// Within it the offset r rises with x and is not negative, so that a polynomial with positive
// coefficients rises too; and the result is held to the start of the next piece.
func exp(x wide, shift int) float64 {
	if size := math.Abs(x.high); !(size < hugeExponent) {
		return math.Exp(x.high)
	} else if size < 0x1p-5 {
		// Here the first subtraction below may round, after which adding the low part could fall.
		x.low = 0
	}
	offset := func(k float64) float64 { return (x.high - k*(ln2High/pieces) + x.low) - float64(k*(ln2Low/pieces)) }
	k := math.Floor(x.high*(pieces/math.Ln2) + 0x1p-20)
	r := offset(k)
	if r < 0 {
		k--
		r = offset(k)
	}
	growth := r + r*r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120+r*(1.0/720+r*(1.0/5040))))))
	roots, piece := rootsOfTwo(), int(k)&(pieces-1)
	start := roots[piece]
	result, exponent := min(start.high+(start.low+start.high*growth), roots[piece+1].high), int(k)>>6+shift
	if exponent < -1022 || exponent > 1023 {
		return math.Ldexp(result, exponent)
	}
	return result * math.Float64frombits(uint64(exponent+1023)<<52)
}

// Exp is e^x, by construction.
func Exp(x float64) float64 { return exp(wide{high: x}, 0) }

// Pow is x^y. The exponent y ln |x| is monotonic in both by margin, and the rest by construction.
func Pow(x, y float64) float64 {
	if !isPositiveFinite(math.Abs(x)) || !isPositiveFinite(math.Abs(y)) || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	exponent := log(math.Abs(x))
	if rough := exponent.high * y; math.Abs(rough) > 2*hugeExponent {
		exponent = wide{high: rough}
	} else {
		exponent = exponent.times(wide{high: y})
	}
	if x < 0 && math.Mod(y, 2) != 0 {
		return -exp(exponent, 0)
	}
	return exp(exponent, 0)
}

// Cbrt is the cube root, as [Pow].
func Cbrt(x float64) float64 {
	if !isPositiveFinite(math.Abs(x)) {
		return x
	}
	return math.Copysign(exp(log(math.Abs(x)).over(wide{high: 3}), 0), x)
}

// expm1 is e^x - 1 for x that is not negative, by construction.
func expm1(x float64) float64 {
	if x >= 1 {
		return max(Exp(x)-1, math.E-1)
	}
	series := 1.0
	for n := 19.0; n > 1; n-- {
		series = 1 + series*x/n
	}
	return min(x*series, math.E-1)
}

// Sinh is the hyperbolic sine, by construction, and by margin where its formulas meet.
func Sinh(x float64) float64 {
	switch size := math.Abs(x); {
	case size < tiny:
		return x
	case size < oneSided:
		e := expm1(size)
		return math.Copysign(max((e+1/(1+1/e))/2, tiny), x)
	default:
		return math.Copysign(exp(wide{high: size}, -1), x)
	}
}

// Cosh is the hyperbolic cosine, monotonic on each side of zero as [Sinh] is.
func Cosh(x float64) float64 {
	if math.Abs(x) >= oneSided {
		return Sinh(math.Abs(x))
	}
	half := Sinh(x / 2)
	return 1 + 2*half*half
}

// Tanh is the hyperbolic tangent, by construction.
func Tanh(x float64) float64 {
	if !(math.Abs(x) >= tiny) {
		return x
	}
	return math.Copysign(max(1/(1+2/expm1(2*math.Abs(x))), tiny), x)
}
