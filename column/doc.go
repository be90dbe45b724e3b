// Package column holds the vectors that kernels read and write.
//
// A [Vector] is one column of a batch in a form made for tight loops: plain Go slices, a bool for
// each null, and buffers that are used again for the next batch. It either owns its rows or is a
// view of an Arrow array or of another vector. A view of Arrow data is decoded when it is first
// read, so a column that only passes through is never copied.
//
// Arrow has several layouts for one kind of value. A vector always has the [Canonical] type, and
// [Vector.ToArrow] restores any layout.
//
// [Compare] and [CompareRows] define the one order of values that every other package follows.
package column
