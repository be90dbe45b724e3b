//go:build ignore

// This program writes loops_amd64.s and its declarations.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type instruction = func(a, b, out operand.Op)

func main() {
	build.ConstraintExpr("!purego")
	between("Int64", "int64", 8, integersOutside(build.VPCMPGTQ))
	between("Int32", "int32", 4, integersOutside(build.VPCMPGTD))
	between("Float64", "float64", 8, floatsOutside(build.VCMPPD))
	between("Float32", "float32", 4, floatsOutside(build.VCMPPS))
	arithmetic("add", func(a, b, out operand.Op) { build.VADDPD(a, b, out) })
	arithmetic("subtract", func(a, b, out operand.Op) { build.VSUBPD(a, b, out) })
	arithmetic("multiply", func(a, b, out operand.Op) { build.VMULPD(a, b, out) })
	arithmetic("divide", func(a, b, out operand.Op) { build.VDIVPD(a, b, out) })
	positions()
	build.Generate()
}

func function(name, signature string) {
	build.TEXT(name+"AVX2", build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func base(slice string) reg.Register { return build.Load(build.Param(slice).Base(), build.GP64()) }

// loop runs body for each block of a slice whose length is a multiple of the block, and not zero.
func loop(slice string, block uint8, body func(i reg.Register)) {
	n, i := build.Load(build.Param(slice).Len(), build.GP64()), build.GP64()
	build.XORQ(i, i)
	build.Label("next")
	body(i)
	build.ADDQ(operand.U8(block), i)
	build.CMPQ(i, n)
	build.JB(operand.LabelRef("next"))
	build.VZEROUPPER()
}

// outside sets each lane of two registers, one if x is below low and the other if it is above high.
type outside = func(x, low, high, below, above operand.Op)

func integersOutside(greater func(...operand.Op)) outside {
	return func(x, low, high, below, above operand.Op) {
		greater(x, low, below)
		greater(high, x, above)
	}
}

func floatsOutside(compare func(...operand.Op)) outside {
	const notLessOrEqual = 0x16 // true for NaN
	return func(x, low, high, below, above operand.Op) {
		compare(operand.U8(notLessOrEqual), x, low, below)
		compare(operand.U8(notLessOrEqual), high, x, above)
	}
}

func between(name, element string, width uint8, test outside) {
	function("between"+name, "func(out []bool, values []"+element+", bounds *[2]"+element+", flip uint32)")
	out, values := base("out"), base("values")
	bounds, flip := build.Load(build.Param("bounds"), build.GP64()), build.Load(build.Param("flip"), build.GP32())
	broadcast, signs := build.VPBROADCASTQ, build.VMOVMSKPD
	if width == 4 {
		broadcast, signs = build.VPBROADCASTD, build.VMOVMSKPS
	}
	low, high := build.YMM(), build.YMM()
	broadcast(operand.Mem{Base: bounds}, low)
	broadcast(operand.Mem{Base: bounds, Disp: int(width)}, high)
	lanes := 32 / int(width)
	loop("values", 16, func(i reg.Register) {
		for first := 0; first < 16; first += lanes {
			x, below, above, bits := build.YMM(), build.YMM(), build.YMM(), build.GP32()
			build.VMOVDQU(operand.Mem{Base: values, Index: i, Scale: width, Disp: first * int(width)}, x)
			test(x, low, high, below, above)
			build.VPOR(below, above, x)
			signs(x, bits)
			for lane := 0; lane < lanes; lane += 4 {
				// The multiplication moves each of four bits to the bottom of a byte.
				marks := build.GP32()
				build.MOVL(bits, marks)
				if lane > 0 {
					build.SHRL(operand.U8(4), marks)
				} else if lanes > 4 {
					build.ANDL(operand.U8(15), marks)
				}
				build.IMUL3L(operand.U32(0x00204081), marks, marks)
				build.ANDL(operand.U32(0x01010101), marks)
				build.XORL(flip, marks)
				build.MOVL(marks, operand.Mem{Base: out, Index: i, Scale: 1, Disp: first + lane})
			}
		}
	})
	build.RET()
}

func arithmetic(name string, op instruction) {
	function(name, "func(out, a, b []float64)")
	out, a, b := base("out"), base("a"), base("b")
	loop("out", 16, func(i reg.Register) {
		for at := 0; at < 128; at += 32 {
			x := build.YMM()
			build.VMOVUPD(operand.Mem{Base: a, Index: i, Scale: 8, Disp: at}, x)
			op(operand.Mem{Base: b, Index: i, Scale: 8, Disp: at}, x, x)
			build.VMOVUPD(x, operand.Mem{Base: out, Index: i, Scale: 8, Disp: at})
		}
	})
	build.RET()
}

func positions() {
	function("positions", "func(out []int32, marks []bool, table *[256][8]uint8) int")
	out, marks, table := base("out"), base("marks"), build.Load(build.Param("table"), build.GP64())
	n, first, eight, scratch := build.GP64(), build.YMM(), build.YMM(), build.GP64()
	build.XORQ(n, n)
	build.VPXOR(first, first, first)
	build.MOVQ(operand.U32(8), scratch)
	build.VMOVQ(scratch, eight.AsX())
	build.VPBROADCASTD(eight.AsX(), eight)
	loop("marks", 16, func(i reg.Register) {
		bytes, bits := build.XMM(), build.GP32()
		build.VMOVDQU(operand.Mem{Base: marks, Index: i, Scale: 1}, bytes)
		build.VPSLLW(operand.U8(7), bytes, bytes)
		build.VPMOVMSKB(bytes, bits)
		for half := range 2 {
			mask, rows := build.GP64(), build.YMM()
			if half > 0 {
				build.SHRL(operand.U8(8), bits)
			}
			build.MOVBQZX(bits.As8(), mask)
			build.VPMOVZXBD(operand.Mem{Base: table, Index: mask, Scale: 8}, rows)
			build.VPADDD(first, rows, rows)
			build.VMOVDQU(rows, operand.Mem{Base: out, Index: n, Scale: 4})
			build.POPCNTQ(mask, mask)
			build.ADDQ(mask, n)
			build.VPADDD(eight, first, first)
		}
	})
	build.Store(n, build.ReturnIndex(0))
	build.RET()
}
