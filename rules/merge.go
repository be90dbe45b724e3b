package rules

import (
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// mostMerged bounds the partitions of a table that are open at once; more are sorted instead.
const mostMerged = 1024

func (c *Context) rearrangeScan(s *plan.Scan, offer func(plan.Node) bool) {
	if s.Request.Limit > 0 {
		return
	}
	directions := []*plan.Scan{s}
	if s.Snapshot.Shape().Backwards && c.Has(BackwardScan) {
		turned := *s
		turned.Request.Backwards = !s.Request.Backwards
		directions = append(directions, &turned)
	}
	if s.PartitionCount() == 1 {
		if len(directions) > 1 && len(c.Facts(s).Orderings()) > 0 {
			offer(directions[1])
		}
		return
	}
	for _, o := range s.Snapshot.Facts(s.All).Orderings() {
		for keys := 1; c.Has(Merge) && keys <= len(o) && s.PartitionCount() <= mostMerged; keys++ {
			for _, direction := range directions {
				if !offer(mergedPartitions(direction, o[:keys])) {
					return
				}
			}
		}
	}
}

// mergedPartitions reads each partition by itself, with the columns of an ordering that all have,
// and merges them under the scan's own identities.
func mergedPartitions(s *plan.Scan, o sortprops.Ordering) plan.Node {
	whole, read := *s, plan.SetOf(s.Columns())
	read.Add(o.Exprs()...)
	whole.Request.Fields = nil
	for field, c := range s.All {
		if read[c] {
			whole.Request.Fields = append(whole.Request.Fields, field)
		}
	}
	if s.Request.Backwards {
		o = o.Reverse()
	}
	u := &plan.Union{Outputs: whole.Columns(), Order: o}
	for i := range s.PartitionCount() {
		part := onePartition(&whole, i)
		part.All = expr.ColumnsOf(s.Snapshot.Schema())
		u.Branches, u.Sources = append(u.Branches, part), append(u.Sources, part.Columns())
	}
	return u
}

func onePartition(s *plan.Scan, i int) *plan.Scan {
	part := *s
	if s.Request.Partitions != nil {
		i = s.Request.Partitions[i]
	}
	part.Request.Partitions = []int{i}
	return &part
}

// merged gives u as a merge by the longest prefix of an ordering that every branch can deliver.
// Failing that it turns a merge around, or gives nil.
func (c *Context) merged(u *plan.Union, o sortprops.Ordering) plan.Node {
	if !c.Has(Merge) {
		return nil
	}
	if merged := c.mergedBy(u, o); merged != nil || len(u.Order) == 0 {
		return merged
	}
	return c.mergedBy(u, u.Order.Reverse())
}

func (c *Context) mergedBy(u *plan.Union, o sortprops.Ordering) plan.Node {
	merged := &plan.Union{Branches: slices.Clone(u.Branches), Outputs: u.Outputs, Sources: u.Sources, Order: o}
	for b := 0; b < len(u.Branches) && len(merged.Order) > 0; b++ {
		branch, proof := c.best(u.Branches[b], merged.Requires(b).Ordered)
		merged.Branches[b], merged.Order = pinned(branch), merged.Order[:proof.Satisfied]
	}
	if len(merged.Order) == 0 {
		return nil
	}
	return merged
}

// naturalOrders guesses the orderings on some expressions that a merge below n could give: those
// that n would have if each union were its first branch, and each table its first partition.
func (c *Context) naturalOrders(n plan.Node, exprs []expr.Expr) []sortprops.Ordering {
	var first func(plan.Node) plan.Node
	first = func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Scan:
			if n.PartitionCount() > 1 {
				return onePartition(n, 0)
			}
		case *plan.Union:
			return &plan.Project{Input: first(n.Branches[0]), Outputs: n.Outputs, Exprs: plan.Exprs(n.Sources[0])}
		case *plan.Filter, *plan.Project:
			return on(n, first(n.Inputs()[0]))
		}
		return n
	}
	if guess := first(n); guess != n {
		return c.Facts(guess).OrderingsOf(exprs, exprs)
	}
	return nil
}
