package pages

import "testing"

func TestGrowKeepsContents(t *testing.T) {
	var s []int
	moves := 0
	for i := range 4 * large {
		before := cap(s)
		if s = append(Grow(s, 1), i); cap(s) != before {
			moves++
		}
	}
	for i, v := range s {
		if v != i {
			t.Fatalf("element %d is %d", i, v)
		}
	}
	if moves > 21 {
		t.Errorf("the slice moved %d times", moves)
	}
}
