package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/bench/duck"
	"github.com/sortless/sortless/bench/internal/randomsql"
	"github.com/sortless/sortless/bench/internal/result"
	"github.com/sortless/sortless/source"
)

const queriesPerDatabase = 50

// settings make DuckDB follow PostgreSQL where it can.
const settings = `SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'; SET TimeZone = 'UTC'`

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
	duckdb *duck.DB
	// options come after those that are drawn for each database.
	options []sortless.Option

	seed     uint64
	database *randomsql.Database
	session  *sortless.Session
}

func newChecker(ctx context.Context, options ...sortless.Option) (*checker, error) {
	db, err := duck.Open(ctx, 1)
	if err != nil {
		return nil, err
	}
	if err := db.Exec(ctx, settings); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &checker{duckdb: db, options: options}, nil
}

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

func (c *checker) load(ctx context.Context) error {
	random := rand.New(rand.NewPCG(c.seed, 0))
	sizes := []int{1, 2, 3, 7, 64, 4096, 4096}
	options := []sortless.Option{sortless.WithBatchSize(sizes[random.IntN(len(sizes))]), sortless.WithThreads(1 + random.IntN(4))}
	if random.IntN(10) == 0 {
		options = append(options, sortless.WithRules())
	}
	c.session = sortless.New(append(options, c.options...)...)
	for _, table := range c.database.Tables {
		plain, err := table.Batches(table.Schema, table.Rows.Len)
		if err != nil {
			return err
		}
		if err := c.duckdb.Load(ctx, table.Name, table.Schema, plain...); err != nil {
			return err
		}
		var claims []source.Option
		for _, order := range table.Orders {
			claims = append(claims, source.OrderedBy(order))
		}
		if table.Key != "" {
			claims = append(claims, source.Key(table.Key))
		}
		batches, err := table.Batches(table.Layouts, sizes[random.IntN(len(sizes))])
		if err != nil {
			return err
		}
		rows, err := source.FromBatches(table.Layouts, batches, claims...)
		if err != nil {
			return err
		}
		if err := c.session.Register(table.Name, rows); err != nil {
			return err
		}
	}
	return nil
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
