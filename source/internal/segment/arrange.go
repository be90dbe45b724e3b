package segment

import (
	"cmp"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// run is consecutive segments that are in each of some orders.
type run struct {
	segments []*Segment
	// bounds has an entry for each order.
	bounds []bounds
}

// bounds are values of an ordering's first keys: no row sorts before low, or after high. They stop
// at the first key of which that is not known.
type bounds struct{ low, high []column.Value }

// boundsOf uses the ends of summaries where they are exact, and else the domains.
func (t *Table) boundsOf(c *claim, segments []*Segment) (b bounds) {
	head, tail := segments[0], segments[len(segments)-1]
	for k, key := range c.ordering {
		field, ok := t.fieldOf(key.Expr)
		if !ok {
			break
		}
		low, high := head.Summaries[field].first, tail.Summaries[field].last
		if head.Stream != nil {
			var lowKnown, highKnown bool
			low, _, lowKnown = extremes(head.domain(field), c.orders[k])
			if _, high, highKnown = extremes(tail.domain(field), c.orders[k]); !lowKnown || !highKnown {
				break
			}
		}
		b.low, b.high = append(b.low, low), append(b.high, high)
	}
	return b
}

// compareTuples compares the keys that both have.
func (c *claim) compareTuples(a, b []column.Value) int {
	for k := range min(len(a), len(b)) {
		if sign := compareValues(c.orders[k], a[k], b[k]); sign != 0 {
			return sign
		}
	}
	return 0
}

// precedes reports whether no row within a sorts after a row within b. A tie on the first keys
// proves nothing until the later keys are compared too.
func (c *claim) precedes(a, b bounds) bool {
	sign := c.compareTuples(a.high, b.low)
	return sign < 0 || sign == 0 && min(len(a.high), len(b.low)) == len(c.ordering)
}

// arrange chains runs into partitions that are in each order. For one order they are as few as the
// bounds allow: the runs are intervals, taken by their starts, and each joins any chain that has ended.
func arrange(runs []run, claims []*claim) [][]*Segment {
	lead := claims[0]
	slices.SortStableFunc(runs, func(a, b run) int {
		x, y := a.bounds[0], b.bounds[0]
		return cmp.Or(lead.compareTuples(x.low, y.low), cmp.Compare(len(x.low), len(y.low)), lead.compareTuples(x.high, y.high))
	})
	var partitions [][]*Segment
	var tails []run
	for _, next := range runs {
		i := slices.IndexFunc(tails, func(tail run) bool {
			for k, c := range claims {
				if !c.precedes(tail.bounds[k], next.bounds[k]) {
					return false
				}
			}
			return true
		})
		if i < 0 {
			i, partitions, tails = len(tails), append(partitions, nil), append(tails, run{})
		}
		partitions[i], tails[i] = append(partitions[i], next.segments...), next
	}
	return partitions
}

// arrangeBy is arrange for sequences whose bounds are those of their summaries.
func (t *Table) arrangeBy(sequences [][]*Segment, claims ...*claim) [][]*Segment {
	runs := make([]run, len(sequences))
	for i, segments := range sequences {
		runs[i].segments = segments
		for _, c := range claims {
			runs[i].bounds = append(runs[i].bounds, t.boundsOf(c, segments))
		}
	}
	return arrange(runs, claims)
}

// chained reports whether, in each partition, each segment provably precedes the next.
func (t *Table) chained(c *claim) bool {
	for _, segments := range t.partitions {
		for i := 1; i < len(segments); i++ {
			if !c.precedes(t.boundsOf(c, segments[i-1:i]), t.boundsOf(c, segments[i:i+1])) {
				return false
			}
		}
	}
	return true
}

// suspect reports whether the statistics of two consecutive segments speak against a claim.
func (t *Table) suspect(c *claim, a, b *Segment) bool {
	for k, key := range c.ordering {
		field, ok := t.fieldOf(key.Expr)
		if !ok {
			return false
		}
		ordinary := expr.Domain{NotNaN: true}
		aFirst, aLast, aKnown := extremes(a.domain(field).Intersect(ordinary), c.orders[k])
		bFirst, bLast, bKnown := extremes(b.domain(field).Intersect(ordinary), c.orders[k])
		if !aKnown || !bKnown {
			return false
		}
		if sign := compareValues(c.orders[k], aLast, bFirst); sign != 0 || column.Compare(aFirst, bLast) != 0 {
			return sign > 0
		}
	}
	return false
}
