package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/jackc/pgx/v5"

	"github.com/sortless/sortless/adapters/postgres"
	"github.com/sortless/sortless/internal/pgserver"
	"github.com/sortless/sortless/sortprops"
)

// start gives a connection to a new server. Without PostgreSQL the test is skipped, except in CI.
func start(t *testing.T) (*pgx.Conn, *pgserver.Server) {
	t.Helper()
	server, err := pgserver.Start()
	if errors.Is(err, pgserver.ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Error(err)
		}
	})
	conn, err := pgx.Connect(t.Context(), server.DSN())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn, server
}

func execute(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	if _, err := conn.Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

func startWithTables(t *testing.T) *pgx.Conn {
	t.Helper()
	conn, _ := start(t)
	tables, err := os.ReadFile("testdata/tables.sql")
	if err != nil {
		t.Fatal(err)
	}
	execute(t, conn, string(tables))
	return conn
}

// rowsOf gives the header, then each row, as text. Zeros that tie are spelled alike.
func rowsOf(ctx context.Context, conn *pgx.Conn, sql string) ([][]string, error) {
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, err
	}
	rows := [][]string{nil}
	for _, field := range results[0].FieldDescriptions {
		rows[0] = append(rows[0], fmt.Sprint(field.Name, ":", field.DataTypeOID))
	}
	for _, cells := range results[0].Rows {
		var row []string
		for _, cell := range cells {
			text := string(cell)
			if cell == nil {
				text = "null"
			} else if text == "-0" {
				text = "0"
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func sameRows(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }

func planOf(t *testing.T, conn *pgx.Conn, sql string) string {
	t.Helper()
	rows, err := rowsOf(t.Context(), conn, "EXPLAIN (COSTS OFF, VERBOSE) "+sql)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(slices.Concat(rows[1:]...), "\n")
}

// TestScripts prints each rewrite, which must give the original's rows. With nosort, the server's
// plan must have a sort or a full scan before it, and neither after.
func TestScripts(t *testing.T) {
	conn := startWithTables(t)
	datadriven.RunTest(t, "testdata/rewrites", func(t *testing.T, d *datadriven.TestData) string {
		if d.Cmd == "execute" {
			execute(t, conn, d.Input)
			return ""
		}
		result, err := postgres.Rewriter{Server: conn, Always: d.HasArg("always")}.Rewrite(t.Context(), d.Input)
		if err != nil {
			return "error: " + err.Error()
		}
		if !result.Changed {
			if result.SQL != d.Input || d.HasArg("nosort") {
				t.Errorf("%s: the text changed, or should have", d.Pos)
			}
			return "unchanged: " + strings.Join(result.Notes, "\n")
		}
		want, wantErr := rowsOf(t.Context(), conn, d.Input)
		got, err := rowsOf(t.Context(), conn, result.SQL)
		if err = errors.Join(wantErr, err); err != nil || !sameRows(want, got) {
			t.Errorf("%s: %s\ngives %v, want %v (%v)", d.Pos, result.SQL, got, want, err)
		}
		slow := func(sql string) bool {
			plan := planOf(t, conn, sql)
			return strings.Contains(plan, "Sort") || strings.Contains(plan, "Seq Scan")
		}
		if d.HasArg("nosort") && (!slow(d.Input) || slow(result.SQL)) {
			t.Errorf("%s: before:\n%s\nafter:\n%s", d.Pos, planOf(t, conn, d.Input), planOf(t, conn, result.SQL))
		}
		if result.Zone != "" {
			return result.SQL + "\nin zone " + result.Zone
		}
		return result.SQL
	})
}

func TestShardsFeedAMergeAppend(t *testing.T) {
	conn, _ := start(t)
	var shards []*pgserver.Server
	for range 3 {
		_, shard := start(t)
		shards = append(shards, shard)
	}
	if err := pgserver.Shard(t.Context(), conn, shards, 30_000); err != nil {
		t.Fatal(err)
	}
	const query = "SELECT date_trunc('hour', ts) FROM events ORDER BY date_trunc('hour', ts) LIMIT 10"
	order, _ := sortprops.ParseOrdering("ts")
	result, err := postgres.Rewriter{Server: conn, Orders: map[string][]sortprops.Ordering{"events": {order}}}.Rewrite(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	before, after := planOf(t, conn, query), planOf(t, conn, result.SQL)
	if !strings.Contains(after, "Merge Append") || strings.Count(after, "ORDER BY ts ASC") != 3 || strings.Contains(after, "->  Sort") ||
		!strings.Contains(before, "->  Sort") {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	want, wantErr := rowsOf(t.Context(), conn, query)
	got, err := rowsOf(t.Context(), conn, result.SQL)
	if err = errors.Join(wantErr, err); err != nil || len(got) != 11 || !sameRows(want, got) {
		t.Errorf("got %v, want %v (%v)", got, want, err)
	}
}

func TestNotesStayComments(t *testing.T) {
	got := postgres.Result{SQL: "SELECT 1", Notes: []string{"'a\nDROP TABLE t;\r' stays"}, Zone: "UTC"}.String()
	if want := "-- 'a DROP TABLE t; ' stays\n-- valid in the time zone UTC\nSELECT 1"; got != want {
		t.Errorf("got %q", got)
	}
}
