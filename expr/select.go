package expr

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Selector finds the rows for which every one of some conditions is true. A condition can fail
// only on rows that passed those before it. One goroutine at a time may use it.
type Selector struct {
	conditions []*subset
	marks      []bool
	rows       []int32
}

// sparse is the share of rows, as its inverse, below which it pays to gather the survivors before
// the next condition.
const sparse = 8

// NewSelector prepares bound conditions for batches that have the given columns.
func NewSelector(conditions []Expr, columns []*Column) (*Selector, error) {
	s, positions := &Selector{}, positionsOf(columns)
	for _, whole := range conditions {
		if t := whole.Type(); t == nil || t.ID() != arrow.BOOL && t.ID() != arrow.NULL {
			return nil, fmt.Errorf("the condition %s is not a bound boolean", whole)
		}
		for _, e := range Conjuncts(whole) {
			sub, err := newSubset(e, positions)
			if err != nil {
				return nil, err
			}
			sub.hopeful = sub.hopeful || Analyze(e, nil).CannotFail
			s.conditions = append(s.conditions, sub)
		}
	}
	return s, nil
}

// Select gives the rows that pass, ascending. They are valid until the next call.
func (s *Selector) Select(batch *column.Batch) (_ []int32, err error) {
	defer column.Recover(&err)
	s.marks = allTrue(s.marks, max(batch.Len, 1))[:batch.Len]
	rest := s.conditions
	for ; len(rest) > 0 && column.Count(s.marks)*sparse > batch.Len; rest = rest[1:] {
		passed := rest[0].attempt(batch)
		if passed == nil {
			break
		}
		column.And(s.marks, s.marks, column.Values[bool](passed))
		if nulls := passed.Nulls(); nulls != nil {
			column.AndNot(s.marks, s.marks, nulls)
		}
	}
	s.rows = column.Selection(s.rows, s.marks)
	for _, c := range rest {
		passed, err := c.some(batch, s.rows)
		if err != nil {
			return nil, err
		}
		marks := s.marks[:len(s.rows)]
		if nulls := passed.Nulls(); nulls != nil {
			column.AndNot(marks, column.Values[bool](passed), nulls)
		} else {
			marks = column.Values[bool](passed)
		}
		c.rows = column.Selection(c.rows, marks)
		for i, position := range c.rows {
			s.rows[i] = s.rows[position]
		}
		s.rows = s.rows[:len(c.rows)]
	}
	return s.rows, nil
}
