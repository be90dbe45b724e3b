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

func (c *Context) weakenEnforcer(n plan.Node, r sortprops.Requirement, input plan.Node) plan.Node {
	facts := c.Facts(input)
	runs := pick(r.Grouped, facts.Runs(r.Grouped))
	if len(runs) == len(r.Grouped) {
		runs = append(runs, r.Ordered[:facts.ProveWithin(runs, r.Ordered)].Exprs()...)
	}
	runs = facts.Reduce(nil, sortprops.Ascending(runs...)).Exprs()
	weakened := on(n, &plan.PartialSort{Input: input, Runs: runs, Keys: facts.Reduce(runs, r.Ordering())})
	if len(runs) == 0 || !c.Met(weakened) {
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
