package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sortless/sortless/bench/internal/engine"
)

// Fill replaces what stands between <!-- NAME --> and <!-- /NAME --> in a page, for the names
// machine, queries, planning, operators and missed.
func (r Results) Fill(page string) (string, error) {
	for name, text := range map[string]string{
		"machine":   "Measured on: " + r.Machine + ".\n",
		"queries":   queries(r.suite("queries")),
		"planning":  planning(r.suite("planning")),
		"operators": operators(r.suite("operators")),
		"missed":    missed(r.Records),
	} {
		opening, closing := "<!-- "+name+" -->", "<!-- /"+name+" -->"
		before, rest, _ := strings.Cut(page, opening)
		_, after, ok := strings.Cut(rest, closing)
		if !ok {
			return "", fmt.Errorf("the page lacks %s and %s", opening, closing)
		}
		page = before + opening + "\n" + text + closing + after
	}
	return page, nil
}

func (r Results) suite(name string) []Record {
	return filter(r.Records, func(r Record) bool { return r.Suite == name })
}

// distinct gives the values of a property, in the sequence in which they first appear.
func distinct[T comparable](records []Record, of func(Record) []T) (values []T) {
	for _, r := range records {
		for _, value := range of(r) {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

func engines(r Record) (names []string) {
	for _, t := range r.Timings {
		names = append(names, t.Engine)
	}
	return names
}

func table(header []string, rows [][]string) string {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := "\n" + line(header) + "|" + strings.Repeat("---|", len(header)) + "\n"
	for _, row := range rows {
		text += line(row)
	}
	return text + "\n"
}

// timings is a table with a column for each engine, and any further ones.
func timings(records []Record, header []string, further func(Record) []string) string {
	names := distinct(records, engines)
	var rows [][]string
	for _, r := range records {
		row := []string{r.Name, bold(times(r.Ratio())), verdict(r.Ratio(), r.Target)}
		for _, name := range names {
			row = append(row, milliseconds(r.Of(name)))
		}
		rows = append(rows, append(row, further(r)...))
	}
	return table(slices.Concat([]string{"query", "ratio", "target"}, names, header), rows)
}

func bold(text string) string {
	if text == "" {
		return ""
	}
	return "**" + text + "**"
}

func queries(records []Record) (text string) {
	for _, kind := range kinds {
		group := filter(records, func(r Record) bool { return r.Helps == kind.helps })
		text += "\n" + strings.Join(Summary(group), " ") + "\n"
		text += timings(group, []string{"held, MB"}, func(r Record) []string { return []string{fmt.Sprintf("%.1f", float64(r.Held)/1e6)} })
	}
	var rows [][]string
	for _, r := range records {
		rows = append(rows, []string{r.Name, "`" + r.SQL + "`"})
	}
	return text + table([]string{"query", "SQL"}, rows)[1:]
}

func planning(records []Record) string {
	return timings(records, nil, func(Record) []string { return nil })
}

// operators has a row for each query, and columns for each size.
func operators(records []Record) (text string) {
	sizes := distinct(records, func(r Record) []int { return []int{r.Rows} })
	slices.Sort(sizes)
	for _, kind := range kinds {
		group := filter(records, func(r Record) bool { return r.Helps == kind.helps })
		if len(group) == 0 {
			continue
		}
		header := []string{"query"}
		for _, size := range sizes {
			header = append(header, "ratio at "+count(size), engine.Us, group[0].BestPeer().Engine)
		}
		var rows [][]string
		for _, name := range distinct(group, func(r Record) []string { return []string{r.Name} }) {
			row := []string{name}
			for _, size := range sizes {
				var r Record
				if i := slices.IndexFunc(group, func(r Record) bool { return r.Name == name && r.Rows == size }); i >= 0 {
					r = group[i]
				}
				row = append(row, bold(times(r.Ratio())), milliseconds(r.Of(engine.Us)), milliseconds(r.BestPeer()))
			}
			rows = append(rows, row)
		}
		text += fmt.Sprintf("\n%s (target %gx):\n", kind.title, group[0].Target) + table(header, rows)
	}
	return text
}

func missed(records []Record) string {
	var rows [][]string
	for _, r := range filter(records, Record.Missed) {
		rows = append(rows, []string{r.Suite, r.Name, count(r.Rows), times(r.Ratio()), fmt.Sprintf("%gx", r.Target), r.BestPeer().Engine})
	}
	if len(rows) == 0 {
		return "Each query reaches its own target.\n"
	}
	return table([]string{"suite", "query", "rows", "ratio", "target", "best peer"}, rows)
}

func count(rows int) string {
	switch {
	case rows == 0:
		return ""
	case rows%1e6 == 0:
		return fmt.Sprint(rows/1e6, "M")
	case rows%1e3 == 0 && rows < 1e6:
		return fmt.Sprint(rows/1e3, ",000")
	}
	return fmt.Sprint(rows)
}
