package proptest

import (
	"cmp"
	"errors"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/plan"
)

var errSecondMatch = errors.New("more than one row returned by a subquery used as an expression")

// join tries every pair of rows.
func (s *step) join(n *plan.Join, left, right *relation) {
	leftKeys, rightKeys := s.tuples(n.LeftKeys, left), s.tuples(n.RightKeys, right)
	both, matched := slices.Concat(left.columns, right.columns), make([]bool, len(right.rows))
	for l, row := range left.rows {
		matches, unknown := 0, false
		for r, other := range right.rows {
			equal, butForNull := matchKeys(leftKeys[l], rightKeys[r])
			if !equal && !(butForNull && n.NullAware) {
				continue
			}
			pair := slices.Concat(row, other)
			switch {
			case !s.passes(n.Conditions, both, pair):
			case !equal:
				unknown = true
			default:
				if matches, matched[r] = matches+1, true; n.Kind.KeepsRight() {
					s.add(pair, 0)
				}
			}
		}
		switch {
		case n.Kind == plan.SingleJoin && matches > 1:
			s.failure = cmp.Or(s.failure, errSecondMatch)
		case n.Kind.PadsRight() && matches == 0:
			s.add(slices.Concat(row, make(Row, len(right.columns))), 0)
		case n.Kind == plan.SemiJoin && matches > 0, n.Kind == plan.AntiJoin && matches == 0:
			s.add(row, 0)
		case n.Kind == plan.MarkJoin && matches == 0 && unknown:
			s.add(slices.Concat(row, Row{{}}), 0)
		case n.Kind == plan.MarkJoin:
			s.add(slices.Concat(row, Row{column.BoolValue(matches > 0)}), 0)
		}
	}
	if !n.Kind.PadsLeft() {
		return
	}
	for r, other := range right.rows {
		if !matched[r] {
			s.add(slices.Concat(make(Row, len(left.columns)), other), 0)
		}
	}
	s.rows = scrambled(s.rows)
}

// matchKeys reports whether all keys are equal and not null, or would be but for a null in the last.
func matchKeys(a, b Row) (equal, butForNull bool) {
	for i := range a {
		if a[i].IsNull() || b[i].IsNull() {
			return false, i == len(a)-1
		}
		if column.Compare(a[i], b[i]) != 0 {
			return false, false
		}
	}
	return true, false
}
