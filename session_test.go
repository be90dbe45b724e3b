package sortless_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source"
)

// countedTable counts the snapshots that were taken, and those that are held.
type countedTable struct {
	plan.Table
	taken, held atomic.Int64
}

type countedSnapshot struct {
	plan.Snapshot
	table *countedTable
}

func (c *countedTable) Snapshot(ctx context.Context) (plan.Snapshot, error) {
	snapshot, err := c.Table.Snapshot(ctx)
	c.taken.Add(1)
	c.held.Add(1)
	return countedSnapshot{snapshot, c}, err
}

func (c countedSnapshot) Release() {
	c.table.held.Add(-1)
	c.Snapshot.Release()
}

// newSession has a table t in which x counts the rows in fours, and y within them. The test fails
// if a snapshot or Arrow memory is still held at its end.
func newSession(t *testing.T, rows int, options ...sortless.Option) (*sortless.Session, *countedTable) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: arrow.PrimitiveTypes.Int64}, {Name: "y", Type: arrow.PrimitiveTypes.Int64}}, nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	for i := range int64(rows) {
		builder.Field(0).(*array.Int64Builder).Append(i / 4)
		builder.Field(1).(*array.Int64Builder).Append(i % 4)
	}
	data, err := source.FromBatches(schema, []arrow.RecordBatch{builder.NewRecordBatch()}, source.OrderedBy("x, y"))
	if err != nil {
		t.Fatal(err)
	}
	table, allocator := &countedTable{Table: data}, memory.NewCheckedAllocator(memory.DefaultAllocator)
	session := sortless.New(append(options, sortless.WithAllocator(allocator))...)
	if err := session.Register("t", table); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		allocator.AssertSize(t, 0)
		if held := table.held.Load(); held != 0 {
			t.Errorf("%d snapshots are held", held)
		}
	})
	return session, table
}

// firstColumn reads and releases a result.
func firstColumn(rows array.RecordReader, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer rows.Release()
	var cells []string
	for rows.Next() {
		vector := column.FromArrow(rows.RecordBatch().Column(0))
		for row := range vector.Len() {
			cells = append(cells, string(vector.AppendText(nil, row, nil)))
		}
	}
	return strings.Join(cells, " "), rows.Err()
}

func expect(t *testing.T, session *sortless.Session, query, want string) {
	t.Helper()
	if got, err := firstColumn(session.Query(t.Context(), query)); got != want || err != nil {
		t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
	}
}

func TestOneSnapshotLivesAsLongAsTheReader(t *testing.T) {
	session, table := newSession(t, 100_000)
	rows, err := session.Query(t.Context(), "WITH w AS (TABLE t) SELECT x + 1 FROM w UNION ALL SELECT x FROM w UNION ALL SELECT y FROM T")
	if err != nil {
		t.Fatal(err)
	}
	rows.Retain()
	rows.Release()
	session.Unregister("t")
	if !rows.Next() || table.taken.Load() != 1 || table.held.Load() != 1 {
		t.Errorf("%d snapshots taken, %d held, error %v", table.taken.Load(), table.held.Load(), rows.Err())
	}
	rows.Release()
}

func TestFailuresAreTypedAndLeakNothing(t *testing.T) {
	session, _ := newSession(t, 100_000, sortless.WithMemoryLimit(1<<16))
	_, err := session.Query(t.Context(), "SELECT x,\n\t'é' || z FROM t")
	if e, ok := errors.AsType[*sortless.SQLError](err); !ok || e.Kind != sortless.UnknownName || e.Line != 2 || e.Excerpt() != " 'é' || z FROM t\n        ^" {
		t.Errorf("got %#v", err)
	}
	if _, err := firstColumn(session.Query(t.Context(), "SELECT 1 / (x - 20000) FROM t")); !errors.Is(err, expr.ErrDivisionByZero) {
		t.Errorf("got %v, want a division by zero", err)
	}
	_, err = session.ExplainAnalyze(t.Context(), "SELECT * FROM t ORDER BY y, -x")
	if _, ok := errors.AsType[*exec.MemoryError](err); !ok {
		t.Errorf("got %v, want a memory error", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := firstColumn(session.Query(ctx, "TABLE t")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	invalid, _ := newSession(t, 1, sortless.WithThreads(-1))
	if _, err := invalid.Query(t.Context(), "TABLE t"); err == nil {
		t.Error("-1 threads are accepted")
	}
}

func TestPrepared(t *testing.T) {
	session, _ := newSession(t, 8)
	for query, want := range map[string]string{
		"SELECT y, x + 1 a FROM t":                          "a, y",
		"SELECT x, y FROM t ORDER BY y DESC, y, x LIMIT 5":  "y DESC, x",
		"SELECT x, y FROM t ORDER BY y, abs(x - 1), x":      "y",
		"SELECT y FROM t":                                   "",
		"SELECT x % 2 a, y FROM t GROUP BY 1, 2 ORDER BY a": "a",
	} {
		p, err := session.Plan(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Ordering().String(); got != want {
			t.Errorf("%s: ordered by %q, want %q", query, got, want)
		}
		first, _ := firstColumn(p.Run(t.Context()))
		rows, err := p.Run(t.Context())
		p.Release()
		if second, err := firstColumn(rows, err); first == "" || second != first {
			t.Errorf("%s: the runs give %q and %q, %v", query, first, second, err)
		}
		if _, err := p.Run(t.Context()); err == nil {
			t.Error("a released plan runs")
		}
	}
}

func TestRegistering(t *testing.T) {
	session, table := newSession(t, 8, sortless.WithTimeZone(time.FixedZone("east", 3600)))
	total := *groups.Builtins().Lookup("sum")[0]
	total.Name = "total"
	if err := session.RegisterAggregate(&total); err != nil {
		t.Fatal(err)
	}
	expect(t, session, "SELECT total(y) FROM t", "12")
	expect(t, session, "SELECT extract(hour FROM TIMESTAMPTZ '2024-01-01 00:00:00+00')", "1")
	for what, err := range map[string]error{
		"a second t":            session.Register("t", table),
		"no table":              session.Register("u", nil),
		"no Bind":               session.RegisterFunction(&expr.Function{Name: "f"}),
		"a scalar total":        session.RegisterFunction(expr.Define("total", expr.Overload{})),
		"an aggregate coalesce": session.RegisterAggregate(&groups.Function{Name: "coalesce", Bind: total.Bind}),
	} {
		if err == nil {
			t.Errorf("%s is accepted", what)
		}
	}
	if _, err := sortless.New().Query(t.Context(), "SELECT total(1)"); err == nil {
		t.Error("another session has the aggregate")
	}
}

func TestConcurrentUse(t *testing.T) {
	session, table := newSession(t, 8)
	var users sync.WaitGroup
	for user := range 8 {
		users.Go(func() {
			for i := range 20 {
				name := fmt.Sprint("n", user, "_", i)
				f := expr.Unary(name, func(x int64) (int64, error) { return x + int64(i), nil }, expr.Properties{})
				if err := errors.Join(session.Register(name, table), session.RegisterFunction(f)); err != nil {
					t.Error(err)
				}
				expect(t, session, fmt.Sprintf("SELECT max(%s(y)) FROM %[1]s", name), fmt.Sprint(3+i))
				session.Unregister(name)
			}
		})
	}
	users.Wait()
}
