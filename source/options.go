package source

import (
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
	"github.com/sortless/sortless/source/internal/segment"
)

// Option states something about a table in memory or in files.
type Option func(*segment.Options)

// ClaimError reports rows that contradict an order, a key or a file's statistics. It has the
// Table's name, the Claim, and the one or two Rows that show it.
type ClaimError = segment.ClaimError

// Row is a row of a [ClaimError]: its File, its Number from 1, and its Values.
type Row = segment.Row

// Named gives the name by which errors call the table before any query does.
func Named(name string) Option {
	return func(o *segment.Options) { o.Name = name }
}

// OrderedBy declares that the rows are sorted by columns, as in "ts, sym desc nulls last". A table
// may have several orderings. With several files, each file has the order by itself.
func OrderedBy(text string) Option {
	ordering, err := sortprops.ParseOrdering(text)
	if err == nil {
		return OrderedByExpr(expr.Binder{}, ordering)
	}
	return func(o *segment.Options) {
		o.Orderings = append(o.Orderings, func([]*expr.Column) (sortprops.Ordering, error) { return nil, err })
	}
}

// OrderedByExpr is [OrderedBy] for immutable expressions, which refer to columns with [expr.Col].
// Queries recognize them if the binder has the catalog and the semantics that the queries have.
func OrderedByExpr(binder expr.Binder, ordering sortprops.Ordering) Option {
	return func(o *segment.Options) {
		o.Orderings = append(o.Orderings, func(columns []*expr.Column) (sortprops.Ordering, error) {
			return ordering.Bind(binder, columns)
		})
	}
}

// Key declares that columns, as in "host, ts", are never null and together unique in the table.
func Key(text string) Option {
	return func(o *segment.Options) { o.Keys = append(o.Keys, text) }
}
