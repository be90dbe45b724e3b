package groups

import (
	"context"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/tape"
)

// stretch is the rows from from up to to.
type stretch struct{ from, to int }

// without gives the rows before another stretch and those after it. Either may end before it starts.
func (s stretch) without(other stretch) [2]stretch {
	return [2]stretch{{s.from, min(s.to, other.from)}, {max(s.from, other.to), s.to}}
}

// stateMethod slides any aggregate, through one group of its own state. Without a state that gives up
// rows, it starts again for each frame that has not merely grown.
type stateMethod struct {
	asGiven
	state       State
	accumulator Accumulator
	retractable Retractable
	output      int
	held, next  []stretch
	lanes       *lanes // if frames move
	inLanes     bool   // the latest frames were, so the state is empty

	// A row that is present has an identity. That of row n of the tape is ids[n-base].
	ids, free []int32
	base      int
	issued    int32
	zeros     []int32
	view      *column.Batch
}

// framesPerCheck is how many frames are computed between looks at the context.
const framesPerCheck = 64

func newStateMethod(of stateOf, motion Motion) *stateMethod {
	o := of.call.Overload
	m := &stateMethod{output: o.Output, zeros: make([]int32, 1), view: column.NewBatch(of.types()...)}
	if o.IgnoresOrder && o.NewRetractable != nil && (motion == Moving || motion == Growing && rereads(o.New())) {
		if m.retractable = o.NewRetractable(); of.call.Distinct {
			m.retractable = newCounted(m.retractable, of.types())
		}
		if m.state = m.retractable; motion == Moving {
			m.lanes = &lanes{taken: column.NewBatch(of.types()...), results: column.New(o.Result)}
		}
	} else {
		m.accumulator = of.newAccumulator()
		m.state = m.accumulator
	}
	m.state.Grow(1)
	return m
}

// rereads reports whether an accumulator reads all its rows for each result.
func rereads(a Accumulator) bool {
	switch a.(type) {
	case *samples, *collection:
		return true
	}
	return false
}

func (m *stateMethod) restarts() bool { return m.retractable == nil || m.inLanes }

func (m *stateMethod) size() int {
	return m.state.Size() + sizeOf(m.ids) + sizeOf(m.free) + sizeOf(m.zeros)
}

func (m *stateMethod) emit(ctx context.Context, out *column.Vector, rows *tape.Tape, frames []Spans) error {
	m.held, m.next = grown(m.held, len(frames), stretch{}), grown(m.next, len(frames), stretch{})
	if m.inLanes = false; m.lanes != nil && out != nil {
		if reach, count := hull(frames, rows.Base); count > 0 {
			defer m.empty()
			m.state.Reset()
			m.inLanes = true
			return m.lanes.emit(out, m.retractable, m.output, rows, frames, reach, count)
		}
	}
	if m.retractable != nil {
		m.ids, m.base = grown(m.ids[min(rows.Base-m.base, len(m.ids)):], rows.Rows.Len, 0), rows.Base
	}
	for i := range frames[0].From {
		if i%framesPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		for j, spans := range frames {
			m.next[j] = stretch{spans.From[i], spans.To[i]}
		}
		if m.move(rows); out != nil {
			if err := m.state.Emit(out, m.zeros[:1], m.output); err != nil {
				return err
			}
		}
	}
	return nil
}

// move changes the state from the rows of held to those of next.
func (m *stateMethod) move(rows *tape.Tape) {
	last := len(m.held) - 1
	grew := slices.Equal(m.held[:last], m.next[:last]) && m.held[last].from == m.next[last].from && m.held[last].to <= m.next[last].to
	if !grew && (m.retractable == nil || m.next[0].from >= m.held[last].to) {
		m.empty()
	}
	for j, held := range m.held {
		for _, s := range held.without(m.next[j]) {
			m.remove(rows, s.from, s.to)
		}
	}
	for j, next := range m.next {
		for _, s := range next.without(m.held[j]) {
			m.insert(rows, s.from, s.to)
		}
	}
	m.held, m.next = m.next, m.held
}

func (m *stateMethod) empty() {
	m.state.Reset()
	m.state.Grow(1)
	m.free, m.issued = m.free[:0], 0
	clear(m.held)
}

func (m *stateMethod) insert(rows *tape.Tape, from, to int) {
	switch {
	case from >= to:
	case m.retractable == nil:
		m.accumulator.AddRange(0, rows.Rows.Columns, from-rows.Base, to-rows.Base)
	default:
		ids := m.ids[from-m.base : to-m.base]
		for i := range ids {
			if n := len(m.free); n > 0 {
				ids[i], m.free = m.free[n-1], m.free[:n-1]
			} else {
				ids[i], m.issued = m.issued, m.issued+1
			}
		}
		m.change(Retractable.Insert, rows, from, ids)
	}
}

func (m *stateMethod) remove(rows *tape.Tape, from, to int) {
	if from < to {
		ids := m.ids[from-m.base : to-m.base]
		m.change(Retractable.Remove, rows, from, ids)
		m.free = append(m.free, ids...)
	}
}

func (m *stateMethod) change(do operation, rows *tape.Tape, from int, ids []int32) {
	m.zeros = grown(m.zeros, len(ids), 0)
	m.view.View(rows.Rows, from-rows.Base, from-rows.Base+len(ids))
	do(m.retractable, m.zeros[:len(ids)], ids, m.view.Columns)
}
