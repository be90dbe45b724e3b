package rules

import (
	"fmt"
	"slices"

	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// The rules for a sort that the query asks for.
var (
	RemoveSorts = Rule{
		Name:  "remove-sorts",
		Needs: InputOrder,
		Doc:   "Removes a sort whose order the input has, or can have by reading backwards, merging or swapping a join.",
		Visit: onSorts(removeSort),
	}
	DropSortKeys = Rule{
		Name:  "drop-sort-keys",
		Doc:   "Drops sort keys that cannot break a tie: constants, functions of earlier keys, and all after a unique key.",
		Visit: onSorts(dropSortKeys),
	}
	WeakenSorts = Rule{
		Name:  "weaken-sorts",
		Needs: PartialSort | InputOrder,
		Doc:   "Sorts one run at a time where the input has a prefix of the order.",
		Visit: onSorts(weakenSort),
	}
)

// sorting is a Sort or, with a count, a TopK.
type sorting struct {
	input plan.Node
	keys  sortprops.Ordering
	count int64
}

// onSorts visits the sorts that are no enforcers. rewrite gives nil to leave one.
func onSorts(rewrite func(*Context, sorting) plan.Node) func(*Context, plan.Node) plan.Node {
	return func(c *Context, n plan.Node) plan.Node {
		var rewritten plan.Node
		if s, ok := n.(*plan.Sort); ok && !s.Enforcer {
			rewritten = rewrite(c, sorting{s.Input, s.Keys, 0})
		} else if t, ok := n.(*plan.TopK); ok {
			rewritten = rewrite(c, sorting{t.Input, t.Keys, t.Count})
		}
		if rewritten == nil {
			return n
		}
		return rewritten
	}
}

// without gives what is left of the sort on an input that is in order.
func (s sorting) without(input plan.Node) plan.Node {
	if s.count > 0 {
		return &plan.Limit{Input: input, Count: s.count}
	}
	return input
}

func removeSort(c *Context, s sorting) plan.Node {
	input, proof := c.best(s.input, s.keys)
	if !proof.Holds() {
		c.Declined(func() (string, []string) {
			return fmt.Sprintf("cannot remove the sort by %s", s.keys), []string{proof.Missing()}
		})
		return nil
	}
	c.Changed(func() (string, []string) {
		return fmt.Sprintf("removed the sort by %s: the rows are in that order", s.keys),
			slices.Concat(differences(s.input, input), proof.Derivation())
	})
	return s.without(pinned(input))
}

func dropSortKeys(c *Context, s sorting) plan.Node {
	keys := c.Facts(s.input).Reduce(nil, s.keys)
	if len(keys) == len(s.keys) {
		return nil
	}
	c.note("the order [%s] follows from [%s]: the other keys cannot break a tie", s.keys, keys)
	switch {
	case len(keys) == 0:
		return s.without(s.input)
	case s.count > 0:
		return &plan.TopK{Input: s.input, Keys: keys, Count: s.count}
	}
	return &plan.Sort{Input: s.input, Keys: keys}
}

func weakenSort(c *Context, s sorting) plan.Node {
	input, proof := c.best(s.input, s.keys)
	runs := s.keys[:proof.Satisfied]
	if proof.Holds() || c.Facts(input).Determines(nil, runs.Exprs()...) {
		return nil
	}
	partial := &plan.PartialSort{Input: pinned(input), Runs: runs.Exprs(), Keys: s.keys[proof.Satisfied:], Count: s.count}
	if !c.Met(partial) {
		return nil
	}
	c.Changed(func() (string, []string) {
		return fmt.Sprintf("the rows are in order by %s, so each run is sorted by itself, by %s", runs, partial.Keys),
			slices.Concat(differences(s.input, input), proof.Derivation())
	})
	return partial
}
