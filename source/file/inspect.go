package file

import (
	"context"
	"errors"

	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/internal/segment"
)

// Findings are what rows really have: their number (Rows), their Columns and the Domains of those,
// the Orderings that hold in each file, and the Keys among the single columns and the orderings.
// Recorded is the order that the metadata claims for each row group.
type Findings = segment.Findings

// Report is the result of [Inspect].
type Report struct {
	Findings
	Format Format
	// Paths and Notes are as of a [Table].
	Paths, Notes []string
	// Contradiction, if set, has rows that refute the order or the statistics in Parquet's metadata.
	Contradiction *source.ClaimError
}

// Inspect reads all rows of what [Open] would open, and trusts no claim about them.
func Inspect(path string, options ...source.Option) (*Report, error) {
	c, err := load(path, settingsOf(options))
	if err != nil {
		return nil, err
	}
	findings, err := segment.Inspect(c.schema, c.files)
	if err != nil {
		return nil, err
	}
	report := &Report{Findings: *findings, Format: c.format, Paths: c.paths, Notes: c.notes}
	if c.format != Parquet {
		return report, nil
	}
	table, err := c.table(&segment.Options{})
	if err == nil {
		err = readAll(table)
	}
	if contradiction, ok := errors.AsType[*source.ClaimError](err); ok {
		report.Contradiction, err = contradiction, nil
	}
	return report, err
}

func readAll(rows plan.Snapshot) error {
	splits, err := rows.Scan(context.Background(), plan.NewScan("", rows).Request)
	if err != nil {
		return err
	}
	return segment.Parallel(len(splits), func(i int) error {
		reader, err := splits[i].Open(context.Background())
		if err != nil {
			return err
		}
		defer reader.Release()
		for reader.Next() {
		}
		return reader.Err()
	})
}
