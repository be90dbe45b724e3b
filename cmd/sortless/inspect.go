package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dustin/go-humanize/english"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/source/file"
)

type inspectCommand struct {
	Path string `arg:"" help:"A .parquet, .csv, .tsv, .jsonl or .arrow file, a folder or a glob."`
	readingFlags
}

func (i *inspectCommand) Run(c *console) error {
	c.progress.report("examining %s", i.Path)
	report, err := interruptible(c.ctx, func() (*file.Report, error) { return file.Inspect(i.Path, i.textOption()) })
	if err != nil {
		return err
	}
	c.printNotes(report.Notes)
	var out strings.Builder
	fmt.Fprintf(&out, "%s in %s\n\n", english.Plural(int(report.Rows), "row", ""), english.Plural(len(report.Paths), string(report.Format)+" file", ""))
	var table strings.Builder
	if err := writeColumns(&table, report); err != nil {
		return err
	}
	for line := range strings.Lines(table.String()) {
		fmt.Fprintln(&out, strings.TrimRight(line, " \n"))
	}
	var orderings, keys []string
	for _, ordering := range report.Orderings {
		orderings = append(orderings, ordering.String())
	}
	for _, key := range report.Keys {
		keys = append(keys, expr.Join(key))
	}
	title := "Orderings"
	if len(report.Paths) > 1 {
		title = "Orderings of each file"
	}
	writeSection(&out, title, orderings)
	writeSection(&out, "Keys", keys)
	if report.Format == file.Parquet {
		writeSection(&out, "Metadata", []string{verdict(report)})
	}
	_, err = io.WriteString(c.stdout, out.String())
	return err
}

func writeColumns(out io.Writer, report *file.Report) error {
	header := []string{"column", "type", "least", "greatest", "has"}
	table := newTextTable(out, header, make([]bool, len(header)))
	for i, c := range report.Columns {
		row := []string{c.Name(), expr.TypeName(c.Type()), "", "", ""}
		if report.Rows > 0 && expr.Sortable(c.Type()) {
			d := report.Domains[i]
			var has []string
			if !d.NotNull {
				has = append(has, "null")
			}
			if !d.NotNaN {
				has = append(has, "NaN")
			}
			if _, constant := d.Single(); constant {
				has = append(has, "one value")
			}
			row[2], row[3], row[4] = bound(c.Type(), d.Min), bound(c.Type(), d.Max), strings.Join(has, ", ")
		}
		table.add(row)
	}
	return table.close()
}

func bound(t arrow.DataType, value column.Value) string {
	const longest = 32
	if value.IsNull() {
		return ""
	}
	text := []rune(string(column.AppendText(nil, t, value, nil)))
	if len(text) > longest && column.KindOf(t) == column.Bytes {
		return string(text[:longest-1]) + "…"
	}
	return string(text)
}

func writeSection(out *strings.Builder, title string, lines []string) {
	if len(lines) == 0 {
		lines = []string{"(none)"}
	}
	fmt.Fprintf(out, "\n%s:\n", title)
	for _, line := range lines {
		fmt.Fprintf(out, "  %s\n", printable(line, ""))
	}
}

func verdict(report *file.Report) string {
	switch {
	case report.Contradiction != nil:
		return "false: " + report.Contradiction.Error()
	case len(report.Recorded) > 0:
		return fmt.Sprintf("true: the statistics hold, and each row group has the order (%s)", report.Recorded)
	}
	return "true: the statistics hold; no order is recorded"
}
