package gms_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/sortless/sortless/adapters/gms"
)

// ordered reads "key; key desc" and an optional "where condition" after them.
func ordered(text, table, naming string) query {
	keys, where, _ := strings.Cut(text, " where ")
	q := query{where: where, table: table, naming: naming, limit: 100}
	for key := range strings.SplitSeq(keys, "; ") {
		key, descending := strings.CutSuffix(key, " desc")
		q.keys, q.directions = append(q.keys, key), append(q.directions, map[bool]string{true: "desc"}[descending])
	}
	return q
}

func checkAll(t *testing.T, rewritten bool, cases ...string) {
	e := newEngines(t, gms.Options{})
	for _, text := range cases {
		for _, database := range databases {
			for _, naming := range []string{"expression", "alias", "position"} {
				q := ordered(text, database+".t", naming)
				if !e.sorts(t, e.without, q.String()) {
					t.Errorf("%s: the engine needs no help", q)
				}
				if e.sorts(t, e.with, q.String()) == rewritten {
					t.Errorf("%s: %v", q, e.decisions)
				}
				if err := e.compare(q, e.must(t, e.with, q.String())); err != nil {
					t.Errorf("%s: %v", q, err)
				}
			}
		}
	}
}

func TestExplainShowsNoSort(t *testing.T) {
	checkAll(t, true,
		"x + 1", "x + 1 desc", "-x", "-x desc; y", "x * 2; y", "x * -4; y desc", "x div 10", "x div 10; x; y", "x / 100; y",
		"floor(x / 60) * 60", "n + 1 desc; y desc", "-n where n is not null", "coalesce(n, -2147483649); y", "-big",
		"big + 1; y where big < 9223372036854775807", "u + 1; y", "ub div 200", "p * 1.19; y", "round(p, 1)", "f * 2",
		"floor(f) where f between -10 and 10", "abs(x); y where x >= 0", "cast(x as double); y", "id + 1",
		"x + 1 where 5 < x and x <= 60", "y; x + 1 where a = 1 and x > 0 and y = 2", "x + 1; y where a = 1", "x * a where a = -1", "a; x - 1 where a in (0, 2)", "a + 1; x + 1; y + 1", "y + 1 where n is null",
		"x + 1 where s = 'A'", "s; x + 1", "year(d)", "year(d); month(d); day(d); y", "date(dt); hour(dt); minute(dt)",
		"cast(dt as date) desc", "ts + interval 1 day", "date_sub(ts, interval 1 hour)", "unix_timestamp(ts); y", "to_days(d)",
		"d + interval 1 month where d between '2000-01-01' and '2030-01-01'",
		"date_add(dt, interval 1 day); y where dt between '2000-01-01' and '2030-01-01'")
}

func TestTraps(t *testing.T) {
	checkAll(t, false,
		// Overflow wraps, or clips.
		"big + 1", "big * 2", "ub + 1; y", "ub + 200", "-u", "x div 200", "abs(a) desc where a <= 0", "cast(x as unsigned)", "floor(f)",
		// Monotone is not strict.
		"x div 10; y", "cast(big as double); y", "f + 1; y", "x / 300000; y", "year(d); y", "round(p); y",
		"dt + interval 1 day; y where dt between '2000-01-01' and '2030-01-01'",
		// The same quotient is rounded differently in each key.
		"x / 30000000; x / 30000000 * 100000 desc",
		// Text coerces, and has collations.
		"s + 1", "cast(x as char)", "concat(s, 'x')", "upper(s)", "cast(s as binary)",
		// Direction by argument.
		"abs(x)", "8 / x", "x % 3", "x * a", "a; x * a", "dayofweek(d)", "month(d)", "year(d); day(d)", "x + 1; y desc",
		// Calendars, and null for a date out of range.
		"d + interval 1 day", "date_add(dt, interval 1 second)", "dt - interval 1 day", "unix_timestamp(dt)", "0 - to_days(d)",
		"cast(dt as datetime)", "dt + interval 1 month where dt between '2000-01-01' and '2030-01-01'",
		// Nulls come first.
		"-n", "coalesce(n, 0)", "coalesce(n, -2147483648); y", "n + y",
		// False constants, and ranges that interleave.
		"y + 1 where x div 10 = 0", "x + 1 where a in (0, 2)", "a + 1 where a > 0 and x in (1, 3, 60)", "x + y * 0.5")
}

func TestSlowerPlansAreDeclined(t *testing.T) {
	careful, eager := newEngines(t, gms.Options{}), newEngines(t, gms.Options{IgnoreCost: true})
	for text, reason := range map[string]string{
		"select * from t order by x + 1":                             "no limit",
		"select * from t where y = 3 order by x + 1 limit 10":        "a filter outside the index",
		"select * from t order by x + 1 limit 10 offset 5000":        "too much of the table",
		"select sql_calc_found_rows * from t order by x + 1 limit 1": "no limit",
		"select distinct y from t order by x + 1 limit 3":            "no limit",
	} {
		if !careful.sorts(t, careful.with, text) || !strings.Contains(fmt.Sprint(careful.decisions), reason) {
			t.Errorf("%s: want the sort kept for %q, got %v", text, reason, careful.decisions)
		}
		if eager.sorts(t, eager.with, text) {
			t.Errorf("%s, ignoring cost: %v", text, eager.decisions)
		}
	}
	// Where the engine reads the index anyway, dropping the sort costs nothing.
	if text := "select * from t where u > 0 and id % 2 = 0 order by u + 1 desc"; careful.sorts(t, careful.with, text) {
		t.Errorf("%s: %v", text, careful.decisions)
	}
}

// Each of these has one right answer, whatever the sequence of ties.
func TestStatements(t *testing.T) {
	e := newEngines(t, gms.Options{})
	for text, rewritten := range map[string]bool{
		"select -x as x from t order by x limit 9":                                                           true,
		"select -x as x from t order by t.x + 1 limit 9":                                                     true,
		"select x % 7 as x from t order by x + 0, 1 limit 99":                                                false,
		"select * from t order by id + 1 desc limit 5 offset 3":                                              true,
		"select * from (select id from t order by id + 1 limit 3) s order by id desc":                        true,
		"select * from (select id, y from t order by id + 1 limit 9) s where id > 4 order by id":             true,
		"with c as (select id from t order by -id limit 3) select * from c join c e order by 1, 2":           true,
		"(select id from t order by id + 1 limit 2) union all (select id from t order by -id limit 2)":       true,
		"select id, (select x from t i order by i.x + 1 desc limit 1) from t order by id % 100":              true,
		"select id, (select i.x from t i order by i.x * o.y, i.id limit 1) from t o order by id % 100":       false,
		"select id from t where id in (select * from (select id from t order by -id limit 4) s) order by id": true,
		"select l.x from t l left join t r on l.id = r.y order by r.x + 1, l.id, r.id limit 9":               false,
		"select x, count(*) from t group by x order by x + 1 limit 3":                                        false,
		"select id, row_number() over (order by id desc) from t order by id + 1 limit 3":                     false,
	} {
		for _, database := range databases {
			e.ctx.SetCurrentDatabase(database)
			want, got := e.must(t, e.without, text), e.must(t, e.with, text)
			if fmt.Sprint(got.rows) != fmt.Sprint(want.rows) || e.rewritten() != rewritten {
				t.Errorf("%s in %s:\ngot  %v\nwant %v\n%v", text, database, got.rows, want.rows, e.decisions)
			}
		}
	}
}

func TestKindsOfIndex(t *testing.T) {
	e := newEngines(t, gms.Options{})
	e.must(t, e.with, "create table k (id int primary key, v int unique, w int, s varchar(9), g int as (-w) virtual, index (s(1), w), index (g))")
	e.must(t, e.with, "insert into k (id, v, w, s) values (1, null, 2, 'ab'), (2, null, 1, 'aa'), (3, 5, 3, 'ab')")
	for keys, rewritten := range map[string]bool{"id + 1, w % 2": true, "v + 1, w": false, "s, w + 1": false, "g + 1": true} {
		text := "select id from k order by " + keys + " limit 3"
		want, got := e.must(t, e.without, text), e.must(t, e.with, text)
		if fmt.Sprint(got.rows) != fmt.Sprint(want.rows) || e.rewritten() != rewritten {
			t.Errorf("%s: got %v, want %v: %v", text, got.rows, want.rows, e.decisions)
		}
	}
	if e.must(t, e.with, "insert into k (id) select id + 10 from k order by id + 1 limit 5"); e.rewritten() {
		t.Errorf("a statement that writes was rewritten: %v", e.decisions)
	}
}

func TestPartitionedMemoryTable(t *testing.T) {
	e := newEngines(t, gms.Options{})
	database, err := e.with.Analyzer.Catalog.Database(e.ctx, "mem")
	if err != nil {
		t.Fatal(err)
	}
	mem := database.(*memory.Database)
	schema := sql.NewPrimaryKeySchema(sql.Schema{{Name: "id", Type: types.Int32, Source: "parts", PrimaryKey: true}})
	mem.AddTable("parts", memory.NewPartitionedTable(e.ctx, mem.BaseDatabase, "parts", schema, nil, 3))
	e.must(t, e.with, "insert into parts values (1), (2), (3), (4), (5), (6), (7), (8), (9)")
	if got := fmt.Sprint(e.must(t, e.with, "select id from parts order by -id limit 3").rows); got != "[[9] [8] [7]]" {
		t.Errorf("got %s: %v", got, e.decisions)
	}
}

func TestEachBindingIsJudged(t *testing.T) {
	e := newEngines(t, gms.Options{})
	for factor, want := range map[string]string{"2": "[[0] [1]]", "-2": "[[69] [68]]"} {
		e.decisions = nil
		_, iter, _, err := e.with.QueryWithBindings(e.ctx, "select id from t order by id * ? limit 2", nil,
			map[string]sqlparser.Expr{"v1": sqlparser.NewIntVal([]byte(factor))}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if rows, err := sql.RowIterToRows(e.ctx, iter); err != nil || fmt.Sprint(rows) != want || !e.rewritten() {
			t.Errorf("times %s: got %v, %v: %v", factor, rows, err, e.decisions)
		}
	}
}

func TestConcurrentSessions(t *testing.T) {
	engine := sqle.NewDefault(newEngines(t, gms.Options{}).with.Analyzer.Catalog.DbProvider)
	if err := gms.Install(engine.Analyzer, gms.Options{}); err != nil {
		t.Fatal(err)
	}
	var sessions sync.WaitGroup
	for range 4 {
		sessions.Go(func() {
			session := &engines{ctx: sql.NewEmptyContext()}
			if got, err := session.run(engine, "select id from ordered.t order by id / -3 limit 2"); err != nil || fmt.Sprint(got.rows) != "[[69] [68]]" {
				t.Errorf("got %v, %v", got.rows, err)
			}
		})
	}
	sessions.Wait()
}

func TestInstall(t *testing.T) {
	e := newEngines(t, gms.Options{})
	if err := gms.Install(e.with.Analyzer, gms.Options{}); err != nil {
		t.Fatal(err)
	}
	if e.must(t, e.with, "select * from t order by x + 1 limit 1"); len(e.decisions) > 0 {
		t.Error("the first installation still runs")
	}
	if err := gms.Install(new(analyzer.Analyzer), gms.Options{}); !errors.Is(err, gms.ErrNoPlace) {
		t.Errorf("got %v", err)
	}
}
