// Package engine puts sortless and its peers behind one interface.
package engine

import (
	"context"
	"runtime"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/bench/duck"
	"github.com/sortless/sortless/bench/internal/result"
	"github.com/sortless/sortless/bench/internal/workload"
	"github.com/sortless/sortless/source"
)

// The names of the engines that are not peers.
const (
	Us       = "sortless"
	RulesOff = "rules off"
)

// Engine runs queries on tables in memory.
type Engine interface {
	// Name includes the version of a peer.
	Name() string
	// Load replaces any table of the same name.
	Load(ctx context.Context, table workload.Table) error
	// Rows gives a query's whole result.
	Rows(ctx context.Context, query workload.Query) (result.Rows, error)
	// Time runs a query from its text to its last batch.
	Time(ctx context.Context, query workload.Query) (time.Duration, error)
	Close() error
}

// Timed measures one call.
func Timed(run func() error) (time.Duration, error) {
	start := time.Now()
	err := run()
	return time.Since(start), err
}

// inProcess makes Rows and Time of a function from SQL to batches.
type inProcess func(ctx context.Context, sql string) (array.RecordReader, error)

func (run inProcess) Rows(ctx context.Context, query workload.Query) (result.Rows, error) {
	return result.Collect(run(ctx, query.SQL))
}

func (run inProcess) Time(ctx context.Context, query workload.Query) (time.Duration, error) {
	return Timed(func() error { return result.Drain(run(ctx, query.SQL)) })
}

// Sortless is a session as an [Engine].
type Sortless struct {
	inProcess
	*sortless.Session
	name string
}

// NewSortless makes a session.
func NewSortless(name string, options ...sortless.Option) *Sortless {
	session := sortless.New(options...)
	return &Sortless{name: name, Session: session, inProcess: func(ctx context.Context, sql string) (array.RecordReader, error) {
		return session.Query(ctx, sql)
	}}
}

// Name implements [Engine].
func (s *Sortless) Name() string { return s.name }

// Load implements [Engine].
func (s *Sortless) Load(_ context.Context, table workload.Table) error {
	var options []source.Option
	for _, order := range table.Orders {
		options = append(options, source.OrderedBy(order))
	}
	if table.Key != "" {
		options = append(options, source.Key(table.Key))
	}
	rows, err := source.FromBatches(table.Schema, table.Batches, options...)
	if err != nil {
		return err
	}
	s.Unregister(table.Name)
	return s.Register(table.Name, rows)
}

// Close implements [Engine].
func (s *Sortless) Close() error { return nil }

// DuckDB is the DuckDB of this process as an [Engine].
type DuckDB struct {
	inProcess
	*duck.DB
}

// NewDuckDB opens a database with as many threads as Go has.
func NewDuckDB(ctx context.Context) (*DuckDB, error) {
	db, err := duck.Open(ctx, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, err
	}
	return &DuckDB{db.Query, db}, nil
}

// Name implements [Engine].
func (d *DuckDB) Name() string { return "DuckDB " + d.Version[1:] }

// Load implements [Engine].
func (d *DuckDB) Load(ctx context.Context, table workload.Table) error {
	return d.DB.Load(ctx, table.Name, table.Schema, table.Batches...)
}
