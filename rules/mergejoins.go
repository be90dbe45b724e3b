package rules

import (
	"slices"

	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// MergeJoins is the rule merge-joins.
var MergeJoins = Rule{
	Name:  "merge-joins",
	Needs: MergeJoin | InputOrder,
	Doc:   "Joins by merging where both inputs are ordered by the keys.",
	Visit: mergeJoin,
}

func mergeJoin(c *Context, n plan.Node) plan.Node {
	j, ok := n.(*plan.Join)
	if !ok || len(j.Order) > 0 {
		return n
	}
	merged := c.mergeJoined(j)
	if merged == nil {
		return n
	}
	left, right := c.Facts(merged.Left).Prove(merged.Order), c.Facts(merged.Right).Prove(merged.Requires(1).Ordered)
	c.Changed(func() (string, []string) {
		return "both inputs are in order, so the join " + merged.Detail() + " needs no hash table",
			slices.Concat(differences(j.Right, merged.Right), left.Derivation(), right.Derivation())
	})
	return merged
}

// mergeJoined gives j as a merge join on its left input as that is, or nil.
func (c *Context) mergeJoined(j *plan.Join) *plan.Join {
	if len(j.LeftKeys) == 0 || j.NullAware {
		return nil
	}
	left := c.Facts(j.Left)
	orders := left.OrderingsOf(j.LeftKeys, j.LeftKeys)
	if left.Determines(nil, j.LeftKeys...) {
		return nil // One look-up answers every row.
	}
	for _, o := range orders {
		if len(o) < len(j.LeftKeys) {
			continue
		}
		merged := *j
		merged.LeftKeys, merged.RightKeys = o.Exprs(), nil
		rest := slices.Clone(j.LeftKeys)
		for _, key := range o {
			i := slices.Index(rest, key.Expr)
			rest[i], merged.RightKeys = nil, append(merged.RightKeys, j.RightKeys[i])
		}
		for _, merged.Order = range []sortprops.Ordering{o, nullsMoved(o, left)} {
			if right, ok := c.mergeInput(&merged); ok {
				merged.Left, merged.Right = pinned(j.Left), pinned(right)
				return &merged
			}
		}
	}
	return nil
}

// mergeInput finds a right input for a merge join. It rearranges only an input whose own sequence
// cannot show among the matches of a left row.
func (c *Context) mergeInput(j *plan.Join) (plan.Node, bool) {
	o := j.Requires(1).Ordered
	if j.Kind.KeepsRight() && !c.Facts(j.Right).Unique(j.RightKeys...) {
		return j.Right, c.Facts(j.Right).Prove(o).Holds()
	}
	right, proof := c.best(j.Right, o)
	return right, proof.Holds()
}

// nullsMoved gives o with the other place for nulls in each key that has none.
func nullsMoved(o sortprops.Ordering, facts *sortprops.Facts) sortprops.Ordering {
	moved := slices.Clone(o)
	for i, key := range o {
		moved[i].NullsFirst = key.NullsFirst != facts.Domain(key.Expr).NotNull
	}
	return moved
}

// joined gives j on a variant of its left input: a merge join if it was one and still can be.
func (c *Context) joined(j *plan.Join, left plan.Node) plan.Node {
	changed := *j
	changed.Left = left
	if c.Met(&changed) {
		return &changed
	}
	right, proof := c.best(j.Right, j.Requires(1).Ordered.Reverse())
	changed.Right, changed.Order = pinned(right), j.Order.Reverse()
	if !proof.Holds() || !c.Met(&changed) {
		changed.Right, changed.Order = j.Right, nil
	}
	return &changed
}
