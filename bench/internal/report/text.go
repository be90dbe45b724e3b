package report

import (
	"fmt"
	"strings"

	"github.com/sortless/sortless/bench/internal/workload"
)

// String gives the record as a line for a terminal.
func (r Record) String() string {
	var line strings.Builder
	fmt.Fprintf(&line, "%-27s", r.Name)
	if r.Rows > 0 {
		fmt.Fprintf(&line, "%9d rows", r.Rows)
	}
	if r.Ratio() > 0 {
		fmt.Fprintf(&line, " %7s", times(r.Ratio()))
		if r.Target > 0 {
			fmt.Fprintf(&line, " %-20s", "(target "+verdict(r.Ratio(), r.Target)+")")
		}
	}
	for _, t := range r.Timings {
		fmt.Fprintf(&line, "  %s: %-12s", t.Engine, milliseconds(t))
	}
	if r.Rows > 0 && !r.Agreed {
		line.WriteString("  unchecked")
	}
	return strings.TrimRight(line.String(), " ")
}

// Summary gives the geometric means of the ratios in the suite of queries, a sentence each.
func Summary(records []Record) (sentences []string) {
	for _, kind := range kinds {
		group := filter(records, func(r Record) bool { return r.Suite == "queries" && r.Helps == kind.helps && r.Ratio() > 0 })
		if len(group) > 0 {
			mean := geometricMean(group)
			sentences = append(sentences, fmt.Sprintf("%s: geometric mean %s over %d queries (target %s).",
				kind.title, times(mean), len(group), verdict(mean, kind.target)))
		}
	}
	return sentences
}

var kinds = []struct {
	helps  bool
	title  string
	target float64
}{
	{true, "Order helps", workload.MeanWhereOrderHelps},
	{false, "No order to use", workload.MeanWithoutOrder},
}
