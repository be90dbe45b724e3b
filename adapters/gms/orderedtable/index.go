package orderedtable

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
)

// index holds the rows of its table in the order of some columns, nulls first.
type index struct {
	table   *Table
	id      string
	columns []int
	rows    []sql.Row
}

var _ sql.OrderedIndex = (*index)(nil)

func newIndex(ctx *sql.Context, t *Table, names []string) (*index, error) {
	if len(names) == 0 {
		return nil, errors.New("an index needs a column")
	}
	x := &index{table: t, id: strings.Join(names, "_"), rows: slices.Clone(t.rows)}
	for _, name := range names {
		at := t.schema.IndexOfColName(name)
		if at < 0 {
			return nil, fmt.Errorf("there is no column %s", name)
		}
		x.columns = append(x.columns, at)
	}
	var failure error
	slices.SortFunc(x.rows, func(a, b sql.Row) int {
		for _, at := range x.columns {
			order, err := compare(ctx, t.schema[at].Type, a[at], b[at])
			if failure = cmp.Or(failure, err); order != 0 {
				return order
			}
		}
		return 0
	})
	return x, failure
}

func compare(ctx *sql.Context, t sql.Type, a, b any) (int, error) {
	if a == nil || b == nil {
		// A type's own comparison puts null last.
		order, err := t.Compare(ctx, a, b)
		return -order, err
	}
	return t.Compare(ctx, a, b)
}

// bounds restrict one column of a row.
type bounds struct {
	column int
	sql.MySQLRangeColumnExpr
}

// locate says whether a row is before (-1), within (0) or after (1) the first bounds that it misses.
func locate(ctx *sql.Context, row sql.Row, all []bounds) (int, error) {
	for _, b := range all {
		var before sql.MySQLRangeCut = sql.BelowNull{}
		if v := row[b.column]; v != nil {
			before = sql.Below{Key: v, Typ: b.Typ}
		}
		if order, err := before.Compare(ctx, b.LowerBound, b.Typ); err != nil || order < 0 {
			return -1, err
		}
		if order, err := before.Compare(ctx, b.UpperBound, b.Typ); err != nil || order >= 0 {
			return 1, err
		}
	}
	return 0, nil
}

// seek finds the rows of a range: by binary search up to the first column that is not held at one
// value, and by checking each row for the rest.
func (x *index) seek(ctx *sql.Context, r sql.MySQLRange) (cursor, error) {
	c := cursor{table: x.table, rows: x.rows}
	var failure error
	searchable := true
	for i, allowed := range r[:min(len(r), len(x.columns))] {
		b := []bounds{{x.columns[i], allowed}}
		if !searchable {
			if allowed.Type() != sql.RangeType_All {
				c.checks = append(c.checks, b...)
			}
			continue
		}
		first := func(side int) int {
			return sort.Search(len(c.rows), func(i int) bool {
				found, err := locate(ctx, c.rows[i], b)
				failure = cmp.Or(failure, err)
				return found >= side
			})
		}
		if c.rows = c.rows[first(0):first(1)]; len(c.rows) == 0 {
			break
		}
		at := x.columns[i]
		order, err := compare(ctx, x.table.schema[at].Type, c.rows[0][at], c.rows[len(c.rows)-1][at])
		searchable, failure = order == 0, cmp.Or(failure, err)
	}
	return c, failure
}

func (x *index) ColumnExpressionTypes(*sql.Context) []sql.ColumnExpressionType {
	columns := make([]sql.ColumnExpressionType, len(x.columns))
	for i, name := range x.Expressions() {
		columns[i] = sql.ColumnExpressionType{Expression: name, Type: x.table.schema[x.columns[i]].Type}
	}
	return columns
}

func (x *index) Expressions() []string {
	names := make([]string, len(x.columns))
	for i, at := range x.columns {
		names[i] = x.table.name + "." + x.table.schema[at].Name
	}
	return names
}

func (x *index) ID() string                                 { return x.id }
func (x *index) Database() string                           { return "" }
func (x *index) Table() string                              { return x.table.name }
func (x *index) IsUnique() bool                             { return false }
func (x *index) IsSpatial() bool                            { return false }
func (x *index) IsFullText() bool                           { return false }
func (x *index) IsVector() bool                             { return false }
func (x *index) IsGenerated() bool                          { return false }
func (x *index) Comment() string                            { return "" }
func (x *index) IndexType() string                          { return "BTREE" }
func (x *index) CanSupport(*sql.Context, ...sql.Range) bool { return true }
func (x *index) CanSupportOrderBy(sql.Expression) bool      { return false }
func (x *index) CoversColumns([]string) bool                { return false }
func (x *index) PrefixLengths() []uint16                    { return nil }
func (x *index) Order(*sql.Context) sql.IndexOrder          { return sql.IndexOrderAsc }
func (x *index) Reversible(*sql.Context) bool               { return true }
