package column

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
)

// Vector is a column of values. What lies under a null is arbitrary.
//
// Slices that accessors return are valid until the vector, or the data that it views, next changes.
// A vector is not safe for concurrent use, except for reading after [Vector.Load].
type Vector struct {
	typ  arrow.DataType
	kind Kind
	n    int
	storage
	child *Vector // the elements of lists

	// A view keeps the vector's own buffers in spare until the next Reset.
	viewing    bool
	spare      storage
	spareChild *Vector

	pending  bool        // storage is not yet made from source or value
	source   arrow.Array // if set, the rows are source[start:start+n]
	start    int
	retained bool
	decoded  *Vector // source in canonical layout, where it has another

	constant bool
	value    Value
	filled   int // copies of value in the buffer, which may be more than n
}

type storage struct {
	nulls   []bool // empty if no row is null
	data    []byte
	offsets []int32
	cells   []cell
}

// cell locates an opaque value in an array on the Go heap.
type cell struct {
	array arrow.Array
	row   int
}

// New makes an empty vector of t's canonical type.
func New(t arrow.DataType) *Vector {
	v := &Vector{typ: Canonical(t), kind: KindOf(t)}
	if v.kind == List {
		v.child = New(v.typ.(*arrow.ListType).Elem())
	}
	v.Reset()
	return v
}

// Of makes a vector of the given values.
func Of(t arrow.DataType, values ...Value) *Vector {
	v := New(t)
	for _, value := range values {
		v.AppendValue(value)
	}
	return v
}

// Type is the canonical type of the values.
func (v *Vector) Type() arrow.DataType { return v.typ }

// Kind is the representation of the values.
func (v *Vector) Kind() Kind { return v.kind }

// Len is the number of rows.
func (v *Vector) Len() int { return v.n }

// Constant gives the value of a vector that [Vector.Fill] made. It is a hint for fast paths: the
// other accessors work on such a vector too.
func (v *Vector) Constant() (Value, bool) { return v.value, v.constant }

// Load decodes a view now, so that several goroutines may read it.
func (v *Vector) Load() {
	if v.pending {
		v.load()
	}
}

// Nulls marks the null rows. It is nil if there are none, but may also be all false.
func (v *Vector) Nulls() []bool {
	if v.constant && !v.value.IsNull() {
		return nil
	}
	v.Load()
	if len(v.nulls) == 0 {
		return nil
	}
	return v.nulls
}

// IsNull reports whether a row is null.
func (v *Vector) IsNull(row int) bool {
	v.Load()
	return len(v.nulls) != 0 && v.nulls[row]
}

// Values gives the rows of a fixed-width vector. T must have the width of its kind.
func Values[T Fixed](v *Vector) []T {
	v.Load()
	return reinterpret[T](v.data)[:v.n]
}

// Raw gives the bytes of a fixed-width vector's rows.
func (v *Vector) Raw() []byte {
	v.Load()
	return v.data
}

// Strings is the rows of a text or binary vector: row i is Data[Offsets[i]:Offsets[i+1]].
// The first offset need not be zero.
type Strings struct {
	Offsets []int32
	Data    []byte
}

// At gives a row without copying it.
func (s Strings) At(row int) string {
	b := s.Data[s.Offsets[row]:s.Offsets[row+1]]
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Strings gives the rows of a text or binary vector.
func (v *Vector) Strings() Strings {
	v.Load()
	return Strings{v.offsets, v.data}
}

// Lists gives the rows of a list vector: row i is elements offsets[i] to offsets[i+1].
func (v *Vector) Lists() (offsets []int32, elements *Vector) {
	v.Load()
	return v.offsets, v.child
}

// Read gives up to len(scratch) rows, starting at from, as one slice, so that a generic loop can
// serve text too. Only text is written to scratch, and its bytes are not copied.
func Read[T Element](v *Vector, from int, scratch []T) []T {
	v.Load()
	n := min(len(scratch), v.n-from)
	if v.kind != Bytes {
		return reinterpret[T](v.data)[from : from+n]
	}
	texts, rows := reinterpret[string](scratch)[:n], v.Strings()
	for i := range texts {
		texts[i] = rows.At(from + i)
	}
	return scratch[:n]
}

// Size is the number of bytes in the vector's own buffers.
func (v *Vector) Size() int {
	own, child := &v.storage, v.child
	if v.viewing {
		own, child = &v.spare, v.spareChild
	}
	size := cap(own.nulls) + cap(own.data) + 4*cap(own.offsets) + int(unsafe.Sizeof(cell{}))*cap(own.cells)
	if child != nil {
		size += child.Size()
	}
	if v.decoded != nil {
		size += v.decoded.Size()
	}
	return size
}

func reinterpret[To, From any](s []From) []To {
	var from From
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}
