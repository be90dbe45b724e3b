package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sortless/sortless/internal/pgserver"
)

func TestRewriteForPostgres(t *testing.T) {
	server, err := pgserver.Start()
	if errors.Is(err, pgserver.ErrNotInstalled) && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	conn, err := pgx.Connect(t.Context(), server.DSN())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	// The command's role can read the catalog, and nothing else.
	if _, err := conn.Exec(t.Context(), "CREATE TABLE events (ts timestamp); CREATE ROLE guest LOGIN"); err != nil {
		t.Fatal(err)
	}
	var out, complaints strings.Builder
	status := run(t.Context(), []string{"rewrite", "--postgres", server.DSN() + "&user=guest", "--order", "events=ts", "-"},
		strings.NewReader("SELECT * FROM events ORDER BY date_trunc('hour', ts) LIMIT 10"), &out, &complaints)
	if status != succeeded || !strings.HasPrefix(out.String(), "-- replaced") || !strings.HasSuffix(out.String(), "\nSELECT * FROM events ORDER BY events.ts LIMIT 10\n") {
		t.Errorf("status %d\n%s%s", status, &out, &complaints)
	}
}
