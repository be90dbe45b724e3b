package rules

import (
	"math"

	"github.com/sortless/sortless/plan"
)

// PushLimits is the rule push-limits.
var PushLimits = Rule{
	Name: "push-limits",
	Doc:  "Turns a sort below a limit into a top-k, and lets a partial sort or a scan stop early.",
	Plan: bottomUp(func(c *Context, n plan.Node) plan.Node {
		l, ok := n.(*plan.Limit)
		if !ok || l.Count <= 0 || l.Offset > math.MaxInt64-l.Count {
			return n
		}
		input := c.limited(l.Input, l.Offset+l.Count)
		if t, ok := input.(*plan.TopK); ok && l.Offset == 0 && t.Count <= l.Count {
			return t
		}
		return on(l, input)
	}),
}

// limited gives a plan whose first rows, up to count, are those of n.
func (c *Context) limited(n plan.Node, count int64) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		if c.Has(TopK) {
			c.note("keeps only the first %d rows by %s", count, n.Keys)
			return &plan.TopK{Input: n.Input, Keys: n.Keys, Count: count}
		}
	case *plan.PartialSort:
		if n.Count == 0 || count < n.Count {
			c.note("a partial sort stops after the run that holds row %d", count)
			return &plan.PartialSort{Input: n.Input, Runs: n.Runs, Keys: n.Keys, Count: count}
		}
	case *plan.Scan:
		if c.Has(ScanHints) && len(n.Request.Ranges) == 0 && (n.Request.Limit == 0 || count < n.Request.Limit) {
			c.note("the scan of %s stops after %d rows", n.Request.Table, count)
			scan := *n
			scan.Request.Limit = count
			return &scan
		}
	case *plan.Project, *plan.Union:
		return plan.MapInputs(n, func(_ int, input plan.Node) plan.Node { return c.limited(input, count) })
	}
	return n
}
