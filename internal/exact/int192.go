package exact

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// int192 is a signed integer in two's complement.
type int192 struct{ low, middle, high uint64 }

func fromInt64(i int64) int192 { return int192{uint64(i), uint64(i >> 63), uint64(i >> 63)} }

func (a int192) isZero() bool   { return a.low|a.middle|a.high == 0 }
func (a int192) negative() bool { return int64(a.high) < 0 }

func (a int192) plus(b int192) int192 {
	low, carry := bits.Add64(a.low, b.low, 0)
	middle, carry := bits.Add64(a.middle, b.middle, carry)
	high, _ := bits.Add64(a.high, b.high, carry)
	return int192{low, middle, high}
}

func (a int192) negatedIf(negate bool) int192 {
	if !negate {
		return a
	}
	return int192{^a.low, ^a.middle, ^a.high}.plus(int192{low: 1})
}

// length is the number of bits below the copies of the sign.
func (a int192) length() int {
	sign := uint64(int64(a.high) >> 63)
	switch {
	case a.high != sign:
		return 128 + bits.Len64(a.high^sign)
	case a.middle != sign:
		return 64 + bits.Len64(a.middle^sign)
	}
	return bits.Len64(a.low ^ sign)
}

func (a int192) trailingZeros() int {
	switch {
	case a.low != 0:
		return bits.TrailingZeros64(a.low)
	case a.middle != 0:
		return 64 + bits.TrailingZeros64(a.middle)
	}
	return 128 + bits.TrailingZeros64(a.high)
}

func (a int192) left(n int) int192 {
	for ; n >= 64; n -= 64 {
		a = int192{0, a.low, a.middle}
	}
	s := uint(n) & 63
	return int192{a.low << s, a.middle<<s | a.low>>1>>(63-s), a.high<<s | a.middle>>1>>(63-s)}
}

func (a int192) right(n int) int192 {
	for ; n >= 64; n -= 64 {
		a = int192{a.middle, a.high, uint64(int64(a.high) >> 63)}
	}
	s := uint(n) & 63
	return int192{a.low>>s | a.middle<<1<<(63-s), a.middle>>s | a.high<<1<<(63-s), uint64(int64(a.high) >> s)}
}

func (a int192) toBig(z *big.Int) *big.Int {
	size := a.negatedIf(a.negative())
	var bytes [24]byte
	binary.BigEndian.PutUint64(bytes[0:], size.high)
	binary.BigEndian.PutUint64(bytes[8:], size.middle)
	binary.BigEndian.PutUint64(bytes[16:], size.low)
	if z.SetBytes(bytes[:]); a.negative() {
		z.Neg(z)
	}
	return z
}

// fromBig converts a number of fewer than 192 bits.
func fromBig(z *big.Int) int192 {
	var bytes [24]byte
	z.FillBytes(bytes[:])
	size := int192{binary.BigEndian.Uint64(bytes[16:]), binary.BigEndian.Uint64(bytes[8:]), binary.BigEndian.Uint64(bytes[0:])}
	return size.negatedIf(z.Sign() < 0)
}
