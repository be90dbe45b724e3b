package plan

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Derive implements [Deriver]. Ranks and running aggregates are ordered within each partition.
func (w *Window) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	in, facts := inputs[0], inputs[0]
	domains := make(map[*expr.Column]expr.Domain, len(w.Calls))
	peers := slices.Concat(w.Partition, w.Order.Exprs())
	for i, call := range w.Calls {
		c := w.Outputs[i]
		place := append(slices.Clip(w.Partition), c)
		rising := sortprops.Ordering{sortprops.Asc(c)}
		switch call.Function {
		case RowNumber:
			domains[c] = expr.Domain{NotNull: true, Min: column.IntValue(1)}
			facts = facts.WithOrderingWithin(w.Partition, rising).WithKey(place...)
		case Rank, DenseRank:
			domains[c] = expr.Domain{NotNull: true, Min: column.IntValue(1)}
			facts = facts.WithOrderingWithin(w.Partition, rising).WithDependency(place, peers).WithDependency(peers, rising.Exprs())
		case PercentRank, CumeDist:
			domains[c] = expr.Domain{NotNull: true, NotNaN: true, Min: column.FloatValue(0), Max: column.FloatValue(1)}
			facts = facts.WithOrderingWithin(w.Partition, rising).WithDependency(peers, rising.Exprs())
		case NTile:
			if in.Determines(w.Partition, call.Arguments...) {
				domains[c] = expr.Domain{NotNull: in.Domain(call.Arguments[0]).NotNull, Min: column.IntValue(1)}
				facts = facts.WithOrderingWithin(w.Partition, rising)
			}
		case WindowAggregate:
			frame := call.Frame
			occupied := frame.Exclude == ExcludeNothing && frame.Start.Kind <= CurrentRow && frame.End.Kind >= CurrentRow &&
				frame.Start.Limit == nil && frame.End.Limit == nil
			domains[c] = aggregateDomain(call.Aggregate, in, occupied)
			facts = w.deriveRunning(facts, call, c, domains[c])
		}
	}
	return facts.WithDomains(domains)
}

// deriveRunning adds the order of an aggregate whose frame only grows, or only shrinks.
func (w *Window) deriveRunning(facts *sortprops.Facts, call WindowCall, c *expr.Column, d expr.Domain) *sortprops.Facts {
	frame, p := call.Frame, call.Aggregate.Overload.Properties
	grows := frame.Start.Kind == UnboundedPreceding && frame.End.Limit == nil
	shrinks := frame.End.Kind == UnboundedFollowing && frame.Start.Limit == nil
	key := sortprops.Key{Expr: c, Descending: p.Extreme == expr.Decreasing, NullsFirst: true}
	switch {
	case frame.Exclude != ExcludeNothing:
	case grows && shrinks:
		return facts.WithDependency(w.Partition, []expr.Expr{c})
	case !p.Counts && p.Extreme == expr.Unordered && !(p.Sums && !d.Min.IsNull()):
	case grows:
		return facts.WithOrderingWithin(w.Partition, sortprops.Ordering{key})
	case shrinks:
		return facts.WithOrderingWithin(w.Partition, sortprops.Ordering{key.Reverse()})
	}
	return facts
}
