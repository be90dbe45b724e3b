package livetable

import "math/bits"

// bitmap is a set of slots.
type bitmap []uint64

func (b *bitmap) grow(slots int) {
	for len(*b)*64 < slots {
		*b = append(*b, 0)
	}
}

func (b bitmap) has(slot int32) bool { return int(slot>>6) < len(b) && b[slot>>6]>>(slot&63)&1 != 0 }
func (b bitmap) add(slot int32)      { b[slot>>6] |= 1 << (slot & 63) }
func (b bitmap) remove(slot int32)   { b[slot>>6] &^= 1 << (slot & 63) }

// appendSet appends the members from from to to, both multiples of 64.
func (b bitmap) appendSet(slots []int32, from, to int) []int32 {
	for word := from / 64; word < min(to/64, len(b)); word++ {
		for rest := b[word]; rest != 0; rest &= rest - 1 {
			slots = append(slots, int32(64*word+bits.TrailingZeros64(rest)))
		}
	}
	return slots
}
