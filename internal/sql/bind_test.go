package sql_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/cockroachdb/datadriven"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/source"
)

var tables = map[string]string{
	"emp": `SELECT * FROM (VALUES
		(1, 'ann', 10, 100, DATE '2020-01-31'), (2, 'bob', 10, 80, DATE '2020-02-29'), (3, 'cy', 20, 80, DATE '2020-03-01'),
		(4, 'di', 20, NULL, DATE '2021-07-04'), (5, 'ed', NULL, 60, NULL), (6, 'flo', 10, 100, DATE '2020-03-30')
	) v(id, name, dept, pay, hired)`,
	"dept": `SELECT * FROM (VALUES (10, 'ops', 250::bigint), (20, 'lab', NULL), (30, 'art', 80)) v(dept, title, budget)`,
}

func newSession(t testing.TB, options ...sortless.Option) *sortless.Session {
	session := sortless.New(options...)
	for name, query := range tables {
		register(t, session, name, query)
	}
	return session
}

// register makes a table of a query's rows.
func register(t testing.TB, session *sortless.Session, name, query string) {
	rows, err := session.Query(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Release()
	var batches []arrow.RecordBatch
	for rows.Next() {
		rows.RecordBatch().Retain()
		batches = append(batches, rows.RecordBatch())
	}
	table, err := source.FromBatches(rows.Schema(), batches)
	if err = errors.Join(rows.Err(), err); err == nil {
		err = session.Register(name, table)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// answer gives the names and the rows of a query, a line each.
func answer(t testing.TB, session *sortless.Session, query string, parameters ...any) (string, error) {
	rows, err := session.Query(t.Context(), query, parameters...)
	if err != nil {
		return "", err
	}
	defer rows.Release()
	var out strings.Builder
	cells := make([]string, rows.Schema().NumFields())
	for i := range cells {
		cells[i] = rows.Schema().Field(i).Name
	}
	fmt.Fprintln(&out, strings.Join(cells, " | "))
	for rows.Next() {
		batch := column.FromRecord(rows.RecordBatch())
		for row := range batch.Len {
			for i, vector := range batch.Columns {
				cells[i] = string(vector.AppendText(nil, row, nil))
			}
			fmt.Fprintln(&out, strings.Join(cells, " | "))
		}
	}
	return out.String(), rows.Err()
}

func scripts(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no scripts", err)
	}
	return paths
}

// TestScripts runs testdata/*.txt. The answers under "query" are PostgreSQL's, so -rewrite
// must change only those under "error".
func TestScripts(t *testing.T) {
	sessions := []*sortless.Session{newSession(t), newSession(t, sortless.WithRules()), newSession(t, sortless.WithBatchSize(2))}
	for _, path := range scripts(t) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "error" {
				_, err := answer(t, sessions[0], d.Input)
				if err == nil {
					t.Errorf("%s: no error", d.Pos)
				}
				return fmt.Sprintln(err)
			}
			for i, session := range sessions {
				if got, err := answer(t, session, d.Input); err != nil || got != d.Expected {
					// Failing at once would end the script.
					t.Cleanup(func() {
						t.Errorf("%s, session %d:\n%s\nerror: %v\ngot:\n%swant:\n%s", d.Pos, i, d.Input, err, got, d.Expected)
					})
					break
				}
			}
			return d.Expected
		})
	}
}

func TestLetterCase(t *testing.T) {
	long := strings.Repeat("How satisfied are you ", 4)
	session := sortless.New()
	register(t, session, "Mixed", `SELECT 1 "Date", 2 "CO2", 3 "co2", 4 "Ab", 5 "aB", 6 "Größe"`)
	registerColumns(t, session, "survey", long+"today?", long+"in general?")
	for query, want := range map[string]string{
		`SELECT date, DATE, mixed.Date FROM MIXED`:                     "Date | Date | Date\n1 | 1 | 1\n",
		`SELECT CO2, "CO2", GRÖßE FROM "Mixed" ORDER BY date`:          "co2 | CO2 | Größe\n3 | 2 | 6\n",
		`SELECT date FROM mixed a JOIN mixed b USING (date)`:           "Date\n1\n",
		`WITH "Q" AS (SELECT 1 "N") SELECT n FROM q GROUP BY n`:        "N\n1\n",
		`SELECT s . "` + long + `in general?" AS n FROM survey AS s`:   "n\n1\n",
		`SELECT -n AS "N" FROM (VALUES (1), (2)) v(n) ORDER BY n`:      "N\n-1\n-2\n",
		`SELECT "N" / 9 AS n FROM (VALUES (1), (2)) v("N") GROUP BY n`: "n\n0\n",
		`SELECT date, "Date" FROM mixed ORDER BY date`:                 "Date | Date\n1 | 1\n",
		`SELECT ab FROM mixed`:                                         `column name "ab" is ambiguous`,
		`SELECT m./**/"date" FROM mixed m`:                             `did you mean "Date"?`,
		`SELECT 1 FROM "mixed"`:                                        `did you mean "Mixed"?`,
	} {
		if got, err := answer(t, session, query); got != want && (err == nil || !strings.HasSuffix(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
		}
	}
}
