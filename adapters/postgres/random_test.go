package postgres_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sortless/sortless/adapters/postgres"
)

var (
	queries = flag.Int("queries", 3200, "generated queries")
	seed    = flag.Uint64("seed", 1, "their seed")
)

// A step wraps an expression (@) of one kind, and gives one of the kind before the colon.
var (
	columns = [][2]string{{"x", "int"}, {"x", "int"}, {"wide", "int"}, {"big", "int"}, {"f", "float"}, {"r", "float"}, {"n", "numeric"},
		{"d", "date"}, {"ts", "ts"}, {"tz", "tz"}, {"s", "text"}, {"words", "text"}}
	steps = map[string][]string{
		"int": {"int:@ + 1", "int:3 - @", "int:-@", "int:@ * -4", "int:@ * 0", "int:@ / 10", "int:@ / -3", "int:100 / @", "int:@ % 10", "int:abs(@)",
			"int:@::int8", "int:greatest(@, 0)", "int:least(@, 5)", "int:coalesce(@, 0)", "int:@ + y", "float:@::float8", "float:@::real",
			"numeric:@::numeric", "numeric:@ * 0.5", "numeric:@ / 3.0", "numeric:@ - 1.5", "numeric:1.5 - @", "text:@::text", "bool:@ > 2"},
		"float": {"float:@ + 1", "float:-@", "float:@ * 0", "float:@ * 2.5", "float:@ / -2", "float:floor(@)", "float:round(@)", "float:abs(@)",
			"float:exp(@)", "float:sign(@)", "float:@::real", "float:@::float8", "float:greatest(@, 1)", "bool:@ < 1"},
		"numeric": {"numeric:@ + 1", "numeric:-@", "numeric:@ / 3", "numeric:@ * 2", "numeric:@ * -2", "numeric:floor(@)", "numeric:round(@, 1)",
			"numeric:sign(@)", "float:@::float8", "numeric:2 - @"},
		"date": {"date:@ + 7", "date:@ - 1", "ts:@::timestamp", "tz:@::timestamptz", "ts:@ + interval '1 month'", "tz:date_trunc('month', @)",
			"numeric:extract(year FROM @)", "numeric:extract(month FROM @)", "numeric:extract(epoch FROM @)"},
		"ts": {"ts:@ + interval '90 minutes'", "ts:@ + interval '1 month'", "ts:@ - interval '1 day'", "ts:date_trunc('hour', @)", "ts:date_trunc('week', @)",
			"ts:date_bin('15 minutes', @, timestamp '1960-01-01')", "date:@::date", "tz:@::timestamptz", "tz:@ AT TIME ZONE 'America/New_York'",
			"numeric:extract(year FROM @)", "numeric:extract(hour FROM @)", "float:date_part('epoch', @)", "float:date_part('year', @)"},
		"tz": {"tz:@ + interval '1 hour'", "tz:@ + interval '1 day'", "tz:date_trunc('day', @)", "tz:date_trunc('hour', @)", "date:@::date", "ts:@::timestamp",
			"ts:@ AT TIME ZONE 'UTC'", "ts:@ AT TIME ZONE 'America/New_York'", "numeric:extract(year FROM @)", "numeric:extract(epoch FROM @)"},
		"text": {"text:'p' || @", "text:@ || 'x'", "text:left(@, 1)", "text:left(@, -1)", "text:lower(@)"},
		"bool": {"bool:NOT @"},
	}
	moments   = []string{"'2024-01-01'", "'2024-01-31'", "'2024-03-10'", "'2024-11-03'", "'2010-11-07'", "'1969-12-31'"}
	constants = map[string][]string{
		"int": {"0", "1", "-1", "10", "-9", "1.5", "214748364"}, "float": {"0", "1", "1.8", "-2.5", "0.3", "2024"}, "numeric": {"0", "2", "0.5", "2024", "-44"},
		"date": moments, "ts": append([]string{"'2024-01-31 01:00'"}, moments...), "tz": append([]string{"'2024-11-03 06:00Z'"}, moments...),
		"text": {"'a'", "'pa'"}, "bool": {"true"},
	}
)

type generator struct{ *rand.Rand }

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) expression(column [2]string, depth int) (text, kind string) {
	text, kind = column[0], column[1]
	for range depth {
		var step string
		kind, step, _ = strings.Cut(pick(g, steps[kind]...), ":")
		text = "(" + strings.ReplaceAll(step, "@", text) + ")"
	}
	return text, kind
}

// query selects only its sort keys, so that the order among ties cannot show.
func (g generator) query() string {
	column, where := pick(g, columns...), ""
	for range pick(g, 0, 0, 1, 1, 2) {
		e, kind := g.expression(column, g.IntN(3))
		condition := pick(g, "= %s", "< %s", ">= %s", "> %s", "<= %s", "BETWEEN %s AND %s", "IS NOT NULL")
		for strings.Contains(condition, "%s") {
			condition = strings.Replace(condition, "%s", pick(g, constants[kind]...), 1)
		}
		where += map[bool]string{true: " WHERE ", false: " AND "}[where == ""] + e + " " + condition
	}
	key, kind := g.expression(column, pick(g, 1, 1, 2, 3))
	switch shape := g.IntN(8); {
	case shape == 0:
		return "SELECT id FROM edge" + where + " ORDER BY id"
	case shape == 1 && kind != "bool":
		return fmt.Sprintf("SELECT %s(%s) FROM edge%s", pick(g, "min", "max"), key, where)
	}
	direction := func() string { return pick(g, "", "", " DESC") + pick(g, "", "", "", " NULLS FIRST", " NULLS LAST") }
	outputs, order := key+" AS "+pick(g, "k", column[0]), "1"+direction()
	if second := pick(g, "", "y", "y", "id", "edge."+column[0]); second != "" {
		outputs, order = outputs+", "+second+" AS second", order+", second"+direction()
	}
	limit := pick(g, "", " LIMIT 1", " LIMIT 25", " LIMIT 40 OFFSET 70", " LIMIT 500", " FETCH FIRST 20 ROWS WITH TIES")
	return fmt.Sprintf("SELECT %s FROM edge%s ORDER BY %s%s", outputs, where, order, limit)
}

func TestGeneratedQueriesKeepTheirRows(t *testing.T) {
	conn, g := startWithTables(t), generator{rand.New(rand.NewPCG(*seed, 0))}
	zones, compared := []string{"UTC", "America/New_York", "America/St_Johns", "Asia/Kolkata"}, 0
	for i := range *queries {
		zone := zones[i*len(zones) / *queries]
		execute(t, conn, "SET timezone = '"+zone+"'")
		query := g.query()
		result, err := postgres.Rewriter{Server: conn, Always: true}.Rewrite(t.Context(), query)
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		if !result.Changed {
			continue
		}
		want, err := rowsOf(t.Context(), conn, query)
		if err != nil {
			continue // A rewrite may skip an error.
		}
		compared++
		if got, err := rowsOf(t.Context(), conn, result.SQL); err != nil || !sameRows(want, got) {
			t.Errorf("in %s, %s\nbecame %s\n%s\ngot %v (%v)\nwant %v", zone, query, result.SQL, strings.Join(result.Notes, "\n"),
				slices.Concat(got...), err, slices.Concat(want...))
		}
	}
	if t.Logf("%d of %d queries were rewritten and compared", compared, *queries); compared < *queries*5/16 {
		t.Error("too few were rewritten")
	}
}
