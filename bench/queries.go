package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/sortless/sortless/bench/internal/engine"
	"github.com/sortless/sortless/bench/internal/report"
	"github.com/sortless/sortless/bench/internal/result"
	"github.com/sortless/sortless/bench/internal/workload"
	"github.com/sortless/sortless/plan"
)

// queries runs the suite of queries or of operators, at each size.
func (b *bench) queries(ctx context.Context, suite string) {
	queries, sizes, engines := workload.Queries, []int{10_000_000}, b.engines
	if suite == "operators" {
		queries, sizes = workload.Operators, []int{1000, 10_000_000}
		engines = slices.DeleteFunc(slices.Clone(engines), func(e engine.Engine) bool {
			_, python := e.(*engine.Python)
			return python
		})
	}
	if b.Rows != nil {
		sizes = b.Rows
	}
	for _, rows := range sizes {
		loaded := map[string]bool{}
		for _, query := range queries {
			r := report.Record{Suite: suite, Name: query.Name, SQL: query.SQL, Rows: rows, Helps: query.Helps, Target: query.Target}
			b.record(ctx, r, func(r *report.Record) error {
				for _, name := range query.Tables() {
					if !loaded[name] {
						if err := load(ctx, workload.Generate(name, rows), engines...); err != nil {
							return err
						}
						loaded[name] = true
					}
				}
				return b.query(ctx, r, query, engines)
			})
		}
	}
}

func load(ctx context.Context, table workload.Table, engines ...engine.Engine) error {
	for _, e := range engines {
		if err := e.Load(ctx, table); err != nil {
			return fmt.Errorf("loading %s in %s: %w", table.Name, e.Name(), err)
		}
	}
	return nil
}

func (b *bench) query(ctx context.Context, r *report.Record, query workload.Query, engines []engine.Engine) error {
	explanation, err := b.us.ExplainAnalyze(ctx, query.SQL)
	if err != nil {
		return err
	}
	plan.Walk(explanation.Plan, func(n plan.Node) { r.Held += explanation.Profile.Of(n).PeakBytes.Load() })
	if b.Explain {
		fmt.Printf("%s\n%s\n", query.SQL, explanation)
	}
	if err := b.check(ctx, query, engines); err != nil {
		return err
	}
	r.Agreed = b.duckdb != nil
	for _, e := range engines {
		// No engine pays for collecting what the check, or another engine, left.
		runtime.GC()
		once := func() (time.Duration, error) { return e.Time(ctx, query) }
		if _, ours := e.(*engine.Sortless); ours && !r.Agreed {
			if _, err := once(); err != nil {
				return err
			}
		}
		if err := b.measure(ctx, r, e.Name(), once); err != nil {
			return err
		}
	}
	return nil
}

// check holds each engine's result to DuckDB's. It is also their warm-up.
func (b *bench) check(ctx context.Context, query workload.Query, engines []engine.Engine) error {
	var expected *result.Expectation
	if b.duckdb != nil {
		reference, err := result.Collect(b.duckdb.Query(ctx, query.Reference()))
		if err != nil {
			return fmt.Errorf("%s: %w", b.duckdb.Name(), err)
		}
		expected = query.Shape.Expect(reference)
	}
	for _, e := range engines {
		if _, python := e.(*engine.Python); !python && (b.duckdb == nil || e == b.duckdb) {
			continue
		}
		rows, err := e.Rows(ctx, query)
		if err == nil && b.duckdb != nil {
			err = expected.Agree(rows)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.Name(), err)
		}
	}
	return nil
}
