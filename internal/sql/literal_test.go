package sql_test

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestParameters(t *testing.T) {
	session, seven := newSession(t), 7
	for _, c := range []struct {
		query  string
		values []any
		want   string
	}{
		{"SELECT name FROM emp WHERE hired > $2 ORDER BY id LIMIT $1", []any{1, "2020-02-01"}, "bob"},
		{"SELECT count(*) FROM emp WHERE id = ANY($1)", []any{[]int{2, 3, 9}}, "2"},
		{"SELECT count(*) FROM emp WHERE name <> ALL($1)", []any{[]string{}}, "6"},
		{"SELECT $1", []any{"'; DROP TABLE emp; --"}, "'; DROP TABLE emp; --"},
		{"SELECT $1 + $2", []any{time.Date(2020, 1, 1, 0, 0, 0, 5, time.UTC), time.Hour}, "2020-01-01 01:00:00.000000005+00"},
		{"SELECT $1, $2, $3, $4, $5, $6", []any{nil, &seven, (*int)(nil), uint64(math.MaxUint64), []byte{1}, 0.5},
			`NULL | 7 | NULL | 18446744073709551615 | \x01 | 0.5`},
		{"SELECT 0x10 + 1_000, 0xFFFFFFFFF, 1e30, 1.5e-30", nil, "1016 | 68719476735 | 1e+30 | 1.5e-30"},
		{"SELECT $1", []any{struct{}{}}, "has no SQL type"},
		{"SELECT $1", []any{1, 2}, "$2, which the query does not use"},
	} {
		got, err := answer(t, session, c.query, c.values...)
		if !strings.HasSuffix(got, "\n"+c.want+"\n") && (err == nil || !strings.HasSuffix(err.Error(), c.want)) {
			t.Errorf("%s: got %q, %v; want %q", c.query, got, err, c.want)
		}
	}
}
