// Package orderedtable is a small read-only table for go-mysql-server whose indexes are really
// ordered: a scan finds its range by binary search, reads in either direction, and costs only the
// rows that it returns. Each index is a sorted list of the rows, and all are safe for concurrent use.
package orderedtable
