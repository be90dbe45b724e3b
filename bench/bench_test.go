//go:build duckdb_arrow

package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/sortless/sortless/bench/internal/report"
	"github.com/sortless/sortless/bench/internal/workload"
)

// TestEveryWorkloadAgreesWithDuckDB runs in two parts, the second resuming the first. No time is judged.
func TestEveryWorkloadAgreesWithDuckDB(t *testing.T) {
	f := flags{
		Suites: []string{"queries", "operators", "planning"}, Peers: []string{"duckdb", "off"}, Rows: []int{20_000}, Repeats: 1,
		Results: filepath.Join(t.TempDir(), "results.json"), Resume: true,
	}
	var parts []report.Results
	for _, names := range []string{"^cast-sort$", ""} {
		f.Run = regexp.MustCompile(names)
		if err := run(t.Context(), f); err != nil {
			t.Fatal(err)
		}
		results, err := report.Load(f.Results)
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, results)
	}
	if len(parts[0].Records) != 1 || !slices.Equal(parts[0].Records[0].Timings, parts[1].Records[0].Timings) {
		t.Errorf("the first part has %v, and the second begins with %v", parts[0].Records, parts[1].Records[0])
	}
	agreed := slices.DeleteFunc(parts[1].Records, func(r report.Record) bool { return !r.Agreed })
	if want := len(workload.Queries) + len(workload.Operators); len(agreed) != want {
		t.Errorf("%d results were checked, want %d", len(agreed), want)
	}
}
