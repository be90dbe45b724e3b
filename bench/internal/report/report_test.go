package report

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"github.com/sortless/sortless/bench/internal/engine"
)

func record(name string, target float64, us, off, first, second time.Duration) Record {
	return Record{Suite: "queries", Name: name, Rows: 1e7, Helps: true, Target: target, Timings: []Timing{
		{engine.Us, us, 0, 1}, {engine.RulesOff, off, 0, 1}, {"A&B 1", first, 0, 1}, {"C 2", second, 0, 1},
	}}
}

func TestTimingIsMedianAndQuartiles(t *testing.T) {
	if got, want := NewTiming("x", []time.Duration{110, 9000, 100, 90, 1}), (Timing{"x", 100, 0.2, 5}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPageAndChart(t *testing.T) {
	results := Results{Machine: "a <machine>"}
	results.Put(record("near", 2, 1, 1, 1, 1))
	results.Put(record("far", 2, 1000, 1, 90_000, 32_000))
	results.Put(record("near", 2, 10_000, 1, 19_999, 50_000))

	page := "kept\n"
	if _, err := results.Fill(page); err == nil {
		t.Error("a page without marks was filled")
	}
	for _, name := range []string{"machine", "queries", "planning", "operators", "missed"} {
		page += "<!-- " + name + " -->stale<!-- /" + name + " -->\n"
	}
	page, err := results.Fill(page)
	if err != nil || strings.Contains(page, "stale") {
		t.Fatalf("%v in\n%s", err, page)
	}
	for _, want := range []string{
		"kept", "| far | **32.0x** | 2x |", "| near | **1.99x** | 2x, missed |",
		"geometric mean 7.99x over 2 queries (target 10x, missed)", "| queries | near | 10M | 1.99x | 2x | A&B 1 |",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in\n%s", want, page)
		}
	}

	var chart struct {
		Text []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(results.Chart()), &chart); err != nil || !strings.Contains(strings.Join(chart.Text, " "), "far 32.0x") {
		t.Errorf("the chart says %q, %v", chart.Text, err)
	}
}
