// Package simd holds the few loops that gain from vector instructions. Whole blocks of rows go to
// AVX2 where the machine has it, and a portable twin takes the rest. The build tag purego leaves
// out the assembly.
package simd

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

//go:generate go run -modfile=generate.mod generate.go -out loops_amd64.s -stubs loops_amd64.go -pkg simd

// Number is an element that the loops accept.
type Number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Between sets out[i] to whether low <= values[i] <= high, or to the opposite if outside is set.
func Between[T Number](out []bool, values []T, low, high T, outside bool) {
	out = out[:len(values)]
	done := betweenBlocks(out, values, low, high, outside)
	between(out[done:], values[done:], low, high, outside)
}

func between[T Number](out []bool, values []T, low, high T, outside bool) {
	out = out[:len(values)]
	for i, v := range values {
		out[i] = Bit(v >= low)&Bit(v <= high) != Bit(outside)
	}
}

// Operation is an arithmetic operator.
type Operation uint8

// The operations.
const (
	Add Operation = iota
	Subtract
	Multiply
	Divide
)

// Arithmetic sets out[i] to a[i] op b[i].
func Arithmetic[T float32 | float64](op Operation, out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	done := arithmeticBlocks(op, out, a, b)
	arithmetic(op, out[done:], a[done:], b[done:])
}

func arithmetic[T float32 | float64](op Operation, out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case Add:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case Subtract:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case Multiply:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	case Divide:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	}
}

// Positions writes the positions of the true marks to the start of out, which is as long as marks,
// and gives their number.
func Positions(out []int32, marks []bool) int {
	out = out[:len(marks)]
	done, n := positionBlocks(out, marks)
	return n + positions(out[n:], marks[done:], int32(done))
}

func positions(out []int32, marks []bool, first int32) (n int) {
	bytes, i := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(marks))), len(marks)), 0
	for ; i+8 <= len(bytes); i += 8 {
		mask := Pack(bytes[i:])
		to, from, base := (*[8]int32)(out[n:]), &setBits[mask], first+int32(i)
		to[0], to[1], to[2], to[3] = base+int32(from[0]), base+int32(from[1]), base+int32(from[2]), base+int32(from[3])
		to[4], to[5], to[6], to[7] = base+int32(from[4]), base+int32(from[5]), base+int32(from[6]), base+int32(from[7])
		n += bits.OnesCount8(mask)
	}
	for ; i < len(bytes); i++ {
		out[n] = first + int32(i)
		n += int(bytes[i])
	}
	return n
}

// setBits lists the set bits of each byte.
var setBits = func() (table [256][8]uint8) {
	for mask := range table {
		for i, rest := 0, uint8(mask); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[mask][i] = uint8(bits.TrailingZeros8(rest))
		}
	}
	return table
}()

// Pack turns the first eight marks, each 0 or 1, into the bits of a byte.
func Pack(marks []byte) byte {
	return byte(binary.LittleEndian.Uint64(marks) * 0x0102040810204080 >> 56)
}

// Bit gives 1 for true, without a branch.
func Bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
