package source_test

import (
	"context"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
	"github.com/sortless/sortless/source"
)

// The random tables of package file's tests include memory tables.

var schema = arrow.NewSchema([]arrow.Field{
	{Name: "up", Type: arrow.PrimitiveTypes.Int64}, {Name: "down", Type: arrow.PrimitiveTypes.Int64},
	{Name: "same", Type: arrow.PrimitiveTypes.Int64}, {Name: "cycle", Type: arrow.PrimitiveTypes.Int64},
}, nil)

func counting(t testing.TB, mem memory.Allocator, batches, size int) (all []arrow.RecordBatch) {
	for start := 0; len(all) < batches; start += size {
		batch := column.NewBatch(arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Int64)
		for i := int64(start); batch.Len < size; i, batch.Len = i+1, batch.Len+1 {
			for k, n := range [...]int64{i, -i / 10, 7, i % 10} {
				batch.Columns[k].AppendValue(column.IntValue(n))
			}
		}
		record, err := batch.ToRecord(mem, schema)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, record)
	}
	return all
}

func scanOf(t testing.TB, batches []arrow.RecordBatch, options ...source.Option) (*source.Table, *plan.Scan) {
	table, err := source.FromBatches(schema, batches, options...)
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := table.Snapshot(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	return table, plan.NewScan("t", snapshot)
}

func TestDiscovery(t *testing.T) {
	_, scan := scanOf(t, counting(t, memory.DefaultAllocator, 3, 25))
	facts := scan.Snapshot.Facts(scan.All)
	if got := expr.Join(facts.Orderings()); got != "up, down DESC" {
		t.Errorf("the orderings are %s", got)
	}
	if !facts.Unique(scan.All[0]) || facts.Unique(scan.All[1]) || !facts.Determines(nil, scan.All[2]) {
		t.Error("up alone is a key, and same a constant")
	}
	if got := facts.Domain(scan.All[3]).Describe(scan.All[3].Type()); got != "between 0 and 9, not null" {
		t.Errorf("cycle is %s", got)
	}
}

func TestOrderOfExpressions(t *testing.T) {
	tens := expr.Unary("tens", func(n int64) (int64, error) { return n / 10, nil }, expr.Properties{})
	binder := expr.Binder{Catalog: new(expr.Catalog).With(tens)}
	ordering := func(then string) sortprops.Ordering {
		return sortprops.Ordering{sortprops.Asc(expr.Fn("tens", expr.Col("up"))), sortprops.Desc(expr.Col(then))}
	}
	batches := counting(t, memory.DefaultAllocator, 3, 25)
	_, scan := scanOf(t, batches, source.OrderedByExpr(binder, ordering("down")))
	want, _ := ordering("down").Bind(binder, scan.All)
	if scan.Snapshot.Facts(scan.All).ProveWithin(nil, want) != 2 {
		t.Errorf("%s is not proved", want)
	}
	if _, err := source.FromBatches(schema, batches, source.OrderedByExpr(binder, ordering("cycle"))); err == nil {
		t.Error("a false order is accepted")
	}
}

func TestMistakes(t *testing.T) {
	batches := counting(t, memory.DefaultAllocator, 2, 6)
	for want, option := range map[string]source.Option{
		`"missing" does not exist`: source.OrderedBy("missing"),
		"in the declared order":    source.OrderedBy("up up"),
		"key (cycle, same), which is unique and not null: row 1 has (0, 7) and row 11 has (0, 7)": source.Key("cycle, same"),
	} {
		if _, err := source.FromBatches(schema, batches, option); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := source.FromBatches(arrow.NewSchema(schema.Fields()[1:], nil), batches); err == nil {
		t.Error("batches of another schema are accepted")
	}
}

func TestRangeIsExactAndOutlivesTheTable(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	batches := counting(t, mem, 2, 150_000)
	table, scan := scanOf(t, batches)
	defer scan.Snapshot.Release()
	batches[0].Release()
	batches[1].Release()
	table.Release()
	table.Release()
	scan.Request.Ranges = []plan.Range{{Field: 1, Domain: expr.Domain{Min: column.IntValue(-15_000), Max: column.IntValue(-14_999)}}}
	splits, _ := scan.Snapshot.Scan(context.Background(), scan.Request)
	next := int64(149_990)
	for _, split := range splits {
		reader, _ := split.Open(context.Background())
		for reader.Next() {
			for _, n := range column.Values[int64](column.FromArrow(reader.RecordBatch().Column(0))) {
				if next++; n != next-1 {
					t.Fatalf("got row %d, want %d", n, next-1)
				}
			}
		}
		reader.Release()
	}
	if next != 150_010 {
		t.Errorf("the rows end before %d", next)
	}
}

func BenchmarkSnapshotAndScan(b *testing.B) {
	table, _ := scanOf(b, counting(b, memory.DefaultAllocator, 256, 8192))
	for b.Loop() {
		snapshot, _ := table.Snapshot(context.Background())
		scan := plan.NewScan("t", snapshot)
		snapshot.Facts(scan.All)
		snapshot.Scan(context.Background(), scan.Request)
		snapshot.Release()
	}
}
