package groups

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// choosing gives the overload the states that keep the first argument of the least or the
// greatest row, as its Output says.
func (o Overload) choosing(types []arrow.DataType) Overload {
	direction := 1
	if o.Output == emitLeast {
		direction = -1
	}
	o.New = func() Accumulator {
		return &choices{direction: direction, kept: column.NewBatch(types...), spare: column.NewBatch(types...)}
	}
	o.NewRetractable = func() Retractable { return newRankings(types, direction) }
	return o
}

// positiveFirst orders floats that tie, such as 0.0 and -0.0, by their bits.
func positiveFirst(a, b column.Value) bool {
	return math.Float64bits(a.Float()) < math.Float64bits(b.Float())
}

// choices is the append-only state of min_by and max_by, and of min and max of values without a
// rank. Rows compare by their later arguments and then by the first, so no tie is left to the
// order of arrival.
type choices struct {
	direction   int
	kept, spare *column.Batch // the chosen rows, among others that have lost since
	chosen      []int32       // by group, a row of kept, or -1
	leader      []int32       // by group, the best row of the present batch, or -1
	contested   []int32
	rows        []int32
}

func (c *choices) Grow(n int) { c.chosen, c.leader = grown(c.chosen, n, -1), grown(c.leader, n, -1) }

func (c *choices) Size() int { return c.kept.Size() + c.spare.Size() + 2*sizeOf(c.chosen) }

func (c *choices) Reset() {
	c.kept.Reset()
	c.chosen, c.leader = c.chosen[:0], c.leader[:0]
}

func (c *choices) beats(a []*column.Vector, i int32, b []*column.Vector, j int32) bool {
	for k := 1; k < len(a); k++ {
		if order := column.CompareRows(a[k], int(i), b[k], int(j)); order != 0 {
			return order == c.direction
		}
	}
	order := column.CompareRows(a[0], int(i), b[0], int(j))
	if order == 0 && a[0].Kind().IsFloat() {
		return positiveFirst(a[0].Value(int(i)), b[0].Value(int(j)))
	}
	return order == c.direction
}

func (c *choices) enter(group int32, rows []*column.Vector, row int32) {
	if leader := c.leader[group]; leader < 0 {
		c.leader[group], c.contested = row, append(c.contested, group)
	} else if c.beats(rows, row, rows, leader) {
		c.leader[group] = row
	}
}

// settle keeps each leader that beats its group's choice.
func (c *choices) settle(rows []*column.Vector) {
	c.rows = c.rows[:0]
	for _, group := range c.contested {
		if chosen := c.chosen[group]; chosen < 0 || c.beats(rows, c.leader[group], c.kept.Columns, chosen) {
			c.chosen[group] = int32(c.kept.Len + len(c.rows))
			c.rows = append(c.rows, c.leader[group])
		}
		c.leader[group] = -1
	}
	c.contested = c.contested[:0]
	if c.kept.AppendRows(&column.Batch{Columns: rows}, c.rows); c.kept.Len > 2*len(c.chosen)+16 {
		c.dropLosers()
	}
}

func (c *choices) dropLosers() {
	c.rows = c.rows[:0]
	for group, row := range c.chosen {
		if row >= 0 {
			c.chosen[group], c.rows = int32(len(c.rows)), append(c.rows, row)
		}
	}
	c.spare.Take(c.kept, c.rows)
	c.kept, c.spare = c.spare, c.kept
}

func (c *choices) Add(groups []int32, arguments []*column.Vector) {
	for row, group := range groups {
		c.enter(group, arguments, int32(row))
	}
	c.settle(arguments)
}

func (c *choices) AddRange(group int32, arguments []*column.Vector, from, to int) {
	for row := from; row < to; row++ {
		c.enter(group, arguments, int32(row))
	}
	c.settle(arguments)
}

func (c *choices) Merge(into []int32, other Accumulator, from []int32) {
	theirs := other.(*choices)
	for i, group := range into {
		if row := theirs.chosen[from[i]]; row >= 0 {
			c.enter(group, theirs.kept.Columns, row)
		}
	}
	c.settle(theirs.kept.Columns)
}

func (c *choices) Emit(out *column.Vector, groups []int32, _ int) error {
	start := out.Len()
	var rows [256]int32
	for ; len(groups) > 0; groups = groups[min(len(groups), len(rows)):] {
		some := rows[:min(len(groups), len(rows))]
		for i := range some {
			some[i] = c.chosen[groups[i]]
		}
		out.AppendRowsOrNull(c.kept.Columns[0], some)
	}
	if len(c.kept.Columns) == 1 {
		out.CanonicalizeFloats(start)
	}
	return nil
}
