// Package rowstore holds rows that change in place: a [Store] of numbered slots, and an [Index]
// that finds a key's slot. Both grow a page at a time and use freed memory again, so no step waits
// for all rows, and churn leaves their size level.
package rowstore

import (
	"bytes"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/paged"
	"github.com/sortless/sortless/internal/pages"
)

const (
	pageBits = 9
	pageRows = 1 << pageBits
)

// Store holds a row in each slot, with its fields side by side, so that reaching a row at random
// costs about one cache miss. Methods that only read may run at once.
type Store struct {
	fields []field
	layout
	last  []byte // the latest page
	texts arena
}

type layout struct {
	pages  [][]byte
	stride int
}

type field struct {
	typ      arrow.DataType
	kind     column.Kind
	offset   int
	nullByte int
	nullBit  byte
	nullable bool                      // a null has been written
	boxed    paged.Slice[column.Value] // lists and opaque values, by slot
}

func (f *field) isBoxed() bool { return f.kind == column.List || f.kind == column.Opaque }

// New makes a store without slots for rows of the given types.
func New(types ...arrow.DataType) *Store {
	s := &Store{fields: make([]field, len(types))}
	for i, t := range types {
		kind := column.KindOf(t)
		s.fields[i] = field{typ: t, kind: kind, offset: s.stride}
		if s.stride += kind.Width(); kind == column.Bytes {
			s.stride += len(cell{})
		}
	}
	for i := range s.fields {
		s.fields[i].nullByte, s.fields[i].nullBit = s.stride+i/8, 1<<(i%8)
	}
	s.stride += (len(types) + 7) / 8
	return s
}

// Grow adds slots until there are at least n.
func (s *Store) Grow(n int) {
	for len(s.pages)*pageRows < n {
		s.last = pages.Next(s.last, pageRows*s.stride, len(s.pages))
		s.pages = append(s.pages, s.last)
		for i := range s.fields {
			if f := &s.fields[i]; f.isBoxed() {
				f.boxed.Grow(len(s.pages) * pageRows)
			}
		}
	}
}

// Size is about the number of bytes that the store holds.
func (s *Store) Size() int { return len(s.pages)*pageRows*s.stride + s.texts.size }

// Step is a number of rows, up to most, whose text is sure to fit one vector.
func (s *Store) Step(most int) int { return max(1, min(most, 1<<28/max(s.texts.longest, 1))) }

// at gives a row from one of its bytes on.
func (l layout) at(slot int32, offset int) []byte {
	return l.pages[slot>>pageBits][int(slot&(pageRows-1))*l.stride+offset:]
}

func (l layout) cell(slot int32, offset int) *cell { return (*cell)(l.at(slot, offset)) }

func (s *Store) isNull(f *field, slot int32) bool {
	return f.nullable && s.at(slot, f.nullByte)[0]&f.nullBit != 0
}

// Warm brings rows into the cache, and skips negative slots.
func (s *Store) Warm(slots []int32) {
	var touches pages.Touches
	if l := s.layout; len(l.pages) > 0 && l.stride > 0 {
		for _, slot := range slots {
			row := l.at(max(slot, 0), 0)
			touches.Add(unsafe.Pointer(&row[0]))
			touches.Add(unsafe.Pointer(&row[l.stride-1]))
		}
	}
	touches.Flush()
}

// Write copies the rows of v from from on to one field of the given slots.
func (s *Store) Write(position int, slots []int32, v *column.Vector, from int) {
	f, l := &s.fields[position], s.layout
	nulls := v.Nulls()
	if nulls != nil {
		nulls = nulls[from : from+len(slots)]
	}
	switch width := f.kind.Width(); {
	case f.kind == column.Bytes:
		texts := v.Strings()
		for i, slot := range slots {
			text := texts.Data[texts.Offsets[from+i]:texts.Offsets[from+i+1]:len(texts.Data)]
			if nulls != nil && nulls[i] {
				text = nil
			}
			s.texts.set(l.cell(slot, f.offset), text)
		}
	case f.isBoxed():
		for i, slot := range slots {
			*f.boxed.At(slot) = v.Value(from + i)
		}
	case width == 8:
		values := v.Raw()[from*8:]
		for i, slot := range slots {
			*(*[8]byte)(l.at(slot, f.offset)) = [8]byte(values[i*8:])
		}
	default:
		values := v.Raw()[from*width:]
		for i, slot := range slots {
			copy(l.at(slot, f.offset)[:width], values[i*width:])
		}
	}
	if f.nullable = f.nullable || nulls != nil && column.Count(nulls) > 0; f.nullable {
		for i, slot := range slots {
			marks := &l.at(slot, f.nullByte)[0]
			if *marks &^= f.nullBit; nulls != nil && nulls[i] {
				*marks |= f.nullBit
			}
		}
	}
}

// WriteRows is [Store.Write] for every field.
func (s *Store) WriteRows(slots []int32, columns []*column.Vector) {
	for position, v := range columns {
		s.Write(position, slots, v, 0)
	}
}

// Read appends one field of the given slots to out.
func (s *Store) Read(position int, slots []int32, out *column.Vector) {
	f, l := &s.fields[position], s.layout
	switch width := f.kind.Width(); {
	case f.kind == column.Bytes:
		s.readTexts(f, slots, out)
	case f.isBoxed():
		for _, slot := range slots {
			out.AppendValue(*f.boxed.At(slot))
		}
	case width == 8:
		values := out.ExtendRaw(len(slots))
		for i, slot := range slots {
			*(*[8]byte)(values[i*8:]) = [8]byte(l.at(slot, f.offset))
		}
	default:
		values := out.ExtendRaw(len(slots))
		for i, slot := range slots {
			copy(values[i*width:], l.at(slot, f.offset)[:width])
		}
	}
	if f.nullable {
		nulls := out.WritableNulls()[out.Len()-len(slots):]
		for i, slot := range slots {
			nulls[i] = l.at(slot, f.nullByte)[0]&f.nullBit != 0
		}
	}
}

func (s *Store) readTexts(f *field, slots []int32, out *column.Vector) {
	l, size := s.layout, 0
	for _, slot := range slots {
		size += l.cell(slot, f.offset).length()
	}
	texts := out.ExtendStrings(len(slots), size)
	end := int(texts.Offsets[0])
	for i, slot := range slots {
		// A whole cell moves as one word; the next row overwrites the excess.
		if c := l.cell(slot, f.offset); c[inline] != elsewhere && end+len(c) <= len(texts.Data) {
			*(*cell)(texts.Data[end:]) = *c
			end += int(c[inline])
		} else {
			end += copy(texts.Data[end:], s.texts.text(c))
		}
		texts.Offsets[i+1] = int32(end)
	}
}

// ReadRows appends every field of the given slots to out.
func (s *Store) ReadRows(slots []int32, out *column.Batch) {
	for position, v := range out.Columns {
		s.Read(position, slots, v)
	}
	out.Len += len(slots)
}

// Clear lets go of what the given slots hold beyond their own bytes.
func (s *Store) Clear(slots []int32) {
	for i := range s.fields {
		switch f := &s.fields[i]; {
		case f.kind == column.Bytes && s.texts.longest > 0:
			for _, slot := range slots {
				s.texts.set(s.cell(slot, f.offset), nil)
			}
		case f.isBoxed():
			for _, slot := range slots {
				*f.boxed.At(slot) = column.Value{}
			}
		}
	}
}

// Compare is [column.Compare] on one field of two slots.
func (s *Store) Compare(position int, a, b int32) int {
	f := &s.fields[position]
	if f.kind == column.Bytes && !s.isNull(f, a) && !s.isNull(f, b) {
		return bytes.Compare(s.texts.text(s.cell(a, f.offset)), s.texts.text(s.cell(b, f.offset)))
	}
	return column.Compare(s.Value(position, a), s.Value(position, b))
}

// Value gives one field of a slot. Its text is valid until the store next changes.
func (s *Store) Value(position int, slot int32) column.Value {
	switch f := &s.fields[position]; {
	case s.isNull(f, slot):
		return column.Value{}
	case f.isBoxed():
		return *f.boxed.At(slot)
	case f.kind == column.Bytes:
		text := s.texts.text(s.cell(slot, f.offset))
		return column.StringValue(unsafe.String(unsafe.SliceData(text), len(text)))
	default:
		return column.RawValue(f.kind, s.at(slot, f.offset))
	}
}

// confirm sets to -1 each slot whose field differs from its row of v, counted from from.
func (s *Store) confirm(position int, slots []int32, v *column.Vector, from int) {
	f, l := &s.fields[position], s.layout
	switch plain := !f.nullable && v.Nulls() == nil; {
	case plain && (f.kind == column.Int64 || f.kind == column.Uint64):
		values := v.Raw()[from*8:]
		for i, slot := range slots {
			if slot >= 0 && [8]byte(l.at(slot, f.offset)) != [8]byte(values[i*8:]) {
				slots[i] = -1
			}
		}
	case f.kind == column.Bytes:
		texts := v.Strings()
		for i, slot := range slots {
			if slot < 0 {
				continue
			}
			if !plain && (s.isNull(f, slot) || v.IsNull(from+i)) {
				if s.isNull(f, slot) != v.IsNull(from+i) {
					slots[i] = -1
				}
			} else if string(s.texts.text(l.cell(slot, f.offset))) != texts.At(from+i) {
				slots[i] = -1
			}
		}
	default:
		for i, slot := range slots {
			if slot >= 0 && column.Compare(s.Value(position, slot), v.Value(from+i)) != 0 {
				slots[i] = -1
			}
		}
	}
}
