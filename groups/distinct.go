package groups

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/hashtable"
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
	for _, group := range groups {
		d.members.link(group)
	}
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
