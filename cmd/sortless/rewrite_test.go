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

func TestRewriteForSubstrait(t *testing.T) {
	const saved = "../../adapters/substrait/testdata/hour.pb"
	rewrite := func(stdin string, arguments ...string) (status int, plan, words string) {
		var out, complaints strings.Builder
		status = run(t.Context(), append([]string{"rewrite"}, arguments...), strings.NewReader(stdin), &out, &complaints)
		return status, out.String(), complaints.String()
	}
	status, plan, words := rewrite("", "--substrait", saved, "--order", "t=ts")
	if status != succeeded || !strings.Contains(words, "removed the sort") {
		t.Fatalf("status %d: %s", status, words)
	}
	if status, again, words := rewrite(plan, "--substrait", "-"); status != succeeded || again != plan || words != "" {
		t.Errorf("a plan without a sort: status %d: %s", status, words)
	}
	for _, text := range []string{"", `{"relations": []}`, plan[:len(plan)/2]} {
		if status, out, words := rewrite(text, "--substrait", "-"); status != failed || out != "" || !strings.Contains(words, "Substrait plan") {
			t.Errorf("%q: status %d: %s", text, status, words)
		}
	}
	for _, arguments := range [][]string{{saved}, {"--substrait", "--postgres=x", saved}, {"--substrait", "--always", saved}} {
		if status, _, words := rewrite("", arguments...); status != misused {
			t.Errorf("%v: status %d: %s", arguments, status, words)
		}
	}
}
