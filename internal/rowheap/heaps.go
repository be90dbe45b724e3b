// Package rowheap keeps numbered rows in heaps, from which any row can leave in logarithmic time.
package rowheap

import "github.com/sortless/sortless/internal/paged"

// Entry is a row, with a rank that settles most comparisons without a look at its values.
type Entry struct {
	Rank int64
	Row  int32
}

// Heaps is any number of heaps, each with its least entry on top. A row is in at most one of them.
// The zero value has none.
type Heaps struct {
	// Before orders two rows of equal rank. If it is nil, they tie.
	Before func(a, b int32) bool

	heaps   []paged.Slice[Entry]
	places  paged.Slice[int32] // by row, its place in its heap plus one, or 0
	entries int
}

const children = 4

// Grow adds empty heaps until there are n.
func (h *Heaps) Grow(n int) {
	h.heaps = append(h.heaps, make([]paged.Slice[Entry], max(0, n-len(h.heaps)))...)
}

// Reset drops all heaps.
func (h *Heaps) Reset() { *h = Heaps{Before: h.Before} }

// Size is about the number of bytes that the heaps hold.
func (h *Heaps) Size() int { return 120*cap(h.heaps) + 20*h.entries + h.places.Size() }

// Len is the number of entries in a heap.
func (h *Heaps) Len(heap int32) int { return h.heaps[heap].Len() }

// Top is the least entry of a heap that is not empty.
func (h *Heaps) Top(heap int32) Entry { return *h.heaps[heap].At(0) }

// Has reports whether a row is in any of the heaps.
func (h *Heaps) Has(row int32) bool { return int(row) < h.places.Len() && *h.places.At(row) != 0 }

// Less is the order of entries.
func (h *Heaps) Less(a, b Entry) bool {
	return a.Rank < b.Rank || a.Rank == b.Rank && h.Before != nil && h.Before(a.Row, b.Row)
}

// Push adds a row that is in none of the heaps.
func (h *Heaps) Push(heap int32, e Entry) {
	entries := &h.heaps[heap]
	h.entries++
	h.places.Grow(int(e.Row) + 1)
	entries.Push(e)
	h.put(entries, h.rise(entries, int32(entries.Len()-1), e), e)
}

// Remove takes a row out of the heap that holds it.
func (h *Heaps) Remove(heap, row int32) {
	entries, place := &h.heaps[heap], *h.places.At(row)-1
	h.entries--
	*h.places.At(row) = 0
	last := entries.Pop()
	if last.Row == row {
		return
	}
	hole := h.rise(entries, place, last)
	if hole == place {
		hole = h.sink(entries, place, last)
	}
	h.put(entries, hole, last)
}

func (h *Heaps) put(entries *paged.Slice[Entry], place int32, e Entry) {
	*entries.At(place), *h.places.At(e.Row) = e, place+1
}

// rise and sink move a hole to where e belongs.
func (h *Heaps) rise(entries *paged.Slice[Entry], hole int32, e Entry) int32 {
	for hole > 0 {
		parent := (hole - 1) / children
		if !h.Less(e, *entries.At(parent)) {
			break
		}
		h.put(entries, hole, *entries.At(parent))
		hole = parent
	}
	return hole
}

func (h *Heaps) sink(entries *paged.Slice[Entry], hole int32, e Entry) int32 {
	for {
		next, least, first := hole, e, int(hole)*children+1
		for child := first; child < min(first+children, entries.Len()); child++ {
			if candidate := *entries.At(int32(child)); h.Less(candidate, least) {
				next, least = int32(child), candidate
			}
		}
		if next == hole {
			return hole
		}
		h.put(entries, hole, least)
		hole = next
	}
}
