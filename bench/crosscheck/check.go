package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/bench/duck"
	"github.com/sortless/sortless/bench/internal/randomsql"
	"github.com/sortless/sortless/bench/internal/result"
)

const queriesPerDatabase = 50

// tally counts queries by their outcome.
type tally struct {
	// agreed had the same result, and empty counts those of them without rows.
	agreed, empty int
	// unoptimized agreed only once DuckDB's optimizer was off.
	unoptimized int
	// refused failed in DuckDB, which leaves nothing to compare.
	refused int
	faults  int
}

func (t tally) String() string {
	return fmt.Sprintf("%d agreed (%d with no rows), %d agreed with DuckDB's optimizer off, %d failed in DuckDB, %d differed",
		t.agreed, t.empty, t.unoptimized, t.refused, t.faults)
}

// checker holds one generated database in both engines.
type checker struct {
	tally
	duckdb    *duck.DB
	directory string // for Parquet files
	// options come after those that are drawn for each database.
	options []sortless.Option

	seed     uint64
	database *randomsql.Database
	setup    setup
	session  *sortless.Session
}

func newChecker(ctx context.Context, options ...sortless.Option) (*checker, error) {
	db, err := duck.Open(ctx, 1)
	if err != nil {
		return nil, err
	}
	c := &checker{duckdb: db, options: options}
	if c.directory, err = os.MkdirTemp("", "sortless-crosscheck-"); err == nil {
		err = db.Exec(ctx, randomsql.Prelude)
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (c *checker) close() error { return errors.Join(c.duckdb.Close(), os.RemoveAll(c.directory)) }

// query gives the query of a number, and loads its database.
func (c *checker) query(ctx context.Context, number uint64) (randomsql.Query, error) {
	if seed := number / queriesPerDatabase; c.database == nil || seed != c.seed {
		c.seed, c.database = seed, randomsql.NewDatabase(seed)
		if err := c.load(ctx); err != nil {
			return randomsql.Query{}, fmt.Errorf("loading the tables of query %d: %w", number, err)
		}
	}
	return c.database.NewQuery(number), nil
}

// check runs a query on both engines, and reports how ours differs. Failing where DuckDB does not is a difference.
func (c *checker) check(ctx context.Context, query randomsql.Query) error {
	reference, err := result.Collect(c.duckdb.Query(ctx, query.DuckDB))
	if err != nil {
		c.refused++
		return nil
	}
	got, err := result.Collect(c.session.Query(ctx, query.Ours))
	if err == nil {
		if err = query.Shape.Agree(reference, got); err == nil {
			if c.agreed++; got.Len == 0 {
				c.empty++
			}
			return nil
		}
		if reference, failure := c.withoutOptimizer(ctx, query); failure == nil && query.Shape.Agree(reference, got) == nil {
			c.unoptimized++
			return nil
		}
	}
	c.faults++
	return err
}

func (c *checker) withoutOptimizer(ctx context.Context, query randomsql.Query) (result.Rows, error) {
	rows, err := result.Collect(c.duckdb.Query(ctx, "PRAGMA disable_optimizer; "+query.DuckDB))
	return rows, errors.Join(err, c.duckdb.Exec(ctx, "PRAGMA enable_optimizer"))
}
