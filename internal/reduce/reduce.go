// Package reduce holds the loops that boil a slice of floats down to a few words, with vector
// instructions where the processor has them.
package reduce

import "math"

// Bounds gives the least and the greatest of one or more values. If any is NaN, ordered is false
// and the bounds mean nothing. A zero may have either sign.
func Bounds(values []float64) (least, greatest float64, ordered bool) {
	return portableBounds(values)
}

func portableBounds(values []float64) (least, greatest float64, ordered bool) {
	least, greatest = values[0], values[0]
	for _, x := range values {
		if !(x >= least && x <= greatest) {
			if x != x {
				return 0, 0, false
			}
			least, greatest = min(least, x), max(greatest, x)
		}
	}
	return least, greatest, true
}

// Split rounds each value to a multiple of the last place of coarse, and what is left to a
// multiple of the last place of fine, and sums both multiples. Adding a value to coarse, or a
// remainder to fine, must not change its exponent. The sums mean nothing unless exact is true,
// which says that nothing was left after that.
func Split(values []float64, coarse, fine float64) (high, low int64, exact bool) {
	return portableSplit(values, coarse, fine)
}

func portableSplit(values []float64, coarse, fine float64) (high, low int64, exact bool) {
	var highs, lows, left uint64
	for _, x := range values {
		first := x + coarse
		rest := x - (first - coarse)
		second := rest + fine
		highs += math.Float64bits(first)
		lows += math.Float64bits(second)
		left |= math.Float64bits(rest - (second - fine))
	}
	n := uint64(len(values))
	return int64(highs - n*math.Float64bits(coarse)), int64(lows - n*math.Float64bits(fine)), left<<1 == 0
}
