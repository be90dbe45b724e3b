//go:build !purego

package exact

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

//go:generate go run -modfile=../simd/generate.mod generate.go -out loop_amd64.s -stubs loop_amd64.go -pkg exact

// addFloats is [nearFloats] for one or more values that arrive.
func addFloats(sums []sum, groups []int32, values []float64) int {
	if !cpu.X86.HasBMI2 {
		return nearFloats(sums, int64(Add), groups, values)
	}
	return addFloatsBMI2((*[4]uint64)(unsafe.Pointer(unsafe.SliceData(sums))), len(sums), groups, values[:len(groups)])
}
