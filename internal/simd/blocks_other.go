//go:build !amd64 || purego

package simd

func betweenBlocks[T Number]([]bool, []T, T, T, bool) int { return 0 }

func arithmeticBlocks[T float32 | float64](Operation, []T, []T, []T) int { return 0 }

func positionBlocks([]int32, []bool) (done, n int) { return 0, 0 }
