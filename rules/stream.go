package rules

import (
	"fmt"
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// StreamAggregates is the rule stream-aggregates.
var StreamAggregates = Rule{
	Name:  "stream-aggregates",
	Needs: StreamAggregate | InputOrder,
	Doc:   "Aggregates one run at a time where equal values of some keys are adjacent, in whatever sequence the keys are written.",
	Visit: streamAggregate,
}

func streamAggregate(c *Context, n plan.Node) plan.Node {
	a, ok := n.(*plan.Aggregate)
	if !ok || len(a.Keys) == 0 || len(a.Runs) > 0 {
		return n
	}
	if len(a.Within) > 0 {
		// The enforcer below decides in which order the groups come.
		a = reuseOrder(c, a).(*plan.Aggregate)
	}
	best := c.streamed(a, a.Input)
	if len(best.Runs) < len(a.Keys) && !dependsOnOrder(a.Calls) {
		for _, o := range c.naturalOrders(a.Input, a.Keys) {
			input, _ := c.best(a.Input, o)
			if other := c.streamed(a, input); len(other.Runs) > len(best.Runs) {
				best = other
			}
		}
	}
	facts := c.Facts(best.Input)
	if len(best.Runs) == 0 {
		c.Declined(func() (string, []string) {
			return fmt.Sprintf("the groups of %s need a hash table", expr.Join(a.Keys)), whyUngrouped(facts, a.Keys)
		})
		return a
	}
	c.Changed(func() (string, []string) {
		summary := "rows with equal " + expr.Join(best.RunKeys()) + " are adjacent, so the aggregate holds one run at a time"
		if len(best.Runs) == len(a.Keys) {
			summary += " and needs no hash table"
		}
		return summary, slices.Concat(differences(a.Input, best.Input), facts.ExplainRuns(best.RunKeys()))
	})
	return best
}

// streamed gives a on an input, with as many run keys as that has.
func (c *Context) streamed(a *plan.Aggregate, input plan.Node) *plan.Aggregate {
	s := *a
	s.Input, s.Runs = input, c.Facts(input).Runs(a.Keys)
	if !c.Has(StreamAggregate) || len(s.Runs) < len(s.Keys) && c.Facts(input).Determines(nil, s.RunKeys()...) {
		s.Runs = nil // One run would be the whole input.
	}
	if len(s.Runs) > 0 && len(s.Within) == 0 {
		s.Input = pinned(input)
	}
	return &s
}

func whyUngrouped(facts *sortprops.Facts, keys []expr.Expr) (reasons []string) {
	for _, key := range keys[:min(len(keys), 3)] {
		if missing := facts.Prove(sortprops.Ascending(key)).Missing(); missing != "" {
			reasons = append(reasons, missing)
		}
	}
	return reasons
}
