package exact

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
)

// NaN is the canonical NaN.
var NaN = column.CanonicalFloat(math.NaN())

// Integer gives a sum of integers or decimals, and whether it fits 128 bits.
func (s *Sums) Integer(group int32) (decimal128.Num, bool) {
	a := &s.sums[group]
	if a.state&(hasExcess|exponentMask) == bias || a.state == 0 {
		return decimal128.New(int64(a.middle), a.low), a.high == uint64(int64(a.middle)>>63)
	}
	var n Number
	s.Number(group, &n)
	if n.trim(); n.Mantissa.BitLen()+n.Exponent > 127 {
		return decimal128.Num{}, false
	}
	return decimal128.FromBigInt(n.Mantissa.Lsh(&n.Mantissa, uint(n.Exponent))), true
}

// Quotient gives a sum divided by a positive number, rounded once to the nearest float. It is NaN
// if a NaN or both infinities are among the terms, and never -0.0.
func (s *Sums) Quotient(group int32, divisor uint64) float64 {
	a := &s.sums[group]
	if a.state&hasExcess != 0 {
		var n, d Number
		if special := s.Number(group, &n); special != 0 {
			return special
		}
		d.Mantissa.SetUint64(divisor)
		return n.Over(&d).Float()
	}
	return a.over(a.exponent(), divisor).Float()
}

// over divides a times two to the exponent by a positive number.
func (a int192) over(exponent int, divisor uint64) Ratio {
	if a.isZero() {
		return Ratio{}
	}
	size := a.negatedIf(a.negative())
	length := size.length()
	size = size.left(192 - length)
	r := Ratio{negative: a.negative(), top: size.high, inexact: size.middle|size.low != 0, exponent: exponent + length - 64}
	if divisor != 1 {
		zeros := bits.LeadingZeros64(divisor)
		var remainder uint64
		r.top, remainder = bits.Div64(size.high>>1, size.high<<63|size.middle>>1, divisor<<zeros)
		r.inexact, r.exponent = remainder|size.middle&1|size.low != 0, r.exponent+zeros-63
	}
	return r
}

// Number sets n to the sum of the finite terms. It returns what the others make of the whole: NaN,
// an infinity, or 0 if there are none.
func (s *Sums) Number(group int32, n *Number) (special float64) {
	a := &s.sums[group]
	a.toBig(&n.Mantissa)
	n.Exponent = a.exponent()
	if a.state&hasExcess == 0 {
		return 0
	}
	e := s.excess[group]
	n.add(&e.Mantissa, e.Exponent, new(big.Int))
	switch {
	case e.nans > 0 || e.positiveInfinities > 0 && e.negativeInfinities > 0:
		return NaN
	case e.positiveInfinities > 0:
		return math.Inf(1)
	case e.negativeInfinities > 0:
		return math.Inf(-1)
	}
	return 0
}

// Number is Mantissa times two to the Exponent.
type Number struct {
	Mantissa big.Int
	Exponent int
	spare    [3]big.Int
}

func (n *Number) add(mantissa *big.Int, exponent int, scratch *big.Int) {
	switch {
	case mantissa.Sign() == 0:
		return
	case n.Mantissa.Sign() == 0:
		n.Exponent = exponent
	case exponent < n.Exponent:
		n.Mantissa.Lsh(&n.Mantissa, uint(n.Exponent-exponent))
		n.Exponent = exponent
	}
	n.Mantissa.Add(&n.Mantissa, scratch.Lsh(mantissa, uint(exponent-n.Exponent)))
}

func (n *Number) trim() {
	zeros := n.Mantissa.TrailingZeroBits()
	if n.Exponent += int(zeros); n.Mantissa.Rsh(&n.Mantissa, zeros).Sign() == 0 {
		n.Exponent = 0
	}
}

// Subtract takes m from n, and changes m.
func (n *Number) Subtract(m *Number) { n.add(m.Mantissa.Neg(&m.Mantissa), m.Exponent, &n.spare[0]) }

// Multiply multiplies n by m, which may be n.
func (n *Number) Multiply(m *Number) {
	n.Mantissa.Set(n.spare[0].Mul(&n.Mantissa, &m.Mantissa))
	n.Exponent += m.Exponent
}

// Over divides n by d, which is not zero.
func (n *Number) Over(d *Number) Ratio {
	if n.Mantissa.Sign() == 0 {
		return Ratio{}
	}
	shift := 63 + d.Mantissa.BitLen() - n.Mantissa.BitLen()
	dividend, divisor := &n.Mantissa, &d.Mantissa
	if shift >= 0 {
		dividend = n.spare[0].Lsh(dividend, uint(shift))
	} else {
		divisor = n.spare[0].Lsh(divisor, uint(-shift))
	}
	quotient, remainder := n.spare[1].QuoRem(dividend, divisor, &n.spare[2])
	negative := quotient.Sign() < 0
	return Ratio{quotient.Abs(quotient).Uint64(), n.Exponent - d.Exponent - shift, negative, remainder.Sign() != 0}
}

// Ratio is the first 62 or more bits of a quotient, which is enough to round it.
type Ratio struct {
	top               uint64
	exponent          int
	negative, inexact bool
}

// Float rounds to the nearest float, ties to even. It never gives -0.0.
func (r Ratio) Float() float64 {
	if r.top == 0 {
		return 0
	}
	zeros := bits.LeadingZeros64(r.top)
	top, field := r.top<<zeros, r.exponent-zeros+63+1023
	if r.inexact {
		top |= 1
	}
	dropped := uint(11)
	if field < 1 {
		if dropped, field = dropped+uint(1-field), 1; dropped > 64 {
			return 0
		}
	}
	word := uint64(min(field, 0x7ff)-1)<<52 + top>>dropped
	_, up := bits.Add64(top<<(64-dropped), 1<<63-1, word&1)
	word = min(word+up, 0x7ff<<52)
	if r.negative && word != 0 {
		word |= 1 << 63
	}
	return math.Float64frombits(word)
}

// Sqrt gives the square root of the ratio once that is rounded to 53 bits, even where the ratio
// itself is out of a float's range.
func (r Ratio) Sqrt() float64 {
	half := r.exponent / 2
	r.exponent -= 2 * half
	return math.Ldexp(math.Sqrt(r.Float()), half)
}
