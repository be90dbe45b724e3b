package sql_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/internal/sql"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source"
)

// repeat joins n copies of a text in which # stands for the copy's number, and @ for the one before.
func repeat(n int, text, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(text)
	}
	return strings.Join(parts, separator)
}

func nest(n int, open, inner, close string) string {
	return strings.Repeat(open, n) + inner + strings.Repeat(close, n)
}

// oneRow makes a table in which each column holds its position.
func oneRow(t testing.TB, names ...string) plan.Table {
	fields := make([]arrow.Field, len(names))
	for i, name := range names {
		fields[i] = arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int32}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	for i := range fields {
		builder.Field(i).(*array.Int32Builder).Append(int32(i))
	}
	table, err := source.FromBatches(builder.Schema(), []arrow.RecordBatch{builder.NewRecordBatch()})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func registerColumns(t testing.TB, session *sortless.Session, name string, columns ...string) {
	if err := session.Register(name, oneRow(t, columns...)); err != nil {
		t.Fatal(err)
	}
}

func TestLargeQueriesWork(t *testing.T) {
	session := newSession(t)
	registerColumns(t, session, "wide", strings.Split(repeat(2000, "c#", ","), ",")...)
	all := repeat(2000, "c#", ", ")
	for name, c := range map[string]struct{ query, last string }{
		"in":       {"SELECT count(*) FROM emp WHERE pay IN (" + repeat(10_000, "-#", ", ") + ", 80)", "2"},
		"or":       {"SELECT count(*) FROM emp WHERE " + repeat(5000, "pay = #", " OR "), "5"},
		"union":    {"SELECT sum(n) FROM (" + repeat(1000, "SELECT # n FROM dept", " UNION ALL ") + ") q", "1501500"},
		"values":   {"SELECT sum(n) FROM (VALUES " + repeat(30_000, "(-#)", ", ") + ") q(n)", "-450015000"},
		"columns":  {"SELECT " + all + " FROM wide GROUP BY " + all + " ORDER BY " + all, "1998 | 1999"},
		"sums":     {"SELECT " + repeat(2000, "sum(c#)", ", ") + " FROM wide", "1998 | 1999"},
		"terms":    {"SELECT " + repeat(2000, "c#", " + ") + " FROM wide", "1999000"},
		"brackets": {"SELECT " + nest(400, "(", "1", ")"), "1"},
		"from":     {nest(200, "SELECT n + 1 n FROM (", "SELECT count(*) n FROM dept", ") q"), "203"},
		"with":     {"WITH w0 AS (SELECT 0 n), " + repeat(1000, "w# AS (SELECT n + 1 n FROM w@)", ", ") + " SELECT n FROM w1000", "1000"},
		"joins":    {"SELECT count(*) FROM dept d0 " + repeat(100, "JOIN dept d# ON d#.dept = d@.dept", " "), "3"},
		"quoted":   {"SELECT length('" + nest(600, "(", "", "") + "' || $a$" + nest(600, "[", "", "") + "$a$) /* " + nest(600, "(", "", "") + " */", "1200"},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := answer(t, session, c.query); err != nil || !strings.HasSuffix(got, c.last+"\n") {
				t.Errorf("got ...%q, %v; want %s", got[max(len(got)-40, 0):], err, c.last)
			}
		})
	}
}

func TestQueriesPastTheLimitsAreRefused(t *testing.T) {
	session := newSession(t)
	for name, query := range map[string]string{
		"length":    "SELECT 1" + strings.Repeat(" ", sql.MaxLength),
		"brackets":  "SELECT " + nest(100_000, "(", "1", ")"),
		"escaped":   `SELECT E'\'', ` + nest(100_000, "(", "1", ")"),
		"not":       "SELECT " + nest(500_000, "NOT ", "true", ""),
		"minus":     "SELECT " + nest(1_000_000, "- ", "id", " "),
		"case":      "SELECT " + nest(100_000, "CASE WHEN true THEN ", "1", " END"),
		"sum":       "SELECT " + repeat(10_000, "id", " + ") + " FROM emp",
		"reread":    "SELECT " + nest(100, "((SELECT ", "1", ") + 1)"),
		"substring": "SELECT " + nest(100, "substring(", "'a'", ", 1)"),
		"between":   "SELECT " + nest(100, "(", "(id > 1)", " BETWEEN false AND true)") + " FROM emp",
		"with":      "WITH w0 AS (SELECT 1), " + repeat(100, "w# AS (TABLE w@ UNION ALL TABLE w@)", ", ") + " TABLE w100",
		"stars":     nest(100, "SELECT *, * FROM (", "SELECT 1", ") q"),
		"joins":     "SELECT 1 FROM " + repeat(1000, "dept d#", ", "),
		"any":       "SELECT " + nest(100, "true < ANY (SELECT ", "true", ")"),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := session.Explain(t.Context(), query)
			if mistake, ok := errors.AsType[*sql.Error](err); !ok || mistake.Kind != sql.TooLarge {
				t.Errorf("got %v, want a refusal for size", err)
			}
		})
	}
}

func environment(tables map[string]plan.Table) sql.Environment {
	e := sql.Environment{Aggregates: groups.Builtins(), Tables: tables}
	e.Binder.Catalog = builtin.Catalog()
	return e
}

// FuzzBind holds that any text gives a valid plan or a typed error.
func FuzzBind(f *testing.F) {
	for _, path := range scripts(f) {
		script, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?ms)^(?:query|error)\n(.*?)\n----`).FindAllSubmatch(script, -1) {
			f.Add(string(match[1]))
		}
	}
	e := environment(map[string]plan.Table{
		"emp": oneRow(f, "id", "name", "dept", "pay", "hired"), "dept": oneRow(f, "dept", "title", "budget"),
	})
	f.Fuzz(func(t *testing.T, text string) {
		query, err := sql.Bind(t.Context(), text, e)
		if mistake, ok := errors.AsType[*sql.Error](err); ok {
			if (mistake.Excerpt() == "") != (mistake.Line == 0) {
				t.Errorf("%v has the excerpt %q", mistake, mistake.Excerpt())
			}
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		defer query.Release()
		if err := plan.Validate(query.Plan); err != nil {
			t.Fatal(err)
		}
	})
}

func BenchmarkBind(b *testing.B) {
	const width = 200
	columns := repeat(width, "c#", ", ")
	e := environment(map[string]plan.Table{"t": oneRow(b, strings.Split(columns, ", ")...), "small": oneRow(b, "a", "b", "c")})
	branches := make([]string, width)
	for i := range branches {
		branches[i] = "SELECT " + strings.Replace(repeat(width, "NULL AS c#", ", "), fmt.Sprint("NULL AS c", i+1), fmt.Sprint("c", i+1), 1) + " FROM t"
	}
	for name, text := range map[string]string{
		"limit": "SELECT a, b, c FROM small ORDER BY a + 1 LIMIT 100",
		"union": strings.Join(branches, " UNION ALL ") + " ORDER BY " + columns,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				query, err := sql.Bind(b.Context(), text, e)
				if err != nil {
					b.Fatal(err)
				}
				query.Release()
			}
		})
	}
}
