package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// textTable writes aligned columns for people to read. Their widths are those of the first rows,
// so that a long result streams; a wider cell after those pushes its line out.
type textTable struct {
	out     *bufio.Writer
	numeric []bool
	widths  []int
	// waiting holds the header and the rows, until the widths are settled.
	waiting [][]string
	settled bool
}

const (
	measuredRows = 1000
	widestColumn = 80
)

func newTextTable(out io.Writer, header []string, numeric []bool) *textTable {
	t := &textTable{out: bufio.NewWriter(out), numeric: numeric, widths: make([]int, len(header))}
	t.add(header)
	return t
}

// add takes a row, which it may keep and change.
func (t *textTable) add(row []string) {
	for i, cell := range row {
		row[i] = printable(cell, "")
	}
	if t.settled {
		t.line(row)
		return
	}
	for i, cell := range row {
		t.widths[i] = max(t.widths[i], min(displayWidth(cell), widestColumn))
	}
	if t.waiting = append(t.waiting, row); len(t.waiting) > measuredRows {
		t.settle()
	}
}

func (t *textTable) settle() {
	for n, row := range t.waiting {
		if t.line(row); n == 0 {
			rules := make([]string, len(row))
			for i, width := range t.widths {
				rules[i] = strings.Repeat("-", width)
			}
			t.line(rules)
		}
	}
	t.waiting, t.settled = nil, true
}

func (t *textTable) line(row []string) {
	for i, cell := range row {
		if i > 0 {
			t.out.WriteString("  ")
		}
		padding := strings.Repeat(" ", max(t.widths[i]-displayWidth(cell), 0))
		switch {
		case t.numeric[i]:
			t.out.WriteString(padding + cell)
		case i < len(row)-1:
			t.out.WriteString(cell + padding)
		default:
			t.out.WriteString(cell)
		}
	}
	t.out.WriteByte('\n')
}

// close writes the rest, and reports the first failure to write.
func (t *textTable) close() error {
	t.settle()
	return t.out.Flush()
}

// writeTable writes a result as a [textTable], and then the number of its rows.
func writeTable(out io.Writer, rows array.RecordReader, zone *time.Location) error {
	fields := rows.Schema().Fields()
	header, numeric := make([]string, len(fields)), make([]bool, len(fields))
	for i, f := range fields {
		header[i], numeric[i] = f.Name, expr.IsNumeric(column.Canonical(f.Type))
	}
	table, count := newTextTable(out, header, numeric), 0
	var text []byte
	for rows.Next() {
		batch := column.FromRecord(rows.RecordBatch())
		for row := range batch.Len {
			cells := make([]string, len(fields))
			for i, vector := range batch.Columns {
				text = vector.AppendText(text[:0], row, zone)
				cells[i] = string(text)
			}
			table.add(cells)
		}
		count += batch.Len
		if err := table.out.Flush(); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if err := table.close(); err != nil {
		return err
	}
	noun := "rows"
	if count == 1 {
		noun = "row"
	}
	_, err := fmt.Fprintf(out, "(%d %s)\n", count, noun)
	return err
}
