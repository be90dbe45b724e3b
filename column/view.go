package column

import "github.com/apache/arrow-go/v18/arrow"

// View makes v show rows from to to of src, which has the same kind and may be v itself.
func (v *Vector) View(src *Vector, from, to int) {
	if src.constant && src.pending {
		v.Fill(src.value, to-from)
		return
	}
	if src != v {
		v.startView()
		v.source, v.start, v.pending = src.source, src.start, src.pending
		v.storage, v.child, v.constant, v.value = src.storage, src.child, src.constant, src.value
	} else if !v.viewing {
		v.viewing, v.spare, v.spareChild = true, v.storage, v.child
	}
	v.start += from
	v.n = to - from
	if !v.pending {
		v.narrow(from, to)
	}
}

// ViewArrow makes v show rows from to to of an array whose canonical type is v's. The array is
// not retained.
func (v *Vector) ViewArrow(array arrow.Array, from, to int) {
	v.startView()
	v.source, v.start, v.n, v.pending = array, from, to-from, true
}

// FromArrow makes a view of a whole array, which is not retained.
func FromArrow(array arrow.Array) *Vector {
	v := New(array.DataType())
	v.ViewArrow(array, 0, array.Len())
	return v
}

// Source gives the Arrow array that v views, and the position of v's first row in it, or nil.
func (v *Vector) Source() (arrow.Array, int) { return v.source, v.start }

// Fill makes v n copies of a value. They are written only when they are read, and filling with
// the same value again costs nothing.
func (v *Vector) Fill(value Value, n int) {
	if v.constant && !v.viewing && v.value == value {
		if v.n == n {
			return
		}
		if width := v.kind.Width(); !v.pending && n <= v.filled && width != 0 && !value.IsNull() {
			v.n, v.data = n, v.data[:n*width]
			return
		}
	}
	v.Reset()
	v.constant, v.value, v.n, v.pending = true, value, n, true
}

// Hold gives a vector with v's rows that stays valid until its Release. It retains the Arrow array
// that v views, or else copies.
func (v *Vector) Hold() *Vector {
	if v.source == nil {
		return v.copyOf(0, v.n)
	}
	held := New(v.typ)
	held.Keep(v)
	return held
}

// Keep is [Vector.Hold] into v, whose buffers it uses again.
func (v *Vector) Keep(src *Vector) {
	switch {
	case src.constant:
		v.Fill(src.value, src.n)
	case src.source != nil:
		v.ViewArrow(src.source, src.start, src.start+src.n)
		v.source.Retain()
		v.retained = true
	default:
		v.Reset()
		v.Append(src, 0, src.n)
	}
}

// Release lets go of what [Vector.Hold] retained, and empties the vector.
func (v *Vector) Release() { v.Reset() }

// Reset makes v an empty vector that owns its rows, and keeps its buffers.
func (v *Vector) Reset() {
	v.forget()
	if v.viewing {
		v.viewing, v.storage, v.child = false, v.spare, v.spareChild
	}
	clear(v.cells)
	v.n, v.nulls, v.data, v.cells = 0, v.nulls[:0], v.data[:0], v.cells[:0]
	if v.kind == Bytes || v.kind == List {
		v.offsets = append(v.offsets[:0], 0)
	}
	if v.kind == List {
		v.child.Reset()
	}
}

func (v *Vector) forget() {
	if v.retained {
		v.source.Release()
	}
	v.source, v.start, v.retained, v.pending, v.constant = nil, 0, false, false, false
}

func (v *Vector) startView() {
	v.forget()
	if !v.viewing {
		v.viewing, v.spare, v.spareChild = true, v.storage, v.child
	}
}

func (v *Vector) narrow(from, to int) {
	if len(v.nulls) != 0 {
		v.nulls = v.nulls[from:to]
	}
	switch v.kind {
	case Bytes, List:
		v.offsets = v.offsets[from : to+1]
	case Opaque:
		v.cells = v.cells[from:to]
	default:
		v.data = v.data[from*v.kind.Width() : to*v.kind.Width()]
	}
}

func (v *Vector) load() {
	if !v.constant {
		v.pending = false
		v.decode()
		return
	}
	value, n := v.value, v.n
	v.Reset()
	v.appendCopies(value, n)
	v.constant, v.filled = true, n
}

func (v *Vector) copyOf(from, to int) *Vector {
	c := New(v.typ)
	c.Append(v, from, to)
	return c
}
