package rules

import (
	"github.com/sortless/sortless/plan"
)

// ChooseHeldSide is the rule choose-held-side.
var ChooseHeldSide = Rule{
	Name:  "choose-held-side",
	Needs: SwappedJoin,
	Doc:   "Swaps the inputs of a join whose order does not matter, if it would hold much the larger one in memory.",
	Plan: whereUnobserved(func(c *Context, n plan.Node) plan.Node {
		if j, ok := n.(*plan.Join); ok && len(j.Order) == 0 && !affordable(j) && estimate(j.Left) > 0 {
			if swapped := swap(j); swapped != nil {
				c.note("a join holds its input of about %d rows, not that of %d", estimate(j.Left), estimate(j.Right))
				return swapped
			}
		}
		return n
	}),
}

const (
	// smallInput is a number of rows that a join may always hold.
	smallInput = 1 << 16
	// mostHeld is how many times larger than the streamed input the held one may be.
	mostHeld = 4
)

func affordable(j *plan.Join) bool {
	return len(j.Order) > 0 || estimate(j.Right) <= max(smallInput, mostHeld*estimate(j.Left))
}

// estimate guesses a node's rows from the sizes of its tables. Zero may mean unknown.
func estimate(n plan.Node) (rows int64) {
	switch n := n.(type) {
	case *plan.Scan:
		shape := n.Snapshot.Shape()
		return shape.Rows / int64(max(shape.Partitions, 1)) * int64(n.PartitionCount())
	case *plan.Values:
		return int64(len(n.Rows))
	case *plan.Aggregate:
		if len(n.Keys) == 0 {
			return 1
		}
	case *plan.Limit:
		if n.Count != plan.NoLimit {
			return min(n.Count, estimate(n.Input))
		}
	}
	for _, input := range n.Inputs() {
		rows += estimate(input)
	}
	return rows
}

// swap gives the same join with its inputs exchanged, or nil if its kind has no mirror.
func swap(j *plan.Join) *plan.Join {
	s := *j
	switch j.Kind {
	case plan.InnerJoin, plan.FullJoin:
	case plan.LeftJoin:
		s.Kind = plan.RightJoin
	case plan.RightJoin:
		s.Kind = plan.LeftJoin
	default:
		return nil
	}
	s.Left, s.Right, s.LeftKeys, s.RightKeys, s.Order = j.Right, j.Left, j.RightKeys, j.LeftKeys, j.Requires(1).Ordered
	return &s
}
