package exec

import (
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/sortkey"
	"github.com/sortless/sortless/internal/tape"
	"github.com/sortless/sortless/plan"
)

// calendarSlack is more than a time plus some months or days can fall while the time rises: the rest
// of a day at the end of a month, and a day at most when a zone changes its offset.
const calendarSlack = 50 * time.Hour

// A rangeSearch follows one edge of a RANGE frame with an offset: the first row whose key has reached
// the current row's limit or, for an end, has passed it.
type rangeSearch struct {
	order    sortkey.Order
	end      bool
	slack    uint64 // how far a limit may lie before an earlier row's
	evaluate func(*column.Batch) (*column.Batch, error)
	loaded   *column.Batch

	// The keys are those of the rows from base on, and the limits those from limitBase on.
	keys, limits    []sortkey.Pair
	base, limitBase int
	edge, settled   int
	oldest          int
}

func newRangeSearch(n *plan.Window, bound plan.Bound, end bool) (s *rangeSearch, err error) {
	if len(n.Order) != 1 || bound.Key == nil || bound.Limit == nil || bound.Key.Type() == nil || bound.Limit.Type() == nil ||
		!column.SameType(bound.Key.Type(), bound.Limit.Type()) || column.KindOf(bound.Key.Type()).Width() == 0 {
		return nil, errors.New("a RANGE frame with an offset needs one order key, and a key and a limit of one numeric or temporal type")
	}
	s = &rangeSearch{order: orderOf(n.Order[0]), end: end}
	if t, ok := bound.Key.Type().(*arrow.TimestampType); ok && followsCalendar(bound.Limit, t.TimeZone != "") {
		s.slack = uint64(calendarSlack / t.Unit.Multiplier())
	}
	s.evaluate, err = newProjection([]expr.Expr{bound.Key, bound.Limit}, n.Input.Columns())
	return s, err
}

// followsCalendar reports whether a limit may add an interval whose length depends on the date.
func followsCalendar(limit expr.Expr, zoned bool) bool {
	call, ok := limit.(*expr.Call)
	if !ok {
		return false
	}
	for _, argument := range call.Arguments() {
		if column.KindOf(argument.Type()) != column.Interval {
			if call.Type().ID() == argument.Type().ID() && followsCalendar(argument, zoned) {
				return true
			}
			continue
		}
		literal, ok := argument.(*expr.Literal)
		if !ok || literal.Value().Interval().Months != 0 || zoned && literal.Value().Interval().Days != 0 {
			return true
		}
	}
	return false
}

func (s *rangeSearch) load(batch *column.Batch) (err error) {
	s.loaded, err = s.evaluate(batch)
	return err
}

func (s *rangeSearch) push() {
	s.keys = s.order.AppendPairs(tape.Grow(s.keys, s.loaded.Len), s.loaded.Columns[0], 0, s.loaded.Len)
	s.limits = s.order.AppendPairs(tape.Grow(s.limits, s.loaded.Len), s.loaded.Columns[1], 0, s.loaded.Len)
}

func (s *rangeSearch) size() int { return 16 * (cap(s.keys) + cap(s.limits)) }

// before reports whether a row with that key precedes the edge of a row with that limit.
func (s *rangeSearch) before(key, limit sortkey.Pair) bool {
	return key.Less(limit) || s.end && key == limit
}

func (s *rangeSearch) ready(w *windowRows) int {
	last, row := s.keys[len(s.keys)-1], max(s.settled, w.partitions.last(0), w.to)
	for row < w.end && !s.before(last, s.limits[row-s.limitBase]) {
		row++
	}
	s.settled = row
	return row
}

var errLimitFell = errors.New("the limit of a RANGE frame fell further than adding a distance to its key can make it")

// find is [frameEdge.find].
func (s *rangeSearch) find(w *windowRows, scratch *[]int) (edges []int, oldest int, err error) {
	starts, ends, limits := w.partitionStarts(), w.partitionEnds(), s.limits[w.from-s.limitBase:w.to-s.limitBase]
	edges = lengthen(scratch, len(limits))
	keys, base, edge := s.keys, s.base, s.edge
	for i, limit := range limits {
		was := max(edge, starts[i])
		for edge = was; edge < ends[i] && s.before(keys[edge-base], limit); {
			edge++
		}
		for stayed := edge == was; stayed && edge > starts[i] && !s.before(keys[edge-1-base], limit); {
			if edge--; edge < s.oldest || s.slack == 0 {
				return nil, 0, errLimitFell
			}
		}
		edges[i] = edge
	}
	s.edge = edge
	s.forget(w, starts[len(starts)-1], limits[len(limits)-1])
	return edges, s.oldest, nil
}

// forget keeps the keys that an edge can still reach, and the one before them.
func (s *rangeSearch) forget(w *windowRows, partition int, limit sortkey.Pair) {
	if s.slack == 0 {
		s.oldest = s.edge
	} else {
		limit.Low -= min(limit.Low, s.slack)
		for s.oldest = max(s.oldest, partition); s.oldest < s.edge && s.keys[s.oldest-s.base].Less(limit); {
			s.oldest++
		}
	}
	var dropped int
	s.keys, dropped = tape.Drop(s.keys, s.oldest-1-s.base)
	s.base += dropped
	s.limits, dropped = tape.Drop(s.limits, w.to-s.limitBase)
	s.limitBase += dropped
}
