package rowstore

import (
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/hashtable"
	"github.com/sortless/sortless/internal/paged"
	"github.com/sortless/sortless/internal/pages"
)

// Index gives each distinct key a slot of a store, and takes it back when the key is deleted. Keys
// are equal as in a [hashtable.Table]. One goroutine at a time may use it.
//
// The high bits of a hash choose a segment, and a full segment splits alone.
type Index struct {
	store     *Store
	positions []int
	hasher    *hashtable.Hasher

	directory []*segment
	depth     uint
	segments  int
	last      []uint64 // the entries of the latest segment
	count     int
	slots     int
	free      paged.Slice[int32] // a stack of slots less count

	hashes []uint64
	fresh  []int32
	keys   *column.Batch
}

const (
	segmentLen  = 1 << 11
	segmentMask = segmentLen - 1
	segmentFull = segmentLen * 3 / 4
)

type segment struct {
	// An entry is the high half of a hash above a slot plus one, or 0.
	entries *[segmentLen]uint64
	count   int
	depth   uint
}

func home(hashOrEntry uint64) uint64 { return hashOrEntry >> 32 }
func slotOf(entry uint64) int32      { return int32(entry) - 1 }

// NewIndex makes an index on the given fields of an empty store. It writes those fields, and grows
// the store.
func NewIndex(store *Store, positions ...int) *Index {
	types := make([]arrow.DataType, len(positions))
	for i, position := range positions {
		types[i] = store.fields[position].typ
	}
	return &Index{
		store: store, positions: positions, hasher: hashtable.NewHasher(types...), keys: column.NewBatch(types...),
		directory: []*segment{{entries: new([segmentLen]uint64)}}, segments: 1,
	}
}

// NewSet makes a store whose every field is part of the key, and its index.
func NewSet(types ...arrow.DataType) (*Store, *Index) {
	store, positions := New(types...), make([]int, len(types))
	for i := range positions {
		positions[i] = i
	}
	return store, NewIndex(store, positions...)
}

// Len is the number of keys.
func (x *Index) Len() int { return x.count }

// Slots is greater than any slot that was ever given out.
func (x *Index) Slots() int { return x.slots }

// Size is about the number of bytes that the index holds, without its store.
func (x *Index) Size() int { return 8*segmentLen*x.segments + x.free.Size() }

func (x *Index) segmentOf(hash uint64) *segment { return x.directory[hash>>1>>((63-x.depth)&63)] }

func (x *Index) hash(keys []*column.Vector, n int) {
	x.hashes = slices.Grow(x.hashes[:0], n)[:n]
	x.hasher.Hash(keys, x.hashes)
	var touches pages.Touches
	for _, hash := range x.hashes {
		touches.Add(unsafe.Pointer(&x.segmentOf(hash).entries[home(hash)&segmentMask]))
	}
	touches.Flush()
}

// guess writes the slot of each key that is the first with its hash, and -1 for the others.
func (x *Index) guess(keys []*column.Vector, slots []int32) {
	x.hash(keys, len(slots))
	for row, hash := range x.hashes {
		entries, at := x.segmentOf(hash).entries, home(hash)
		for entries[at&segmentMask] != 0 && home(entries[at&segmentMask]) != home(hash) {
			at++
		}
		slots[row] = slotOf(entries[at&segmentMask])
	}
	x.store.Warm(slots)
	x.confirm(keys, 0, slots)
}

func (x *Index) confirm(keys []*column.Vector, from int, slots []int32) {
	for i, position := range x.positions {
		x.store.confirm(position, slots, keys[i], from)
	}
}

// seek gives the entry of a row's key, or the empty one where it belongs.
func (x *Index) seek(keys []*column.Vector, row int) *uint64 {
	hash := x.hashes[row]
	entries := x.segmentOf(hash).entries
	for at := home(hash); ; at++ {
		entry := &entries[at&segmentMask]
		if *entry == 0 {
			return entry
		}
		if home(*entry) == home(hash) {
			slot := [1]int32{slotOf(*entry)}
			if x.confirm(keys, row, slot[:]); slot[0] >= 0 {
				return entry
			}
		}
	}
}

// Find writes the slot of the key in each of the first len(slots) rows, or -1 if it has none.
func (x *Index) Find(keys []*column.Vector, slots []int32) {
	x.guess(keys, slots)
	for row, slot := range slots {
		if slot < 0 {
			slots[row] = slotOf(*x.seek(keys, row))
		}
	}
}

// Insert is [Index.Find] that gives each new key a slot. It returns the rows whose keys it added,
// ascending; they are valid until the next call.
func (x *Index) Insert(keys []*column.Vector, slots []int32) (fresh []int32) {
	x.guess(keys, slots)
	x.fresh = x.fresh[:0]
	for row, slot := range slots {
		if slot >= 0 {
			continue
		}
		entry := x.seek(keys, row)
		if *entry != 0 {
			slots[row] = slotOf(*entry)
			continue
		}
		slots[row], x.fresh = x.allocate(), append(x.fresh, int32(row))
		for i, position := range x.positions {
			x.store.Write(position, slots[row:row+1], keys[i], row)
		}
		*entry = home(x.hashes[row])<<32 | uint64(slots[row]+1)
		s := x.segmentOf(*entry)
		if s.count++; s.count > segmentFull {
			x.split(s, *entry)
		}
	}
	return x.fresh
}

func (x *Index) allocate() int32 {
	if x.count++; x.count <= x.slots {
		return *x.free.At(int32(x.slots - x.count))
	}
	x.slots++
	x.store.Grow(x.slots)
	return int32(x.slots - 1)
}

// split divides s, which holds the given entry, by the next bit of the hash.
func (x *Index) split(s *segment, entry uint64) {
	if s.depth == x.depth {
		doubled := make([]*segment, 2*len(x.directory))
		for i := range doubled {
			doubled[i] = x.directory[i/2]
		}
		x.directory, x.depth = doubled, x.depth+1
	}
	s.depth++
	x.last = pages.Next(x.last, segmentLen, x.segments)
	upper := &segment{entries: (*[segmentLen]uint64)(x.last), depth: s.depth}
	span := uint64(1) << (x.depth - s.depth)
	first := (entry>>(64-s.depth) | 1) * span
	for i := range span {
		x.directory[first+i] = upper
	}
	old := *s.entries
	clear(s.entries[:])
	s.count, x.segments = 0, x.segments+1
	for _, entry := range &old {
		if entry != 0 {
			to, at := x.segmentOf(entry), home(entry)
			for to.entries[at&segmentMask] != 0 {
				at++
			}
			to.entries[at&segmentMask] = entry
			to.count++
		}
	}
}

// Delete frees the given slots, which are distinct, and clears them in the store.
func (x *Index) Delete(slots []int32) {
	for len(slots) > 0 {
		some := slots[:x.store.Step(len(slots))]
		x.free.Grow(x.slots - x.count + len(some))
		x.keys.Reset()
		for i, position := range x.positions {
			x.store.Read(position, some, x.keys.Columns[i])
		}
		x.hash(x.keys.Columns, len(some))
		for i, slot := range some {
			x.segmentOf(x.hashes[i]).remove(x.hashes[i], slot)
			*x.free.At(int32(x.slots - x.count + i)) = slot
		}
		x.store.Clear(some)
		x.count, slots = x.count-len(some), slots[len(some):]
	}
}

// remove closes the gap that it leaves, so that probes never grow longer with churn.
func (s *segment) remove(hash uint64, slot int32) {
	entries, gap := s.entries, home(hash)
	for slotOf(entries[gap&segmentMask]) != slot {
		gap++
	}
	for at := gap + 1; entries[at&segmentMask] != 0; at++ {
		if entry := entries[at&segmentMask]; (at-home(entry))&segmentMask >= at-gap {
			entries[gap&segmentMask], gap = entry, at
		}
	}
	entries[gap&segmentMask] = 0
	s.count--
}
