package groups

import (
	"slices"
	"unsafe"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/pages"
)

// State is what an aggregate remembers of any number of groups, which are numbered from 0. It
// keeps no vector or slice that it is handed.
type State interface {
	// Grow adds empty groups until there are n. It never drops one.
	Grow(n int)
	// Emit appends the results of the given groups to out, which has the result's type; output is
	// the call's [Overload.Output]. It changes nothing, so more rows may follow, and several
	// goroutines may emit at once.
	Emit(out *column.Vector, groups []int32, output int) error
	// Reset drops all groups, and may keep their memory.
	Reset()
	// Size is about the number of bytes that the state holds. It is cheap.
	Size() int
}

// Accumulator is the state of an aggregate over rows that only arrive.
type Accumulator interface {
	State
	// Add adds row i of the arguments to groups[i].
	Add(groups []int32, arguments []*column.Vector)
	// AddRange adds rows from to to, at least one, to one group.
	AddRange(group int32, arguments []*column.Vector, from, to int)
	// Merge adds the rows of group from[i] of other to the group into[i], as if they came after
	// its own. Other is another accumulator of the same overload, and is only read.
	Merge(into []int32, other Accumulator, from []int32)
}

// Retractable is the state of an aggregate over rows that arrive and leave. Its results depend
// only on the rows that are present, and a group whose last row has left is as new.
//
// Each row has an identity, which no other present row has, in any group. A state may use memory
// in proportion to the greatest, so identities are small and are used again.
type Retractable interface {
	State
	// Insert adds row i of the arguments, whose identity is rows[i], to groups[i].
	Insert(groups, rows []int32, arguments []*column.Vector)
	// Remove takes out rows that were inserted with the same groups, identities and arguments.
	Remove(groups, rows []int32, arguments []*column.Vector)
}

// grown lengthens s to at least n elements, the new ones set to empty.
func grown[T any](s []T, n int, empty T) []T {
	s = pages.Grow(s, n-len(s))
	for len(s) < n {
		s = append(s, empty)
	}
	return s
}

// resized gives n elements with arbitrary contents, in the memory of s if that is large enough.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func sizeOf[T any](s []T) int { return cap(s) * int(unsafe.Sizeof(*new(T))) }

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// setNull makes null the i-th of the last n rows of out.
func setNull(out *column.Vector, n, i int) { out.WritableNulls()[out.Len()-n+i] = true }
