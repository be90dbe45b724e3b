package exec

import (
	"maps"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// demand is what the reader of a node wants of it. The zero value is every column, in batches of at
// most the batch size.
type demand struct {
	// columns, if not nil, are those that are read. The others may hold anything, and are cheapest as
	// constant nulls.
	columns map[*expr.Column]bool
	// whole allows batches of any size, because nothing is computed from them.
	whole bool
	// firstOf, if not nil, are keys on which equal rows are adjacent, and says that any row but the first
	// of such a run may be left out. It holds for one node, which must not hand it on to its input.
	firstOf []expr.Expr
}

// only demands the columns that the expressions mention.
func only(exprs ...expr.Expr) demand {
	return demand{columns: map[*expr.Column]bool{}}.with(exprs...)
}

// with adds the columns that the expressions mention, to compute those expressions. Nil ones are skipped.
func (d demand) with(exprs ...expr.Expr) demand {
	more := demand{columns: maps.Clone(d.columns)}
	for _, e := range exprs {
		if e != nil && more.columns != nil {
			expr.EachColumn(e, func(c *expr.Column) { more.columns[c] = true })
		}
	}
	return more
}

// firstOfRuns wants only the first row of each run of equal keys, of an input that can save work by that.
func (d demand) firstOfRuns(input plan.Node, keys []expr.Expr) demand {
	d = d.with(keys...)
	if op := input.Op(); (op == "Sort" || op == "Merge") && len(keys) > 0 &&
		!slices.ContainsFunc(keys, func(key expr.Expr) bool { return expr.VolatilityOf(key) == expr.Volatile }) {
		d.firstOf = keys
	}
	return d
}

func (d demand) reads(c *expr.Column) bool { return d.columns == nil || d.columns[c] }

// marks tells, for each of the columns, whether it is read.
func (d demand) marks(columns []*expr.Column) []bool {
	read := make([]bool, len(columns))
	for i, c := range columns {
		read[i] = d.reads(c)
	}
	return read
}

// takeRows makes out the given rows of in, which ascend without repeats. Columns that are not read
// become nulls, and rows without gaps are not copied.
func takeRows(out, in *column.Batch, rows []int32, read []bool) {
	n := len(rows)
	if n > 0 && int(rows[n-1]-rows[0]) == n-1 {
		out.View(in, int(rows[0]), int(rows[0])+n)
		return
	}
	for i, v := range out.Columns {
		if read[i] && n > 0 {
			v.Take(in.Columns[i], rows)
		} else {
			v.Fill(column.Value{}, n)
		}
	}
	out.Len = n
}

// A narrowing is some of the columns of a batch.
type narrowing struct {
	columns []*expr.Column
	places  []int
}

// narrow picks those of the columns that are read.
func (d demand) narrow(columns []*expr.Column) (n narrowing) {
	for i, c := range columns {
		if d.reads(c) {
			n.columns, n.places = append(n.columns, c), append(n.places, i)
		}
	}
	return n
}

// pick makes out share the picked vectors of in.
func (n narrowing) pick(out, in *column.Batch) {
	out.Columns, out.Len = out.Columns[:0], in.Len
	for _, place := range n.places {
		out.Columns = append(out.Columns, in.Columns[place])
	}
}

// sized gives n elements with arbitrary contents, in the memory of s if that is large enough.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
