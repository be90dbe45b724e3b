package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/file"
)

// queryFlags are what query and explain share.
type queryFlags struct {
	SQL string `arg:"" help:"The query, or - to read it from standard input."`

	Table []assignment `short:"t" sep:"none" placeholder:"NAME=PATH" help:"A .parquet, .csv, .tsv, .jsonl or .arrow file, a folder or a glob. Repeatable."`
	Order []assignment `sep:"none" placeholder:"NAME=KEYS" help:"An order that a table has, as in t='a, b desc nulls last'. It is checked. Repeatable."`
	Key   []assignment `sep:"none" placeholder:"NAME=COLUMNS" help:"Columns that are together unique, and not null. They are checked. Repeatable."`
	Param []string     `short:"p" sep:"none" placeholder:"VALUE" help:"The value of the next parameter, from the first on, as a quoted constant. Repeatable."`

	NoOptimize  bool     `help:"Run the plan as it is bound, without any rule."`
	BatchSize   int      `placeholder:"N" help:"The most rows in a batch."`
	Threads     int      `placeholder:"N" help:"The number of workers. The default is one for each core."`
	MemoryLimit byteSize `placeholder:"SIZE" help:"The most memory that operators hold, as in 512MB or 2GiB."`
	TimeZone    timeZone `placeholder:"ZONE" help:"The zone for calendar functions and output, as in Europe/Oslo. The default is UTC."`

	readingFlags
}

type assignment struct{ name, value string }

func (a *assignment) UnmarshalText(text []byte) error {
	if a.name, a.value, _ = strings.Cut(string(text), "="); a.name == "" || a.value == "" {
		return fmt.Errorf("%q must be a table's name, then =, then a value", text)
	}
	return nil
}

type byteSize struct{ bytes int64 }

func (s *byteSize) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a size such as 512MB or 2GiB", text)
	}
	s.bytes = int64(min(n, math.MaxInt64))
	return nil
}

type timeZone struct{ location *time.Location }

func (z *timeZone) UnmarshalText(text []byte) (err error) {
	z.location, err = time.LoadLocation(string(text))
	return err
}

// request is a query with all that it needs.
type request struct {
	session    *sortless.Session
	query      string
	parameters []any
	// inputs are the files of all tables.
	inputs []string
}

func (f *queryFlags) open(c *console) (*request, error) {
	options := []sortless.Option{
		sortless.WithBatchSize(f.BatchSize), sortless.WithThreads(f.Threads),
		sortless.WithMemoryLimit(f.MemoryLimit.bytes), sortless.WithTimeZone(f.TimeZone.location),
	}
	if f.NoOptimize {
		options = append(options, sortless.WithRules())
	}
	query, err := c.readSQL(f.SQL)
	if err != nil {
		return nil, err
	}
	r := &request{session: sortless.New(options...), query: query}
	for _, value := range f.Param {
		r.parameters = append(r.parameters, value)
	}
	for _, claim := range slices.Concat(f.Order, f.Key) {
		if !slices.ContainsFunc(f.Table, func(t assignment) bool { return t.name == claim.name }) {
			return nil, fmt.Errorf("an order or a key is declared for %q, but no --table has that name", claim.name)
		}
	}
	for _, t := range f.Table {
		options := slices.Concat([]source.Option{source.Named(t.name)}, claims(t.name, f.Order, source.OrderedBy), claims(t.name, f.Key, source.Key))
		if limit := f.MemoryLimit.bytes; limit > 0 {
			options = append(options, file.Cache(min(limit/int64(4*len(f.Table)), file.DefaultCache)))
		}
		table, err := f.openTable(c, t.value, options...)
		if err == nil {
			err = r.session.Register(t.name, table)
		}
		if err != nil {
			return nil, err
		}
		r.inputs = append(r.inputs, table.Paths()...)
	}
	c.progress.report("running the query")
	return r, nil
}

// readSQL gives an argument, or standard input for "-".
func (c *console) readSQL(argument string) (string, error) {
	if argument != "-" {
		return argument, nil
	}
	text, err := interruptible(c.ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(c.stdin, 2*sortless.MaxQueryLength)) })
	return strings.TrimPrefix(string(text), "\ufeff"), err
}

func claims(table string, declared []assignment, option func(string) source.Option) (options []source.Option) {
	for _, a := range declared {
		if a.name == table {
			options = append(options, option(a.value))
		}
	}
	return options
}
