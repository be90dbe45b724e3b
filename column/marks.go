package column

import (
	"bytes"
	"encoding/binary"

	"github.com/sortless/sortless/internal/simd"
)

// And sets out[i] to a[i] && b[i].
func And(out, a, b []bool) {
	o, x, y := reinterpret[byte](out), reinterpret[byte](a), reinterpret[byte](b)
	i := 0
	for ; i+8 <= len(o); i += 8 {
		binary.LittleEndian.PutUint64(o[i:], binary.LittleEndian.Uint64(x[i:])&binary.LittleEndian.Uint64(y[i:]))
	}
	for ; i < len(o); i++ {
		o[i] = x[i] & y[i]
	}
}

// Or sets out[i] to a[i] || b[i].
func Or(out, a, b []bool) {
	o, x, y := reinterpret[byte](out), reinterpret[byte](a), reinterpret[byte](b)
	i := 0
	for ; i+8 <= len(o); i += 8 {
		binary.LittleEndian.PutUint64(o[i:], binary.LittleEndian.Uint64(x[i:])|binary.LittleEndian.Uint64(y[i:]))
	}
	for ; i < len(o); i++ {
		o[i] = x[i] | y[i]
	}
}

// AndNot sets out[i] to a[i] && !b[i].
func AndNot(out, a, b []bool) {
	o, x, y := reinterpret[byte](out), reinterpret[byte](a), reinterpret[byte](b)
	i := 0
	for ; i+8 <= len(o); i += 8 {
		binary.LittleEndian.PutUint64(o[i:], binary.LittleEndian.Uint64(x[i:])&^binary.LittleEndian.Uint64(y[i:]))
	}
	for ; i < len(o); i++ {
		o[i] = x[i] &^ y[i]
	}
}

// Not sets out[i] to !a[i].
func Not(out, a []bool) {
	o, x := reinterpret[byte](out), reinterpret[byte](a)
	i := 0
	for ; i+8 <= len(o); i += 8 {
		binary.LittleEndian.PutUint64(o[i:], binary.LittleEndian.Uint64(x[i:])^0x0101010101010101)
	}
	for ; i < len(o); i++ {
		o[i] = x[i] ^ 1
	}
}

// Count gives the number of true marks.
func Count(marks []bool) int { return bytes.Count(reinterpret[byte](marks), []byte{1}) }

// Selection gives the positions of the true marks, in the memory of scratch if that is large enough.
func Selection(scratch []int32, marks []bool) []int32 {
	rows := grow(scratch[:0], len(marks))
	return rows[:simd.Positions(rows, marks)]
}

// pack writes marks as an Arrow bitmap, each byte XORed with flip.
func pack(bitmap []byte, marks []bool, flip byte) {
	bytes, i := reinterpret[byte](marks), 0
	for ; i+8 <= len(bytes); i += 8 {
		bitmap[i/8] = simd.Pack(bytes[i:]) ^ flip
	}
	if i < len(bytes) {
		var tail [8]byte
		copy(tail[:], bytes[i:])
		bitmap[i/8] = (simd.Pack(tail[:]) ^ flip) & (1<<(len(bytes)-i) - 1)
	}
}

// unpack reads an Arrow bitmap from a bit on, each byte XORed with flip.
func unpack(marks []bool, bitmap []byte, bit int, flip byte) {
	bytes := reinterpret[byte](marks)
	for i := 0; i < len(bytes); {
		at := bit + i
		b := bitmap[at/8] ^ flip
		if at%8 != 0 || i+8 > len(bytes) {
			bytes[i] = b >> (at % 8) & 1
			i++
			continue
		}
		spread := uint64(b) * 0x0101010101010101 & 0x8040201008040201
		binary.LittleEndian.PutUint64(bytes[i:], (spread+0x7f7f7f7f7f7f7f7f)>>7&0x0101010101010101)
		i += 8
	}
}
