package exact

import "math/bits"

// uint256 has its lowest word first.
type uint256 [4]uint64

// Spread gives (n·Σx² − (Σx)²) / divisor for a group of n terms, from their sum and the sum of their
// squares, if that needs no more than 255 bits. The divisor is positive.
func Spread(sums, squares *Sums, group int32, divisor uint64) (_ Ratio, ok bool) {
	s, q := &sums.sums[group], &squares.sums[group]
	if (s.state|q.state)&hasExcess != 0 {
		return Ratio{}, false
	}
	var total, square uint256
	total.addProduct(q.int192, uint64(sums.Count(group)), 0)
	exponent := q.exponent()
	if !s.isZero() {
		zeros := s.trailingZeros()
		size := s.negatedIf(s.negative()).right(zeros)
		// The square is at most the total, so it fits wherever that does.
		gap := 2*(s.exponent()+zeros) - exponent
		if size.high != 0 || q.length()+bits.Len64(uint64(sums.Count(group)))+max(-gap, 0) > 255 {
			return Ratio{}, false
		}
		square.addProduct(size, size.low, 0)
		square.addProduct(size, size.middle, 1)
		if gap < 0 {
			total.shift(-gap)
			exponent += gap
		} else {
			square.shift(gap)
		}
	}
	var borrow uint64
	for i := range total {
		total[i], borrow = bits.Sub64(total[i], square[i], borrow)
	}
	if total[3] == 0 && total[2]>>63 == 0 {
		return int192{total[0], total[1], total[2]}.over(exponent, divisor), true
	}
	return int192{total[1] | min(total[0], 1), total[2], total[3]}.over(exponent+64, divisor), true
}

// addProduct adds a, which is not negative, times b, shifted by some words.
func (z *uint256) addProduct(a int192, b uint64, words int) {
	var carry uint64
	factors := uint256{a.low, a.middle, a.high}
	for i := words; i < len(z); i++ {
		high, low := bits.Mul64(factors[i-words], b)
		low, first := bits.Add64(low, carry, 0)
		low, second := bits.Add64(low, z[i], 0)
		z[i], carry = low, high+first+second
	}
}

func (z *uint256) shift(n int) {
	for ; n >= 64; n -= 64 {
		*z = uint256{0, z[0], z[1], z[2]}
	}
	s := uint(n) & 63
	*z = uint256{z[0] << s, z[1]<<s | z[0]>>1>>(63-s), z[2]<<s | z[1]>>1>>(63-s), z[3]<<s | z[2]>>1>>(63-s)}
}
