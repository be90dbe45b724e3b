package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func draw[T any](r *rand.Rand, n int, pool ...T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = pool[r.IntN(len(pool))]
	}
	return values
}

var floats = []float64{math.Inf(-1), -2, math.Copysign(0, -1), 0, 5e-324, 0.1, 3, math.MaxFloat64, math.Inf(1), math.NaN()}

func checkBetween[T Number](t *testing.T, pool ...T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		values, bounds, outside := draw(r, n, pool...), draw(r, 2, pool...), n%2 == 0
		got, want := make([]bool, n+1), make([]bool, n+1)
		Between(got, values, bounds[0], bounds[1], outside)
		between(want, values, bounds[0], bounds[1], outside)
		if !slices.Equal(got, want) {
			t.Fatalf("%v within %v: %v, want %v", values, bounds, got, want)
		}
	}
}

func TestBetweenEqualsItsTwin(t *testing.T) {
	checkBetween[int64](t, math.MinInt64, -1, 0, 1, 1<<32, math.MaxInt64)
	checkBetween[int32](t, math.MinInt32, -1, 0, 1, math.MaxInt32)
	checkBetween(t, floats...)
	checkBetween(t, -1, 0, 1.5, float32(math.Inf(1)), float32(math.NaN()))
}

func TestArithmeticEqualsItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for n := range 200 {
		op, a, b := Operation(n%4), draw(r, n, floats...), draw(r, n, floats...)
		got, want := make([]float64, n), make([]float64, n)
		Arithmetic(op, got, a, b)
		arithmetic(op, want, a, b)
		if !slices.EqualFunc(got, want, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) || x != x && y != y }) {
			t.Fatalf("operation %d on %v and %v: %v, want %v", op, a, b, got, want)
		}
	}
}

func TestPositions(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for n := range 300 {
		marks := draw(r, n, true, n%3 == 0, n%5 == 0)
		var want []int32
		for i, mark := range marks {
			if mark {
				want = append(want, int32(i))
			}
		}
		got, twin := make([]int32, n), make([]int32, n)
		if got, twin = got[:Positions(got, marks)], twin[:positions(twin, marks, 0)]; !slices.Equal(got, want) || !slices.Equal(twin, want) {
			t.Fatalf("%v: %v and %v, want %v", marks, got, twin, want)
		}
	}
}
