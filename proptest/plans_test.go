package proptest_test

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/sortless/sortless/proptest"
)

// TestPlans is also the long run: it shares out the plans among the processors.
func TestPlans(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	if *duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, *duration)
		defer cancel()
	}
	shares := min(runtime.GOMAXPROCS(0), *plans)
	reports, failures := make([]proptest.PlanReport, shares), make([]error, shares)
	var workers sync.WaitGroup
	for i := range shares {
		from, to := *plans*i/shares, *plans*(i+1)/shares
		workers.Go(func() {
			reports[i], failures[i] = proptest.CheckPlans(ctx, proptest.PlanOptions{Seed: *seed, First: *first + from, Plans: to - from})
			if failures[i] == context.DeadlineExceeded {
				failures[i] = nil
			}
		})
	}
	workers.Wait()
	if err := errors.Join(failures...); err != nil {
		t.Fatal(err)
	}
	total := reports[0]
	for _, report := range reports[1:] {
		total.Add(report)
	}
	if t.Log(total); total.Plans < 2000 {
		return
	}
	for name, count := range total.Fired {
		if count == 0 {
			t.Errorf("the rule %s never fired", name)
		}
	}
	if total.Compared < total.Plans*9/10 {
		t.Error("too few plans have one right result")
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
