package file_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/file"
)

var modelSchema = arrow.NewSchema([]arrow.Field{
	field("n", arrow.PrimitiveTypes.Int64), field("f", arrow.PrimitiveTypes.Float64), field("s", arrow.BinaryTypes.String),
	field("id", arrow.PrimitiveTypes.Int64),
}, nil)

// model is a random table, with claims that may be false.
type model struct {
	*rand.Rand
	format string
	// files has the rows of each batch of each file.
	files    [][][]row
	order    []file.SortColumn
	recorded bool // the order is in the metadata of each row group, and not declared
	key      []int
	nulls    bool
	nans     bool
}

func (m *model) value(field, base int) column.Value {
	n := base + m.IntN(4)
	switch {
	case m.nulls && m.IntN(6) == 0:
		return column.Value{}
	case field == 0:
		return column.IntValue(int64(n))
	case field == 1 && m.nans && m.IntN(6) == 0:
		return column.FloatValue(math.NaN())
	case field == 1:
		return column.FloatValue(float64(n) / 2)
	}
	return column.StringValue(fmt.Sprintf("s%02d", n))
}

func compareBy(order []file.SortColumn) func(a, b row) int {
	return func(a, b row) int {
		for _, key := range order {
			x, y := a[key.Index], b[key.Index]
			c, flip := column.Compare(x, y), key.Descending
			if x.IsNull() || y.IsNull() {
				flip = key.NullsFirst
			}
			if c != 0 && flip {
				return -c
			} else if c != 0 {
				return c
			}
		}
		return 0
	}
}

func newModel(seed uint64) *model {
	m := &model{Rand: rand.New(rand.NewPCG(seed, 1))}
	m.format = []string{"memory", "parquet", "parquet", "parquet", "arrow", "arrows", "csv", "jsonl"}[m.IntN(8)]
	m.nulls, m.nans, m.recorded = m.IntN(3) == 0, m.IntN(2) == 0, m.format == "parquet" && m.IntN(2) == 0
	for _, index := range m.Perm(4)[:1+m.IntN(3)] {
		m.order = append(m.order, file.SortColumn{Index: index, Descending: m.IntN(3) == 0, NullsFirst: m.IntN(2) == 0})
	}
	if m.IntN(4) == 0 {
		m.key = [][]int{{3}, {m.order[0].Index}, {0, 2}}[m.IntN(3)]
	}
	files := 1
	if m.format != "memory" {
		files += m.IntN(3)
	}
	for id := int64(0); len(m.files) < files; {
		var batches [][]row
		for range 1 + m.IntN(3) {
			batch, base := make([]row, 1+m.IntN(4)), 3*m.IntN(5)
			for i := range batch {
				batch[i], id = row{m.value(0, base), m.value(1, base), m.value(2, base), column.IntValue(id)}, id+1
			}
			slices.SortStableFunc(batch, compareBy(m.order))
			batches = append(batches, batch)
		}
		all := slices.Concat(batches...)
		if !m.recorded || m.IntN(3) == 0 {
			slices.SortStableFunc(all, compareBy(m.order))
		}
		if i := m.IntN(len(all)); i > 0 && m.IntN(5) == 0 {
			all[i-1], all[i] = all[i], all[i-1]
		}
		for _, batch := range batches {
			all = all[copy(batch, all):]
		}
		m.files = append(m.files, batches)
	}
	return m
}

func (m *model) rows() []row { return slices.Concat(slices.Concat(m.files...)...) }

func (m *model) truthful() bool {
	for _, batches := range m.files {
		if !m.recorded {
			batches = [][]row{slices.Concat(batches...)}
		}
		if slices.ContainsFunc(batches, func(rows []row) bool { return !slices.IsSortedFunc(rows, compareBy(m.order)) }) {
			return false
		}
	}
	return m.key == nil || unique(m.rows(), m.key) && !slices.ContainsFunc(m.rows(), func(r row) bool {
		return slices.ContainsFunc(m.key, func(i int) bool { return r[i].IsNull() })
	})
}

func unique(rows []row, fields []int) bool {
	var order []file.SortColumn
	for _, i := range fields {
		order = append(order, file.SortColumn{Index: i})
	}
	sorted := slices.SortedFunc(slices.Values(rows), compareBy(order))
	return len(slices.CompactFunc(sorted, func(a, b row) bool { return compareBy(order)(a, b) == 0 })) == len(rows)
}

func (m *model) ordering(columns []*expr.Column) (ordering sortprops.Ordering) {
	for _, key := range m.order {
		ordering = append(ordering, sortprops.Key{Expr: columns[key.Index], Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return ordering
}

func (m *model) open(t *testing.T, declare bool) (plan.Table, error) {
	columns, folder := expr.ColumnsOf(modelSchema), t.TempDir()
	options := []source.Option{file.Cache(int64(m.IntN(2)) << 20)}
	if declare && !m.recorded {
		options = append(options, source.OrderedBy(m.ordering(columns).String()))
	}
	if declare && m.key != nil {
		var key []*expr.Column
		for _, i := range m.key {
			key = append(key, columns[i])
		}
		options = append(options, source.Key(expr.Join(key)))
	}
	var sorting []parquet.SortingColumn
	for i := 0; i < len(m.order) && m.recorded && declare; i++ {
		sorting = append(sorting, parquet.SortingColumn{ColumnIdx: int32(m.order[i].Index), Descending: m.order[i].Descending, NullsFirst: m.order[i].NullsFirst})
	}
	for i, rows := range m.files {
		var batches []arrow.RecordBatch
		for _, batch := range rows {
			batches = append(batches, record(modelSchema, batch))
		}
		var content []byte
		switch m.format {
		case "memory":
			return source.FromBatches(modelSchema, batches, options...)
		case "parquet":
			content = foreignParquet(t, batches, parquet.WithSortingColumns(sorting), parquet.WithStats(m.IntN(8) > 0), parquet.WithDictionaryDefault(m.IntN(2) == 0))
		case "arrows":
			content = arrowStream(t, batches)
		default:
			content = written(t, file.Format(m.format), file.WriteOptions{}, batches...)
		}
		check(t, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%d.%s", i, m.format)), content, 0o600))
	}
	return file.Open(folder, options...)
}

func sameRows(a, b []row) bool {
	return slices.EqualFunc(a, b, func(x, y row) bool { return slices.CompareFunc(x, y, column.Compare) == 0 })
}

func TestRandomTables(t *testing.T) {
	var ran, refused, merged atomic.Int32
	t.Cleanup(func() {
		if min(refused.Load(), merged.Load()) < ran.Load()/12 {
			t.Errorf("only %d tables were refused and %d had several partitions", refused.Load(), merged.Load())
		}
	})
	for seed := range uint64(600) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			ran.Add(1)
			m := newModel(seed)
			declare := m.IntN(4) > 0
			table, err := m.open(t, declare)
			if declare && !m.truthful() {
				if refused.Add(1); err == nil {
					_, err = read(t, scanOf(t, table).Snapshot, plan.ScanRequest{Backwards: m.IntN(2) == 0})
				}
				if _, ok := errors.AsType[*source.ClaimError](err); !ok {
					t.Fatalf("a false claim about %s gives %v", m.format, err)
				}
				return
			}
			check(t, err)
			scan := scanOf(t, table)
			facts := scan.Snapshot.Facts(scan.All)
			if declare && facts.ProveWithin(nil, m.ordering(scan.All)) != len(m.order) {
				t.Fatalf("%s has the orderings %v, not %v", m.format, facts.Orderings(), m.ordering(scan.All))
			}
			if scan.PartitionCount() > 1 {
				merged.Add(1)
			}
			all := checkFacts(t, scan, facts)
			if !sameRows(slices.SortedFunc(slices.Values(all), byID), slices.SortedFunc(slices.Values(m.rows()), byID)) {
				t.Fatalf("%s gives %v, want %v", m.format, all, m.rows())
			}
			m.checkRequests(t, scan, all)
		})
	}
}

var byID = compareBy([]file.SortColumn{{Index: 3}})

// checkFacts holds the rows, which it gives, to every fact that is offered.
func checkFacts(t *testing.T, scan *plan.Scan, facts *sortprops.Facts) (all []row) {
	position := func(e expr.Expr) int { return slices.Index(scan.All, e.(*expr.Column)) }
	for partition := range scan.PartitionCount() {
		request := scan.Request
		request.Partitions = []int{partition}
		rows, err := read(t, scan.Snapshot, request)
		check(t, err)
		for _, ordering := range facts.Orderings() {
			var order []file.SortColumn
			for _, key := range ordering {
				order = append(order, file.SortColumn{Index: position(key.Expr), Descending: key.Descending, NullsFirst: key.NullsFirst})
			}
			if !slices.IsSortedFunc(rows, compareBy(order)) {
				t.Fatalf("partition %d is not in the order %v: %v", partition, ordering, rows)
			}
		}
		all = append(all, rows...)
	}
	for _, key := range facts.Keys() {
		var fields []int
		for _, e := range key {
			fields = append(fields, position(e))
		}
		if !unique(all, fields) {
			t.Fatalf("%v is no key of %v", key, all)
		}
	}
	for i, c := range scan.All {
		if d := facts.Domain(c); slices.ContainsFunc(all, func(r row) bool { return !d.Contains(r[i]) }) {
			t.Fatalf("%s is not %s in %v", c, d.Describe(c.Type()), all)
		}
	}
	return all
}

func (m *model) checkRequests(t *testing.T, scan *plan.Scan, all []row) {
	for range 4 {
		request, want := scan.Request, slices.Clone(all)
		if request.BatchSize, request.Backwards = m.IntN(4), m.IntN(2) == 0; request.Backwards {
			slices.Reverse(want)
		}
		outside := func(row) bool { return false }
		if i := m.IntN(3); m.IntN(2) == 0 && column.SameType(scan.All[i].Type(), modelSchema.Field(i).Type) {
			d := expr.DomainOfValue(m.value(i, m.IntN(12))).Hull(expr.DomainOfValue(m.value(i, m.IntN(12))))
			request.Ranges, outside = []plan.Range{{Field: i, Domain: d}}, func(r row) bool { return !d.Contains(r[i]) }
		} else {
			request.Limit = int64(m.IntN(5))
		}
		got, err := read(t, scan.Snapshot, request)
		check(t, err)
		if got, want = slices.DeleteFunc(got, outside), slices.DeleteFunc(want, outside); request.Limit > 0 {
			want = want[:min(int(request.Limit), len(want))]
		}
		if !sameRows(got, want) {
			t.Fatalf("%s gives %v for %+v, want %v", m.format, got, request, want)
		}
	}
}
