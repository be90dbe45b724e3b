// Package tape keeps the recent rows of a stream side by side, under their numbers in the stream.
package tape

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Tape has the rows from Base to End: row n of the stream is row n-Base of Rows.
type Tape struct {
	Rows  *column.Batch
	Base  int
	spare *column.Batch
}

// New makes an empty tape with a column of each type.
func New(types ...arrow.DataType) *Tape {
	return &Tape{Rows: column.NewBatch(types...), spare: column.NewBatch(types...)}
}

// End is the number of rows that were ever added.
func (t *Tape) End() int { return t.Base + t.Rows.Len }

// Add copies the first n rows of the columns to the end.
func (t *Tape) Add(columns []*column.Vector, n int) {
	t.Rows.Append(&column.Batch{Columns: columns}, 0, n)
}

// Forget allows the rows before a number to go. They go when that costs no more than adding them did.
func (t *Tape) Forget(before int) {
	if dead := before - t.Base; WorthForgetting(dead, t.Rows.Len) {
		t.spare.Reset()
		t.spare.Append(t.Rows, dead, t.Rows.Len)
		t.Rows, t.spare, t.Base = t.spare, t.Rows, before
	}
}

// Size is the number of bytes that the tape holds.
func (t *Tape) Size() int { return t.Rows.Size() + t.spare.Size() }

// WorthForgetting reports whether it is time to move the rest of all elements over the dead ones.
func WorthForgetting(dead, all int) bool { return dead > 0 && 4*dead >= 3*all }

// Drop is [Tape.Forget] for the first elements of a slice. It gives what is left, and how many went.
func Drop[T any](s []T, dead int) ([]T, int) {
	if !WorthForgetting(dead, len(s)) {
		return s, 0
	}
	return s[:copy(s, s[dead:])], dead
}

// Grow makes room for n more elements. It doubles a long slice too, which append does not.
func Grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(make([]T, 0, max(len(s)+n, 2*len(s))), s...)
}
