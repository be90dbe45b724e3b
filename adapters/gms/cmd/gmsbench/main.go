// Gmsbench times ordered queries in go-mysql-server with and without the sortless rule, and prints
// a Markdown table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/sortless/sortless/adapters/gms"
	"github.com/sortless/sortless/adapters/gms/orderedtable"
)

// Each query selects its key, so that its rows are the same whichever way ties fall. In the last
// two an index scan can be slower than the sort.
var queries = []string{
	"SELECT x + 1 AS k FROM t ORDER BY k LIMIT 10",
	"SELECT x DIV 60 AS k FROM t ORDER BY k DESC LIMIT 10",
	"SELECT -x AS k FROM t WHERE x < 900000 ORDER BY k LIMIT 10",
	"SELECT YEAR(ts) AS k FROM t ORDER BY k LIMIT 10",
	"SELECT x + 1 AS k FROM t ORDER BY k",
	"SELECT x + 1 AS k FROM t WHERE y = 7 ORDER BY k LIMIT 10",
}

func main() {
	log.SetFlags(0)
	rows := flag.Int("rows", 1_000_000, "the size of the table")
	kind := flag.String("table", "ordered", "ordered, or memory for the engine's own tables")
	runs := flag.Int("runs", 3, "how often each query is timed")
	only := flag.String("match", "", "a regular expression that chooses the queries")
	flag.Parse()
	if err := run(*kind, *rows, *runs, *only); err != nil {
		log.Fatal(err)
	}
}

func run(kind string, rows, runs int, only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if rows < 1 || runs < 1 {
		return errors.New("-rows and -runs must be positive")
	}
	ctx, provider, err := load(kind, rows)
	if err != nil {
		return err
	}
	plain, careful, eager := sqle.NewDefault(provider), sqle.NewDefault(provider), sqle.NewDefault(provider)
	var replaced bool
	report := func(_ *sql.Context, d gms.Decision) { replaced = d.Index != "" }
	if err := errors.Join(gms.Install(careful.Analyzer, gms.Options{Report: report}), gms.Install(eager.Analyzer, gms.Options{IgnoreCost: true})); err != nil {
		return err
	}
	fmt.Println("| query | without | with | ratio | sort | with `IgnoreCost` |\n|---|--:|--:|--:|---|--:|")
	for _, query := range queries {
		if !chosen.MatchString(query) {
			continue
		}
		before, want, err := measure(ctx, plain, query, runs, nil)
		if err != nil {
			return err
		}
		after, _, err := measure(ctx, careful, query, runs, want)
		if err != nil {
			return err
		}
		verdict := "removed |"
		if !replaced {
			forced, _, err := measure(ctx, eager, query, runs, want)
			if err != nil {
				return err
			}
			verdict = fmt.Sprintf("kept | %.2f", forced)
		}
		fmt.Printf("| `%s` | %.2f | %.2f | %.1f | %s |\n", query, before, after, before/after, verdict)
	}
	return nil
}

// measure gives a query's median time in milliseconds, and its rows, which must be want if that is set.
func measure(ctx *sql.Context, engine *sqle.Engine, query string, runs int, want []sql.Row) (float64, []sql.Row, error) {
	var rows []sql.Row
	times := make([]float64, runs)
	for i := range times {
		start := time.Now()
		var err error
		if rows, err = execute(ctx, engine, query); err != nil {
			return 0, nil, err
		}
		times[i] = time.Since(start).Seconds() * 1000
	}
	if want != nil && !slices.EqualFunc(rows, want, slices.Equal) {
		return 0, nil, fmt.Errorf("%s: the rule changed the rows", query)
	}
	slices.Sort(times)
	return times[runs/2], rows, nil
}

func execute(ctx *sql.Context, engine *sqle.Engine, query string) ([]sql.Row, error) {
	_, rows, _, err := engine.Query(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", query, err)
	}
	return sql.RowIterToRows(ctx, rows)
}

// load makes a table t with indexes on x and ts, in no order. Each y is in about five rows.
func load(kind string, n int) (*sql.Context, sql.DatabaseProvider, error) {
	schema := sql.Schema{
		{Name: "x", Type: types.Int32, Source: "t"}, {Name: "y", Type: types.Int32, Source: "t"}, {Name: "ts", Type: types.Datetime, Source: "t"},
	}
	random, rows := rand.New(rand.NewPCG(1, 1)), make([]sql.Row, n)
	for i, x := range random.Perm(n) {
		rows[i] = sql.Row{int32(x), int32(random.IntN(1 + n/5)), time.Unix(1e9+random.Int64N(1e9), 0).UTC()}
	}
	provider := memory.NewDBProvider()
	ctx := sql.NewContext(context.Background(), sql.WithSession(memory.NewSession(sql.NewBaseSession(), provider)))
	ctx.SetCurrentDatabase("bench")
	switch kind {
	case "ordered":
		table, err := orderedtable.New(ctx, "t", schema, rows, []string{"x"}, []string{"ts"})
		if err != nil {
			return nil, nil, err
		}
		return ctx, sql.NewDatabaseProvider(orderedtable.NewDatabase("bench", table)), nil
	case "memory":
		return ctx, provider, loadMemory(ctx, provider, schema, rows)
	}
	return nil, nil, fmt.Errorf("-table is ordered or memory, not %q", kind)
}

func loadMemory(ctx *sql.Context, provider *memory.DbProvider, schema sql.Schema, rows []sql.Row) error {
	if err := provider.CreateDatabase(ctx, "bench"); err != nil {
		return err
	}
	database, err := provider.Database(ctx, "bench")
	if err != nil {
		return err
	}
	source, err := orderedtable.New(ctx, "source", schema, rows)
	if err != nil {
		return err
	}
	engine := sqle.NewDefault(sql.NewDatabaseProvider(database, orderedtable.NewDatabase("staging", source)))
	for _, statement := range []string{
		"CREATE TABLE t (x int NOT NULL, y int NOT NULL, ts datetime NOT NULL, INDEX (x), INDEX (ts))",
		"INSERT INTO t SELECT * FROM staging.source",
	} {
		if _, err := execute(ctx, engine, statement); err != nil {
			return err
		}
	}
	return nil
}
