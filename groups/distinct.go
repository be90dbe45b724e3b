package groups

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/hashtable"
	"github.com/sortless/sortless/internal/paged"
	"github.com/sortless/sortless/internal/rowstore"
)

// pairs joins rows to their groups, as keys under which DISTINCT knows them.
type pairs struct {
	groups  *column.Vector
	columns []*column.Vector
}

func pairTypes(types []arrow.DataType) []arrow.DataType {
	return append([]arrow.DataType{arrow.PrimitiveTypes.Int32}, types...)
}

func (p *pairs) of(groups []int32, arguments []*column.Vector) []*column.Vector {
	if p.groups == nil {
		p.groups = column.New(arrow.PrimitiveTypes.Int32)
	}
	copy(column.Resize[int32](p.groups, len(groups)), groups)
	p.columns = append(append(p.columns[:0], p.groups), arguments...)
	return p.columns
}

// distinct passes on the first of the equal rows of each group, with floats canonical.
type distinct struct {
	Accumulator
	seen        *hashtable.Table
	members     chains
	pairs       pairs
	view, fresh *column.Batch
	ids, groups []int32
}

func newDistinct(inner Accumulator, types []arrow.DataType) *distinct {
	return &distinct{
		Accumulator: inner, seen: hashtable.New(pairTypes(types)...),
		view: column.NewBatch(types...), fresh: column.NewBatch(pairTypes(types)...),
	}
}

func (d *distinct) Grow(n int) {
	d.Accumulator.Grow(n)
	d.members.Grow(n)
}

func (d *distinct) Reset() {
	d.Accumulator.Reset()
	d.members.reset()
	d.seen.Reset()
}

func (d *distinct) Size() int { return d.Accumulator.Size() + d.seen.Size() + d.members.size() }

func (d *distinct) Add(groups []int32, arguments []*column.Vector) {
	known := d.seen.Len()
	d.ids = resized(d.ids, len(groups))
	if d.seen.Insert(d.pairs.of(groups, arguments), d.ids); d.seen.Len() == known {
		return
	}
	d.fresh.View(&column.Batch{Columns: d.seen.Keys()}, known, d.seen.Len())
	groups = column.Values[int32](d.fresh.Columns[0])
	d.members.linkEach(groups)
	d.Accumulator.Add(groups, d.fresh.Columns[1:])
}

func (d *distinct) AddRange(group int32, arguments []*column.Vector, from, to int) {
	d.groups = resized(d.groups, to-from)
	fill(d.groups, group)
	d.view.View(&column.Batch{Columns: arguments}, from, to)
	d.Add(d.groups, d.view.Columns)
}

func (d *distinct) Merge(into []int32, other Accumulator, from []int32) {
	theirs := other.(*distinct)
	theirs.members.transfer(into, from, func(groups, items []int32) {
		d.view.Take(&column.Batch{Columns: theirs.seen.Keys()[1:]}, items)
		d.Add(groups, d.view.Columns)
	})
}

// counted is the retractable twin of [distinct]. It passes on a value when its first row arrives
// and when its last row leaves, under an identity of the value's own.
type counted struct {
	Retractable
	types   []arrow.DataType
	store   *rowstore.Store
	index   *rowstore.Index
	copies  paged.Slice[int32] // by slot
	pairs   pairs
	changed *column.Batch
	slots   []int32
}

func newCounted(inner Retractable, types []arrow.DataType) *counted {
	c := &counted{Retractable: inner, types: types, changed: column.NewBatch(pairTypes(types)...)}
	c.store, c.index = rowstore.NewSet(pairTypes(types)...)
	return c
}

func (c *counted) Reset() {
	c.Retractable.Reset()
	*c = *newCounted(c.Retractable, c.types)
}

func (c *counted) Size() int {
	return c.Retractable.Size() + c.store.Size() + c.index.Size() + c.copies.Size()
}

func (c *counted) Insert(groups, _ []int32, arguments []*column.Vector) {
	c.slots = resized(c.slots, len(groups))
	c.index.Insert(c.pairs.of(groups, arguments), c.slots)
	c.copies.Grow(c.index.Slots())
	c.pass(1, 1, Retractable.Insert)
}

func (c *counted) Remove(groups, _ []int32, arguments []*column.Vector) {
	c.slots = resized(c.slots, len(groups))
	c.index.Find(c.pairs.of(groups, arguments), c.slots)
	c.index.Delete(c.pass(-1, 0, Retractable.Remove))
}

// pass steps the copies of each slot, and passes on and returns those that reach edge.
func (c *counted) pass(step, edge int32, op operation) []int32 {
	reached := c.slots[:0]
	for _, slot := range c.slots {
		if *c.copies.At(slot) += step; *c.copies.At(slot) == edge {
			reached = append(reached, slot)
		}
	}
	if len(reached) > 0 {
		c.changed.Reset()
		c.store.ReadRows(reached, c.changed)
		for _, v := range c.changed.Columns {
			v.CanonicalizeFloats(0)
		}
		op(c.Retractable, column.Values[int32](c.changed.Columns[0]), reached, c.changed.Columns[1:])
	}
	return reached
}
