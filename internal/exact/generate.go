//go:build ignore

// This program writes the amd64 twin of addFloats.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These follow sums.go.
const (
	exponentMask = 1<<13 - 1
	bias         = 1 << 12
	oneTerm      = 1 << 14
	slack        = 36
)

func main() {
	ConstraintExpr("!purego")
	TEXT("addFloatsBMI2", NOSPLIT, "func(sums *[4]uint64, count int, groups []int32, values []float64) int")
	Pragma("noescape")
	sums, count := Load(Param("sums"), GP64()), Load(Param("count"), GP64())
	groups, n, values := Load(Param("groups").Base(), GP64()), Load(Param("groups").Len(), GP64()), Load(Param("values").Base(), GP64())
	i, fraction := GP64(), GP64()
	sum, word, shift, state, scratch, low := GP64(), GP64(), GP64(), GP64(), GP64(), GP64()
	field := func(number int) Mem { return Mem{Base: sum, Disp: 8 * number} }
	XORQ(i, i)
	MOVQ(U64(1<<52-1), fraction)

	Label("loop")
	MOVL(Mem{Base: groups, Index: i, Scale: 4}, sum.As32())
	CMPQ(sum, count)
	JAE(LabelRef("done"))
	SHLQ(U8(5), sum)
	ADDQ(sums, sum)
	MOVQ(Mem{Base: values, Index: i, Scale: 8}, word)
	MOVQ(field(3), state)
	RORXQ(U8(52), word, shift)
	ANDL(U32(0x7ff), shift.As32())
	LEAQ(Mem{Base: shift, Disp: -1}, scratch)
	CMPQ(scratch, U32(0x7fe))
	JAE(LabelRef("unusual"))
	ADDQ(U32(bias-1075), shift)
	MOVL(state.As32(), scratch.As32())
	ANDL(U32(exponentMask), scratch.As32())
	JZ(LabelRef("first"))

	Label("started")
	SUBQ(scratch, shift)
	CMPQ(shift, U8(63))
	JA(LabelRef("done"))
	MOVQ(word, scratch)
	ANDQ(fraction, scratch)
	LEAQ(Mem{Base: scratch, Index: fraction, Scale: 1, Disp: 1}, scratch)
	SARQ(U8(63), word)
	XORQ(word, scratch)
	SUBQ(word, scratch)
	SHLXQ(shift, scratch, low)
	SARQ(U8(1), scratch)
	NOTQ(shift)
	SARXQ(shift, scratch, scratch)
	ADDQ(low, field(0))
	ADCQ(scratch, field(1))
	ADCQ(word, field(2))

	Label("counted")
	ADDQ(U32(oneTerm), state)
	MOVQ(state, field(3))
	INCQ(i)
	CMPQ(i, n)
	JB(LabelRef("loop"))

	Label("done")
	Store(i, ReturnIndex(0))
	RET()

	Label("first")
	LEAQ(Mem{Base: shift, Disp: -slack}, scratch)
	ORQ(scratch, state)
	JMP(LabelRef("started"))

	Label("unusual")
	SHLQ(U8(1), word)
	JZ(LabelRef("counted"))
	JMP(LabelRef("done"))
	Generate()
}
