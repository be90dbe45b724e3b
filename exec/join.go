package exec

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// ErrSecondMatch is the failure of a [plan.SingleJoin] in which a row has two matches.
var ErrSecondMatch = errors.New("more than one row returned by a subquery used as an expression")

// joining is what the workers of one join share. Each algorithm finds the right rows whose keys equal
// those of a left row; a [pairer] does all else.
type joining struct {
	*plan.Join
	op                *operator
	leftAll, rightAll []*expr.Column
	held              narrowing // the right columns that are given or tested
	read              []bool    // of the outputs
	used              demand    // the columns that are given or tested
}

func (op *operator) join(n *plan.Join) (stream, error) {
	if err := checkJoin(n); err != nil {
		return nil, err
	}
	j := &joining{Join: n, op: op, leftAll: n.Left.Columns(), rightAll: n.Right.Columns(), read: op.need.marks(n.Columns())}
	used := slices.Clone(n.Conditions)
	for i, c := range slices.Concat(j.leftAll, j.rightAll) {
		if (i < len(j.leftAll) || n.Kind.KeepsRight()) && j.read[i] {
			used = append(used, c)
		}
	}
	j.used = only(used...)
	j.held = j.used.narrow(j.rightAll)
	// The logic of IN needs the right rows with null keys all along, wherever they sort.
	if len(n.Order) > 0 && !n.NullAware {
		return j.merged()
	}
	return j.hashed()
}

// leftInput builds the left input for op, with its keys after its columns.
func (j *joining) leftInput(op *operator) (stream, error) {
	in, err := op.input(j.Left, j.used.with(j.LeftKeys...))
	return evaluated(in, append(plan.Exprs(j.leftAll), j.LeftKeys...), j.leftAll), err
}

// rightInput builds the right input for op, as the held columns and then the keys.
func (j *joining) rightInput(op *operator) (stream, error) {
	in, err := op.input(j.Right, j.used.with(j.RightKeys...))
	return evaluated(in, append(plan.Exprs(j.held.columns), j.RightKeys...), j.rightAll), err
}

func checkJoin(n *plan.Join) error {
	if !slices.EqualFunc(n.LeftKeys, n.RightKeys, func(l, r expr.Expr) bool { return column.SameType(l.Type(), r.Type()) }) {
		return fmt.Errorf("the join keys (%s) and (%s) differ in number or type", expr.Join(n.LeftKeys), expr.Join(n.RightKeys))
	}
	if len(n.Order) > 0 && len(n.Order) != len(n.LeftKeys) {
		return fmt.Errorf("the order %s does not cover the join keys (%s)", n.Order, expr.Join(n.LeftKeys))
	}
	return checkComparable(n.LeftKeys)
}

// candidates are, for each left row, the right rows that have its keys, ascending.
type candidates struct {
	// Row i has the positions from from[i] to to[i]. Both are -1 if it has none.
	from, to []int32
	// rows gives the right row at each position, or is nil if they are the same.
	rows []int32
	// single says that rows is nil, and that no left row has two candidates.
	single bool
	// passed says that the candidates have passed the conditions.
	passed bool
}

// dropNulls takes the candidates from each row that has a null key. The keys start at an offset.
func (c *candidates) dropNulls(keys []*column.Vector, offset int) {
	for _, key := range keys {
		if nulls := key.Nulls(); nulls != nil {
			for row, null := range nulls[offset:][:len(c.from)] {
				if null {
					c.from[row], c.to[row] = -1, -1
				}
			}
		}
	}
}

func (c *candidates) rowAt(position int32) int32 {
	if c.rows == nil || position < 0 {
		return position
	}
	return c.rows[position]
}

// rowSet marks rows. It is safe for concurrent use.
type rowSet []atomic.Uint32

func newRowSet(rows int) rowSet { return make(rowSet, (rows+31)/32) }

func (s rowSet) has(row int32) bool { return s[row>>5].Load()&(1<<(row&31)) != 0 }

// add marks the rows that are not negative.
func (s rowSet) add(rows ...int32) {
	for _, row := range rows {
		if row >= 0 && !s.has(row) {
			s[row>>5].Or(1 << (row & 31))
		}
	}
}
