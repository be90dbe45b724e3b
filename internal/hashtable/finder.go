package hashtable

import "github.com/sortless/sortless/column"

// Finder looks keys up in a table without adding any. Several goroutines may each use one of
// their own, while the table does not change.
type Finder struct {
	encoder
	table       *Table
	used        []int // the positions of the words that the table holds
	hashes      []uint64
	differences []uint64
	misses      []int32
}

// NewFinder makes a finder, which sees the keys that are inserted later too.
func (t *Table) NewFinder() *Finder { return &Finder{encoder: newEncoder(t.types), table: t} }

// Find writes the number of the key in each of the first len(ids) rows, or -1 if the table lacks it.
func (f *Finder) Find(keys []*column.Vector, ids []int32) {
	for from := 0; from < len(ids); from += chunk {
		some := ids[from:min(from+chunk, len(ids))]
		f.encode(keys, from, from+len(some), knownTexts{&f.table.long})
		f.findChunk(some)
	}
}

func (f *Finder) findChunk(ids []int32) {
	t := f.table
	f.align()
	if t.direct {
		for row, word := range f.words[0] {
			ids[row] = -1
			if at := word - t.base; at < uint64(len(t.slots)) {
				ids[row] = int32(t.slots[at]) - 1
			}
		}
	} else if misses := f.firstProbe(ids); len(misses) > 0 {
		mask := uint32(len(t.slots) - 1)
		for _, row := range misses {
			if ids[row] < 0 {
				continue
			}
			if len(f.used) == 1 {
				f.hashes[row] = fold(f.words[0][row], multipliers[0])
			}
			ids[row] = int32(*f.seek(row)&mask) - 1
		}
	}
	for position, words := range f.words {
		if t.words[position] == nil {
			for row, word := range words {
				ids[row] |= -int32(bit(word != 0))
			}
		}
	}
}

// align gives the chunk a word at each position where the table has one.
func (f *Finder) align() {
	f.used = f.used[:0]
	for position, stored := range f.table.words {
		if stored != nil {
			if f.used = append(f.used, position); f.words[position] == nil {
				f.words[position] = zeros[:f.n]
			}
		}
	}
	if len(f.misses) < f.n {
		n := min(2*f.n, chunk)
		f.hashes, f.differences, f.misses = make([]uint64, n), make([]uint64, n), make([]int32, n)
	}
}

// cachedSlots is the size of table up to which a probe is expected to stay in the cache.
const cachedSlots = 1 << 16

// firstProbe writes each row's likeliest number, or -1 if its key is surely absent, and gives the
// rows for which that is not the right one. No load from the table waits for a branch on another,
// or for a store whose address depends on another.
func (f *Finder) firstProbe(ids []int32) []int32 {
	t, misses := f.table, f.misses[:len(ids)]
	hashes, differences := f.hashes[:len(ids)], f.differences[:len(ids)]
	slots, mask := t.slots, uint32(len(t.slots)-1)
	if len(f.used) == 1 && len(slots) <= cachedSlots {
		return probeWords(ids, misses[:0], f.words[0], t.words[0], slots)
	}
	hashWords(hashes, f.words, 0)
	for row, hash := range hashes {
		ids[row] = int32(slots[uint32(hash)&mask])
	}
	followTags(ids, hashes, differences, slots)
	for _, position := range f.used {
		stored := t.words[position]
		for row, word := range f.words[position][:len(ids)] {
			differences[row] |= word ^ stored[ids[row]+1]
		}
	}
	n := 0
	for row, difference := range differences {
		misses[n] = int32(row)
		n += int(bit(difference != 0))
	}
	return misses[:n]
}

// followTags turns each row's first slot into the number in the first that has its hash's tag.
func followTags(ids []int32, hashes, differences []uint64, slots []uint32) {
	mask := uint32(len(slots) - 1)
	for row, hash := range hashes {
		slot, tag := uint32(ids[row]), uint32(hash>>32)
		for at := uint32(hash) + 1; min(slot, (slot^tag)&^mask) != 0; at++ {
			slot = slots[at&mask]
		}
		ids[row], differences[row] = int32(slot&mask)-1, bit(slot == 0)
	}
}

// probeWords is the first probe of a small and sparse table of single words, in which the branch
// is rarely taken.
func probeWords(ids, misses []int32, words, stored []uint64, slots []uint32) []int32 {
	mask, multiplier := uint32(len(slots)-1), multipliers[0]
	for row, word := range words[:len(ids)] {
		id := slots[uint32(fold(word, multiplier))&mask] & mask
		if ids[row] = int32(id) - 1; stored[id] != word || id == 0 {
			misses = misses[:len(misses)+1]
			misses[len(misses)-1] = int32(row)
		}
	}
	return misses
}

// seek gives the slot that holds a row's key, or the empty one where it belongs.
func (f *Finder) seek(row int32) *uint32 {
	slots, hash := f.table.slots, f.hashes[row]
	mask := uint32(len(slots) - 1)
	for at := uint32(hash); ; at++ {
		slot := &slots[at&mask]
		if *slot == 0 || (*slot^uint32(hash>>32))&^mask == 0 && f.matches(row, *slot&mask) {
			return slot
		}
	}
}

func (f *Finder) matches(row int32, id uint32) bool {
	for _, position := range f.used {
		if f.words[position][row] != f.table.words[position][id] {
			return false
		}
	}
	return true
}
