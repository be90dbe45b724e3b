//go:build duckdb_arrow

package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/bench/duck"
	"github.com/sortless/sortless/bench/internal/result"
)

func TestDocumentedDifferences(t *testing.T) {
	page, err := os.ReadFile("../../docs/differences.md")
	if err != nil {
		t.Fatal(err)
	}
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	db, err := duck.Open(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	session := sortless.New(sortless.WithTimeZone(zone))
	cell := func(reader array.RecordReader, err error) string {
		rows, err := result.Collect(reader, err)
		if err != nil {
			return "error"
		}
		return "`" + string(rows.Columns[0].AppendText(nil, 0, nil)) + "`"
	}
	checked := 0
	for line := range strings.Lines(string(page)) {
		if !strings.HasPrefix(line, "| `") {
			continue
		}
		checked++
		cells := strings.Split(line, " | ")
		query := "SELECT CAST(" + strings.Trim(cells[0], "| `") + " AS text)"
		ours := cell(session.Query(t.Context(), query))
		theirs := cell(db.Query(t.Context(), "SET TimeZone = '"+zone.String()+"'; "+query))
		if ours != cells[1] || theirs != cells[2] {
			t.Errorf("%s gives %s and %s, but the page says %s and %s", query, ours, theirs, cells[1], cells[2])
		}
	}
	if checked == 0 {
		t.Error("the page has no table")
	}
}
