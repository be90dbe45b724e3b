// Package pages allocates the large slices that are filled once and then read at random. Where the
// system allows, it asks for huge pages, which take a fraction of the faults and address translations.
package pages

import (
	"slices"
	"unsafe"
)

// large is the size in bytes from which a slice is worth a system call.
const large = 128 << 10

// Make is make([]T, n).
func Make[T any](n int) []T {
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(s[0]); size >= large {
		advise(uintptr(unsafe.Pointer(&s[0])), size)
	}
	return s
}

// Grow is [slices.Grow], except that it at least doubles the length, and that the room it adds to a
// large slice stays untouched until it is used.
func Grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	n = max(n, len(s))
	if uintptr(len(s)+n)*unsafe.Sizeof(s[0]) < large {
		return slices.Grow(s, n)
	}
	grown := Make[T](len(s) + n)
	return grown[:copy(grown, s)]
}

// Next gives n zero elements to follow last, the latest of some pieces of that length. Once the
// pieces are many, it cuts several from one slice, through the capacity of the last.
func Next[T any](last []T, n, pieces int) []T {
	if cap(last) >= 2*n {
		return last[n : 2*n]
	}
	const most = 2 << 20
	return Make[T](n * max(1, min(pieces/8, most/max(1, n*int(unsafe.Sizeof(last[0]))))))[:n]
}

// Touches collects addresses, and loads them in a loop so short that many cache misses overlap. It
// goes ahead of work that would wait for each in turn.
type Touches struct {
	addresses [256]*byte
	n         uint8
}

// Add notes an address.
func (t *Touches) Add(address unsafe.Pointer) {
	t.addresses[t.n] = (*byte)(address)
	if t.n++; t.n == 0 {
		load(t.addresses[:])
	}
}

// Flush loads the addresses that are left.
func (t *Touches) Flush() {
	load(t.addresses[:t.n])
	t.n = 0
}

//go:noinline
func load(addresses []*byte) (sum byte) {
	for _, address := range addresses {
		sum += *address
	}
	return sum
}
