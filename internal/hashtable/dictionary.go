package hashtable

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/sortless/sortless/internal/pages"
)

// dictionary numbers long texts from 1, in the order of their arrival.
type dictionary struct {
	slots []uint64 // the low half of a hash above a number, or 0
	ends  []int    // of each text in data
	data  []byte
}

func hashTexts(texts []string, hashes []uint64) {
	for i, text := range texts {
		hashes[i] = xxh3.HashStringSeed(text, multipliers[0])
	}
}

func (d *dictionary) number(texts []string, numbers []uint64) {
	if len(texts) == 0 {
		return
	}
	d.reserve(len(texts))
	hashTexts(texts, numbers)
	for i, text := range texts {
		slot := d.seek(text, numbers[i])
		if *slot == 0 {
			d.data = append(pages.Grow(d.data, len(text)), text...)
			*slot = numbers[i]<<32 | uint64(len(d.ends))
			d.ends = append(pages.Grow(d.ends, 1), len(d.data))
		}
		numbers[i] = uint64(uint32(*slot))
	}
}

// seek gives the slot that holds text, or the empty one where it belongs.
func (d *dictionary) seek(text string, hash uint64) *uint64 {
	mask := uint32(len(d.slots) - 1)
	for at := uint32(hash); ; at++ {
		slot := &d.slots[at&mask]
		if n := uint32(*slot); n == 0 || uint32(*slot>>32) == uint32(hash) && string(d.data[d.ends[n-1]:d.ends[n]]) == text {
			return slot
		}
	}
}

func (d *dictionary) reserve(more int) {
	if len(d.ends) == 0 {
		d.ends = append(d.ends, 0)
	}
	need := 2 * (len(d.ends) + more)
	if need <= len(d.slots) {
		return
	}
	old := d.slots
	d.slots = pages.Make[uint64](1 << bits.Len(uint(need)))
	mask := uint64(len(d.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			at := slot >> 32
			for d.slots[at&mask] != 0 {
				at++
			}
			d.slots[at&mask] = slot
		}
	}
}

func (d *dictionary) reset() {
	if len(d.slots) > 64*len(d.ends) {
		d.slots = nil
	}
	clear(d.slots)
	d.ends, d.data = d.ends[:0], d.data[:0]
}

func (d *dictionary) size() int { return 8*cap(d.slots) + 8*cap(d.ends) + cap(d.data) }

// knownTexts reads a dictionary, and gives 0 for a text that it lacks.
type knownTexts struct{ *dictionary }

func (k knownTexts) number(texts []string, numbers []uint64) {
	if len(k.slots) == 0 {
		clear(numbers)
		return
	}
	hashTexts(texts, numbers)
	for i, text := range texts {
		numbers[i] = uint64(uint32(*k.seek(text, numbers[i])))
	}
}

// hashedTexts lets a hash stand for a text, where equal words need not mean equal keys.
type hashedTexts struct{}

func (hashedTexts) number(texts []string, numbers []uint64) { hashTexts(texts, numbers) }
