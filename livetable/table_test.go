package livetable_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/livetable"
	"github.com/sortless/sortless/source/file"
)

// sortedRows reads and releases rows.
func sortedRows(reader array.RecordReader) (rows []string) {
	defer reader.Release()
	for reader.Next() {
		rows = append(rows, strings.Split(text(reader.RecordBatch()), ") (")...)
	}
	for i := range rows {
		rows[i] = strings.Trim(rows[i], "()")
	}
	slices.Sort(rows)
	return must(rows, reader.Err())
}

func TestBadTables(t *testing.T) {
	twice := arrow.NewSchema([]arrow.Field{hosts.Field(0), hosts.Field(0)}, nil)
	for i, c := range []struct {
		schema *arrow.Schema
		key    []string
	}{{nil, []string{"id"}}, {hosts, nil}, {hosts, []string{"id"}}, {hosts, []string{"ms", "ms"}}, {twice, []string{"host"}}, {idAnd(arrow.StructOf()), []string{"v"}}} {
		if _, err := livetable.New(c.schema, c.key); !errors.Is(err, livetable.ErrSchema) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestTypesThatWouldShareTheCallersMemoryAreRefused(t *testing.T) {
	inStruct := func(t arrow.DataType) arrow.DataType { return arrow.StructOf(arrow.Field{Name: "a", Type: t}) }
	for _, typ := range []arrow.DataType{
		inStruct(arrow.BinaryTypes.StringView),
		arrow.ListOf(inStruct(&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String})),
		arrow.DenseUnionOf([]arrow.Field{{Name: "a", Type: float64Type}}, []arrow.UnionTypeCode{0}),
	} {
		if _, err := livetable.New(idAnd(typ), []string{"id"}); !errors.Is(err, livetable.ErrSchema) {
			t.Errorf("%s: %v", typ, err)
		}
	}
	must(livetable.New(idAnd(inStruct(arrow.BinaryTypes.String)), []string{"id"}))
}

func TestARefusedBatchChangesNothing(t *testing.T) {
	table := must(livetable.New(hosts, []string{"host"}))
	inverse := expr.Fn("/", expr.Float(1), expr.Col("ms"))
	g := must(table.AddGroups(groups.NewSpec().GroupBy("region").Where(expr.Fn("<>", expr.Col("region"), expr.Text("off"))).Aggregate(groups.Builtin("sum", inverse))))
	must(table.Upsert(fromJSON(hosts, threeHosts)))
	before, rows, revision := current(g), sortedRows(table.Rows()), g.Revision()

	with := func(fields ...arrow.Field) arrow.RecordBatch { return fromJSON(arrow.NewSchema(fields, nil), "[]") }
	long := func(last ...column.Value) arrow.RecordBatch {
		return generated(hosts, 3000, func(i int) []column.Value {
			if i == 2999 {
				return last
			}
			return []column.Value{column.StringValue(fmt.Sprint("h", i)), column.StringValue([]string{"off", "eu"}[i%2]), column.FloatValue(float64(i % 2))}
		})
	}
	for _, c := range []struct {
		batch  arrow.RecordBatch
		cause  error
		column string
		row    int
	}{
		{nil, livetable.ErrSchema, "", -1},
		{with(hosts.Field(0), hosts.Field(2)), livetable.ErrSchema, "region", -1},
		{with(hosts.Field(0), hosts.Field(1), arrow.Field{Name: "ms", Type: int64Type}), livetable.ErrSchema, "ms", -1},
		{with(append(hosts.Fields(), arrow.Field{Name: "extra", Type: int64Type})...), livetable.ErrSchema, "extra", -1},
		{long(column.Value{}, column.StringValue("eu"), column.FloatValue(1)), livetable.ErrNullKey, "host", 2999},
		{long(column.StringValue("h"), column.StringValue("eu"), column.FloatValue(0)), expr.ErrDivisionByZero, "ms", 2999},
	} {
		counts, err := table.Upsert(c.batch)
		if e, ok := errors.AsType[*livetable.Error](err); !ok || !errors.Is(err, c.cause) || e.Column != c.column || e.Row != c.row || counts != (livetable.Counts{}) {
			t.Errorf("got %v, want %v in column %q of row %d", err, c.cause, c.column, c.row)
		}
		if current(g) != before || g.Revision() != revision || !slices.Equal(sortedRows(table.Rows()), rows) {
			t.Fatalf("after %v, the groups are %s", err, current(g))
		}
	}

	must(table.Upsert(fromJSON(hosts, `[{"host": "h9", "region": "off", "ms": 0}]`)))
	_, err := table.AddGroups(groups.NewSpec().GroupByKey(groups.Expression(inverse)))
	if e, ok := errors.AsType[*livetable.Error](err); !ok || e.Key != "h9" || len(table.Groups()) != 1 {
		t.Errorf("groups that fail on a present row give %v", err)
	}
}

func TestColumnsMatchByNameInAnyLayout(t *testing.T) {
	table := must(livetable.New(hosts, []string{"host"}))
	other := arrow.NewSchema([]arrow.Field{
		hosts.Field(2), {Name: "region", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
		{Name: "host", Type: arrow.BinaryTypes.LargeString},
	}, nil)
	must(table.Upsert(fromJSON(other, threeHosts)))
	counts := must(table.Delete(fromJSON(arrow.NewSchema(hosts.Fields()[:1], nil), `[{"host": "h2"}, {"host": "h2"}, {"host": "h7"}]`)))
	if got := sortedRows(table.Rows()); counts.Deleted != 1 || !slices.Equal(got, []string{"h1, eu, 10", "h3, us, 5"}) {
		t.Errorf("%+v leaves %q", counts, got)
	}
}

func TestSnapshotsLoadAgain(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: int64Type}, {Name: "v", Type: float64Type},
		{Name: "tag", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: arrow.BinaryTypes.String}},
		{Name: "ts", Type: arrow.FixedWidthTypes.Timestamp_us}, {Name: "px", Type: &arrow.Decimal128Type{Precision: 9, Scale: 2}},
		{Name: "list", Type: arrow.ListOf(int64Type)}, {Name: "point", Type: arrow.StructOf(arrow.Field{Name: "x", Type: int64Type, Nullable: true})},
	}, nil)
	batch := func(from, to int, tag string) arrow.RecordBatch {
		var rows []string
		for i := from; i < to; i++ {
			rows = append(rows, fmt.Sprintf(`{"id": %d, "v": %s, "tag": "%s %d", "ts": %[1]d, "px": "%[1]d.25", "list": [%[1]d, null], "point": {"x": %[1]d}}`,
				i, []string{"0.1", `"NaN"`, "null"}[i%3], tag, i%300))
		}
		nullable := schema.Fields()
		nullable[1].Nullable = true
		return fromJSON(arrow.NewSchema(nullable, nil), "["+strings.Join(rows, ",")+"]")
	}
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	for _, format := range []file.Format{file.Arrow, file.Parquet} {
		table := must(livetable.New(schema, []string{"id"}, livetable.WithAllocator(mem)))
		must(table.Upsert(batch(0, 5000, "an old and long tag")))
		want, rows := sortedRows(table.Rows()), table.Rows()
		must(table.Delete(batch(0, 300, "")))
		must(table.Upsert(batch(4000, 5500, "a new and long tag")))

		var saved bytes.Buffer
		must(0, file.Write(&saved, format, rows, file.WriteOptions{}))
		rows.Release()
		loaded := must(livetable.New(schema, []string{"id"}))
		if format == file.Arrow {
			reader := must(ipc.NewFileReader(bytes.NewReader(saved.Bytes())))
			for i := range reader.NumRecords() {
				must(loaded.Upsert(must(reader.RecordBatch(i))))
			}
		} else {
			whole := must(pqarrow.ReadTable(context.Background(), bytes.NewReader(saved.Bytes()), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))
			for reader := array.NewTableReader(whole, 0); reader.Next(); {
				must(loaded.Upsert(reader.RecordBatch()))
			}
		}
		if got := sortedRows(loaded.Rows()); len(want) != 5000 || !slices.Equal(got, want) {
			t.Errorf("%v: %d rows came back of %d, or they differ", format, len(got), len(want))
		}
	}
}

func TestTheKeyIsAFact(t *testing.T) {
	session := sortless.New()
	must(0, session.Register("hosts", must(livetable.New(hosts, []string{"host"}))))
	for sql, redundant := range map[string]bool{"SELECT * FROM hosts ORDER BY host, ms": true, "SELECT * FROM hosts ORDER BY region, ms": false} {
		prepared := must(session.Plan(context.Background(), sql))
		node := prepared.Plan
		for node.Op() != "Sort" {
			node = node.Inputs()[0]
		}
		if dropped := !strings.Contains(node.Detail(), "ms"); dropped != redundant {
			t.Errorf("%s:\n%s", sql, prepared.Explanation)
		}
		prepared.Release()
	}
}

// Each change rewrites every row so that they still sum to zero, and takes many chunks.
func TestReadersSeeWholeChanges(t *testing.T) {
	const n = 5000
	table, session := must(livetable.New(idAnd(int64Type), []string{"id"})), sortless.New()
	g := must(table.AddGroups(groups.NewSpec().Aggregate(groups.Count(), groups.Sum("v"))))
	must(0, session.Register("t", table))
	change := func(step int64) {
		must(table.Upsert(generated(idAnd(int64Type), n, func(i int) []column.Value {
			return []column.Value{column.IntValue(int64(i)), column.IntValue(step * int64(1-i/(n/2)*2))}
		})))
	}
	change(0)
	ctx, stop := context.WithCancel(context.Background())
	var readers sync.WaitGroup
	for _, read := range []func() string{
		func() string { return current(g) }, func() string { return current(g) },
		func() string {
			return "(" + sortedRows(must(session.Query(context.Background(), "SELECT count(*), sum(v) FROM t")))[0] + ")"
		},
		func() string {
			late := must(table.AddGroups(groups.NewSpec().Aggregate(groups.Count(), groups.Sum("v"))))
			defer table.RemoveGroups(late)
			return current(late)
		},
	} {
		readers.Go(func() {
			for ctx.Err() == nil {
				if got := read(); got != "(5000, 0)" {
					t.Errorf("a reader saw %s", got)
					return
				}
			}
		})
	}
	for step := range int64(40) {
		change(step)
	}
	stop()
	readers.Wait()
}
