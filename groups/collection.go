package groups

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

var collectionFunctions = []*Function{
	{Name: "string_agg", Doc: "The texts in the order of their rows, each but the first after its separator.", Bind: bindStringAgg},
	{Name: "array_agg", Doc: "A list of the values, nulls included, in the order of their rows.", Bind: unary(bindArrayAgg)},
}

func bindStringAgg(b expr.Binding) (Overload, error) {
	for _, t := range []arrow.DataType{arrow.BinaryTypes.String, arrow.BinaryTypes.Binary} {
		if b.Fits(t, t) {
			return Overload{
				Arguments: []arrow.DataType{t, t}, Result: t, KeepsNulls: true,
				New: func() Accumulator { return newCollection(emitJoined, t, t) },
			}, nil
		}
	}
	return Overload{}, expr.ErrNoOverload
}

func emitJoined(out *column.Vector, arguments []*column.Vector, rows []int32) {
	texts, separators := arguments[0].Strings(), arguments[1].Strings()
	joined, started := out.Buffer(), false
	for _, row := range rows {
		if arguments[0].IsNull(int(row)) {
			continue
		}
		if started && !arguments[1].IsNull(int(row)) {
			joined = append(joined, separators.At(int(row))...)
		}
		joined, started = append(joined, texts.At(int(row))...), true
	}
	if started {
		out.EndString(joined)
	} else {
		out.AppendNulls(1)
	}
}

func bindArrayAgg(t arrow.DataType) (Overload, error) {
	if !expr.Sortable(t) {
		return Overload{}, expr.ErrNoOverload
	}
	return Overload{Result: arrow.ListOf(t), KeepsNulls: true, New: func() Accumulator { return newCollection(emitList, t) }}, nil
}

func emitList(out *column.Vector, arguments []*column.Vector, rows []int32) {
	out.Elements().AppendRows(arguments[0], rows)
	out.EndList()
}

// collection is an append-only state that keeps every row. A group without rows gives null.
type collection struct {
	chains
	rows *column.Batch
	// emit appends the result for some rows, at least one, which it may reorder.
	emit func(out *column.Vector, arguments []*column.Vector, rows []int32)
}

func newCollection(emit func(*column.Vector, []*column.Vector, []int32), types ...arrow.DataType) *collection {
	return &collection{rows: column.NewBatch(types...), emit: emit}
}

func (c *collection) Size() int { return c.size() + c.rows.Size() }

func (c *collection) Reset() {
	c.reset()
	c.rows.Reset()
}

func (c *collection) Add(groups []int32, arguments []*column.Vector) {
	c.rows.Append(&column.Batch{Columns: arguments}, 0, len(groups))
	c.linkEach(groups)
}

func (c *collection) AddRange(group int32, arguments []*column.Vector, from, to int) {
	c.rows.Append(&column.Batch{Columns: arguments}, from, to)
	for range to - from {
		c.link(group)
	}
}

func (c *collection) Merge(into []int32, other Accumulator, from []int32) {
	theirs := other.(*collection)
	theirs.transfer(into, from, func(groups, items []int32) {
		c.rows.AppendRows(theirs.rows, items)
		c.linkEach(groups)
	})
}

func (c *collection) Emit(out *column.Vector, groups []int32, _ int) error {
	var rows []int32
	for _, group := range groups {
		if rows = c.appendItems(rows[:0], group); len(rows) == 0 {
			out.AppendNulls(1)
		} else {
			c.emit(out, c.rows.Columns, rows)
		}
	}
	return nil
}
