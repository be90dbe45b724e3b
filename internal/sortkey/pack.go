package sortkey

import (
	"math/bits"
	"slices"

	"github.com/sortless/sortless/column"
)

// The loops marked noinline keep their variables in registers only in functions of their own.

// pack adds to the packed words the bits of a part that differ within segments, the highest first,
// and reports whether all of them fit.
func (s *Sorter) pack(p part) bool {
	switch p.role {
	case nullBit:
		nulls := p.vector.Nulls()
		for i, row := range s.rows {
			var bit uint64
			if nulls[row] {
				bit = 1
			}
			s.words[i] = bit ^ p.flip
		}
	case fixedWord:
		loadWords(s.words, p.vector, p.word, s.withoutNulls(p.vector), p.flip)
	case textLength:
		offsets := p.vector.Strings().Offsets
		for i, row := range s.withoutNulls(p.vector) {
			s.words[i] = uint64(offsets[row+1]-offsets[row]) ^ p.flip
		}
	case paddedText:
		return s.packBytes(s.loadText(p))
	}
	return s.packRange()
}

// withoutNulls gives the current rows with one real value standing in for every null, so that nulls
// tie and widen no range.
func (s *Sorter) withoutNulls(v *column.Vector) []int32 {
	nulls := v.Nulls()
	if nulls == nil {
		return s.rows
	}
	standIn := s.rows[max(slices.IndexFunc(s.rows, func(row int32) bool { return !nulls[row] }), 0)]
	s.standIns = resize(s.standIns, len(s.rows))
	for i, row := range s.rows {
		if nulls[row] {
			row = standIn
		}
		s.standIns[i] = row
	}
	return s.standIns
}

// packRange packs each word's distance from the least of its segment. Rows that tie on the high
// bits of that distance have a narrower range, so packing the part again makes progress.
func (s *Sorter) packRange() bool {
	var widest, varying uint64
	words := s.words
	for i := range s.current {
		g := &s.current[i]
		least, most, differing := bounds(words[:g.size])
		g.least, widest, varying = least, max(widest, most-least), varying|differing
		words = words[g.size:]
	}
	if widest == 0 {
		return true
	}
	needed := bits.Len64(widest) - bits.TrailingZeros64(varying)
	taken := min(needed, s.free-s.rowBits)
	s.free -= taken
	words, packed := s.words, s.packed
	for _, g := range s.current {
		addDistances(packed, words[:g.size], g.least, bits.Len64(widest)-taken, s.free)
		words, packed = words[g.size:], packed[g.size:]
	}
	return taken == needed
}

//go:noinline
func bounds(words []uint64) (least, most, varying uint64) {
	first := words[0]
	least, most = first, first
	for _, word := range words {
		least, most, varying = min(least, word), max(most, word), varying|(word^first)
	}
	return least, most, varying
}

//go:noinline
func addDistances(packed, words []uint64, least uint64, drop, at int) {
	packed = packed[:len(words)]
	for i, word := range words {
		packed[i] |= (word - least) >> (drop & 63) << (at & 63)
	}
}

// loadText loads the next eight bytes on which each segment's rows may differ, and gives the bits
// that do.
func (s *Sorter) loadText(p part) (varying uint64) {
	text, rows, words := p.vector.Strings(), s.withoutNulls(p.vector), s.words
	for i := range s.current {
		g := &s.current[i]
		longest, differing := loadBytes(words, text, rows[:g.size], int(g.depth), p.flip)
		if differing == 0 && longest > 8 {
			g.depth += 8 + int32(sharedPrefix(text, rows[:g.size], int(g.depth)+8))
			longest, differing = loadBytes(words, text, rows[:g.size], int(g.depth), p.flip)
		}
		g.exhausted, varying = longest <= 8, varying|differing
		rows, words = rows[g.size:], words[g.size:]
	}
	return varying
}

func loadBytes(words []uint64, text column.Strings, rows []int32, depth int, flip uint64) (longest int, varying uint64) {
	words = words[:len(rows)]
	some, all := uint64(0), ^uint64(0)
	for i, row := range rows {
		from, to := int(text.Offsets[row])+depth, int(text.Offsets[row+1])
		word := textWord(text.Data, from, to) ^ flip
		words[i], longest, some, all = word, max(longest, to-from), some|word, all&word
	}
	return longest, some ^ all
}

// field is some neighbouring bits of a word, and the rotation that takes them to their packed place.
type field struct {
	mask   uint64
	rotate int
}

// packBytes packs the varying bits of each byte, which are few in digits and letters.
func (s *Sorter) packBytes(varying uint64) bool {
	var fields [8]field
	count, whole := 0, 0
	for ; whole < 8; whole++ {
		span := varying & (0xff << (56 - 8*whole))
		if span == 0 {
			continue
		}
		high, low := bits.Len64(span), bits.TrailingZeros64(span)
		if high-low > s.free-s.rowBits {
			break
		}
		s.free -= high - low
		fields[count] = field{(1<<(high-low) - 1) << low, s.free - low}
		count++
	}
	for i := 0; i < count; i += 4 {
		addFields(s.packed, s.words, [4]field(fields[i:]))
	}
	all := true
	for i := range s.current {
		g := &s.current[i]
		g.depth += int32(whole)
		g.exhausted = g.exhausted && whole == 8
		all = all && g.exhausted
	}
	return all
}

//go:noinline
func addFields(packed, words []uint64, f [4]field) {
	packed = packed[:len(words)]
	for i, word := range words {
		packed[i] |= bits.RotateLeft64(word&f[0].mask, f[0].rotate) | bits.RotateLeft64(word&f[1].mask, f[1].rotate) |
			bits.RotateLeft64(word&f[2].mask, f[2].rotate) | bits.RotateLeft64(word&f[3].mask, f[3].rotate)
	}
}
