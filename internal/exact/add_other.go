//go:build !amd64 || purego

package exact

func addFloats(sums []sum, groups []int32, values []float64) int {
	return nearFloats(sums, int64(Add), groups, values)
}
