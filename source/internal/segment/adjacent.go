package segment

import (
	"strings"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/sortkey"
)

// adjacent compares each of some rows with the next, by one key.
type adjacent struct {
	vector *column.Vector
	order  sortkey.Order
	// rows are those to compare. Nil means the first count.
	rows  []int32
	count int
}

// compare appends to ties the rows that equal the next, and stops at the first that sorts after
// the next, which it gives; or -1. ties may share the memory of the rows.
func (a adjacent) compare(ties []int32) ([]int32, int) {
	switch a.vector.Kind() {
	case column.Int8:
		return compareNumbers[int8](a, ties)
	case column.Int16:
		return compareNumbers[int16](a, ties)
	case column.Int32:
		return compareNumbers[int32](a, ties)
	case column.Int64:
		return compareNumbers[int64](a, ties)
	case column.Bool, column.Uint8:
		return compareNumbers[uint8](a, ties)
	case column.Uint16:
		return compareNumbers[uint16](a, ties)
	case column.Uint32:
		return compareNumbers[uint32](a, ties)
	case column.Uint64:
		return compareNumbers[uint64](a, ties)
	case column.Float32:
		return compareNumbers[float32](a, ties)
	case column.Float64:
		return compareNumbers[float64](a, ties)
	}
	return a.compareAny(ties)
}

func (a *adjacent) row(i int) int {
	if a.rows == nil {
		return i
	}
	return int(a.rows[i])
}

func compareNumbers[T column.Number](a adjacent, ties []int32) ([]int32, int) {
	values, nulls := column.Values[T](a.vector), a.vector.Nulls()
	if a.count <= 0 {
		return ties, -1
	}
	lesser, greater := values[:len(values)-1], values[1:]
	if a.order.Descending {
		lesser, greater = greater, lesser
	}
	for i := range a.count {
		row := a.row(i)
		if nulls == nil || !nulls[row] && !nulls[row+1] {
			if x, y := lesser[row], greater[row]; x < y {
				continue
			} else if x == y {
				ties = append(ties, int32(row))
				continue
			}
		}
		if c := a.order.Compare(a.vector, row, a.vector, row+1); c > 0 {
			return ties, row
		} else if c == 0 {
			ties = append(ties, int32(row))
		}
	}
	return ties, -1
}

func (a adjacent) compareAny(ties []int32) ([]int32, int) {
	texts, plainText := a.vector.Strings(), a.vector.Kind() == column.Bytes && a.vector.Nulls() == nil
	for i := range a.count {
		var c int
		row := a.row(i)
		if !plainText {
			c = a.order.Compare(a.vector, row, a.vector, row+1)
		} else if c = strings.Compare(texts.At(row), texts.At(row+1)); a.order.Descending {
			c = -c
		}
		if c > 0 {
			return ties, row
		} else if c == 0 {
			ties = append(ties, int32(row))
		}
	}
	return ties, -1
}

// compareValues is [sortkey.Order.Compare] on values.
func compareValues(order sortkey.Order, a, b column.Value) int {
	c := column.Compare(a, b)
	if a.IsNull() || b.IsNull() {
		order.Descending = order.NullsFirst
	}
	if order.Descending {
		return -c
	}
	return c
}
