//go:build ignore

// This program writes the AVX2 loops.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	bounds()
	split()
	sum()
	Generate()
}

// values gives the start of the parameter of that name, and the start of its last block of eight.
func values() (next, last Register) {
	next, last = Load(Param("values").Base(), GP64()), Load(Param("values").Len(), GP64())
	LEAQ(Mem{Base: next, Index: last, Scale: 8, Disp: -64}, last)
	return next, last
}

// eachBlock calls body on both halves of each block. If the length is no multiple of eight, the
// last block overlaps the one before.
func eachBlock(next, last Register, body func(half int, x VecVirtual)) {
	Label("loop")
	CMPQ(next, last)
	CMOVQHI(last, next)
	for half := range 2 {
		x := YMM()
		VMOVUPD(Mem{Base: next, Disp: 32 * half}, x)
		body(half, x)
	}
	CMPQ(next, last)
	LEAQ(Mem{Base: next, Disp: 64}, next)
	JB(LabelRef("loop"))
}

func zeroed() VecVirtual {
	y := YMM()
	VPXOR(y, y, y)
	return y
}

func broadcast(parameter string) VecVirtual {
	y := YMM()
	VBROADCASTSD(Load(Param(parameter), XMM()), y)
	return y
}

// fold combines the four lanes of y in its lowest.
func fold(y VecVirtual, combine func(...Op)) Register {
	other := XMM()
	VEXTRACTF128(U8(1), y, other)
	combine(other, y.AsX(), y.AsX())
	VPERMILPD(U8(1), y.AsX(), other)
	combine(other, y.AsX(), y.AsX())
	return y.AsX()
}

func storeWord(y VecVirtual, combine func(...Op), result string) {
	word := GP64()
	VMOVQ(fold(y, combine), word)
	Store(word, Return(result))
}

func bounds() {
	TEXT("boundsAVX2", NOSPLIT, "func(values []float64) (least, greatest float64, unordered uint32)")
	Pragma("noescape")
	next, last := values()
	least, greatest, nans := [2]VecVirtual{YMM(), YMM()}, [2]VecVirtual{YMM(), YMM()}, zeroed()
	for _, y := range append(least[:], greatest[:]...) {
		VMOVUPD(Mem{Base: next}, y)
	}
	eachBlock(next, last, func(half int, x VecVirtual) {
		const unordered = 3
		VMINPD(x, least[half], least[half])
		VMAXPD(x, greatest[half], greatest[half])
		VCMPPD(U8(unordered), x, x, x)
		VPOR(x, nans, nans)
	})
	VMINPD(least[1], least[0], least[0])
	VMAXPD(greatest[1], greatest[0], greatest[0])
	mask := GP32()
	VMOVMSKPD(nans, mask)
	low, high := fold(least[0], VMINPD), fold(greatest[0], VMAXPD)
	VZEROUPPER()
	Store(low, Return("least"))
	Store(high, Return("greatest"))
	Store(mask, Return("unordered"))
	RET()
}

func split() {
	TEXT("splitAVX2", NOSPLIT, "func(values []float64, coarse, fine float64) (highs, lows, left uint64)")
	Pragma("noescape")
	next, last := values()
	coarse, fine := broadcast("coarse"), broadcast("fine")
	highs, lows, left := zeroed(), zeroed(), zeroed()
	eachBlock(next, last, func(_ int, x VecVirtual) {
		for _, limb := range [][2]VecVirtual{{coarse, highs}, {fine, lows}} {
			rounded := YMM()
			VADDPD(limb[0], x, rounded)
			VPADDQ(rounded, limb[1], limb[1])
			VSUBPD(limb[0], rounded, rounded)
			VSUBPD(rounded, x, x)
		}
		VPOR(x, left, left)
	})
	storeWord(highs, VPADDQ, "highs")
	storeWord(lows, VPADDQ, "lows")
	storeWord(left, VORPD, "left")
	VZEROUPPER()
	RET()
}

func sum() {
	TEXT("sumAVX2", NOSPLIT, "func(values []int64) (wrapped, halves uint64)")
	Pragma("noescape")
	next, last := values()
	wrapped, halves, sign := zeroed(), zeroed(), zeroed()
	VPCMPEQQ(sign, sign, sign)
	VPSLLQ(U8(63), sign, sign)
	eachBlock(next, last, func(_ int, x VecVirtual) {
		VPADDQ(x, wrapped, wrapped)
		VPXOR(sign, x, x)
		VPSRLQ(U8(32), x, x)
		VPADDQ(x, halves, halves)
	})
	storeWord(wrapped, VPADDQ, "wrapped")
	storeWord(halves, VPADDQ, "halves")
	VZEROUPPER()
	RET()
}
