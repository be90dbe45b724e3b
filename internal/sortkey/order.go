package sortkey

import "github.com/sortless/sortless/column"

// Order is how one key sorts. The zero value is ascending, with nulls last.
type Order struct {
	Descending, NullsFirst bool
}

// Compare orders row i of the keys a and row j of the keys b, and returns -1, 0 or 1.
func Compare(orders []Order, a []*column.Vector, i int, b []*column.Vector, j int) int {
	for k, order := range orders {
		if c := order.Compare(a[k], i, b[k], j); c != 0 {
			return c
		}
	}
	return 0
}

// Compare orders row i of a and row j of b, and returns -1, 0 or 1.
func (o Order) Compare(a *column.Vector, i int, b *column.Vector, j int) int {
	c := column.CompareRows(a, i, b, j)
	if o.Descending != o.NullsFirst && (a.IsNull(i) || b.IsNull(j)) {
		c = -c
	}
	if o.Descending {
		return -c
	}
	return c
}

// flip is what a value's words are XORed with.
func (o Order) flip() uint64 {
	if o.Descending {
		return ^uint64(0)
	}
	return 0
}
