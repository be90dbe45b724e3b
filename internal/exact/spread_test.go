package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestSpreadIsExact(t *testing.T) {
	random, handled := rand.New(rand.NewPCG(4, 4)), 0
	for range 3000 {
		var sums, squares Sums
		sums.Grow(1)
		squares.Grow(1)
		n, scale, span, kept := 1+random.IntN(9), random.IntN(200)-100, 1+random.IntN(50), 1+random.IntN(53)
		offset := float64(random.IntN(2)) * math.Ldexp(1, scale+kept)
		sum, total := new(big.Rat), new(big.Rat)
		for range n {
			x := offset + math.Ldexp(float64(int64(random.Uint64())>>(64-kept)), scale+random.IntN(span))
			sums.Term(Add, 0, FloatTerm(x))
			squares.Term(Add, 0, FloatTerm(x).Times(FloatTerm(x)))
			term := new(big.Rat).SetFloat64(x)
			sum.Add(sum, term)
			total.Add(total, term.Mul(term, term))
		}
		total.Sub(total.Mul(total, big.NewRat(int64(n), 1)), sum.Mul(sum, sum))
		want, _ := total.Quo(total, big.NewRat(int64(n*n), 1)).Float64()
		if got, ok := Spread(&sums, &squares, 0, uint64(n*n)); ok {
			if handled++; got.Float() != want {
				t.Fatalf("got %v, want %v", got.Float(), want)
			}
		}
	}
	if handled < 2000 {
		t.Errorf("only %d cases fit", handled)
	}
}
