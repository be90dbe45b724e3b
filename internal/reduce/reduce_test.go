package reduce

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestVectorLoopsEqualTheirTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		floats, integers, total := make([]float64, 1+r.IntN(70)), []int64{}, new(big.Int)
		for i := range floats {
			floats[i], integers = r.NormFloat64(), append(integers, int64(r.Uint64()))
			total.Add(total, big.NewInt(integers[i]))
		}
		floats[r.IntN(len(floats))] = []float64{0, 1e-40, math.NaN(), math.Inf(-1), 7}[r.IntN(5)]

		least, greatest, ordered := Bounds(floats)
		if a, b, c := portableBounds(floats); c != ordered || ordered && (a != least || b != greatest) {
			t.Fatalf("the bounds of %v are %v, %v, %v", floats, least, greatest, ordered)
		}

		const coarse, fine = 0x1.8p6, 0x1.8p-45
		high, low, exact := Split(floats, coarse, fine)
		highs, lows, left := portableSplit(floats, coarse, fine)
		if n := uint64(len(floats)); exact != (left<<1 == 0) ||
			exact && (uint64(high)+n*math.Float64bits(coarse) != highs || uint64(low)+n*math.Float64bits(fine) != lows) {
			t.Fatalf("%v splits into %v, %v, %v", floats, high, low, exact)
		}

		upper, lower := Sum(integers)
		if got := new(big.Int).Lsh(big.NewInt(upper), 32); got.Add(got, new(big.Int).SetUint64(lower)).Cmp(total) != 0 {
			t.Fatalf("the sum of %v is %v, want %v", integers, got, total)
		}
	}
}
