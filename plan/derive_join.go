package plan

import (
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// mostKeys bounds the keys of each side that a join combines.
const mostKeys = 3

// Derive implements [Deriver].
//
//   - The left side's order survives unless that side is padded. The right side's order holds only
//     among the matches of one left row, so only after a key of the left side.
//   - A side's keys survive only if the other side matches each row at most once.
//   - Of a padded side only the ranges survive: a literal there is no constant.
func (j *Join) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	left, right := inputs[0], inputs[1]
	switch j.Kind {
	case AntiJoin:
		return left
	case SemiJoin:
		for _, key := range j.LeftKeys {
			left = left.WithDomain(key, expr.Domain{NotNull: true})
		}
		return left
	case MarkJoin:
		return left.WithDomain(j.Mark, expr.Domain{NotNull: !j.NullAware})
	case InnerJoin:
		return j.deriveInner(left, right)
	case RightJoin:
		return matched(j.Right, right, left.Unique(j.LeftKeys...)).Unordered().And(j.padded(j.Left, left))
	case FullJoin:
		return j.padded(j.Left, left).And(j.padded(j.Right, right))
	}
	once := j.Kind == SingleJoin || right.Unique(j.RightKeys...)
	facts := matched(j.Left, left, once).And(j.padded(j.Right, right))
	if once && len(j.Conditions) == 0 {
		// Equal keys find the same one row, or none.
		facts = facts.WithDependency(j.LeftKeys, Exprs(j.Columns()[len(j.Left.Columns()):]))
	}
	return facts
}

func (j *Join) deriveInner(left, right *sortprops.Facts) *sortprops.Facts {
	leftOnce, rightOnce := right.Unique(j.RightKeys...), left.Unique(j.LeftKeys...)
	facts := matched(j.Left, left, leftOnce).And(matched(j.Right, right, rightOnce).Unordered()).WithCondition(j.Conditions...)
	for i, key := range j.LeftKeys {
		facts = facts.WithEquality(key, j.RightKeys[i]).WithDomain(key, expr.Domain{NotNull: true})
	}
	if leftOnce {
		return facts
	}
	for _, leftKey := range left.Keys()[:min(len(left.Keys()), mostKeys)] {
		for _, o := range right.Orderings() {
			facts = facts.WithOrderingWithin(leftKey, o)
		}
		for _, rightKey := range right.Keys()[:min(len(right.Keys()), mostKeys)] {
			facts = facts.WithKey(slices.Concat(leftKey, rightKey)...)
		}
	}
	return facts
}

// matched gives the facts of a side whose rows are repeated for each match. A key that no longer is
// one still determines the side's columns.
func matched(side Node, facts *sortprops.Facts, once bool) *sortprops.Facts {
	if once {
		return facts
	}
	repeated := facts.Repeated()
	for _, key := range facts.Keys() {
		repeated = repeated.WithDependency(key, Exprs(side.Columns()))
	}
	return repeated
}

func (j *Join) padded(side Node, facts *sortprops.Facts) *sortprops.Facts {
	domains := map[*expr.Column]expr.Domain{}
	for _, c := range side.Columns() {
		d := facts.Domain(c)
		d.NotNull = false
		domains[j.Output(c)] = d
	}
	return new(sortprops.Facts).WithSemantics(facts.Semantics()).WithDomains(domains)
}
