package exec

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/hashtable"
)

// contestRows is the number of contenders after which a contest ends, even within a split.
const contestRows = 1 << 16

// contenders thins the keyed rows of a sort of which only the first in each group is wanted. Each worker
// holds contests among consecutive rows, and passes on only the winner of each group. One whose contest
// drops few rows holds no more.
func (op *operator) contenders(in stream, shape *sortShape, groupKeys []expr.Expr) stream {
	var rivalKeys []int
	for k, at := range shape.keyAt {
		if !slices.ContainsFunc(groupKeys, func(key expr.Expr) bool { return expr.Equal(key, shape.exprs[at]) }) {
			rivalKeys = append(rivalKeys, k)
		}
	}
	payload := op.need.narrow(shape.columns).columns
	return mapCursors(in, func(in cursor) (cursor, error) {
		evaluator, err := expr.NewEvaluator(groupKeys, payload)
		return &contest{
			in: in, op: op, shape: shape, rivalKeys: rivalKeys, evaluator: evaluator, table: hashtable.New(keyTypes(groupKeys)...),
			kept: shape.newKeyed(), out: shape.newKeyed(), memory: op.reserve(),
		}, err
	})
}

type contest struct {
	in        cursor
	op        *operator
	shape     *sortShape
	rivalKeys []int // the sort keys that can differ within a group
	evaluator *expr.Evaluator
	memory    reservation

	table *hashtable.Table
	// kept has each row that led its group at the end of a batch, and leader the latest for each group.
	// Within a batch, a leader at or past the end of kept is a row of that batch.
	kept    *column.Batch
	leader  []int32
	entered int

	winners         []int32 // still to be given
	ended, hopeless bool
	ids, rows       []int32
	marks           []bool
	out             *column.Batch
}

func (c *contest) open(split int) error {
	c.ended = false
	return c.in.open(split)
}

func (c *contest) next() (*column.Batch, error) {
	for len(c.winners) == 0 {
		if c.ended {
			return nil, nil
		}
		if c.hopeless {
			return c.in.next()
		}
		if err := c.hold(); err != nil {
			return nil, err
		}
	}
	n := min(len(c.winners), c.op.BatchSize)
	c.out.Take(c.kept, c.winners[:n])
	c.winners = c.winners[n:]
	return c.out, nil
}

// hold runs one contest. Winners keep their sequence, since the sort is stable.
func (c *contest) hold() error {
	c.table.Reset()
	c.kept.Reset()
	c.leader, c.entered = c.leader[:0], 0
	for !c.ended && c.kept.Len < c.op.large(contestRows) {
		batch, err := c.in.next()
		if c.ended = batch == nil; !c.ended {
			err = c.enter(batch)
		}
		if err != nil {
			return err
		}
	}
	c.hopeless = !c.ended && 2*len(c.leader) > c.entered
	c.winners = c.leader
	slices.Sort(c.winners)
	return nil
}

func (c *contest) enter(batch *column.Batch) error {
	keys, err := c.evaluator.Evaluate(batch)
	if err != nil {
		return err
	}
	c.ids, c.marks, c.entered = sized(c.ids, batch.Len), sized(c.marks, batch.Len), c.entered+batch.Len
	c.table.Insert(keys, c.ids)
	c.rows = c.challengers(batch, c.rows[:0])
	base := int32(c.kept.Len)
	for _, row := range c.rows {
		if id := c.ids[row]; int(id) == len(c.leader) {
			c.leader = append(c.leader, base+row)
		} else if c.beats(batch, int(row), int(c.leader[id])) {
			c.leader[id] = base + row
		}
	}
	leading := c.rows[:0]
	for _, row := range c.rows {
		if leader := &c.leader[c.ids[row]]; *leader == base+row {
			*leader, leading = base+int32(len(leading)), append(leading, row)
		}
	}
	c.kept.AppendRows(batch, leading)
	return c.memory.resize(c.kept.Size() + c.table.Size() + 4*cap(c.leader))
}

// challengers gives the rows that the first key does not show to be behind a leader in kept.
func (c *contest) challengers(batch *column.Batch, rows []int32) []int32 {
	for i := range c.marks {
		c.marks[i] = true
	}
	if len(c.rivalKeys) > 0 {
		at, descending := c.shape.keyAt[c.rivalKeys[0]], c.shape.orders[c.rivalKeys[0]].Descending
		if v, kept := batch.Columns[at], c.kept.Columns[at]; v.Nulls() == nil && kept.Nulls() == nil {
			switch v.Kind() {
			case column.Int32:
				markNotBehind(c, column.Values[int32](v), column.Values[int32](kept), descending)
			case column.Int64:
				markNotBehind(c, column.Values[int64](v), column.Values[int64](kept), descending)
			case column.Float64:
				markNotBehind(c, column.Values[float64](v), column.Values[float64](kept), descending)
			}
		}
	}
	return column.Selection(rows, c.marks)
}

func markNotBehind[T column.Number](c *contest, values, kept []T, descending bool) {
	for row, id := range c.ids {
		if int(id) < len(c.leader) {
			a, b := values[row], kept[c.leader[id]]
			if descending {
				a, b = b, a
			}
			c.marks[row] = !(a > b)
		}
	}
}

func (c *contest) beats(batch *column.Batch, row, leader int) bool {
	other := c.kept
	if leader >= other.Len {
		other, leader = batch, leader-other.Len
	}
	for _, k := range c.rivalKeys {
		at := c.shape.keyAt[k]
		if order := c.shape.orders[k].Compare(batch.Columns[at], row, other.Columns[at], leader); order != 0 {
			return order < 0
		}
	}
	return false
}
