package monotone

import "math"

// The leading 36 bits of ln 2, so that its product with an exponent is exact, and the rest.
const (
	ln2High = 0x1.62e42fefap-1
	ln2Low  = math.Ln2 - ln2High
)

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// log has an error below 2^-62, and the logarithms of neighbours are at least 2^-53 apart.
func log(x float64) wide {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	k := float64(exponent)
	s := wide{high: fraction - 1}.over(sum(fraction, 1))
	return wide{k * ln2High, k * ln2Low}.add(oddSeries(s, 1).scale(2))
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
