package monotone

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Each function rises from low to high.
var functions = []struct {
	name         string
	f, reference func(float64) float64
	low, high    float64
}{
	{"Log", Log, math.Log, 1e-300, math.MaxFloat64},
	{"Log2", Log2, func(x float64) float64 { return math.Log(x) / math.Ln2 }, 1e-300, math.MaxFloat64},
	{"Log10", Log10, func(x float64) float64 { return math.Log(x) / math.Ln10 }, 1e-300, math.MaxFloat64},
	{"Exp", Exp, math.Exp, -700, 700},
	{"Cbrt", Cbrt, math.Cbrt, -1e300, 1e300},
	{"Sinh", Sinh, math.Sinh, -700, 700},
	{"Cosh", Cosh, math.Cosh, 0, 700},
	{"Tanh", Tanh, math.Tanh, -1e300, 1e300},
	{"Atan", Atan, math.Atan, -1e300, 1e300},
	{"Asin", Asin, func(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }, -1, 1},
	{"-Acos", func(x float64) float64 { return -Acos(x) }, func(x float64) float64 { return -math.Atan2(math.Sqrt((1-x)*(1+x)), x) }, -1, 1},
	{"x^3", func(x float64) float64 { return Pow(x, 3) }, func(x float64) float64 { return x * x * x }, -1e100, 1e100},
	{"x^0.01", func(x float64) float64 { return Pow(x, 0.01) }, func(x float64) float64 { return math.Pow(x, 0.01) }, 1e-30, 1e30},
	{"2^x", func(x float64) float64 { return Pow(2, x) }, math.Exp2, -1000, 1000},
}

func TestNeighboursStayInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	starts := []float64{0, tiny, 2 * tiny, 0x1p-5, 0.5, 1, 2, math.Sqrt2, math.Sqrt2 / 2, oneSided, 1 / tiny, 0.42734465809028366}
	for k := range 200 {
		starts = append(starts, float64(k)*math.Ln2/pieces, float64(k)/pieces, float64(2*k+1)/256)
	}
	for range 600 {
		starts = append(starts, r.Float64()*2, math.Exp(r.NormFloat64()*15))
	}
	for _, c := range functions {
		for _, start := range starts {
			for _, x := range []float64{start, -start} {
				for range 16 {
					x = math.Nextafter(x, math.Inf(-1))
				}
				for i, last := 0, math.Inf(-1); i < 32 && x >= c.low && x <= c.high; i, x = i+1, math.Nextafter(x, math.Inf(1)) {
					y := c.f(x)
					if want := c.reference(x); y < last || !(math.Abs(y-want) <= 2e-15*math.Abs(want)) {
						t.Fatalf("%s(%v) = %v after %v; want about %v", c.name, x, y, last, want)
					}
					last = y
				}
			}
		}
	}
}

func TestExactResultsAreExact(t *testing.T) {
	for n := range 23 {
		if power := math.Pow10(n); Pow(10, float64(n)) != power || Log10(power) != float64(n) || LogBase(10, power) != float64(n) {
			t.Errorf("10^%d is %v, and its logarithm %v", n, Pow(10, float64(n)), Log10(power))
		}
	}
	for n := -1074; n < 1024; n++ {
		if power := math.Ldexp(1, n); Pow(2, float64(n)) != power || Log2(power) != float64(n) {
			t.Errorf("2^%d is %v, and its logarithm %v", n, Pow(2, float64(n)), Log2(power))
		}
	}
	for n := -2000.0; n < 2000; n++ {
		if Cbrt(n*n*n) != n || Pow(n, 3) != n*n*n || Pow(n*n, 0.5) != math.Abs(n) {
			t.Errorf("the powers of %v are not exact", n)
		}
	}
	if Exp(1) != math.E || Log(math.E) != 1 || Atan(1) != math.Pi/4 || Acos(-1) != math.Pi || Exp(710) != math.Inf(1) || Exp(-746) != 0 {
		t.Error("a well-known value is off")
	}
}
