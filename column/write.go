package column

import (
	"errors"
	"math"

	"github.com/sortless/sortless/internal/pages"
)

// ErrTooLarge is the value of the panic that a vector raises when its text or list elements pass
// what 32-bit offsets can address. [Recover] turns it into an error.
var ErrTooLarge = errors.New("overflow: one batch of a column holds more than 2 GiB")

// Recover, when deferred, stores a panic with [ErrTooLarge] in *err.
func Recover(err *error) {
	if r := recover(); r == ErrTooLarge {
		*err = ErrTooLarge
	} else if r != nil {
		panic(r)
	}
}

// The functions of this file add rows to a vector that owns its rows: one that is new, or was
// Reset since it last was a view or was filled.

// Resize makes v a vector of n rows, none null, and returns them, with arbitrary contents.
func Resize[T Fixed](v *Vector, n int) []T {
	v.Reset()
	return Extend[T](v, n)
}

// Reserve makes room for n more rows, apart from the bytes of text and the elements of lists.
func (v *Vector) Reserve(n int) {
	switch v.kind {
	case Bytes, List:
		v.offsets = grow(v.offsets, n)[:len(v.offsets)]
	default:
		v.data = grow(v.data, n*v.kind.Width())[:len(v.data)]
	}
}

// Extend adds n rows, none null, and returns them, with arbitrary contents.
func Extend[T Fixed](v *Vector, n int) []T {
	return reinterpret[T](v.ExtendRaw(n))
}

// ExtendRaw is [Extend] for code that moves fixed-width values without reading them.
func (v *Vector) ExtendRaw(n int) []byte {
	start := len(v.data)
	v.data = grow(v.data, n*v.kind.Width())
	v.added(n)
	return v.data[start:]
}

// ExtendStrings adds n text rows of size bytes in all. The caller copies their bytes to the end
// of Data, starting at Offsets[0], and sets the other n offsets.
func (v *Vector) ExtendStrings(n, size int) Strings {
	offset(len(v.data) + size)
	v.data, v.offsets = grow(v.data, size), grow(v.offsets, n)
	v.added(n)
	return Strings{v.offsets[v.n-n:], v.data}
}

// CopyShort copies in[from:to] to out[at:], and gives the position after it. It may overwrite what
// follows that position in out, which is how it moves a short text as one word.
func CopyShort(out []byte, at int, in []byte, from, to int) int {
	if to-from <= 16 && from+16 <= len(in) && at+16 <= len(out) {
		word := [16]byte(in[from:])
		*(*[16]byte)(out[at:]) = word
	} else {
		copy(out[at:], in[from:to])
	}
	return at + to - from
}

// Write adds values, none null.
func Write[T Element](v *Vector, values []T) {
	if v.kind != Bytes {
		copy(v.ExtendRaw(len(values)), reinterpret[byte](values))
		return
	}
	for _, s := range reinterpret[string](values) {
		v.AppendString(s)
	}
}

// AppendString adds a copy of a text or binary value.
func (v *Vector) AppendString(s string) {
	end := offset(len(v.data) + len(s))
	v.data, v.offsets = append(v.data, s...), append(v.offsets, end)
	v.added(1)
}

// Buffer gives the bytes of a text vector, to append one value to and hand to [Vector.EndString].
func (v *Vector) Buffer() []byte { return v.data }

// EndString adds the row that was appended to [Vector.Buffer].
func (v *Vector) EndString(buffer []byte) {
	v.data, v.offsets = buffer, append(v.offsets, offset(len(buffer)))
	v.added(1)
}

// Elements gives the elements of a list vector, to append one list to before [Vector.EndList].
func (v *Vector) Elements() *Vector { return v.child }

// EndList adds the row that was appended to [Vector.Elements].
func (v *Vector) EndList() {
	v.offsets = append(v.offsets, offset(v.child.n))
	v.added(1)
}

// AppendNulls adds n null rows.
func (v *Vector) AppendNulls(n int) {
	switch v.kind {
	case Bytes, List:
		end := v.offsets[v.n]
		v.offsets = grow(v.offsets, n)
		fill(v.offsets[v.n+1:], end)
		v.added(n)
	case Opaque:
		v.cells = append(v.cells, make([]cell, n)...)
		v.added(n)
	default:
		clear(v.ExtendRaw(n))
	}
	fill(v.WritableNulls()[v.n-n:], true)
}

// WritableNulls gives a mark for each row, for the caller to set.
func (v *Vector) WritableNulls() []bool {
	if len(v.nulls) == 0 {
		v.nulls = grow(v.nulls, v.n)
		clear(v.nulls)
	}
	return v.nulls
}

// PropagateNulls makes each row null that is null in any of the others, which are as long as v.
func (v *Vector) PropagateNulls(others ...*Vector) {
	for _, other := range others {
		switch theirs := other.Nulls(); {
		case theirs == nil:
		case len(v.nulls) == 0:
			v.nulls = append(v.nulls, theirs...)
		default:
			Or(v.nulls, v.nulls, theirs)
		}
	}
}

func (v *Vector) added(n int) {
	v.n += n
	if len(v.nulls) != 0 {
		v.nulls = append(v.nulls, make([]bool, n)...)
	}
}

func (v *Vector) appendCopies(value Value, n int) {
	switch width := v.kind.Width(); {
	case n == 0:
	case value.IsNull():
		v.AppendNulls(n)
	case width == 0:
		offset(len(v.data) + n*len(value.text))
		for range n {
			v.AppendValue(value)
		}
	default:
		start := len(v.data)
		v.AppendValue(value)
		v.ExtendRaw(n - 1)
		for rows, done := v.data[start:], width; done < len(rows); {
			done += copy(rows[done:], rows[:done])
		}
	}
}

func offset(n int) int32 {
	if n > math.MaxInt32 {
		panic(ErrTooLarge)
	}
	return int32(n)
}

// grow lengthens s by n arbitrary elements. The least capacity keeps bytes aligned for any element.
func grow[T any](s []T, n int) []T {
	if cap(s)-len(s) < n {
		s = pages.Grow(s, max(n, 16))
	}
	return s[:len(s)+n]
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}
