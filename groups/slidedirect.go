package groups

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/exact"
	"github.com/sortless/sortless/internal/tape"
)

// directMethod gives a method that needs no call of a state for each frame, or nil. Its results are
// those of the call's own state.
func directMethod(call Call, growing bool) slideMethod {
	o := call.Overload
	if call.Distinct && o.Extreme == 0 {
		return nil
	}
	switch state := o.New().(type) {
	case *choices:
		if o.Extreme != 0 && !growing {
			return &slidingChoice{direction: state.direction}
		}
	case *counts:
		return slidingCount{}
	case *extremes:
		if o.Output == emitGreatest {
			return &slidingExtreme{growing: growing, flip: -1}
		}
		return &slidingExtreme{growing: growing}
	case *sums:
		switch t := call.Arguments[0].Type(); {
		case t.ID() == arrow.FLOAT64:
			return newSlidingExact(o, (*exact.Sums).Floats, (*exact.Sums).FloatRange)
		case t.ID() == arrow.DECIMAL128:
			return newSlidingExact(o, (*exact.Sums).Decimals, (*exact.Sums).DecimalRange)
		case arrow.IsInteger(t.ID()) && t.ID() != arrow.UINT64 && o.Output != emitSumOrNull:
			return &slidingSum{mean: o.Output == emitMean, growing: growing}
		}
	}
	return nil
}

// countRows sets counts to the number of rows in each frame.
func countRows(counts []int64, frames []Spans) {
	clear(counts)
	for _, spans := range frames {
		from, to := spans.From[:len(counts)], spans.To[:len(counts)]
		for i := range counts {
			counts[i] += int64(to[i] - from[i])
		}
	}
}

// nullWhereEmpty makes null each of the last rows of out whose frame has no rows.
func nullWhereEmpty(out *column.Vector, frames []Spans) {
	n := len(frames[0].From)
	for i := range n {
		empty := true
		for _, spans := range frames {
			empty = empty && spans.From[i] == spans.To[i]
		}
		if empty {
			setNull(out, n, i)
		}
	}
}

type slidingCount struct{}

func (slidingCount) stored([]*column.Vector) []*column.Vector      { return nil }
func (slidingCount) storedTypes([]arrow.DataType) []arrow.DataType { return nil }
func (slidingCount) restarts() bool                                { return false }
func (slidingCount) size() int                                     { return 0 }

func (slidingCount) emit(_ context.Context, out *column.Vector, _ *tape.Tape, frames []Spans) error {
	if out != nil {
		countRows(column.Extend[int64](out, len(frames[0].From)), frames)
	}
	return nil
}

// rankStore puts ranks on the tape.
type rankStore struct {
	ranker
	vectors [1]*column.Vector
}

func (r *rankStore) storedTypes([]arrow.DataType) []arrow.DataType {
	return []arrow.DataType{arrow.PrimitiveTypes.Int64}
}

func (r *rankStore) stored(arguments []*column.Vector) []*column.Vector {
	if arguments[0].Kind() == column.Int64 {
		return arguments
	}
	if r.vectors[0] == nil {
		r.vectors[0] = column.New(arrow.PrimitiveTypes.Int64)
	}
	r.vectors[0].Reset()
	column.Write(r.vectors[0], r.ranks(arguments[0], 0, arguments[0].Len()))
	return r.vectors[:]
}

// slidingSum is sum and avg of integers, which are their own ranks.
type slidingSum struct {
	rankStore
	mean, growing bool
	running       []runningSum // by stretch
	totals, later []decimal128.Num
	counts        []int64
	wide          exact.Sums
}

type runningSum struct {
	stretch
	total decimal128.Num
}

func (m *slidingSum) restarts() bool { return false }
func (m *slidingSum) size() int      { return sizeOf(m.totals) + sizeOf(m.later) }

func (m *slidingSum) emit(_ context.Context, out *column.Vector, rows *tape.Tape, frames []Spans) error {
	n, values := len(frames[0].From), column.Values[int64](rows.Rows.Columns[0])
	var totals []decimal128.Num
	if out != nil && out.Kind() == column.Decimal {
		totals = column.Extend[decimal128.Num](out, n)
	} else {
		m.totals = resized(m.totals, n)
		totals = m.totals
	}
	m.running = grown(m.running, len(frames), runningSum{})
	someEmpty := m.running[0].slide(totals, values, rows.Base, frames[0], m.growing)
	for j := 1; j < len(frames); j++ {
		m.later = resized(m.later, n)
		m.running[j].slide(m.later, values, rows.Base, frames[j], false)
		for i, total := range m.later {
			totals[i] = totals[i].Add(total)
		}
	}
	if out == nil {
		return nil
	}
	switch out.Kind() {
	case column.Float64:
		m.divide(column.Extend[float64](out, n), totals, frames)
	case column.Int64:
		narrow := column.Extend[int64](out, n)
		for i, total := range totals {
			if narrow[i] = int64(total.LowBits()); total.HighBits() != narrow[i]>>63 {
				return fmt.Errorf("%w: the sum does not fit %s", expr.ErrOverflow, expr.TypeName(out.Type()))
			}
		}
	}
	if someEmpty {
		nullWhereEmpty(out, frames)
	}
	return nil
}

func (m *slidingSum) divide(means []float64, totals []decimal128.Num, frames []Spans) {
	const exactInFloat = 1 << 53
	m.counts = resized(m.counts, len(means))
	countRows(m.counts, frames)
	for i, total := range totals {
		if low := int64(total.LowBits()); total.HighBits() == low>>63 && -exactInFloat <= low && low <= exactInFloat {
			means[i] = float64(low) / float64(m.counts[i])
			continue
		}
		m.wide.Reset()
		m.wide.Grow(1)
		m.wide.DecimalRange(0, totals[i:i+1])
		means[i] = m.wide.Quotient(0, uint64(m.counts[i]))
	}
}

// slide gives the sum of each stretch, and reports whether one is empty. values starts at row base.
func (r *runningSum) slide(totals []decimal128.Num, values []int64, base int, spans Spans, growing bool) (someEmpty bool) {
	froms, tos := spans.From[:len(totals)], spans.To[:len(totals)]
	same := 0 // the stretches before this one are known to start where the current one does
	for i := 0; i < len(totals); i++ {
		r.move(values, base, froms[i], tos[i])
		totals[i], someEmpty = r.total, someEmpty || r.from == r.to
		if growing && r.from < r.to && i+8 < len(tos) && froms[i+8] == r.from && tos[i+8] == r.to+8 {
			if same <= i {
				same, _ = slices.BinarySearch(froms, r.from+1)
			}
			i += r.extend(totals[i+1:same], values[r.to-base:], tos[i+1:])
		}
	}
	return someEmpty
}

func (r *runningSum) move(values []int64, base, from, to int) {
	if from >= r.to {
		*r = runningSum{stretch: stretch{from, from}}
	}
	total := r.total
	for row := r.to; row < to; row++ {
		total = plus(total, values[row-base])
	}
	for row := from; row < r.from; row++ {
		total = plus(total, values[row-base])
	}
	for row := to; row < r.to; row++ {
		total = minus(total, values[row-base])
	}
	for row := r.from; row < from; row++ {
		total = minus(total, values[row-base])
	}
	*r = runningSum{stretch{from, to}, total}
}

// extend follows the stretches four at a time while each only gains the next of the values, and counts them.
func (r *runningSum) extend(totals []decimal128.Num, values []int64, tos []int) (n int) {
	limit := min(len(totals), len(values))
	total, to := r.total, r.to+1
	for ; n+4 <= limit; n, to = n+4, to+4 {
		t, v, out := (*[4]int)(tos[n:]), (*[4]int64)(values[n:]), (*[4]decimal128.Num)(totals[n:])
		if t[0] != to || t[1] != to+1 || t[2] != to+2 || t[3] != to+3 {
			break
		}
		a := plus(total, v[0])
		out[0] = a
		a = plus(a, v[1])
		out[1] = a
		a = plus(a, v[2])
		out[2] = a
		total = plus(a, v[3])
		out[3] = total
	}
	r.total, r.to = total, r.to+n
	return n
}

func plus(a decimal128.Num, b int64) decimal128.Num {
	low, carry := bits.Add64(a.LowBits(), uint64(b), 0)
	high, _ := bits.Add64(uint64(a.HighBits()), uint64(b>>63), carry)
	return decimal128.New(int64(high), low)
}

func minus(a decimal128.Num, b int64) decimal128.Num {
	low, borrow := bits.Sub64(a.LowBits(), uint64(b), 0)
	high, _ := bits.Sub64(uint64(a.HighBits()), uint64(b>>63), borrow)
	return decimal128.New(int64(high), low)
}

// slidingExtreme is min, and max with its ranks inverted.
type slidingExtreme struct {
	rankStore
	growing bool
	flip    int64
	queues  []contenders // by stretch
	best    []int64
}

// contenders are the rows of a stretch that no later one beats, from first on.
type contenders struct {
	stretch
	rows  []contender
	first int
}

type contender struct {
	row  int
	rank int64
}

// moveTo changes the stretch, and gives the first of its rows that has not yet contended.
func (q *contenders) moveTo(s stretch) (next int) {
	if next = q.to; s.from < q.from || s.to < q.to || s.from >= q.to {
		q.rows, q.first, next = q.rows[:0], 0, s.from
	}
	q.stretch = s
	return next
}

// leader gives the best row of a stretch that is not empty.
func (q *contenders) leader() contender {
	for q.rows[q.first].row < q.from {
		q.first++
	}
	return q.rows[q.first]
}

func (q *contenders) compact() {
	rows, dropped := tape.Drop(q.rows, q.first)
	q.rows, q.first = rows, q.first-dropped
}

func sizeOfQueues(queues []contenders) (size int) {
	for _, q := range queues {
		size += sizeOf(q.rows)
	}
	return size
}

func (m *slidingExtreme) restarts() bool { return true }
func (m *slidingExtreme) size() int      { return sizeOfQueues(m.queues) }

func (m *slidingExtreme) emit(_ context.Context, out *column.Vector, rows *tape.Tape, frames []Spans) error {
	m.queues, m.best = grown(m.queues, len(frames), contenders{}), resized(m.best, len(frames[0].From))
	fill(m.best, noBounds.least)
	someEmpty := false
	for j, spans := range frames {
		someEmpty = m.slide(&m.queues[j], column.Values[int64](rows.Rows.Columns[0]), rows.Base, spans) || someEmpty
	}
	if out == nil {
		return nil
	}
	for i := range m.best {
		m.best[i] ^= m.flip
	}
	if appendRanked(out, m.best); someEmpty {
		nullWhereEmpty(out, frames)
		if out.Kind() == column.Bool {
			// A boolean is 0 or 1 even under a null.
			for i := range out.Raw() {
				out.Raw()[i] &= 1
			}
		}
	}
	return nil
}

// slide lowers best to the least rank of each stretch, and reports whether one is empty.
func (m *slidingExtreme) slide(q *contenders, ranks []int64, base int, spans Spans) (someEmpty bool) {
	for i, from := range spans.From {
		for next := q.moveTo(stretch{from, spans.To[i]}); next < q.to; next++ {
			rank, rows, n := ranks[next-base]^m.flip, q.rows, len(q.rows)
			if m.growing && n > 0 && rows[0].rank <= rank {
				continue
			}
			for n > q.first && rows[n-1].rank >= rank {
				n--
			}
			q.rows = append(rows[:n], contender{next, rank})
		}
		if q.from == q.to {
			someEmpty = true
		} else {
			m.best[i] = min(m.best[i], q.leader().rank)
		}
	}
	q.compact()
	return someEmpty
}
