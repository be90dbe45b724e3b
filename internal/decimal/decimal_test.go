package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

func draw(r *rand.Rand) Num {
	n := decimal128.New(int64(r.Uint64()>>1), r.Uint64()).BigInt()
	n.Mod(n, Pow10(1+r.IntN(MaxDigits)).BigInt())
	if r.IntN(2) == 0 {
		n.Neg(n)
	}
	return decimal128.FromBigInt(n)
}

func TestAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		a, b, shift := draw(r), draw(r), r.IntN(41)-20
		check := func(name string, got Num, ok bool, want *big.Int) {
			if fits := want.CmpAbs(Pow10(MaxDigits).BigInt()) < 0; ok != fits || ok && got.BigInt().Cmp(want) != 0 {
				t.Fatalf("%s(%v, %v, %d) = %v, %t; want %v", name, a.BigInt(), b.BigInt(), shift, got.BigInt(), ok, want)
			}
		}
		got, ok := Add(a, b)
		check("Add", got, ok, new(big.Int).Add(a.BigInt(), b.BigInt()))
		got, ok = Mul(a, b)
		check("Mul", got, ok, new(big.Int).Mul(a.BigInt(), b.BigInt()))
		if b.Sign() == 0 {
			continue
		}
		x, y := align(a.BigInt(), b.BigInt(), shift)
		exact := new(big.Rat).SetFrac(x, y)
		nearest, _ := new(big.Int).SetString(exact.FloatString(0), 10)
		got, ok = Div(a, b, shift, HalfAway)
		check("Div", got, ok, nearest)
		got, ok = Div(a, b, shift, Floor)
		check("Floor", got, ok, new(big.Int).Div(exact.Num(), exact.Denom()))
		check("Rem", Rem(a, b, shift), true, new(big.Int).Rem(x, y))
		if want, _ := new(big.Rat).SetFrac(a.BigInt(), Pow10(7).BigInt()).Float64(); Float(a, 7, 64) != want {
			t.Fatalf("Float(%v, 7) = %v, want %v", a.BigInt(), Float(a, 7, 64), want)
		}
	}
}
