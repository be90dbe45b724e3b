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
	groups  []int32 // 0, 1, 2, ...
}

// fewTerms is the most terms that are faster one by one.
const fewTerms = 32

var noGroups [fewTerms]int32

func newSlidingExact[T column.Fixed](o *Overload, scatter func(*exact.Sums, exact.Sign, []int32, []T), gather func(*exact.Sums, int32, []T)) slideMethod {
	m := &slidingExact[T]{scatter: scatter, gather: gather, output: o.Output, copies: o.New().(*sums)}
	m.running.Grow(1)
	return m
}

func (m *slidingExact[T]) restarts() bool { return false }
func (m *slidingExact[T]) size() int      { return m.copies.Size() }

func (m *slidingExact[T]) emit(_ context.Context, out *column.Vector, rows *tape.Tape, frames []Spans) error {
	values, n := column.Values[T](rows.Rows.Columns[0]), len(frames[0].From)
	for m.held = grown(m.held, len(frames), stretch{}); len(m.groups) < n; {
		m.groups = append(m.groups, int32(len(m.groups)))
	}
	m.copies.Reset()
	m.copies.Grow(n)
	for i := range n {
		m.move(values, rows.Base, frames, i)
		m.copies.Sums.Merge(m.groups[i:i+1], &m.running, noGroups[:1])
	}
	if out == nil {
		return nil
	}
	return m.copies.Emit(out, m.groups[:n], m.output)
}

// move makes the running sum that of frame i.
func (m *slidingExact[T]) move(values []T, base int, frames []Spans, i int) {
	if last := m.held[len(m.held)-1]; frames[0].From[i] >= last.to && last.to > m.held[0].from {
		m.running.Reset()
		m.running.Grow(1)
		clear(m.held)
	}
	for j := range frames {
		held, next := m.held[j], stretch{frames[j].From[i], frames[j].To[i]}
		if held.from < held.to && next.to == held.to+1 && uint(next.from-held.from) <= 1 {
			m.scatter(&m.running, exact.Add, noGroups[:1], values[held.to-base:])
			if next.from > held.from {
				m.scatter(&m.running, exact.Remove, noGroups[:1], values[held.from-base:])
			}
		} else {
			m.change(exact.Add, values, base, next.without(held))
			m.change(exact.Remove, values, base, held.without(next))
		}
		m.held[j] = next
	}
}

func (m *slidingExact[T]) change(sign exact.Sign, values []T, base int, stretches [2]stretch) {
	for _, s := range stretches {
		if sign == exact.Add && s.to-s.from > fewTerms {
			m.gather(&m.running, 0, values[s.from-base:s.to-base])
			continue
		}
		for from := s.from; from < s.to; from += fewTerms {
			m.scatter(&m.running, sign, noGroups[:min(s.to-from, fewTerms)], values[from-base:])
		}
	}
}
