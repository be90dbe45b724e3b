package segment

import (
	"math"
	"slices"
	"sync"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/sortkey"
)

// Summary is what holds of one column over one or more consecutive rows.
type Summary struct {
	Domain      expr.Domain
	first, last column.Value
	// sorted has a bit for each of the orders that the rows are in.
	sorted uint8
	// distinct says, of sorted rows, that no two are equal.
	distinct bool
}

// orders lists the ways to sort, SQL's defaults first.
var orders = [...]sortkey.Order{{}, {Descending: true, NullsFirst: true}, {NullsFirst: true}, {Descending: true}}

const everyOrder = 1<<len(orders) - 1

var tieLists = sync.Pool{New: func() any { return new([]int32) }}

// Summarize examines a vector of at least one row.
func Summarize(v *column.Vector) Summary {
	if v.Kind() == column.Opaque {
		return Summary{}
	}
	s := Summary{first: v.Value(0), last: v.Value(v.Len() - 1)}
	nulls := column.Count(v.Nulls())
	ties := tieLists.Get().(*[]int32)
	defer tieLists.Put(ties)
	for i, order := range orders {
		if i == 2 && nulls == 0 {
			s.sorted |= s.sorted << 2
			break
		}
		if compareValues(order, s.first, s.last) > 0 {
			continue
		}
		var disorder int
		if *ties, disorder = (adjacent{vector: v, order: order, count: v.Len() - 1}).compare((*ties)[:0]); disorder < 0 {
			s.sorted, s.distinct = s.sorted|1<<i, len(*ties) == 0
		}
	}
	if s.sorted != 0 && nulls == 0 && !s.first.IsNaN() && !s.last.IsNaN() && v.Kind() != column.List {
		s.Domain = expr.DomainOfValue(s.first).Hull(expr.DomainOfValue(s.last))
	} else {
		s.Domain = DomainOf(v)
	}
	return s
}

// then gives the summary of s's rows followed by next's.
func (s Summary) then(next *Summary) Summary {
	s.Domain, s.sorted = s.Domain.Hull(next.Domain), s.sorted&next.sorted
	for i, order := range orders {
		if s.sorted&(1<<i) != 0 && compareValues(order, s.last, next.first) > 0 {
			s.sorted &^= 1 << i
		}
	}
	s.distinct = s.distinct && next.distinct && column.Compare(s.last, next.first) != 0
	s.last = next.last
	return s
}

func (s *Summary) sortedBy(order sortkey.Order) bool {
	return s.sorted&(1<<slices.Index(orders[:], order)) != 0
}

// order gives one of the orders that the rows are in.
func (s *Summary) order() (sortkey.Order, bool) {
	for i, order := range orders {
		if s.sorted&(1<<i) != 0 {
			return order, true
		}
	}
	return sortkey.Order{}, false
}

func summaryOf(segments []*Segment, field int) Summary {
	s := segments[0].Summaries[field]
	for _, next := range segments[1:] {
		s = s.then(&next.Summaries[field])
	}
	return s
}

// Summarize fills in the summaries of a segment with so many fields.
func (s *Segment) Summarize(width int) error {
	s.Summaries = make([]Summary, width)
	fields := Sequence(width)
	vectors := make([]*column.Vector, width)
	return s.each(fields, func(rows stretch) error {
		for i, a := range rows.arrays {
			if column.KindOf(a.DataType()) == column.Opaque {
				continue
			}
			if vectors[i] == nil {
				vectors[i] = column.New(a.DataType())
			}
			vectors[i].ViewArrow(a, rows.from, rows.to)
			next := Summarize(vectors[i])
			if rows.row > 0 {
				next = s.Summaries[i].then(&next)
			}
			s.Summaries[i] = next
		}
		return nil
	})
}

// Sequence gives 0 to n-1.
func Sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// DomainOf gives the least domain that holds a vector's values; of lists, it tells only of nulls.
func DomainOf(v *column.Vector) expr.Domain {
	nulls := column.Count(v.Nulls())
	d := expr.Domain{NotNull: nulls == 0, NotNaN: true, NoOrdinary: nulls == v.Len()}
	if d.NoOrdinary {
		return d
	}
	switch v.Kind() {
	case column.Int8:
		d.Min, d.Max, _ = numberRange[int8](v)
	case column.Int16:
		d.Min, d.Max, _ = numberRange[int16](v)
	case column.Int32:
		d.Min, d.Max, _ = numberRange[int32](v)
	case column.Int64:
		d.Min, d.Max, _ = numberRange[int64](v)
	case column.Bool, column.Uint8:
		d.Min, d.Max, _ = numberRange[uint8](v)
	case column.Uint16:
		d.Min, d.Max, _ = numberRange[uint16](v)
	case column.Uint32:
		d.Min, d.Max, _ = numberRange[uint32](v)
	case column.Uint64:
		d.Min, d.Max, _ = numberRange[uint64](v)
	case column.Float32:
		d.Min, d.Max, d.NotNaN = numberRange[float32](v)
	case column.Float64:
		d.Min, d.Max, d.NotNaN = numberRange[float64](v)
	case column.Bytes:
		d.Min, d.Max = textRange(v)
	case column.Decimal, column.Interval:
		d.Min, d.Max = anyRange(v)
	default:
		return d
	}
	d.NoOrdinary = d.Min.IsNull()
	return d
}

func numberRange[T column.Number](v *column.Vector) (least, greatest column.Value, notNaN bool) {
	values, nulls := column.Values[T](v), v.Nulls()
	start := 0
	for notNaN = true; start < len(values) && (v.IsNull(start) || values[start] != values[start]); start++ {
		notNaN = notNaN && v.IsNull(start)
	}
	if start == len(values) {
		return least, greatest, notNaN
	}
	low, high := values[start], values[start]
	for row, x := range values {
		switch {
		case x >= low && x <= high, nulls != nil && nulls[row]:
		case x < low:
			low = x
		case x > high:
			high = x
		default:
			notNaN = false
		}
	}
	switch kind := v.Kind(); {
	case kind.IsFloat():
		return column.FloatValue(float64(low)), column.FloatValue(float64(high)), notNaN
	case kind.IsSigned():
		return column.IntValue(int64(low)), column.IntValue(int64(high)), true
	}
	return column.UintValue(uint64(low)), column.UintValue(uint64(high)), true
}

func textRange(v *column.Vector) (least, greatest column.Value) {
	texts, nulls := v.Strings(), v.Nulls()
	lowRow := max(slices.Index(nulls, false), 0)
	highRow, low := lowRow, texts.At(lowRow)
	high, lowHead, highHead := low, head(low), head(low)
	for row := range v.Len() {
		s := texts.At(row)
		switch h := head(s); {
		case h > lowHead && h < highHead, nulls != nil && nulls[row]:
		case h <= lowHead && s < low:
			lowRow, low, lowHead = row, s, h
		case h >= highHead && s > high:
			highRow, high, highHead = row, s, h
		}
	}
	return v.Value(lowRow), v.Value(highRow)
}

// head packs the first four bytes of a text, so that a lesser head means a lesser text.
func head(s string) (h uint32) {
	if len(s) >= 4 {
		return uint32(s[0])<<24 | uint32(s[1])<<16 | uint32(s[2])<<8 | uint32(s[3])
	}
	for i := range len(s) {
		h |= uint32(s[i]) << (24 - 8*i)
	}
	return h
}

func anyRange(v *column.Vector) (least, greatest column.Value) {
	for row := range v.Len() {
		value := v.Value(row)
		if column.Compare(value, least) < 0 {
			least = value
		}
		if greatest.IsNull() || !value.IsNull() && column.Compare(value, greatest) > 0 {
			greatest = value
		}
	}
	return least, greatest
}

// extremes gives the first and the last value, in an order, that a domain allows, if it has bounds.
func extremes(d expr.Domain, order sortkey.Order) (first, last column.Value, ok bool) {
	values := make([]column.Value, 0, 4)
	if !d.NoOrdinary {
		values = append(values, d.Min, d.Max)
	}
	if d.Empty() || slices.ContainsFunc(values, column.Value.IsNull) {
		return first, last, false
	}
	if !d.NotNaN {
		values = append(values, column.FloatValue(math.NaN()))
	}
	if !d.NotNull {
		values = append(values, column.Value{})
	}
	compare := func(a, b column.Value) int { return compareValues(order, a, b) }
	return slices.MinFunc(values, compare), slices.MaxFunc(values, compare), true
}

// AllNull is the summary of rows that are all null.
func AllNull() Summary {
	return Summary{Domain: expr.DomainOfValue(column.Value{}), sorted: everyOrder}
}
