package column

import (
	"math/rand/v2"
	"testing"
)

func TestMarks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 40 {
		marks := func() []bool { return make([]bool, n) }
		a, b, and, or, andNot, not := marks(), marks(), marks(), marks(), marks(), marks()
		for i := range n {
			a[i], b[i] = r.IntN(2) == 0, r.IntN(2) == 0
		}
		And(and, a, b)
		Or(or, a, b)
		AndNot(andNot, a, b)
		Not(not, a)
		for i := range n {
			if and[i] != (a[i] && b[i]) || or[i] != (a[i] || b[i]) || andNot[i] != (a[i] && !b[i]) || not[i] == a[i] {
				t.Fatalf("row %d of %v and %v", i, a, b)
			}
		}
		if Count(a)+len(Selection(nil, not)) != n {
			t.Fatalf("%v has %d marks, and %v are clear", a, Count(a), Selection(nil, not))
		}
	}
}
