//go:build !amd64 || purego

package reduce

const vectorized = false

var (
	boundsAVX2 func([]float64) (least, greatest float64, unordered uint32)
	splitAVX2  = portableSplit
	sumAVX2    = portableSum
)
