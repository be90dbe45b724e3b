package rowstore

import (
	"encoding/binary"
	"math/bits"
)

// A cell holds a text: up to inline bytes and, in its last byte, their number; or else the place
// of the text in an arena, and elsewhere in its last byte.
type cell [16]byte

const (
	inline    = 15
	elsewhere = 0xff

	chunkBytes = 32 << 10
	// large is the length above which a text has a chunk to itself.
	large = 4 << 10
)

// arena holds long texts in blocks of a few sizes, which are used again once freed.
type arena struct {
	chunks      [][]byte
	spareChunks []uint32
	free        [48][]block // by size class
	open        block       // the unused end of the latest shared chunk
	left        int
	size        int
	longest     int
}

type block struct{ chunk, offset uint32 }

// classOf rounds a length of at least 16 up to one of four sizes in each doubling.
func classOf(length int) (class, size int) {
	shift := bits.Len(uint(length-1)) - 3
	steps := (length-1)>>shift + 1
	return 4*shift + steps - 8, steps << shift
}

func (c *cell) length() int {
	if c[inline] == elsewhere {
		return int(binary.LittleEndian.Uint32(c[8:]))
	}
	return int(c[inline])
}

func (c *cell) block() block {
	return block{binary.LittleEndian.Uint32(c[0:]), binary.LittleEndian.Uint32(c[4:])}
}

func (a *arena) text(c *cell) []byte {
	if c[inline] != elsewhere {
		return c[:c[inline]]
	}
	b := c.block()
	return a.chunks[b.chunk][b.offset:][:c.length()]
}

// set makes a cell hold a copy of text.
func (a *arena) set(c *cell, text []byte) {
	if c[inline] == elsewhere {
		a.release(c.block(), c.length())
	}
	if len(text) <= inline {
		if cap(text) >= len(c) {
			*c = cell(text[:len(c)])
		} else {
			copy(c[:], text)
		}
		c[inline] = byte(len(text))
		return
	}
	b := a.allocate(len(text))
	copy(a.chunks[b.chunk][b.offset:], text)
	binary.LittleEndian.PutUint32(c[0:], b.chunk)
	binary.LittleEndian.PutUint32(c[4:], b.offset)
	binary.LittleEndian.PutUint32(c[8:], uint32(len(text)))
	c[inline] = elsewhere
}

func (a *arena) allocate(length int) block {
	if a.longest = max(a.longest, length); length > large {
		return a.newChunk(length)
	}
	class, size := classOf(length)
	if free := a.free[class]; len(free) > 0 {
		a.free[class] = free[:len(free)-1]
		return free[len(free)-1]
	}
	if a.left < size {
		a.open, a.left = a.newChunk(chunkBytes), chunkBytes
	}
	b := a.open
	a.open.offset, a.left = b.offset+uint32(size), a.left-size
	return b
}

func (a *arena) newChunk(size int) block {
	number := uint32(len(a.chunks))
	if spare := len(a.spareChunks); spare > 0 {
		number, a.spareChunks = a.spareChunks[spare-1], a.spareChunks[:spare-1]
	} else {
		a.chunks = append(a.chunks, nil)
	}
	a.chunks[number], a.size = make([]byte, size), a.size+size
	return block{chunk: number}
}

func (a *arena) release(b block, length int) {
	if length > large {
		a.chunks[b.chunk], a.spareChunks, a.size = nil, append(a.spareChunks, b.chunk), a.size-length
		return
	}
	class, _ := classOf(length)
	a.free[class] = append(a.free[class], b)
}
