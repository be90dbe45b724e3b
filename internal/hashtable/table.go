// Package hashtable gives the distinct keys of a stream dense numbers, for grouping and joins.
//
// Keys are one or more columns of sortable types, and are equal where [column.Compare] says so: a
// null equals a null, so a join leaves out its null keys first. Each key is encoded as a few
// words, and a chunk of rows passes through each stage of a look-up together, so that no load
// from memory waits for the row before.
//
// To merge tables, insert the [Table.Keys] of one into the other: the numbers that come back map
// the groups. To split the work, partition rows or keys with a [Hasher].
package hashtable

import (
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/pages"
)

// Table numbers keys from 0, in the order of their first appearance.
type Table struct {
	types []arrow.DataType
	keys  []*column.Vector
	count int
	// words holds the encoded keys by position, each at its number plus one. A position at which
	// every key has zero is nil.
	words [][]uint64
	spare [][]uint64
	long  dictionary

	// A slot holds a key's number plus one, or 0. If direct, the key is one word, and its slot is
	// at that word less base. Otherwise slots are probed linearly from the hash, and the bits
	// that no number needs hold more of the hash.
	slots  []uint32
	direct bool
	base   uint64

	expected int

	own   Finder
	fresh []int32
}

const leastSlots = 16

// New makes an empty table for keys of the given sortable types. With no types, all rows have one key.
func New(types ...arrow.DataType) *Table {
	t := &Table{types: types, keys: column.NewBatch(types...).Columns, slots: make([]uint32, leastSlots)}
	t.own = *t.NewFinder()
	t.words, t.spare = make([][]uint64, len(t.own.words)), make([][]uint64, len(t.own.words))
	return t
}

// Expect says that up to n keys may come, so that the table grows towards that in fewer steps.
func (t *Table) Expect(n int) { t.expected = n }

// Len is the number of distinct keys.
func (t *Table) Len() int { return t.count }

// Dense reports whether the keys are integers so close together that they need no hashing.
func (t *Table) Dense() bool { return t.direct }

// Keys gives the distinct keys by number, with floats canonical. They are valid until the table
// next changes, and the caller must not change them.
func (t *Table) Keys() []*column.Vector { return t.keys }

// Insert writes the number of the key in each of the first len(ids) rows, adding the new ones.
// It panics with [column.ErrTooLarge] once a column of the distinct keys passes 2 GiB.
func (t *Table) Insert(keys []*column.Vector, ids []int32) { t.InsertRange(keys, 0, ids) }

// InsertRange is [Table.Insert] for the len(ids) rows that start at from.
func (t *Table) InsertRange(keys []*column.Vector, from int, ids []int32) {
	t.fresh = t.fresh[:0]
	for done := 0; done < len(ids); done += chunk {
		some := ids[done:min(done+chunk, len(ids))]
		t.own.encode(keys, from+done, from+done+len(some), &t.long)
		t.insertChunk(int32(from+done), some)
	}
	if len(t.fresh) == 0 {
		return
	}
	for c, key := range t.keys {
		key.AppendRows(keys[c], t.fresh)
		key.CanonicalizeFloats(t.count - len(t.fresh))
	}
}

// Fresh gives the rows whose keys the last insertion added, ascending. They are valid until the next.
func (t *Table) Fresh() []int32 { return t.fresh }

// Reset empties the table and keeps its memory. It takes time in proportion to the keys it held.
func (t *Table) Reset() {
	t.slots = t.slots[:min(len(t.slots), slotsFor(t.count))]
	if t.direct {
		t.direct, t.slots = false, t.slots[:leastSlots]
	}
	clear(t.slots)
	for position, word := range t.words {
		if word != nil {
			t.words[position], t.spare[position] = nil, word
		}
	}
	for _, key := range t.keys {
		key.Reset()
	}
	t.long.reset()
	t.count = 0
}

// Size is the number of bytes that the table holds.
func (t *Table) Size() int {
	size := 4*cap(t.slots) + t.long.size()
	for position, word := range t.words {
		size += 8 * max(cap(word), cap(t.spare[position]))
	}
	for _, key := range t.keys {
		size += key.Size()
	}
	return size
}

// slotsFor keeps a table that fits the cache sparse, since a collision then costs more than a slot.
func slotsFor(keys int) int {
	return 1 << bits.Len(uint(max(leastSlots, min(8*keys, 1<<16), 2*keys)-1))
}

func (t *Table) insertChunk(from int32, ids []int32) {
	f := &t.own
	for position, word := range f.words {
		if word != nil && t.words[position] == nil {
			t.words[position] = append(t.spare[position][:0], make([]uint64, t.count+1)...)
			t.spare[position] = nil
		}
	}
	f.align()
	if t.direct && (len(f.used) > 1 || !t.insertDirect(from, ids)) {
		t.rebuild(len(ids))
		t.insertChunk(from, ids)
		return
	}
	if t.direct {
		return
	}
	misses := f.firstProbe(ids)
	if slotsFor(t.count+len(misses)) > len(t.slots) {
		if t.rebuild(len(misses)); t.direct {
			t.insertDirect(from, ids)
			return
		}
	}
	if len(f.used) == 1 {
		t.insertWords(from, ids, misses)
		return
	}
	mask := uint32(len(t.slots) - 1)
	for _, row := range misses {
		slot := f.seek(row)
		if *slot == 0 {
			for _, position := range f.used {
				t.words[position] = append(pages.Grow(t.words[position], 1), f.words[position][row])
			}
			t.count++
			t.fresh = append(t.fresh, from+row)
			*slot = uint32(f.hashes[row]>>32)&^mask | uint32(t.count)
		}
		ids[row] = int32(*slot&mask) - 1
	}
}

// insertWords finishes the look-ups of keys that are one word.
func (t *Table) insertWords(from int32, ids, misses []int32) {
	in, stored, slots := t.own.words[0], pages.Grow(t.words[0], len(misses)), t.slots
	mask := uint32(len(slots) - 1)
	for _, row := range misses {
		word := in[row]
		hash := fold(word, multipliers[0])
		tag := uint32(hash>>32) &^ mask
		for at := uint32(hash); ; at++ {
			slot := slots[at&mask]
			if slot == 0 {
				slot = tag | uint32(len(stored))
				slots[at&mask], stored, t.fresh = slot, append(stored, word), append(t.fresh, from+row)
			} else if slot&^mask != tag || stored[slot&mask] != word {
				continue
			}
			ids[row] = int32(slot&mask) - 1
			break
		}
	}
	t.words[0], t.count = stored, len(stored)-1
}

// insertDirect stops, and reports false, at a key that has no slot.
func (t *Table) insertDirect(from int32, ids []int32) bool {
	slots, base := t.slots, t.base
	for row, word := range t.own.words[0][:len(ids)] {
		at := word - base
		if at >= uint64(len(slots)) {
			return false
		}
		if slots[at] == 0 {
			t.count++
			slots[at], t.words[0] = uint32(t.count), append(pages.Grow(t.words[0], 1), word)
			t.fresh = append(t.fresh, from+int32(row))
		}
		ids[row] = int32(slots[at]) - 1
	}
	return true
}

// rebuild makes room for more keys of the present chunk.
func (t *Table) rebuild(more int) {
	if t.count+more >= math.MaxInt32 {
		panic(column.ErrTooLarge)
	}
	room := max(more, min(t.expected, 8*(t.count+more))-t.count)
	for position, words := range t.words {
		if words != nil {
			t.words[position] = pages.Grow(words, room)
		}
	}
	for _, key := range t.keys {
		key.Reserve(t.count + room - key.Len())
	}
	size := slotsFor(t.count + room)
	if t.direct = false; len(t.own.used) == 1 {
		least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
		for _, words := range [][]uint64{t.words[0][1:], t.own.words[0]} {
			for _, word := range words {
				least, greatest = min(least, int64(word)), max(greatest, int64(word))
			}
		}
		if span := uint64(greatest - least); span < 2*uint64(size) {
			t.direct, t.base, size = true, uint64(least)-span/4, int(span+span/2)+leastSlots
		}
	}
	if size > cap(t.slots) {
		t.slots = pages.Make[uint32](size)
	} else {
		t.slots = t.slots[:size]
		clear(t.slots)
	}
	if t.direct {
		for id, word := range t.words[0][1:] {
			t.slots[word-t.base] = uint32(id + 1)
		}
		return
	}
	var hashes [256]uint64
	var firsts [256]uint32
	slots, mask := t.slots, uint32(size-1)
	for first := 1; first <= t.count; first += len(hashes) {
		some := hashes[:min(len(hashes), t.count+1-first)]
		hashWords(some, t.words, first)
		// Loading the first slots together brings them to the cache, where the loop below would wait for each.
		for i, hash := range some {
			firsts[i] = slots[uint32(hash)&mask]
		}
		for i, hash := range some {
			at := uint32(hash) + uint32(bit(firsts[i] != 0))
			for slots[at&mask] != 0 {
				at++
			}
			slots[at&mask] = uint32(hash>>32)&^mask | uint32(first+i)
		}
	}
}
