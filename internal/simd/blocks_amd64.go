//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// blocks gives how many of n rows the assembly takes. It needs at least one block of 16.
func blocks(n int) int {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasPOPCNT {
		return 0
	}
	return n &^ 15
}

func betweenBlocks[T Number](out []bool, values []T, low, high T, outside bool) int {
	n, flip := blocks(len(values)), 0x01010101*uint32(Bit(!outside))
	if n == 0 {
		return 0
	}
	switch values := any(values[:n]).(type) {
	case []int32:
		betweenInt32AVX2(out, values, &[2]int32{int32(low), int32(high)}, flip)
	case []int64:
		betweenInt64AVX2(out, values, &[2]int64{int64(low), int64(high)}, flip)
	case []float32:
		betweenFloat32AVX2(out, values, &[2]float32{float32(low), float32(high)}, flip)
	case []float64:
		betweenFloat64AVX2(out, values, &[2]float64{float64(low), float64(high)}, flip)
	default:
		return 0
	}
	return n
}

func arithmeticBlocks[T float32 | float64](op Operation, out, a, b []T) int {
	n := blocks(len(out))
	results, ok := any(out[:n]).([]float64)
	if !ok || n == 0 {
		return 0
	}
	switch x, y := any(a).([]float64), any(b).([]float64); op {
	case Add:
		addAVX2(results, x, y)
	case Subtract:
		subtractAVX2(results, x, y)
	case Multiply:
		multiplyAVX2(results, x, y)
	case Divide:
		divideAVX2(results, x, y)
	}
	return n
}

func positionBlocks(out []int32, marks []bool) (done, n int) {
	if done = blocks(len(marks)); done > 0 {
		n = positionsAVX2(out, marks[:done], &setBits)
	}
	return done, n
}
