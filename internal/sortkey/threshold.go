package sortkey

import (
	"math"
	"slices"

	"github.com/sortless/sortless/column"
)

// NotAfter gives the rows of v that do not sort after row at of bound, ascending, in the memory of
// scratch if that is large enough. It is fastest when they are few.
func (o Order) NotAfter(scratch []int32, v, bound *column.Vector, at int) []int32 {
	rows, nulls := scratch[:0], v.Nulls()
	if bound.IsNull(at) && o.NullsFirst {
		return column.Selection(rows, nulls)
	}
	if bound.IsNull(at) {
		return everyRow(rows, v.Len())
	}
	rows = o.valuesNotAfter(rows, v, bound, at)
	if nulls == nil {
		return rows
	}
	if !o.NullsFirst {
		return slices.DeleteFunc(rows, func(row int32) bool { return nulls[row] })
	}
	marks := slices.Clone(nulls)
	for _, row := range rows {
		marks[row] = true
	}
	return column.Selection(rows, marks)
}

func everyRow(rows []int32, n int) []int32 {
	rows = resize(rows, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// valuesNotAfter judges a null either way.
func (o Order) valuesNotAfter(rows []int32, v, bound *column.Vector, at int) []int32 {
	switch v.Kind() {
	case column.Int8:
		return numbersNotAfter[int8](rows, o, v, bound, at)
	case column.Int16:
		return numbersNotAfter[int16](rows, o, v, bound, at)
	case column.Int32:
		return numbersNotAfter[int32](rows, o, v, bound, at)
	case column.Int64:
		return numbersNotAfter[int64](rows, o, v, bound, at)
	case column.Bool, column.Uint8:
		return numbersNotAfter[uint8](rows, o, v, bound, at)
	case column.Uint16:
		return numbersNotAfter[uint16](rows, o, v, bound, at)
	case column.Uint32:
		return numbersNotAfter[uint32](rows, o, v, bound, at)
	case column.Uint64:
		return numbersNotAfter[uint64](rows, o, v, bound, at)
	case column.Float32:
		return numbersNotAfter[float32](rows, o, v, bound, at)
	case column.Float64:
		return numbersNotAfter[float64](rows, o, v, bound, at)
	case column.Bytes:
		return o.textsNotAfter(rows, v.Strings(), bound.Strings().At(at))
	case column.Decimal, column.Interval:
		return o.pairsNotAfter(rows, v, bound, at)
	}
	for row := range v.Len() {
		if o.Compare(v, row, bound, at) <= 0 {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func numbersNotAfter[T column.Number](rows []int32, o Order, v, bound *column.Vector, at int) []int32 {
	values, limit := column.Values[T](v), column.Values[T](bound)[at]
	if math.IsNaN(float64(limit)) {
		return slices.DeleteFunc(everyRow(rows, len(values)), func(row int32) bool {
			return o.Descending && !math.IsNaN(float64(values[row]))
		})
	}
	rows = resize(rows, len(values))
	if o.Descending {
		return notBelow(rows, values, limit)
	}
	return atMost(rows, values, limit)
}

// notBelow keeps NaN, which is the greatest value.
func notBelow[T column.Number](rows []int32, values []T, limit T) []int32 {
	n := 0
	for i := 0; i < len(values); i += 4 {
		if v := values[i:]; len(v) >= 4 && v[0] < limit && v[1] < limit && v[2] < limit && v[3] < limit {
			continue
		}
		for row := i; row < min(i+4, len(values)); row++ {
			if rows[n] = int32(row); !(values[row] < limit) {
				n++
			}
		}
	}
	return rows[:n]
}

func atMost[T column.Number](rows []int32, values []T, limit T) []int32 {
	n := 0
	for i := 0; i < len(values); i += 4 {
		if v := values[i:]; len(v) >= 4 && v[0] > limit && v[1] > limit && v[2] > limit && v[3] > limit {
			continue
		}
		for row := i; row < min(i+4, len(values)); row++ {
			if rows[n] = int32(row); values[row] <= limit {
				n++
			}
		}
	}
	return rows[:n]
}

func (o Order) textsNotAfter(rows []int32, text column.Strings, limit string) []int32 {
	flip, start := o.flip(), []byte(limit[:min(len(limit), 8)])
	first := textWord(start, 0, len(start)) ^ flip
	for row := range len(text.Offsets) - 1 {
		word := textWord(text.Data, int(text.Offsets[row]), int(text.Offsets[row+1])) ^ flip
		if word < first || word == first && (o.Descending && text.At(row) >= limit || !o.Descending && text.At(row) <= limit) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func (o Order) pairsNotAfter(rows []int32, v, bound *column.Vector, at int) []int32 {
	var buffer [256]Pair
	limit := o.AppendPairs(buffer[:0], bound, at, at+1)[0]
	for from := 0; from < v.Len(); from += len(buffer) {
		for i, key := range o.AppendPairs(buffer[:0], v, from, min(from+len(buffer), v.Len())) {
			if !limit.Less(key) {
				rows = append(rows, int32(from+i))
			}
		}
	}
	return rows
}
