package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source/file"
)

type queryCommand struct {
	queryFlags
	Format      *string `enum:"table,csv,jsonl,arrow,parquet" help:"One of table, csv, jsonl, arrow and parquet. The default is what the name of the output file says, or else table."`
	Output      string  `short:"o" placeholder:"FILE" help:"Write to a file, which appears only when it is complete."`
	Spreadsheet bool    `help:"In CSV, put an apostrophe before text that a spreadsheet would run as a formula."`
}

const tableFormat file.Format = "table"

func (q *queryCommand) Run(c *console) error {
	format, err := q.format(c)
	if err != nil {
		return err
	}
	r, err := q.open(c)
	if err != nil {
		return err
	}
	prepared, err := r.session.Plan(c.ctx, r.query, r.parameters...)
	if err != nil {
		return err
	}
	defer prepared.Release()
	write := func(out io.Writer) error {
		rows, err := prepared.Run(c.ctx)
		if err != nil {
			return err
		}
		defer rows.Release()
		rows = &countedRows{RecordReader: rows, progress: c.progress}
		if format == tableFormat {
			return writeTable(out, rows, q.TimeZone.location)
		}
		if format == file.JSONL || format == file.Parquet {
			rows = renamedRows{rows, uniqueNames(rows.Schema())}
		}
		return file.Write(out, format, rows, q.writeOptions(format, prepared))
	}
	if !q.toFile() {
		return write(c.stdout)
	}
	return replaceFile(q.Output, r.inputs, write)
}

func (q *queryCommand) toFile() bool { return q.Output != "" && q.Output != "-" }

func (q *queryCommand) format(c *console) (file.Format, error) {
	format, named := file.FormatOf(q.Output)
	switch {
	case strings.EqualFold(filepath.Ext(q.Output), ".gz"):
		return "", fmt.Errorf("%s would not be compressed; pipe the output through gzip", q.Output)
	case q.Format != nil:
		format = file.Format(*q.Format)
	case !q.toFile():
		format = tableFormat
	case !named:
		return "", fmt.Errorf("the name %s does not tell a format; give --format", q.Output)
	}
	if !q.toFile() && c.terminal && (format == file.Arrow || format == file.Parquet) {
		return "", fmt.Errorf("%s is not for a terminal; give -o FILE or a pipe", format)
	}
	return format, nil
}

func (q *queryCommand) writeOptions(format file.Format, prepared *sortless.Prepared) file.WriteOptions {
	options := file.WriteOptions{Zone: q.TimeZone.location, Spreadsheet: q.Spreadsheet}
	if strings.EqualFold(filepath.Ext(q.Output), ".tsv") {
		options.Delimiter = '\t'
	}
	if format == file.Parquet {
		columns := plan.Exprs(prepared.Plan.Columns())
		for _, key := range prepared.Ordering() {
			options.Order = append(options.Order,
				file.SortColumn{Index: slices.Index(columns, key.Expr), Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
	}
	return options
}

// countedRows reports how many rows have been read.
type countedRows struct {
	array.RecordReader
	progress *progress
	count    int64
}

func (r *countedRows) Next() bool {
	more := r.RecordReader.Next()
	if more {
		r.count += r.RecordBatch().NumRows()
		r.progress.report("%d rows written", r.count)
	}
	return more
}

// renamedRows gives a writer other names for the columns.
type renamedRows struct {
	array.RecordReader
	schema *arrow.Schema
}

func (r renamedRows) Schema() *arrow.Schema { return r.schema }

// uniqueNames numbers the repeats of a name, of which readers of JSON and Parquet would keep one or none.
func uniqueNames(schema *arrow.Schema) *arrow.Schema {
	fields, repeats := schema.Fields(), map[string]int{}
	for i, f := range fields {
		for first := schema.FieldIndices(f.Name)[0] == i; !first && schema.HasField(fields[i].Name); {
			repeats[f.Name]++
			fields[i].Name = fmt.Sprintf("%s_%d", f.Name, repeats[f.Name])
		}
	}
	return arrow.NewSchema(fields, nil)
}
