package proptest_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/sortless/sortless/proptest"
)

func TestPlans(t *testing.T) {
	t.Parallel()
	report, err := proptest.CheckPlans(t.Context(), proptest.PlanOptions{Seed: *seed, First: *first, Plans: *plans})
	if t.Log(report); err != nil {
		t.Fatal(err)
	}
}

func TestProver(t *testing.T) {
	t.Parallel()
	report, err := proptest.CheckProver(t.Context(), proptest.ProverOptions{Seed: *seed, Cases: 3000 * *effort})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%d orderings, %d proved, %d held in every draw and were not proved", report.Asked, report.Proved, report.Unproved)
	names := slices.SortedFunc(maps.Keys(report.Kinds), func(a, b string) int {
		return cmp.Or(report.Kinds[b].Count-report.Kinds[a].Count, cmp.Compare(a, b))
	})
	for _, name := range names[:min(len(names), 15)] {
		t.Logf("%6d  %-24s %s", report.Kinds[name].Count, name, report.Kinds[name].Example)
	}
	if report.Proved < report.Asked/10 {
		t.Error("too few orderings are proved for the check to mean much")
	}
}
