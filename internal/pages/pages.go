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
