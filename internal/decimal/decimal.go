// Package decimal does exact arithmetic on the unscaled digits of 128-bit decimals. A false result
// says that the answer has more than 38 digits.
package decimal

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// Num is a signed 128-bit integer.
type Num = decimal128.Num

// MaxDigits is the precision of the widest decimal.
const MaxDigits = 38

// Rounding says where a quotient that is not whole goes.
type Rounding uint8

// The roundings.
const (
	HalfAway Rounding = iota // to the nearest, and away from zero at a tie
	TowardZero
	Floor
	Ceiling
)

// Pow10 gives 10 to a power from 0 to 38.
func Pow10(n int) Num { return decimal128.GetScaleMultiplier(n) }

// Fits reports whether a has at most that many digits.
func Fits(a Num, digits int) bool {
	a, limit := a.Abs(), Pow10(digits)
	_, borrow := bits.Sub64(a.LowBits(), limit.LowBits(), 0)
	_, borrow = bits.Sub64(uint64(a.HighBits()), uint64(limit.HighBits()), borrow)
	return borrow != 0
}

// Int64 narrows a, if it fits.
func Int64(a Num) (int64, bool) { return int64(a.LowBits()), a.HighBits() == int64(a.LowBits())>>63 }

// Add gives a + b.
func Add(a, b Num) (Num, bool) {
	sum := a.Add(b)
	if uint64(a.HighBits()+1)|uint64(b.HighBits()+1) <= 1 {
		return sum, true
	}
	return sum, (a.HighBits()^sum.HighBits())&(b.HighBits()^sum.HighBits()) >= 0 && Fits(sum, MaxDigits)
}

// Mul gives a * b.
func Mul(a, b Num) (Num, bool) {
	if x, y := int64(a.LowBits()), int64(b.LowBits()); a.HighBits() == x>>63 && b.HighBits() == y>>63 {
		high, low := bits.Mul64(uint64(x), uint64(y))
		return decimal128.New(int64(high)-x>>63&y-y>>63&x, low), true
	}
	negative := a.HighBits()^b.HighBits() < 0
	if a, b = a.Abs(), b.Abs(); b.HighBits() != 0 {
		a, b = b, a
	}
	high, low := bits.Mul64(a.LowBits(), b.LowBits())
	over, middle := bits.Mul64(uint64(a.HighBits()), b.LowBits())
	high, carry := bits.Add64(high, middle, 0)
	product := decimal128.New(int64(high), low)
	ok := b.HighBits() == 0 && over|carry|high>>63 == 0 && Fits(product, MaxDigits)
	if negative {
		product = product.Negate()
	}
	return product, ok
}

// MulShift gives a * b * 10^shift, rounded half away from zero. The shift is not positive.
func MulShift(a, b Num, shift int) (Num, bool) {
	if product, ok := Mul(a, b); ok {
		return Shift(product, shift, HalfAway)
	}
	return divBig(new(big.Int).Mul(a.BigInt(), b.BigInt()), big.NewInt(1), shift, HalfAway)
}

// Div gives a * 10^shift / b, rounded. The shift may be negative; b is not zero.
func Div(a, b Num, shift int, mode Rounding) (Num, bool) {
	x, xOK := scaleUp(a, max(shift, 0))
	y, yOK := scaleUp(b, max(-shift, 0))
	if y = y.Abs(); !xOK || !yOK || y.HighBits() != 0 {
		return divBig(a.BigInt(), b.BigInt(), shift, mode)
	}
	x, negative := x.Abs(), a.HighBits()^b.HighBits() < 0
	high, rest := bits.Div64(0, uint64(x.HighBits()), y.LowBits())
	low, rest := bits.Div64(rest, x.LowBits(), y.LowBits())
	quotient := decimal128.New(int64(high), low)
	if rest != 0 && mode.away(negative, rest >= y.LowBits()-rest) {
		quotient = quotient.Add(decimal128.FromU64(1))
	}
	if negative {
		quotient = quotient.Negate()
	}
	return quotient, Fits(quotient, MaxDigits)
}

// Rem gives the remainder of truncating division of a * 10^shift by b, or, if the shift is
// negative, of a by b * 10^-shift. b is not zero.
func Rem(a, b Num, shift int) Num {
	x, xOK := scaleUp(a, max(shift, 0))
	y, yOK := scaleUp(b, max(-shift, 0))
	p, pOK := Int64(x)
	q, qOK := Int64(y)
	if xOK && yOK && pOK && qOK {
		return decimal128.FromI64(p % q)
	}
	m, n := align(a.BigInt(), b.BigInt(), shift)
	return decimal128.FromBigInt(m.Rem(m, n))
}

// Shift gives a * 10^shift, rounded. The shift may be negative.
func Shift(a Num, shift int, mode Rounding) (Num, bool) {
	if shift >= 0 {
		return scaleUp(a, shift)
	}
	return Div(a, decimal128.FromU64(1), shift, mode)
}

// Float gives the float of the given width that is nearest to a / 10^scale.
func Float(a Num, scale, width int) float64 {
	if i, ok := Int64(a); ok && width == 64 && i >= -1<<53 && i <= 1<<53 && scale >= 0 && scale <= 22 {
		return float64(i) / math.Pow10(scale)
	}
	f, _ := strconv.ParseFloat(a.BigInt().String()+"e"+strconv.Itoa(-scale), width)
	return f
}

func scaleUp(a Num, shift int) (Num, bool) {
	switch {
	case shift == 0:
		return a, true
	case shift > MaxDigits:
		return a, a.Sign() == 0
	}
	return Mul(a, Pow10(shift))
}

func (mode Rounding) away(negative, halfOrMore bool) bool {
	return mode == HalfAway && halfOrMore || mode == Floor && negative || mode == Ceiling && !negative
}

func align(a, b *big.Int, shift int) (x, y *big.Int) {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(shift, -shift))), nil)
	if shift < 0 {
		return a, b.Mul(b, power)
	}
	return a.Mul(a, power), b
}

func divBig(a, b *big.Int, shift int, mode Rounding) (Num, bool) {
	sign := a.Sign() * b.Sign()
	a, b = align(a, b, shift)
	quotient, rest := a.QuoRem(a, b, new(big.Int))
	if rest.Sign() != 0 && mode.away(sign < 0, rest.Lsh(rest, 1).CmpAbs(b) >= 0) {
		quotient.Add(quotient, big.NewInt(int64(sign)))
	}
	if quotient.BitLen() > 127 {
		return Num{}, false
	}
	result := decimal128.FromBigInt(quotient)
	return result, Fits(result, MaxDigits)
}
