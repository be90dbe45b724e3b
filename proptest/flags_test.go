package proptest_test

import (
	"flag"
	"runtime/debug"
	"testing"
)

var (
	seed       = flag.Uint64("seed", 0, "chooses the random cases")
	plans      = flag.Int("plans", 10_000, "the number of random plans")
	first      = flag.Int("first", 0, "the number of the first plan")
	duration   = flag.Duration("for", 0, "ends TestPlans after this long, if that comes before its last plan")
	effort     = flag.Int("effort", 1, "multiplies the cases of the checks other than TestPlans")
	listMissed = flag.Bool("missed", false, "lists the properties that built-in functions could perhaps declare")
)

func TestMain(m *testing.M) {
	// The checks make much garbage and keep next to nothing.
	debug.SetGCPercent(800)
	m.Run()
}
