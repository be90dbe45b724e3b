package gms_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/sortless/sortless/adapters/gms"
	"github.com/sortless/sortless/adapters/gms/orderedtable"
)

// columns are those of the test tables after id, with the values that they take.
var columns = []struct{ name, typ, values string }{
	{"a", "tinyint not null", "-128|-1|0|1|2|127"},
	{"x", "int not null", "-2147483648|-300001|-300000|-11|-10|-1|0|1|2|3|9|10|11|59|60|61|300000|300001|2147483647"},
	{"n", "int", "null|null|-2147483648|-5|-1|0|1|7|2147483647"},
	{"m", "mediumint not null", "-8388608|-1|0|5|8388607"},
	{"big", "bigint not null", "-9223372036854775807|-3|0|4|9007199254740992|9007199254740993|9223372036854775806|9223372036854775807"},
	{"u", "int unsigned not null", "0|1|2|199|200|2147483647|2147483648|4294967295"},
	{"ub", "bigint unsigned not null", "0|1|5|9223372036854775807|9223372036854775808|18446744073709551615"},
	{"p", "decimal(9,2) not null", "-9999999.99|-1.55|-1.5|-0.01|0|0.01|0.49|0.5|1.2|1.8|2.5|9.99|99.95|9999999.99"},
	{"f", "double not null", "-1e308|-2.5|-1e-300|0|1e-300|2e-300|1.2|1.8|2.5|9223372036854775808e0|1e308"},
	{"s", "varchar(9) collate utf8mb4_0900_ai_ci", "null|''|'a'|'A'|'á'|'ab'|'B'|'10'|'9'|'2x'"},
	{"d", "date not null", "'0000-00-00'|'0000-01-01'|'0000-12-31'|'0001-01-01'|'0001-12-31'|'2023-12-31'|'2024-01-30'|'2024-01-31'|'2024-02-29'|'2024-03-01'|'9999-12-31'"},
	{"dt", "datetime(6)", "null|'0000-00-00'|'0000-01-01 01:00:00'|'0001-02-01'|'2024-01-30 23:00:00'|'2024-01-31 01:00:00'|'2024-01-31 01:00:00.25'|'2024-01-31 01:00:00.75'|'2024-01-31 01:30:07'|'2025-01-01'|'9999-12-31 23:59:59.75'"},
	{"ts", "timestamp not null", "'0000-00-00'|'1970-01-01 00:00:01'|'2024-01-30 23:00:00'|'2024-01-31 01:00:00'|'2024-01-31 01:00:01'|'2024-03-10 02:30:00'|'2038-01-19 03:14:07'"},
	{"y", "smallint not null", "-2|-1|0|1|2|3"},
}

var indexes = [][]string{{"a"}, {"a", "x", "y"}, {"x", "y"}, {"n", "y"}, {"m", "y"}, {"big", "y"}, {"u", "y"}, {"ub", "y"},
	{"p", "y"}, {"f", "y"}, {"s", "x"}, {"d", "y"}, {"dt", "y"}, {"ts", "y"}}

// engines are two engines on the same tables, one of them with the rule. The database mem has the
// engine's own kind of table, and ordered has ours; each has the same rows in a table t.
type engines struct {
	ctx           *sql.Context
	with, without *sqle.Engine
	decisions     []gms.Decision
}

var databases = []string{"mem", "ordered"}

func newEngines(t *testing.T, options gms.Options) *engines {
	mem := memory.NewDatabase("mem")
	provider := memory.NewDBProvider(mem)
	e := &engines{without: sqle.NewDefault(provider)}
	e.ctx = sql.NewContext(context.Background(), sql.WithSession(memory.NewSession(sql.NewBaseSession(), provider)))
	e.ctx.SetCurrentDatabase("mem")

	definitions := []string{"id int primary key"}
	for _, c := range columns {
		definitions = append(definitions, c.name+" "+c.typ)
	}
	for _, index := range indexes {
		definitions = append(definitions, fmt.Sprintf("index %s (%s)", strings.Join(index, "_"), strings.Join(index, ", ")))
	}
	random, tuples := rand.New(rand.NewPCG(1, 1)), make([]string, 70)
	for id := range tuples {
		values := []string{fmt.Sprint(id)}
		for _, c := range columns {
			values = append(values, pick(random, c.values))
		}
		tuples[id] = "(" + strings.Join(values, ", ") + ")"
	}
	e.must(t, e.without, "set sql_mode = ''")
	e.must(t, e.without, "create table t ("+strings.Join(definitions, ", ")+")")
	e.must(t, e.without, "insert into t values "+strings.Join(tuples, ", "))

	all := e.must(t, e.without, "select * from t")
	schema := all.schema.Copy()
	for _, c := range schema {
		c.DatabaseSource, c.PrimaryKey = "", false
	}
	ordered, err := orderedtable.New(e.ctx, "t", schema, all.rows, append(indexes, []string{"id"})...)
	if err != nil {
		t.Fatal(err)
	}
	both := memory.NewDBProvider(mem, orderedtable.NewDatabase("ordered", ordered))
	e.with, e.without = sqle.NewDefault(both), sqle.NewDefault(both)
	options.Report = func(_ *sql.Context, d gms.Decision) { e.decisions = append(e.decisions, d) }
	if err := gms.Install(e.with.Analyzer, options); err != nil {
		t.Fatal(err)
	}
	return e
}

// pick chooses among alternatives that bars separate.
func pick(random *rand.Rand, alternatives string) string {
	all := strings.Split(alternatives, "|")
	return all[random.IntN(len(all))]
}

type result struct {
	schema sql.Schema
	rows   []sql.Row
}

func (e *engines) run(engine *sqle.Engine, query string) (result, error) {
	e.decisions = nil
	e.ctx.ClearWarnings()
	schema, iter, _, err := engine.Query(e.ctx, query)
	if err != nil {
		return result{}, err
	}
	rows, err := sql.RowIterToRows(e.ctx, iter)
	return result{schema, rows}, err
}

func (e *engines) must(t *testing.T, engine *sqle.Engine, query string) result {
	t.Helper()
	r, err := e.run(engine, query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return r
}

// rewritten reports whether the rule replaced a sort of the last query.
func (e *engines) rewritten() bool {
	for _, d := range e.decisions {
		if d.Index != "" {
			return true
		}
	}
	return false
}

// sorts reports whether the engine's own plan for a query has a sort.
func (e *engines) sorts(t *testing.T, engine *sqle.Engine, query string) bool {
	t.Helper()
	text := fmt.Sprint(e.must(t, engine, "explain plan "+query).rows)
	return strings.Contains(text, "Sort(") || strings.Contains(text, "TopN(")
}

// query is an ordered query of t. It selects id, and then its keys.
type query struct {
	keys, directions []string
	where            string
	// naming is how ORDER BY refers to the keys: by "expression", "alias" or "position".
	naming        string
	table         string
	limit, offset int
	// nested puts the query in derived tables, which the engine analyzes more than once.
	nested bool
}

func (q query) String() string {
	selected, ordered := []string{"id"}, []string(nil)
	for i, key := range q.keys {
		by := map[string]string{"alias": fmt.Sprint("k", i), "position": fmt.Sprint(i + 2), "expression": key}[q.naming]
		if q.naming == "alias" {
			key += " as " + by
		}
		selected, ordered = append(selected, key), append(ordered, by+" "+q.directions[i])
	}
	text := fmt.Sprintf("select %s from %s", strings.Join(selected, ", "), q.table)
	if q.where != "" {
		text += " where " + q.where
	}
	if text += " order by " + strings.Join(ordered, ", "); q.limit > 0 {
		text += fmt.Sprintf(" limit %d offset %d", q.limit, q.offset)
	}
	if q.nested {
		return "select * from (select * from (" + text + ") inside) outside"
	}
	return text
}

// compare holds the rows of q with the rule to all its sorted rows without. Rows that tie may come
// in any sequence, and a limit may take any of them.
func (e *engines) compare(q query, got result) error {
	whole := q
	whole.limit, whole.nested = 0, false
	want, err := e.run(e.without, whole.String())
	if err != nil {
		return err
	}
	unused := map[string]bool{}
	for _, row := range want.rows {
		unused[fmt.Sprint(row)] = true
	}
	if q.limit > 0 {
		want.rows = want.rows[min(q.offset, len(want.rows)):min(q.offset+q.limit, len(want.rows))]
	}
	if len(got.rows) != len(want.rows) {
		return mismatch(fmt.Sprintf("%d rows, and %d without the rule", len(got.rows), len(want.rows)))
	}
	for i, row := range got.rows {
		if !unused[fmt.Sprint(row)] {
			return mismatch(fmt.Sprintf("the row %v is new or repeated", row))
		}
		delete(unused, fmt.Sprint(row))
		for k := 1; k < len(row); k++ {
			if order, err := want.schema[k].Type.Compare(e.ctx, row[k], want.rows[i][k]); err != nil || order != 0 {
				return mismatch(fmt.Sprintf("row %d is %v, and %v without the rule", i, row, want.rows[i]))
			}
		}
	}
	return nil
}

type mismatch string

func (m mismatch) Error() string { return string(m) }
