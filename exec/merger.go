package exec

import (
	"container/heap"
	"slices"
	"sort"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/sortkey"
)

// A span is some neighbouring rows of a batch.
type span struct {
	batch    *column.Batch
	from, to int
}

func (s span) len() int { return s.to - s.from }

const (
	// worthGalloping is the mean number of rows that must leave a span together for a heap to be
	// faster than sorting them again.
	worthGalloping = 48
	// worthViewing is the length from which a span is passed on uncopied.
	worthViewing = 1024
)

// A merger puts as many keyed rows as fit the cache in order, and gives their payloads. Ties keep the
// sequence of the spans.
type merger struct {
	op     *operator
	shape  *sortShape
	memory reservation

	// The rows to give are those of stretches, from given on.
	stretches []span
	given     int
	heads     spanHeap
	out       *column.Batch

	sorted *column.Batch    // payloads
	joined []*column.Vector // by keyed column, its spans end to end
	keys   []*column.Vector
}

func (op *operator) newMerger(shape *sortShape) *merger {
	return &merger{op: op, shape: shape, memory: op.reserve(), out: shape.newPayload(), heads: spanHeap{shape: shape}}
}

// sort starts on spans in any order, which are not needed afterwards.
func (m *merger) sort(spans []span) error {
	if m.sorted == nil {
		m.sorted = m.shape.newPayload()
	}
	m.sorted.Reset()
	rows, err := m.sortColumns(spans, m.shape.payload, func(i int, _ *column.Vector) *column.Vector { return m.sorted.Columns[i] })
	m.sorted.Len, m.stretches, m.given = rows, append(m.stretches[:0], span{m.sorted, 0, rows}), 0
	return err
}

// sortColumns appends the first columns of the spans, in order, to the vectors that out gives for their
// unsorted rows. It moves one column at a time, so that only that one need fit the cache.
func (m *merger) sortColumns(spans []span, columns int, out func(i int, unsorted *column.Vector) *column.Vector) (rows int, err error) {
	for _, s := range spans {
		rows += s.len()
	}
	if rows == 0 {
		return 0, nil
	}
	m.keys = m.keys[:0]
	for _, at := range m.shape.keyAt {
		m.keys = append(m.keys, m.join(spans, at))
	}
	sorter := sortkey.NewSorter()
	defer sorter.Release()
	order, size := sorter.Sort(m.shape.orders, m.keys, rows), rows*sortkey.ScratchPerRow
	for i := range columns {
		var unsorted *column.Vector
		if k := slices.Index(m.shape.keyAt, i); k >= 0 {
			unsorted = m.keys[k]
		} else {
			unsorted = m.join(spans, i)
		}
		out(i, unsorted).AppendRows(unsorted, order)
		size += unsorted.Size()
	}
	if m.sorted != nil {
		size += m.sorted.Size()
	}
	return rows, m.memory.resize(size)
}

// join gives one column of the spans.
func (m *merger) join(spans []span, at int) *column.Vector {
	if m.joined == nil {
		m.joined = m.shape.newKeyed().Columns
	}
	v := m.joined[at]
	if s := spans[0]; len(spans) == 1 {
		v.View(s.batch.Columns[at], s.from, s.to)
		return v
	}
	v.Reset()
	for _, s := range spans {
		v.Append(s.batch.Columns[at], s.from, s.to)
	}
	return v
}

// merge starts on spans that are each in order, and not empty. They are needed until the last next.
func (m *merger) merge(spans []span) error {
	m.stretches, m.given = m.stretches[:0], 0
	if m.gallop(spans) {
		return nil
	}
	return m.sort(spans)
}

// gallop finds the stretches that leave each span together, unless they prove short.
func (m *merger) gallop(spans []span) bool {
	h := &m.heads
	h.spans = h.spans[:0]
	total := 0
	for i, s := range spans {
		h.spans, total = append(h.spans, rankedSpan{s, i}), total+s.len()
	}
	if len(spans) > 2 && total < len(spans)*worthGalloping {
		return false
	}
	heap.Init(h)
	for credit := 8 * worthGalloping; len(h.spans) > 1; credit -= worthGalloping {
		if credit < 0 {
			return false
		}
		first, second := &h.spans[0], h.spans[1]
		if len(h.spans) > 2 && h.Less(2, 1) {
			second = h.spans[2]
		}
		n := gallop(first.len(), func(i int) bool { return h.precedes(second, second.from, *first, first.from+i) })
		m.stretches, credit = append(m.stretches, span{first.batch, first.from, first.from + n}), credit+n
		if first.from += n; first.len() == 0 {
			heap.Pop(h)
		} else {
			heap.Fix(h, 0)
		}
	}
	for _, last := range h.spans {
		m.stretches = append(m.stretches, last.span)
	}
	return true
}

// gallop is [sort.Search] in a time that grows with the result, not with n.
func gallop(n int, past func(int) bool) int {
	from, step := 0, 1
	for ; from+step <= n && !past(from+step-1); step *= 2 {
		from += step
	}
	return from + sort.Search(min(step-1, n-from), func(i int) bool { return past(from + i) })
}

// next gives the next rows, or nil at the end.
func (m *merger) next() *column.Batch {
	size := m.op.BatchSize
	for m.out.Reset(); m.given < len(m.stretches) && m.out.Len < size; {
		s := &m.stretches[m.given]
		n := min(s.len(), size-m.out.Len)
		viewed := m.out.Len == 0 && (n >= worthViewing || m.given == len(m.stretches)-1)
		switch {
		case viewed:
			m.out.View(s.batch, s.from, s.from+n)
		case m.out.Len > 0 && s.len() >= worthViewing:
			return m.out
		default:
			m.out.Append(s.batch, s.from, s.from+n)
		}
		if s.from += n; s.len() == 0 {
			m.given++
		}
		if viewed {
			break
		}
	}
	if m.out.Len == 0 {
		return nil
	}
	return m.out
}

// free gives back the scratch memory.
func (m *merger) free() {
	m.sorted, m.joined, m.keys = nil, nil, nil
	m.memory.free()
}

// spanHeap has the span with the earliest first row on top.
type spanHeap struct {
	shape *sortShape
	spans []rankedSpan
}

type rankedSpan struct {
	span
	rank int
}

func (h *spanHeap) precedes(a rankedSpan, i int, b rankedSpan, j int) bool {
	c := h.shape.compare(a.batch, i, b.batch, j)
	return c < 0 || c == 0 && a.rank < b.rank
}

func (h *spanHeap) Less(i, j int) bool {
	return h.precedes(h.spans[i], h.spans[i].from, h.spans[j], h.spans[j].from)
}

func (h *spanHeap) Len() int      { return len(h.spans) }
func (h *spanHeap) Swap(i, j int) { h.spans[i], h.spans[j] = h.spans[j], h.spans[i] }
func (h *spanHeap) Push(s any)    { h.spans = append(h.spans, s.(rankedSpan)) }

func (h *spanHeap) Pop() any {
	h.spans = h.spans[:len(h.spans)-1]
	return nil
}
