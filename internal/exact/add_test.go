package exact

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAddFloatsEqualsItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		ours, twins, groups, values := make([]sum, 5), make([]sum, 5), make([]int32, 1+r.IntN(30)), []float64{}
		for i := range groups {
			groups[i], values = r.Int32N(5), append(values, math.Ldexp(r.NormFloat64(), r.IntN(30)))
		}
		values[r.IntN(len(values))] = []float64{0, math.Copysign(0, -1), 5e-324, math.NaN(), math.Inf(-1), 1e300, 1}[r.IntN(7)]
		if n, m := addFloats(ours, groups, values), nearFloats(twins, int64(Add), groups, values); n != m || !slices.Equal(ours, twins) {
			t.Fatalf("%v in %v: %d values give %v, and %d give %v", values, groups, n, ours, m, twins)
		}
	}
}
