package sortkey

import (
	"bytes"
	"math/bits"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// ScratchPerRow is about the most bytes that a [Sorter] uses for each row that it sorts.
const ScratchPerRow = 40

// Sorter finds the order of rows. It is stable, and fastest on as many rows as fit the cache.
// One goroutine at a time may use it. Its results are valid until its next call.
type Sorter struct {
	radix
	parts   []part
	tied    [][]segment // by the first part on which the segment's rows may differ
	current []segment
	limit   int
	rowBits int

	order    []int32  // the result
	rows     []int32  // the rows of the current segments, back to back
	standIns []int32  // rows, with a row that is not null for each that is
	packed   []uint64 // for each of rows, its key's next bits and its number
	words    []uint64
	free     int // the bits of packed from here up are taken
}

// segment is a stretch of the result whose rows tie so far.
type segment struct {
	from, size int32
	depth      int32  // bytes of the current text on which the rows tie
	exhausted  bool   // rows that tie on what was packed tie on all of the current text
	least      uint64 // of the current word
}

// part is a piece of a key.
type part struct {
	vector *column.Vector
	role   role
	word   int
	flip   uint64
}

type role uint8

const (
	nullBit role = iota
	fixedWord
	paddedText
	textLength
)

var sorters = sync.Pool{New: func() any { return new(Sorter) }}

// NewSorter gives a sorter, with the scratch memory of one that was released if there is any.
func NewSorter() *Sorter { return sorters.Get().(*Sorter) }

// Release gives up the sorter and its results.
func (s *Sorter) Release() { sorters.Put(s) }

// Sort gives the numbers of the first n rows, in order.
func (s *Sorter) Sort(orders []Order, keys []*column.Vector, n int) []int32 {
	return s.SortRuns(orders, keys, []int32{int32(n)}, n)
}

// SortRuns sorts each run of rows by itself, and gives at most the first limit rows. A run starts
// where the one before it ends.
func (s *Sorter) SortRuns(orders []Order, keys []*column.Vector, ends []int32, limit int) []int32 {
	s.current = s.current[:0]
	from := int32(0)
	for _, end := range ends {
		if int(from) >= limit {
			break
		}
		if end-from > 1 {
			s.current = append(s.current, segment{from: from, size: end - from})
		}
		from = end
	}
	s.order = resize(s.order, int(from))
	for i := range s.order {
		s.order[i] = int32(i)
	}
	return s.sort(orders, keys, limit)
}

// Top gives the first limit of the given rows, in order. The rows must ascend.
func (s *Sorter) Top(orders []Order, keys []*column.Vector, rows []int32, limit int) []int32 {
	s.order = append(s.order[:0], rows...)
	s.current = append(s.current[:0], segment{size: int32(len(rows))})
	return s.sort(orders, keys, limit)
}

func (s *Sorter) sort(orders []Order, keys []*column.Vector, limit int) []int32 {
	s.limit = min(limit, len(s.order))
	if len(s.current) == 0 || s.limit == 0 {
		return s.order[:s.limit]
	}
	s.rowBits = bits.Len32(uint32(s.order[len(s.order)-1]))
	for k, order := range orders {
		s.addParts(order, keys[k])
	}
	s.tied = resize(s.tied, len(s.parts)+1)
	for p := range s.tied {
		s.tied[p] = s.tied[p][:0]
	}
	s.tied[0], s.current = s.current, s.tied[0]
	for p := range s.parts {
		for len(s.tied[p]) > 0 {
			s.current, s.tied[p] = s.tied[p], s.current[:0]
			s.refine(p)
		}
	}
	clear(s.parts)
	s.parts = s.parts[:0]
	return s.order[:s.limit]
}

func (s *Sorter) addParts(order Order, v *column.Vector) {
	if _, constant := v.Constant(); constant {
		return
	}
	if nulls := v.Nulls(); nulls != nil {
		s.parts = append(s.parts, part{vector: v, role: nullBit, flip: Order{Descending: order.NullsFirst}.flip()})
		if column.Count(nulls) == len(nulls) {
			return
		}
	}
	for word := range wordCount(v.Kind()) {
		s.parts = append(s.parts, part{v, fixedWord, word, order.flip()})
	}
	switch v.Kind() {
	case column.List:
		encoded := column.New(arrow.BinaryTypes.Binary)
		Encode(encoded, []Order{{}}, []*column.Vector{v}, v.Len())
		s.parts = append(s.parts, part{vector: encoded, role: paddedText, flip: order.flip()})
	case column.Bytes:
		s.parts = append(s.parts, part{vector: v, role: paddedText, flip: order.flip()})
		// Padding hides only zero bytes.
		if text := v.Strings(); bytes.IndexByte(text.Data[text.Offsets[0]:text.Offsets[v.Len()]], 0) >= 0 {
			s.parts = append(s.parts, part{vector: v, role: textLength, flip: order.flip()})
		}
	}
}

// refine sorts the current segments on as much of the key, from part p on, as fits a word.
func (s *Sorter) refine(p int) {
	s.rows = s.rows[:0]
	for _, g := range s.current {
		s.rows = append(s.rows, s.order[g.from:g.from+g.size]...)
	}
	s.packed, s.words, s.free = resize(s.packed, len(s.rows)), resize(s.words, len(s.rows)), 64
	packed := s.packed
	for i, row := range s.rows {
		packed[i] = uint64(row)
	}
	for p < len(s.parts) && s.free > s.rowBits && s.pack(s.parts[p]) {
		p++
		for i := range s.current {
			s.current[i].depth, s.current[i].exhausted = 0, false
		}
	}
	s.low = s.free
	rowMask := uint64(1)<<s.rowBits - 1
	for _, g := range s.current {
		words := packed[:g.size]
		packed = packed[g.size:]
		if wanted := s.limit - int(g.from); wanted < len(words)/2 && len(words) > fewWords && s.low < 64 {
			words = s.smallest(words, wanted)
		}
		s.radix.sort(words, s.words)
		order := s.order[g.from:][:len(words)]
		for i, word := range words {
			order[i] = int32(word & rowMask)
		}
		if g.exhausted {
			s.findTies(p+1, words, g.from, 0)
		} else {
			s.findTies(p, words, g.from, g.depth)
		}
	}
}

// findTies leaves each stretch of equal keys in words, which stand at from, for part p to sort.
func (s *Sorter) findTies(p int, words []uint64, from, depth int32) {
	if p == len(s.parts) {
		return
	}
	differ := uint64(1) << s.rowBits
	for i := 1; i < len(words); i++ {
		if words[i]^words[i-1] >= differ {
			continue
		}
		start := i - 1
		if int(from)+start >= s.limit {
			return
		}
		for i < len(words) && words[i]^words[start] < differ {
			i++
		}
		s.tied[p] = append(s.tied[p], segment{from: from + int32(start), size: int32(i - start), depth: depth})
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
