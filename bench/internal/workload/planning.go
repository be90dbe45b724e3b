package workload

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Plan is a query that is timed from its text to its final plan, which must hold no sort.
type Plan struct {
	Name string
	SQL  string
	// Table is all that the query reads.
	Table Table
	// Target is the least ratio of DataFusion's time to ours, if there is one.
	Target float64
	// Alone says that DataFusion would take minutes, and is not asked.
	Alone bool
}

// Plans gives the planning workloads.
func Plans() (plans []Plan) {
	for _, n := range []int{10, 50, 100, 200} {
		all := list(n, "c%[1]d")
		plans = append(plans, Plan{
			Name: fmt.Sprint("two-branches-", n), Table: sorted(n), Target: map[int]float64{200: 100}[n],
			SQL: fmt.Sprintf("SELECT %s FROM wide%d UNION ALL SELECT %[1]s FROM wide%[2]d ORDER BY %[1]s", all, n),
		})
	}
	for _, n := range []int{10, 50, 100} {
		plans = append(plans, Plan{
			Name: fmt.Sprint("branch-per-column-", n), Table: sorted(n), Target: map[int]float64{50: 100}[n], Alone: n > 50,
			SQL: branchPerColumn(n),
		})
	}
	return append(plans,
		Plan{Name: "200-projections-of-50-keys", Table: sorted(50), Alone: true, SQL: projections(200, 50)},
		Plan{Name: "window-of-50-keys", Table: sorted(51), Alone: true,
			SQL: "SELECT row_number() OVER (PARTITION BY " + list(50, "c%[2]d") + " ORDER BY c50) FROM wide51"},
	)
}

// list joins n items. The format has each one's position from the start and from the end.
func list(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i, n-1-i)
	}
	return strings.Join(items, ", ")
}

// branchPerColumn has one column of the table in each branch, and null for the rest. Each is in
// order by itself.
func branchPerColumn(n int) string {
	branches := make([]string, n)
	for i := range branches {
		cells := strings.Split(list(n, "CAST(NULL AS int) AS c%[1]d"), ", ")
		cells[i] = fmt.Sprintf("c0 AS c%d", i)
		branches[i] = fmt.Sprintf("SELECT %s FROM wide%d", strings.Join(cells, ", "), n)
	}
	return strings.Join(branches, " UNION ALL ") + " ORDER BY " + list(n, "c%[1]d")
}

// projections selects n strict functions, spread over the sort keys, and orders by all of them.
func projections(n, keys int) string {
	cells := make([]string, n)
	for i := range cells {
		cells[i] = fmt.Sprintf("CAST(c%d AS bigint) + %d AS p%d", i*keys/n, i+1, i)
	}
	return fmt.Sprintf("SELECT %s FROM wide%d ORDER BY %s", strings.Join(cells, ", "), keys, list(n, "p%[1]d"))
}

// sorted is a table in order by all its columns, none of which is constant, and only the first of
// which is in order by itself.
func sorted(columns int) Table {
	fields := make([]arrow.Field, columns)
	for i := range fields {
		fields[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: arrow.PrimitiveTypes.Int32, Nullable: true}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	for _, row := range [][2]int32{{0, 0}, {0, 0}, {0, 1}, {1, 0}} {
		for i, field := range builder.Fields() {
			field.(*array.Int32Builder).Append(row[min(i, 1)])
		}
	}
	return Table{
		Name: fmt.Sprint("wide", columns), Schema: builder.Schema(),
		Batches: []arrow.RecordBatch{builder.NewRecordBatch()}, Orders: []string{list(columns, "c%[1]d")},
	}
}
