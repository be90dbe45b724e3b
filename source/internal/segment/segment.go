// Package segment is the table behind memory tables and files.
//
// A table is a set of files, each a sequence of segments: batches, blocks of text or row groups.
// This package checks the claims about them, discovers further facts, arranges the segments in
// ordered partitions, and scans them.
package segment

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/sortkey"
)

// Segment is consecutive rows of one file. One of Arrays, Load and Stream gives them.
type Segment struct {
	// File is empty for rows in memory.
	File string
	// Start is the number of rows before it in the file.
	Start int64
	Rows  int

	// Arrays has an array for each field, with the rows from Offset on.
	Arrays []arrow.Array
	Offset int
	// Load reads all rows of some fields, into arrays that need no release.
	Load func(fields []int) ([]arrow.Array, error)
	// Stream reads rows from to to of some fields, at most size at a time.
	Stream func(fields []int, from, to, size int, mem memory.Allocator) (Stream, error)

	// Summaries has one entry for each field. Of a Stream, only the domains are set, and are claims.
	Summaries []Summary
	// Sorted is the order that the file's metadata claims for the segment.
	Sorted []SortField
}

// SortField is a key of an ordering that names fields by position.
type SortField struct {
	Field int
	sortkey.Order
}

// Stream gives the rows of a segment piece by piece.
type Stream interface {
	// Next gives the next n rows, in arrays that the caller releases. After the last, n is 0.
	Next() (arrays []arrow.Array, n int, err error)
	// Dictionary, if not nil, has every value but null of array i of the last Next. It is the same
	// whenever there is one.
	Dictionary(i int) *column.Vector
	Close()
}

// splitRows is about the number of rows in a split.
const splitRows = 1 << 17

// Resident cuts rows in memory into segments, which have no summaries yet.
func Resident(file string, start int64, arrays []arrow.Array, rows int) []*Segment {
	var segments []*Segment
	for from := 0; from < rows; from += splitRows {
		segments = append(segments, &Segment{
			File: file, Start: start + int64(from), Rows: min(splitRows, rows-from), Arrays: arrays, Offset: from,
		})
	}
	return segments
}

// stretch is rows from to to of some arrays, which are the rows of a segment from row on.
type stretch struct {
	arrays   []arrow.Array
	from, to int
	row      int
	owned    bool
}

func (s *stretch) release() {
	if s.owned {
		release(s.arrays)
	}
	*s = stretch{}
}

func release(arrays []arrow.Array) {
	for _, a := range arrays {
		a.Release()
	}
}

// whole gives all rows of a segment that has no Stream.
func (s *Segment) whole(fields []int) (stretch, error) {
	if s.Load != nil {
		arrays, err := s.Load(fields)
		return stretch{arrays: arrays, to: s.Rows}, err
	}
	return stretch{arrays: Pick(s.Arrays, fields), from: s.Offset, to: s.Offset + s.Rows}, nil
}

// Pick gives the items at some positions.
func Pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// each visits all rows of some fields, in order.
func (s *Segment) each(fields []int, visit func(stretch) error) error {
	if s.Stream == nil {
		all, err := s.whole(fields)
		for ; err == nil && all.from < all.to; all.from, all.row = all.from+defaultBatch, all.row+defaultBatch {
			err = visit(stretch{arrays: all.arrays, from: all.from, to: min(all.from+defaultBatch, all.to), row: all.row})
		}
		return err
	}
	stream, err := s.Stream(fields, 0, s.Rows, defaultBatch, memory.DefaultAllocator)
	if err != nil {
		return err
	}
	defer stream.Close()
	for row := 0; ; {
		arrays, n, err := stream.Next()
		if n == 0 || err != nil {
			return err
		}
		err = visit(stretch{arrays: arrays, to: n, row: row})
		if release(arrays); err != nil {
			return err
		}
		row += n
	}
}

func (s *Segment) domain(field int) expr.Domain { return s.Summaries[field].Domain }

// Parallel runs work on 0 to n-1, on all cores. It gives the error of the least number that fails.
func Parallel(n int, work func(i int) error) error {
	var next atomic.Int64
	var group errgroup.Group
	errs := make([]error, n)
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if errs[i] = guarded(work, i); errs[i] != nil {
					next.Store(int64(n))
					return errs[i]
				}
			}
			return nil
		})
	}
	if group.Wait() != nil {
		for _, err := range errs {
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func guarded(work func(int) error, i int) (err error) {
	defer Recover(&err, "cannot read the rows")
	return work(i)
}

// Recover, when deferred, turns the panic that Arrow's code raises on damaged data into an error.
func Recover(err *error, what string) {
	switch r := recover().(type) {
	case nil:
	case error:
		*err = fmt.Errorf("%s: %w", what, r)
	default:
		*err = fmt.Errorf("%s: %v", what, r)
	}
}
