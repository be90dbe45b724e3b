package proptest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// partition is the rows of one partition of a window, and the number of each one's peer group.
type partition struct {
	*relation
	order sortprops.Ordering
	peers []int
}

func (s *step) window(n *plan.Window, input *relation) {
	keys := s.tuples(n.Order.Exprs(), input)
	for _, positions := range runs(len(input.rows), equalIn(s.tuples(n.Partition, input))) {
		p := partition{relation: &relation{columns: input.columns}, order: n.Order}
		for number, group := range split(positions, equalIn(keys)) {
			for _, i := range group {
				p.add(input.rows[i], input.ties[i])
				p.peers = append(p.peers, number)
			}
		}
		results := make([][]column.Value, len(n.Calls))
		for c, call := range n.Calls {
			results[c] = s.windowCall(call, p)
			s.open = s.open || tellsPeersApart(call) && input.varies(positions, input.rows)
		}
		for i, row := range p.rows {
			row = slices.Clone(row)
			for _, values := range results {
				row = append(row, values[i])
			}
			s.add(row, p.ties[i])
		}
	}
}

// tellsPeersApart reports whether a call's values depend on the sequence among peers.
func tellsPeersApart(call plan.WindowCall) bool {
	switch f := call.Frame; call.Function {
	case plan.Rank, plan.DenseRank, plan.PercentRank, plan.CumeDist:
		return false
	case plan.WindowAggregate:
		return f.Unit == plan.RowsFrame && (f.Start.Kind != plan.UnboundedPreceding || f.End.Kind != plan.UnboundedFollowing)
	}
	return true
}

func (s *step) windowCall(call plan.WindowCall, p partition) []column.Value {
	n, arguments := len(p.rows), s.tuples(call.Arguments, p.relation)
	values := make([]column.Value, n)
	var fed []Row
	if call.Function == plan.WindowAggregate {
		fed = s.feed(call.Aggregate, p.relation)
	}
	frameOf := s.framer(call, p)
	for i := range values {
		firstPeer, afterPeers := slices.Index(p.peers, p.peers[i]), slices.Index(p.peers, p.peers[i]+1)
		if afterPeers < 0 {
			afterPeers = n
		}
		switch call.Function {
		case plan.WindowAggregate:
			values[i] = s.fold(call.Aggregate, p.relation, frameOf(i), fed)
		case plan.RowNumber:
			values[i] = column.IntValue(int64(i + 1))
		case plan.Rank:
			values[i] = column.IntValue(int64(firstPeer + 1))
		case plan.DenseRank:
			values[i] = column.IntValue(int64(p.peers[i] + 1))
		case plan.PercentRank:
			values[i] = column.FloatValue(float64(firstPeer) / float64(max(n-1, 1)))
		case plan.CumeDist:
			values[i] = column.FloatValue(float64(afterPeers) / float64(n))
		case plan.NTile:
			if buckets := arguments[0][0]; s.isPositive(buckets, call) {
				values[i] = column.IntValue(tile(int64(i), int64(n), buckets.Int()))
			}
		case plan.Lag, plan.Lead:
			values[i] = shifted(arguments, i, call.Function == plan.Lag)
		default:
			frame, position := frameOf(i), int64(1)
			if call.Function == plan.LastValue {
				position = int64(len(frame))
			} else if call.Function == plan.NthValue {
				if position = arguments[i][1].Int(); !s.isPositive(arguments[i][1], call) {
					continue
				}
			}
			if position >= 1 && position <= int64(len(frame)) {
				values[i] = arguments[frame[position-1]][0]
			}
		}
	}
	return values
}

// isPositive is false for null, and fails for a number below one.
func (s *step) isPositive(v column.Value, call plan.WindowCall) bool {
	if !v.IsNull() && v.Int() < 1 {
		s.failure = cmp.Or(s.failure, fmt.Errorf("%w: the argument of %s must be positive", expr.ErrInvalidInput, call.Function))
	}
	return v.Int() > 0
}

// tile deals n rows into buckets whose sizes differ by at most one, the larger first.
func tile(row, n, buckets int64) (bucket int64) {
	for ; row >= 0; bucket++ {
		if row -= n / buckets; bucket < n%buckets {
			row--
		}
	}
	return bucket
}

func shifted(arguments []Row, i int, backwards bool) column.Value {
	distance := arguments[i][1]
	if distance.IsNull() {
		return column.Value{}
	}
	for j := range arguments {
		if backwards && int64(i-j) == distance.Int() || !backwards && int64(j-i) == distance.Int() {
			return arguments[j][0]
		}
	}
	return arguments[i][2]
}

// framer gives a function that lists the frame of a row, by testing every row against both bounds.
func (s *step) framer(call plan.WindowCall, p partition) func(int) []int {
	if !call.Function.UsesFrame() {
		return nil
	}
	start, end := s.bound(call.Frame.Unit, call.Frame.Start, p), s.bound(call.Frame.Unit, call.Frame.End, p)
	return func(current int) (frame []int) {
		for i := range p.rows {
			peer := p.peers[i] == p.peers[current]
			excluded := [...]bool{plan.ExcludeCurrentRow: i == current, plan.ExcludeGroup: peer, plan.ExcludeTies: peer && i != current}
			if start(i, current) >= 0 && end(i, current) <= 0 && !excluded[call.Frame.Exclude] {
				frame = append(frame, i)
			}
		}
		return frame
	}
}

// bound gives a function that says whether a row is before, at or after the current row's bound.
func (s *step) bound(unit plan.FrameUnit, b plan.Bound, p partition) func(row, current int) int {
	switch {
	case b.Kind == plan.UnboundedPreceding || b.Kind == plan.UnboundedFollowing:
		return func(int, int) int { return -int(b.Kind) }
	case b.Kind != plan.CurrentRow && unit == plan.RangeFrame:
		ends := s.tuples([]expr.Expr{b.Key, b.Limit}, p.relation)
		return func(row, current int) int { return compareByKeys(p.order, ends[row], ends[current][1:]) }
	case unit == plan.RowsFrame:
		return func(row, current int) int { return cmp.Compare(int64(row-current), int64(b.Kind)*b.Count) }
	}
	return func(row, current int) int {
		return cmp.Compare(int64(p.peers[row]-p.peers[current]), int64(b.Kind)*b.Count)
	}
}
