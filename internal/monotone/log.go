package monotone

import (
	"math"
	"sync"
)

// The leading 36 bits of ln 2, so that its product with an exponent is exact, and the rest.
const (
	ln2High = 0x1.62e42fefap-1
	ln2Low  = math.Ln2 - ln2High
)

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// anchor is the inverse of a number near 1, and the logarithm of that number.
type anchor struct {
	inverse float64
	log     wide
}

// anchors are 1/128 apart, from 0.75 to 1.5.
var anchors = sync.OnceValue(func() (table *[97]anchor) {
	table = new([97]anchor)
	for i := range table {
		inverse := 128 / float64(96+i)
		table[i] = anchor{inverse, oddSeries(wide{high: inverse - 1}.over(sum(inverse, 1)), 1).scale(-2)}
	}
	return table
})

// log has an error below 2^-62, and the logarithms of neighbours are at least 2^-53 apart. It
// divides by a power of two and the nearest anchor, which leaves 1 + r with |r| below 2^-7.
func log(x float64) wide {
	exponent := int64(0)
	if x < 0x1p-1022 {
		x, exponent = x*0x1p64, -64
	}
	const threeQuarters = 0x3fe8 << 48
	shift := int64(math.Float64bits(x)-threeQuarters) >> 52
	fraction, k := math.Float64frombits(math.Float64bits(x)-uint64(shift)<<52), float64(exponent+shift)
	a := &anchors()[int(fraction*128+0.5)-96]
	product := float64(fraction * a.inverse)
	r, lost := product-1, math.FMA(fraction, a.inverse, -product)
	square := r * r
	tail := square * ((-1.0/2 + r*(1.0/3)) + square*((-1.0/4+r*(1.0/5))+square*((-1.0/6+r*(1.0/7))+square*(-1.0/8+r*(1.0/9)))))
	base := sum(k*ln2High, a.log.high)
	total := sum(base.high, r)
	return orderedSum(total.high, tail+(total.low+base.low+(a.log.low+k*ln2Low)+lost*(1-r+square)))
}

// Log is the natural logarithm, by margin.
func Log(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	return log(x).high
}

// Log2 is the binary logarithm, by margin.
func Log2(x float64) float64 {
	const high = 0x1.71547652b82fep0
	return scaledLog(x, wide{high, math.Log2E - high})
}

// Log10 is the decimal logarithm, by margin.
func Log10(x float64) float64 {
	const high = 0x1.bcb7b1526e50ep-2
	return scaledLog(x, wide{high, math.Log10E - high})
}

func scaledLog(x float64, factor wide) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	return log(x).times(factor).high
}

// LogBase is the logarithm of x to a base, by margin in x.
func LogBase(base, x float64) float64 {
	if !isPositiveFinite(x) || !isPositiveFinite(base) || base == 1 {
		return Log(x) / Log(base)
	}
	return log(x).over(log(base)).high
}
