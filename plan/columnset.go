package plan

import "github.com/sortless/sortless/expr"

// ColumnSet is a set of column identities.
type ColumnSet map[*expr.Column]bool

// SetOf makes a set of the columns.
func SetOf(columns []*expr.Column) ColumnSet {
	set := make(ColumnSet, len(columns))
	for _, c := range columns {
		set[c] = true
	}
	return set
}

// Add adds each column that the expressions read.
func (s ColumnSet) Add(exprs ...expr.Expr) {
	for _, e := range exprs {
		expr.EachColumn(e, func(c *expr.Column) { s[c] = true })
	}
}

// Covers reports whether e reads only columns of the set.
func (s ColumnSet) Covers(e expr.Expr) bool {
	covered := true
	expr.EachColumn(e, func(c *expr.Column) { covered = covered && s[c] })
	return covered
}
