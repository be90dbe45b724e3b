package builtin_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sortless/sortless"
)

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func evaluate(t *testing.T, session *sortless.Session, expression string) (string, error) {
	rows, err := session.Query(t.Context(), "SELECT coalesce(CAST(("+expression+") AS text), 'NULL')")
	if err != nil {
		return "", err
	}
	defer rows.Release()
	if !rows.Next() {
		return "", rows.Err()
	}
	return strings.Clone(rows.RecordBatch().Column(0).ValueStr(0)), nil
}

func TestValuesAgreeWithPostgreSQL(t *testing.T) {
	cases, err := os.ReadFile("testdata/postgres.txt")
	if err != nil {
		t.Fatal(err)
	}
	session := sortless.New(sortless.WithTimeZone(zone(t, "America/New_York")))
	for _, line := range strings.Split(strings.TrimSuffix(string(cases), "\n"), "\n")[1:] {
		expression, want, _ := strings.Cut(line, " => ")
		got, err := evaluate(t, session, expression)
		if cause, fails := strings.CutPrefix(want, "ERROR "); fails && (err == nil || !strings.Contains(err.Error(), cause)) || !fails && (err != nil || got != want) {
			t.Errorf("%s gives %q, %v; want %q", expression, got, err, want)
		}
	}
}
