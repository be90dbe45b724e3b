// Package source makes tables of Arrow batches in memory. Package source/file does so for files.
//
// A table examines its rows once, when it is made. That checks what is declared with [OrderedBy],
// [OrderedByExpr] and [Key], and finds more: the columns that are sorted, in either direction, or
// constant, and each column's range and freedom from null and NaN. Queries then use these facts,
// find ranges by binary search, and pass columns on without copying them.
package source
