// Package paged has a slice that grows and shrinks a page at a time, so that no step copies it whole.
package paged

import (
	"unsafe"

	"github.com/sortless/sortless/internal/pages"
)

const (
	pageBits = 10
	pageLen  = 1 << pageBits
	leastLen = 4
)

// Slice is a sequence of T. The zero value is empty.
type Slice[T any] struct {
	pages [][]T // the first may be short while it is the only one
	n     int
}

// Len is the number of elements.
func (s *Slice[T]) Len() int { return s.n }

// At points to an element, until the length next changes.
func (s *Slice[T]) At(i int32) *T { return &s.pages[i>>pageBits][i&(pageLen-1)] }

func (s *Slice[T]) capacity() int {
	if len(s.pages) == 1 {
		return len(s.pages[0])
	}
	return len(s.pages) * pageLen
}

// Grow adds zero elements until there are n.
func (s *Slice[T]) Grow(n int) {
	for have := s.capacity(); have < n; have = s.capacity() {
		if have < pageLen {
			s.resizeFirst(min(max(n, 2*have, leastLen), pageLen))
		} else {
			s.pages = append(s.pages, pages.Next(s.pages[len(s.pages)-1], pageLen, len(s.pages)))
		}
	}
	s.n = max(s.n, n)
}

func (s *Slice[T]) resizeFirst(n int) {
	if len(s.pages) == 0 {
		s.pages = append(s.pages, nil)
	}
	page := make([]T, n)
	copy(page, s.pages[0])
	s.pages[0] = page
}

// Push adds an element at the end.
func (s *Slice[T]) Push(value T) {
	s.Grow(s.n + 1)
	*s.At(int32(s.n - 1)) = value
}

// Pop takes off the last element, and lets go of memory that is far from being needed.
func (s *Slice[T]) Pop() (value T) {
	s.n--
	last := s.At(int32(s.n))
	value, *last = *last, value
	if have, n := s.capacity(), len(s.pages); n > 1 && s.n <= have-pageLen*3/2 {
		s.pages[n-1], s.pages = nil, s.pages[:n-1]
	} else if n == 1 && have > 8*leastLen && s.n < have/4 {
		s.resizeFirst(have / 2)
	}
	return value
}

// Size is the number of bytes that the elements hold.
func (s *Slice[T]) Size() int { return s.capacity() * int(unsafe.Sizeof(*new(T))) }

// Warm brings the given elements into the cache.
func (s *Slice[T]) Warm(indexes []int32) {
	var touches pages.Touches
	for _, i := range indexes {
		touches.Add(unsafe.Pointer(s.At(i)))
	}
	touches.Flush()
}
