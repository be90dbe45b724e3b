// Postgres times queries on a throwaway PostgreSQL server, as written and as rewritten, and prints a
// Markdown table. It needs the server's programs.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sortless/sortless/adapters/postgres"
	"github.com/sortless/sortless/internal/pgserver"
	"github.com/sortless/sortless/sortprops"
)

var (
	rows    = flag.Int("rows", 1_000_000, "rows in each table")
	repeats = flag.Int("repeats", 5, "runs of each query, of which the median counts")
)

var queries = []string{
	"SELECT * FROM t ORDER BY x + 1 LIMIT 10",
	"SELECT * FROM t ORDER BY date_trunc('hour', ts) DESC LIMIT 10",
	"SELECT * FROM t ORDER BY date_trunc('hour', ts), y LIMIT 10",
	"SELECT * FROM t ORDER BY x / 100, y LIMIT 10",
	"SELECT max(x / 10) FROM t",
	"SELECT count(*) FROM t WHERE date_trunc('hour', ts) = '2024-01-03'",
	"SELECT * FROM t ORDER BY x + 1",
	"SELECT * FROM t WHERE y = 1000 ORDER BY x + 1 LIMIT 10",
	"SELECT * FROM events ORDER BY date_trunc('hour', ts) LIMIT 10",
}

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	var servers []*pgserver.Server
	for range 4 {
		server, err := pgserver.Start()
		if err != nil {
			return err
		}
		defer server.Stop()
		servers = append(servers, server)
	}
	conn, err := pgx.Connect(ctx, servers[0].DSN())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range []string{
		fmt.Sprintf(`CREATE TABLE t AS SELECT (random() * 1e6)::int AS x, g %% 1000 AS y, timestamp '2024-01-01' + g * interval '1 second' AS ts
			FROM generate_series(1, %d) g; CREATE INDEX ON t (x); CREATE INDEX ON t (ts)`, *rows),
		"VACUUM ANALYZE t",
	} {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	if err := pgserver.Shard(ctx, conn, servers[1:], *rows); err != nil {
		return err
	}
	byTime, err := sortprops.ParseOrdering("ts")
	if err != nil {
		return err
	}
	rewriter := postgres.Rewriter{Server: conn, Orders: map[string][]sortprops.Ordering{"events": {byTime}}}
	fmt.Printf("PostgreSQL %s\n\n| query | as written, ms | rewritten, ms | ratio | rewriting, ms | a sort remains |\n|---|--:|--:|--:|--:|---|\n",
		conn.PgConn().ParameterStatus("server_version"))
	for _, query := range queries {
		if err := compare(ctx, conn, rewriter, query); err != nil {
			return fmt.Errorf("%s: %w", query, err)
		}
	}
	return nil
}

func compare(ctx context.Context, conn *pgx.Conn, rewriter postgres.Rewriter, query string) error {
	var result postgres.Result
	rewriting, err := median(func() (err error) { result, err = rewriter.Rewrite(ctx, query); return err })
	if err != nil {
		return err
	}
	if !result.Changed {
		fmt.Printf("| `%s` | | unchanged | | %.1f | |\n", query, rewriting)
		return nil
	}
	var times [2]float64
	for i, sql := range []string{query, result.SQL} {
		if times[i], err = median(func() error { _, err := conn.PgConn().Exec(ctx, sql).ReadAll(); return err }); err != nil {
			return err
		}
	}
	var plan string
	if err := conn.QueryRow(ctx, "EXPLAIN (FORMAT JSON) "+result.SQL).Scan(&plan); err != nil {
		return err
	}
	fmt.Printf("| `%s` | %.1f | %.2f | %.0fx | %.1f | %t |\n", query, times[0], times[1], times[0]/times[1], rewriting, strings.Contains(plan, `Sort",`))
	return nil
}

// median gives milliseconds.
func median(f func() error) (float64, error) {
	times := make([]float64, max(*repeats, 1))
	for i := range times {
		start := time.Now()
		if err := f(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start).Seconds() * 1000
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
