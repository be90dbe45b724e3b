// Package reduce holds the loops that boil a slice down to a few words, with vector instructions
// where the processor has them.
package reduce

import "math"

//go:generate go run -modfile=../simd/generate.mod generate.go -out loops_amd64.s -stubs loops_amd64.go -pkg reduce

// block is how many values a vector loop takes at a time.
const block = 8

// inBlocks is how many of n values go to a vector loop.
func inBlocks(n int) int {
	if !vectorized {
		return 0
	}
	return n &^ (block - 1)
}

// Bounds gives the least and the greatest of one or more values. If any is NaN, ordered is false
// and the bounds mean nothing. A zero may have either sign.
func Bounds(values []float64) (least, greatest float64, ordered bool) {
	if inBlocks(len(values)) == 0 {
		return portableBounds(values)
	}
	least, greatest, unordered := boundsAVX2(values)
	return least, greatest, unordered == 0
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
	n := inBlocks(len(values))
	highs, lows, left := portableSplit(values[n:], coarse, fine)
	if n > 0 {
		moreHighs, moreLows, moreLeft := splitAVX2(values[:n], coarse, fine)
		highs, lows, left = highs+moreHighs, lows+moreLows, left|moreLeft
	}
	count := uint64(len(values))
	return int64(highs - count*math.Float64bits(coarse)), int64(lows - count*math.Float64bits(fine)), left<<1 == 0
}

func portableSplit(values []float64, coarse, fine float64) (highs, lows, left uint64) {
	for _, x := range values {
		first := x + coarse
		rest := x - (first - coarse)
		second := rest + fine
		highs += math.Float64bits(first)
		lows += math.Float64bits(second)
		left |= math.Float64bits(rest - (second - fine))
	}
	return highs, lows, left
}

// Sum gives the sum of fewer than 2^31 values, as high times 2^32 plus low.
func Sum(values []int64) (high int64, low uint64) {
	n := inBlocks(len(values))
	wrapped, halves := portableSum(values[n:])
	if n > 0 {
		moreWrapped, moreHalves := sumAVX2(values[:n])
		wrapped, halves = wrapped+moreWrapped, halves+moreHalves
	}
	high = int64(halves) - int64(len(values))<<31
	return high, wrapped - uint64(high)<<32
}

// portableSum gives the sum modulo 2^64, and that of the high halves, each plus 2^31.
func portableSum(values []int64) (wrapped, halves uint64) {
	for _, v := range values {
		wrapped += uint64(v)
		halves += (uint64(v) ^ 1<<63) >> 32
	}
	return wrapped, halves
}
