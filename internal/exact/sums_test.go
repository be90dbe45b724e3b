package exact_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sortless/sortless/internal/exact"
)

func quotient(values []float64, divisor int) float64 {
	total, special := new(big.Float).SetPrec(2200), 0.0
	for _, f := range values {
		if f-f != 0 {
			special += f
		} else {
			total.Add(total, big.NewFloat(f))
		}
	}
	if special != special {
		return exact.NaN
	}
	ratio, _ := total.Rat(nil)
	f, _ := ratio.Quo(ratio, big.NewRat(int64(divisor), 1)).Float64()
	if special != 0 {
		return special
	}
	return f + 0
}

func drawFloat(r *rand.Rand, style int) float64 {
	switch style {
	case 0:
		return r.Float64() * 1000
	case 1:
		return math.Ldexp(r.NormFloat64(), r.IntN(200)-100)
	case 2:
		return math.Float64frombits(r.Uint64())
	case 3:
		return float64(r.IntN(9)-4) * math.SmallestNonzeroFloat64
	case 4:
		return math.Ldexp(float64(r.IntN(5)-2), r.IntN(3)*53)
	case 5:
		return math.MaxFloat64 * float64(r.IntN(3)-1) / float64(1+r.IntN(2))
	case 6:
		return math.Ldexp(r.NormFloat64(), -1020)
	}
	if r.IntN(30) == 0 {
		return []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}[r.IntN(4)]
	}
	return drawFloat(r, r.IntN(7))
}

func TestFloatsRoundOnceAfterAnyHistory(t *testing.T) {
	for seed := range uint64(800) {
		r := rand.New(rand.NewPCG(seed, 1))
		var sums exact.Sums
		var present []float64
		sums.Grow(1)
		for range 20 {
			values := make([]float64, r.IntN(40))
			for i := range values {
				values[i] = drawFloat(r, int(seed%8))
			}
			switch r.IntN(5) {
			case 0:
				sums.Floats(exact.Add, make([]int32, len(values)), values)
			case 1:
				sums.FloatRange(0, values)
			case 2:
				var other exact.Sums
				other.Grow(2)
				other.FloatRange(1, values)
				sums.Merge([]int32{0}, &other, []int32{1})
			default:
				r.Shuffle(len(present), func(i, j int) { present[i], present[j] = present[j], present[i] })
				n := min(len(present), 2*len(values))
				sums.Floats(exact.Remove, make([]int32, n), present)
				present, values = present[n:], nil
			}
			present = append(present, values...)
			if sums.Count(0) != int64(len(present)) {
				t.Fatalf("seed %d: count %d, want %d", seed, sums.Count(0), len(present))
			}
			for _, divisor := range []int{1, max(len(present), 2)} {
				if got, want := sums.Quotient(0, uint64(divisor)), quotient(present, divisor); math.Float64bits(got) != math.Float64bits(want) {
					t.Fatalf("seed %d: sum of %v over %d is %v, want %v", seed, present, divisor, got, want)
				}
			}
		}
	}
}

func TestIntegersAtTheirLimits(t *testing.T) {
	checkIntegers(t, []int64{math.MinInt64, math.MinInt64, -1, 5, math.MaxInt64}, "-9223372036854775805")
	checkIntegers(t, []uint64{math.MaxUint64, math.MaxUint64, 2}, "36893488147419103232")
	checkIntegers(t, []int8{-128, -128, 127}, "-129")
	checkIntegers(t, []uint32{math.MaxUint32, 1}, "4294967296")
}

func checkIntegers[T int8 | uint32 | int64 | uint64](t *testing.T, values []T, want string) {
	var sums exact.Sums
	sums.Grow(3)
	exact.IntegerRange(&sums, 0, values)
	exact.Integers(&sums, exact.Add, slices.Repeat([]int32{1}, 2*len(values)), slices.Repeat(values, 2))
	exact.Integers(&sums, exact.Remove, slices.Repeat([]int32{1}, len(values)), values)
	exact.IntegerRange(&sums, 2, values[1:])
	var other exact.Sums
	other.Grow(1)
	exact.IntegerRange(&other, 0, values[:1])
	sums.Merge([]int32{2}, &other, []int32{0})
	for group := range int32(3) {
		if got, fits := sums.Integer(group); !fits || got.BigInt().String() != want {
			t.Errorf("group %d: the sum of %v is %v, want %s", group, values, got.BigInt(), want)
		}
	}
}

func TestOrdinaryFloatsCostFourWords(t *testing.T) {
	const groups = 1000
	r := rand.New(rand.NewPCG(1, 1))
	var sums exact.Sums
	sums.Grow(groups)
	for range 100 * groups {
		sums.Floats(exact.Add, []int32{r.Int32N(groups)}, []float64{math.Exp(4 * r.NormFloat64())})
	}
	if size := sums.Size(); size > 33*groups {
		t.Errorf("%d groups take %d bytes", groups, size)
	}
}

func TestIntegersMayFollowAMerge(t *testing.T) {
	var ours, theirs exact.Sums
	group := []int32{0}
	ours.Grow(1)
	theirs.Grow(1)
	exact.Integers(&ours, exact.Add, group, []int64{0})
	exact.Integers(&theirs, exact.Add, group, []int64{5})
	ours.Merge(group, &theirs, group)
	exact.Integers(&ours, exact.Add, group, []int64{2})
	if total, fits := ours.Integer(0); !fits || total.LowBits() != 7 {
		t.Errorf("the sum is %v", total)
	}
}
