package rules

import (
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// ReuseOrder is the rule reuse-order.
var ReuseOrder = Rule{
	Name:  "reuse-order",
	Needs: InputOrder,
	Doc:   "Removes or weakens the sort that a window, DISTINCT ON or ordered aggregate needs. Partition keys match in any sequence and direction; windows share sorts, and reverse to fit.",
	Visit: reuseOrder,
}

func reuseOrder(c *Context, n plan.Node) plan.Node {
	requirer, ok := n.(plan.Requirer)
	if !ok || len(n.Inputs()) != 1 {
		return n
	}
	enforcer, ok := n.Inputs()[0].(*plan.Sort)
	if !ok || !enforcer.Enforcer {
		return n
	}
	r, input := requirer.Requires(0), enforcer.Input
	for _, o := range slices.Concat([]sortprops.Ordering{r.Ordering()}, c.naturalOrders(input, r.Ordering().Exprs())) {
		for v := range c.variants(input, wishFor(o)) {
			if fitted := c.fitted(n, v); c.Met(fitted) {
				c.explainMet(fitted, input)
				return fitted
			}
		}
	}
	if w, ok := n.(*plan.Window); ok {
		if lowered := c.lowered(w, input); lowered != nil {
			c.note("computes %s before other windows sort the rows again", w.Detail())
			return lowered
		}
	}
	return c.weakenEnforcer(n, r, input)
}

func (c *Context) explainMet(n, original plan.Node) {
	input, r := n.Inputs()[0], n.(plan.Requirer).Requires(0)
	facts := c.Facts(input)
	c.Changed(func() (string, []string) {
		runs := pick(r.Grouped, facts.Runs(r.Grouped))
		return "the input of " + n.Op() + " is already " + r.String(),
			slices.Concat(differences(original, input), facts.ExplainRuns(append(runs, r.Ordered.Exprs()...)))
	})
}

// partiallySorted gives n on a partial sort of an input that has part of what n requires, or nil.
func (c *Context) partiallySorted(n, input plan.Node) plan.Node {
	r, facts := n.(plan.Requirer).Requires(0), c.Facts(input)
	runs := pick(r.Grouped, facts.Runs(r.Grouped))
	if len(runs) == len(r.Grouped) {
		runs = append(runs, r.Ordered[:facts.ProveWithin(runs, r.Ordered)].Exprs()...)
	}
	runs = facts.Reduce(nil, sortprops.Ascending(runs...)).Exprs()
	keys := facts.Reduce(runs, r.Ordering())
	weakened := on(n, &plan.PartialSort{Input: input, Runs: runs, Keys: keys})
	if !c.Has(PartialSort) || len(runs) == 0 || len(keys) == 0 || !c.Met(weakened.Inputs()[0]) || !c.Met(weakened) {
		return nil
	}
	return weakened
}

// refitted is [Context.fitted], with a partial sort if the input falls short.
func (c *Context) refitted(n, input plan.Node) plan.Node {
	fitted := c.fitted(n, input)
	if !c.Met(fitted) {
		if weakened := c.partiallySorted(n, input); weakened != nil {
			return weakened
		}
	}
	return fitted
}

func (c *Context) weakenEnforcer(n plan.Node, r sortprops.Requirement, input plan.Node) plan.Node {
	facts, weakened := c.Facts(input), c.partiallySorted(n, input)
	if weakened == nil {
		c.Declined(func() (string, []string) {
			reasons := whyUngrouped(facts, r.Grouped)
			if len(r.Grouped) == 0 {
				reasons = append(reasons, facts.Prove(r.Ordered).Missing())
			}
			return n.Op() + " needs a sort to have its input " + r.String(), reasons
		})
		return n
	}
	c.Changed(func() (string, []string) {
		runs := weakened.Inputs()[0].(*plan.PartialSort).Runs
		return "sorts the input of " + n.Op() + " one run of " + expr.Join(runs) + " at a time", facts.ExplainRuns(runs)
	})
	return weakened
}

func pick(exprs []expr.Expr, positions []int) []expr.Expr {
	picked := make([]expr.Expr, len(positions))
	for i, position := range positions {
		picked[i] = exprs[position]
	}
	return picked
}
