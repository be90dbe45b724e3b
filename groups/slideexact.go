package groups

import (
	"context"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/exact"
	"github.com/sortless/sortless/internal/tape"
)

// slidingExact is sum and avg of any type. It steps one exact sum from frame to frame, and leaves a
// copy of it, as a group, for the call's own state to emit.
type slidingExact[T column.Fixed] struct {
	asGiven
	scatter func(*exact.Sums, exact.Sign, []int32, []T)
	gather  func(*exact.Sums, int32, []T)
	output  int
	running exact.Sums
	held    []stretch
	copies  *sums
	groups  []int32 // of each frame
	every   []int32
	results *column.Vector
}

// fewTerms is the most terms that are faster one by one.
const fewTerms = 32

var noGroups [fewTerms]int32

func newSlidingExact[T column.Fixed](o *Overload, scatter func(*exact.Sums, exact.Sign, []int32, []T), gather func(*exact.Sums, int32, []T)) slideMethod {
	m := &slidingExact[T]{scatter: scatter, gather: gather, output: o.Output, copies: o.New().(*sums), results: column.New(o.Result)}
	m.running.Grow(1)
	return m
}

func (m *slidingExact[T]) restarts() bool { return false }
func (m *slidingExact[T]) size() int      { return m.copies.Size() + m.results.Size() }

func (m *slidingExact[T]) emit(_ context.Context, out *column.Vector, rows *tape.Tape, frames []Spans) error {
	values := column.Values[T](rows.Rows.Columns[0])
	m.held, m.groups = grown(m.held, len(frames), stretch{}), resized(m.groups, len(frames[0].From))
	m.copies.Reset()
	m.copies.Grow(len(m.groups))
	group := int32(-1)
	for i := range m.groups {
		moved := m.move(values, rows.Base, frames, i) || i == 0
		if moved {
			group++
		}
		if m.groups[i] = group; moved {
			m.copies.Sums.Merge(m.groups[i:i+1], &m.running, noGroups[:1])
		}
	}
	if out == nil {
		return nil
	}
	if int(group)+1 == len(m.groups) {
		return m.copies.Emit(out, m.groups, m.output)
	}
	m.results.Reset()
	for int(group) >= len(m.every) {
		m.every = append(m.every, int32(len(m.every)))
	}
	if err := m.copies.Emit(m.results, m.every[:group+1], m.output); err != nil {
		return err
	}
	out.AppendRows(m.results, m.groups)
	return nil
}

// move makes the running sum that of frame i, and reports whether that is another frame.
func (m *slidingExact[T]) move(values []T, base int, frames []Spans, i int) (moved bool) {
	if last := m.held[len(m.held)-1]; frames[0].From[i] >= last.to && last.to > m.held[0].from {
		m.running.Reset()
		m.running.Grow(1)
		clear(m.held)
		moved = true
	}
	for j := range frames {
		held, next := m.held[j], stretch{frames[j].From[i], frames[j].To[i]}
		if held == next {
			continue
		}
		if from, to := next.from, min(next.to, held.from); from < to {
			m.add(values[from-base : to-base])
		}
		if from, to := max(next.from, held.to), next.to; from < to {
			m.add(values[from-base : to-base])
		}
		if from, to := held.from, min(held.to, next.from); from < to {
			m.remove(values[from-base : to-base])
		}
		if from, to := max(held.from, next.to), held.to; from < to {
			m.remove(values[from-base : to-base])
		}
		m.held[j], moved = next, true
	}
	return moved
}

func (m *slidingExact[T]) add(terms []T) {
	if len(terms) > fewTerms {
		m.gather(&m.running, 0, terms)
	} else {
		m.scatter(&m.running, exact.Add, noGroups[:len(terms)], terms)
	}
}

func (m *slidingExact[T]) remove(terms []T) {
	for ; len(terms) > 0; terms = terms[min(len(terms), fewTerms):] {
		m.scatter(&m.running, exact.Remove, noGroups[:min(len(terms), fewTerms)], terms)
	}
}
