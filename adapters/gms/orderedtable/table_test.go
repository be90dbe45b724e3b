package orderedtable_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/sortless/sortless/adapters/gms/orderedtable"
)

var schema = sql.Schema{{Name: "a", Type: types.Int8, Nullable: true}, {Name: "b", Type: types.Int8}}

// lookUp reads one range of the table's first index.
func lookUp(ctx *sql.Context, table *orderedtable.Table, r sql.MySQLRange, backwards bool) ([]sql.Row, error) {
	indexes, err := table.GetIndexes(ctx)
	if err != nil {
		return nil, err
	}
	partitions, err := table.LookupPartitions(ctx, sql.IndexLookup{Index: indexes[0], Ranges: sql.MySQLRangeCollection{r}, IsReverse: backwards})
	if err != nil {
		return nil, err
	}
	return sql.RowIterToRows(ctx, sql.NewTableRowIter(ctx, table, partitions))
}

func Example() {
	ctx := sql.NewEmptyContext()
	table, err := orderedtable.New(ctx, "t", schema, []sql.Row{{2, 1}, {nil, 2}, {1, 3}}, []string{"a"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(lookUp(ctx, table, sql.MySQLRange{sql.AllRangeColumnExpr(types.Int8)}, false))
	// Output: [[<nil> 2] [1 3] [2 1]] <nil>
}

func TestRanges(t *testing.T) {
	ctx, typ := sql.NewEmptyContext(), types.Int8
	table, err := orderedtable.New(ctx, "t", schema, []sql.Row{{2, 2}, {1, 2}, {nil, 1}, {3, 1}, {2, 1}, {nil, 2}}, []string{"a", "b"})
	if err != nil {
		t.Fatal(err)
	}
	all, one := sql.AllRangeColumnExpr(typ), sql.ClosedRangeColumnExpr(1, 1, typ)
	for want, r := range map[string]sql.MySQLRange{
		"[[2 2] [2 1] [1 2]]": {sql.LessThanRangeColumnExpr(3, typ), all},
		"[[3 1] [2 1]]":       {sql.NotNullRangeColumnExpr(typ), one},
		"[[<nil> 1]]":         {sql.NullRangeColumnExpr(typ), one},
		"[[2 2]]":             {sql.ClosedRangeColumnExpr(2, 2, typ), sql.GreaterThanRangeColumnExpr(1, typ)},
		"[]":                  {sql.EmptyRangeColumnExpr(typ), all},
	} {
		if got, err := lookUp(ctx, table, r, true); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%v backwards: got %v, %v; want %s", r, got, err, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	for want, row := range map[string]sql.Row{"1 values for 2": {1}, "out of range": {1, 300}, "not nullable": {1, nil}, "no column c": {1, 1}} {
		if _, err := orderedtable.New(sql.NewEmptyContext(), "t", schema, []sql.Row{row}, []string{"c"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", row, err, want)
		}
	}
}
