package livetable_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/livetable"
)

var float64Type, int64Type = arrow.PrimitiveTypes.Float64, arrow.PrimitiveTypes.Int64

// idAnd is a schema with the key id, and a column v.
func idAnd(t arrow.DataType) *arrow.Schema {
	return arrow.NewSchema([]arrow.Field{{Name: "id", Type: int64Type}, {Name: "v", Type: t, Nullable: true}}, nil)
}

// numbered gives rows of idAnd, with ids from first on. The values are separated by commas.
func numbered(t arrow.DataType, first int, values string) arrow.RecordBatch {
	var rows []string
	for i, value := range strings.Split(values, ",") {
		rows = append(rows, fmt.Sprintf(`{"id": %d, "v": %s}`, first+i, value))
	}
	return fromJSON(idAnd(t), "["+strings.Join(rows, ",")+"]")
}

func generated(schema *arrow.Schema, n int, row func(i int) []column.Value) arrow.RecordBatch {
	b := &column.Batch{Len: n}
	for _, f := range schema.Fields() {
		b.Columns = append(b.Columns, column.New(f.Type))
	}
	for i := range n {
		for c, value := range row(i) {
			b.Columns[c].AppendValue(value)
		}
	}
	return must(b.ToRecord(memory.DefaultAllocator, schema))
}

func TestRowsLeaveNoTrace(t *testing.T) {
	type step struct {
		id           int
		values, want string // with no values, the row is deleted
	}
	sum, four := []groups.Aggregate{groups.Sum("v")}, []groups.Aggregate{groups.Sum("v"), groups.Mean("v"), groups.Min("v"), groups.Max("v")}
	for name, c := range map[string]struct {
		aggregates []groups.Aggregate
		steps      []step
	}{
		"large terms":    {sum, []step{{0, "1, 1e40, 1e20", "(1e+40)"}, {1, "", "(1e+20)"}, {2, "", "(1)"}}},
		"tiny term":      {sum, []step{{0, "2e-30", "(2e-30)"}}},
		"overflow":       {sum, []step{{0, "1e308, 1e308", "(+Inf)"}, {0, "", "(1e+308)"}}},
		"NaN and inf":    {sum, []step{{0, `2, "NaN", "+Inf", "-Inf"`, "(NaN)"}, {1, "", "(NaN)"}, {2, "", "(-Inf)"}, {3, "", "(2)"}}},
		"last value":     {four, []step{{0, "3, null", "(3, 3, 3, 3)"}, {0, "", "(null, null, null, null)"}}},
		"flips to null":  {sum, []step{{0, "5", "(5)"}, {0, "null", "(null)"}, {0, "5", "(5)"}, {0, "null", "(null)"}, {0, "5", "(5)"}}},
		"equal maxima":   {four[3:], []step{{0, "9, 9, 4", "(9)"}, {0, "", "(9)"}, {1, "", "(4)"}}},
		"outliers leave": {[]groups.Aggregate{groups.Variance("v")}, []step{{0, "0.1, 0.1, 1e300, -1e200", "(+Inf)"}, {2, "", "(+Inf)"}, {3, "", "(0)"}, {0, "1, 4", "(4.5)"}}},
	} {
		table := must(livetable.New(idAnd(float64Type), []string{"id"}))
		g := must(table.AddGroups(groups.NewSpec().GroupByKey(groups.NumberBucket("id", 100)).Aggregate(c.aggregates...)))
		for i, s := range c.steps {
			if s.values == "" {
				must(table.Delete(numbered(float64Type, s.id, "0")))
			} else {
				must(table.Upsert(numbered(float64Type, s.id, s.values)))
			}
			if got := current(g); got != "(0, "+s.want[1:] {
				t.Errorf("%s, step %d: got %s, want %s after the key", name, i, got, s.want)
			}
		}
	}
}

func TestNamesAndTypes(t *testing.T) {
	dictionary := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.LargeString}
	table := must(livetable.New(idAnd(dictionary), []string{"id"}))
	g := must(table.AddGroups(groups.NewSpec().GroupBy("v").Aggregate(
		groups.Count(), groups.CountValues("v"), groups.Sum("id"), groups.Mean("id"), groups.Max("v"), groups.Quantile("id", 0.25), groups.Last("v", "id").As("z"))))
	var got []string
	for _, f := range must(g.ToBatch()).Schema().Fields() {
		got = append(got, f.Name+" "+f.Type.String())
	}
	want := []string{
		"v large_utf8", "count uint64", "count(v) uint64", "sum(id) decimal(38, 0)", "mean(id) float64",
		"max(v) large_utf8", "quantile(id, 0.25) float64", "z large_utf8",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if whole := must(table.AddGroups(groups.NewSpec().Aggregate(groups.Count(), groups.Sum("id")))); current(whole) != "(0, null)" || whole.IsEmpty() || !g.IsEmpty() {
		t.Errorf("an empty table gives %s and %s", current(whole), g)
	}
}

func TestBuckets(t *testing.T) {
	havana, saoPaulo := must(time.LoadLocation("America/Havana")), must(time.LoadLocation("America/Sao_Paulo"))
	seconds := arrow.FixedWidthTypes.Timestamp_s
	for _, c := range []struct {
		t            arrow.DataType
		key          groups.Key
		values, want string
	}{
		{arrow.FixedWidthTypes.Duration_ms, groups.TimeBucket("v", time.Hour), "-1, 0, null", "(-3600000ms) (0ms) (null)"},
		{arrow.PrimitiveTypes.Int8, groups.NumberBucket("v", 100), "-128, -100, 127", "(-128) (-100) (100)"},
		{int64Type, groups.NumberBucket("v", 10), "-9223372036854775807", "(-9223372036854775808)"},
		{arrow.PrimitiveTypes.Uint8, groups.NumberBucket("v", 1000), "255", "(0)"},
		{&arrow.Decimal128Type{Precision: 3, Scale: 1}, groups.NumberBucket("v", 0.7), `"-99.9", "-0.1", "1.4"`, "(-99.9) (-0.7) (1.4)"},
		{float64Type, groups.NumberBucket("v", 0.1), "0.3, 0.29999999999999993, 0.39, 0.6, 0.7, -0.0, -1e-320", "(-0.1) (0) (0.3) (0.6) (0.7)"},
		{arrow.PrimitiveTypes.Float32, groups.NumberBucket("v", 0.1), "0.7, 0.69", "(0.6) (0.7)"},
		{float64Type, groups.NumberBucket("v", 1e308), `-1.5e308, "NaN", "+Inf", "-Inf", null`, "(-Inf) (-1.7976931348623157e+308) (+Inf) (NaN) (null)"},
		{seconds, groups.CalendarBucket("v", groups.Day, havana), `"2023-11-05T04:30:00Z", "2023-11-05T05:30:00Z"`, "(2023-11-05T04:00:00Z)"},
		{seconds, groups.CalendarBucket("v", groups.Day, saoPaulo), `"2018-11-04T02:59:59Z", "2018-11-04T03:00:00Z"`, "(2018-11-03T03:00:00Z) (2018-11-04T03:00:00Z)"},
		{seconds, groups.CalendarBucket("v", groups.Day, saoPaulo), `"2018-02-18T02:30:00Z", "2018-02-18T03:00:00Z"`, "(2018-02-17T02:00:00Z) (2018-02-18T03:00:00Z)"},
		{seconds, groups.CalendarBucket("v", groups.Year, havana), `"2024-01-01T04:59:59Z"`, "(2023-01-01T05:00:00Z)"},
		{arrow.FixedWidthTypes.Timestamp_ns, groups.CalendarBucket("v", groups.Month, nil), "-9223372036854775000", "(1677-09-21T00:12:43.145224192Z)"},
		{arrow.FixedWidthTypes.Date32, groups.CalendarBucket("v", groups.Week, nil), `"1970-01-01", "2026-03-02"`, "(1969-12-29) (2026-03-02)"},
		{arrow.FixedWidthTypes.Date32, groups.CalendarBucket("v", groups.Quarter, nil), `"1969-12-31"`, "(1969-10-01)"},
	} {
		table := must(livetable.New(idAnd(c.t), []string{"id"}))
		must(table.Upsert(numbered(c.t, 0, c.values)))
		if got := current(must(table.AddGroups(groups.NewSpec().GroupByKey(c.key)))); got != c.want {
			t.Errorf("%s of type %s: got %s, want %s", c.values, c.t, got, c.want)
		}
	}
}

func TestBadSpecs(t *testing.T) {
	table, spec := must(livetable.New(hosts, []string{"host"})), groups.NewSpec()
	for want, bad := range map[string]groups.Spec{
		`sum(host): "sum" does not take (text)`: spec.Aggregate(groups.Sum("host")),
		`column "zone" does not exist`:          spec.GroupBy("zone"),
		"count: two results":                    spec.Aggregate(groups.Count(), groups.Count()),
		"ms: two results":                       spec.GroupBy("ms").Aggregate(groups.Count().As("ms")),
		"random() is not immutable":             spec.GroupByKey(groups.Expression(expr.Fn("random"))),
		"is not immutable":                      spec.Where(expr.Fn("<", expr.Fn("now"), expr.Text("2026-01-01"))),
		"not a condition":                       spec.Where(expr.Col("ms")),
		"expression is missing":                 spec.Aggregate(groups.Count().Where(nil)),
		"from 0 to 1":                           spec.Aggregate(groups.Quantile("ms", math.NaN())),
		"not a positive number":                 spec.GroupByKey(groups.NumberBucket("ms", 0)),
		"a time bucket needs":                   spec.GroupByKey(groups.TimeBucket("ms", time.Hour)),
		"cannot be kept current":                spec.Aggregate(groups.Builtin("array_agg", expr.Col("ms"))),
		"does not exist":                        spec.Aggregate(groups.Custom(nil)),
	} {
		_, err := table.AddGroups(bad)
		if _, ok := errors.AsType[*groups.SpecError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", bad, err, want)
		}
	}
	if len(table.Groups()) != 0 {
		t.Errorf("the table keeps %v", table.Groups())
	}
}

func TestAPanicStopsOnlyItsGroups(t *testing.T) {
	faulty := groups.Define("faulty", groups.Fold[int, float64, bool]{
		Add: func(*int, float64) { panic("out of order") }, Remove: func(*int, float64) {},
		Merge: func(_, _ *int) {}, Result: func(*int) (bool, bool) { return false, false },
	})
	table := must(livetable.New(hosts, []string{"host"}))
	bad := must(table.AddGroups(groups.NewSpec().Aggregate(groups.Custom(faulty, expr.Col("ms")))))
	good := must(table.AddGroups(groups.NewSpec().Aggregate(groups.Count())))
	must(table.Upsert(fromJSON(hosts, threeHosts)))
	if _, err := bad.ToBatch(); err == nil || !strings.Contains(err.Error(), "out of order") || current(good) != "(3)" {
		t.Errorf("got %v and %s", err, current(good))
	}
}

// TestLargeGroups reaches the deep trees, split segments and many chunks that small histories do not.
func TestLargeGroups(t *testing.T) {
	const keys = 20_000
	r, model := rand.New(rand.NewPCG(5, 6)), map[int64]float64{}
	table := must(livetable.New(idAnd(float64Type), []string{"id"}))
	g := must(table.AddGroups(groups.NewSpec().Aggregate(
		groups.Count(), groups.Min("v"), groups.Max("v"), groups.Last("v", "id"), groups.Builtin("percentile_disc", expr.Col("v"), expr.Float(0.5)))))
	for step := range 60 {
		deleting, from := step%20 >= 8, r.Int64N(keys)
		batch := generated(idAnd(float64Type), r.IntN(keys/2), func(i int) []column.Value {
			id, v := r.Int64N(keys), float64(r.IntN(keys))
			if step%3 == 0 {
				id = (from + int64(i)) % keys
				v = float64(id)
			}
			if model[id] = v; deleting {
				delete(model, id)
			}
			return []column.Value{column.IntValue(id), column.FloatValue(v)}
		})
		if deleting {
			must(table.Delete(batch))
		} else {
			must(table.Upsert(batch))
		}
		want := "(0, null, null, null, null)"
		if values := slices.Sorted(maps.Values(model)); len(values) > 0 {
			last := model[slices.Max(slices.Collect(maps.Keys(model)))]
			want = fmt.Sprintf("(%d, %v, %v, %v, %v)", len(values), values[0], values[len(values)-1], last, values[(len(values)-1)/2])
		}
		if got := current(g); got != want {
			t.Fatalf("step %d: got %s, want %s", step, got, want)
		}
	}
}

// churning makes the batches of a table whose keys, groups and texts are ever new.
func churning(step, n int) arrow.RecordBatch {
	return generated(hosts, n, func(i int) []column.Value {
		id := step*n + i
		return []column.Value{
			column.StringValue(fmt.Sprint(strings.Repeat("h", id%40), id)), column.StringValue(fmt.Sprint("a long region ", id/4)), column.FloatValue(float64(id%97) / 7),
		}
	})
}

var everything = groups.NewSpec().GroupBy("region").Aggregate(
	groups.Count(), groups.Sum("ms"), groups.Max("ms"), groups.Min("host"), groups.Median("ms"), groups.CountDistinct("host"), groups.Variance("ms"))

func TestMemoryStaysLevel(t *testing.T) {
	table := must(livetable.New(hosts, []string{"host"}))
	g := must(table.AddGroups(everything))
	var heap [2]uint64
	for step := range 200 {
		if must(table.Upsert(churning(step, 500))); step >= 10 {
			must(table.Delete(churning(step-10, 500)))
		}
		if step%7 == 0 {
			must(g.ToBatch()).Release()
		}
		if step == 39 || step == 199 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap[step/100] = stats.HeapAlloc
		}
	}
	if grown := int64(heap[1] - heap[0]); grown > 200<<10 || g.Len() != 1250 {
		t.Errorf("%s: the heap grew by %d bytes over 160,000 changes", g, grown)
	}
}

func TestSteadyUpsertsAllocateNothingPerRow(t *testing.T) {
	table := must(livetable.New(hosts, []string{"host"}))
	must(table.AddGroups(everything.Where(expr.Fn(">", expr.Fn("/", expr.Col("ms"), expr.Float(3)), expr.Float(1)))))
	var batches [2]arrow.RecordBatch
	for step := range batches {
		batches[step] = generated(hosts, 4096, func(i int) []column.Value {
			return []column.Value{
				column.StringValue(fmt.Sprint("a host with a long name ", i)), column.StringValue(fmt.Sprint(i * (step + 1) % 31)), column.FloatValue(float64(i+step) / 7),
			}
		})
	}
	both := func() { must(table.Upsert(batches[0])); must(table.Upsert(batches[1])) }
	both()
	if allocations := testing.AllocsPerRun(5, both); allocations > 8 {
		t.Errorf("8,192 rows take %v allocations", allocations)
	}
}
