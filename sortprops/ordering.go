package sortprops

import (
	"github.com/sortless/sortless/expr"
)

// Key is one key of an ordering. [Asc] and [Desc] give SQL's default place for nulls.
type Key struct {
	Expr       expr.Expr
	Descending bool
	NullsFirst bool
}

// Asc orders by e ascending, nulls last.
func Asc(e expr.Expr) Key { return Key{Expr: e} }

// Desc orders by e descending, nulls first.
func Desc(e expr.Expr) Key { return Key{Expr: e, Descending: true, NullsFirst: true} }

// On gives the same direction and place for nulls on another expression.
func (k Key) On(e expr.Expr) Key { return Key{e, k.Descending, k.NullsFirst} }

// Reverse gives the key that rows have when they are read backwards.
func (k Key) Reverse() Key { return Key{k.Expr, !k.Descending, !k.NullsFirst} }

// String writes the key as SQL, without what is the default.
func (k Key) String() string {
	text := k.Expr.String()
	if k.Descending {
		text += " DESC"
	}
	switch {
	case k.NullsFirst == k.Descending:
		return text
	case k.NullsFirst:
		return text + " NULLS FIRST"
	}
	return text + " NULLS LAST"
}

// Ordering is a lexicographic order: each key orders the rows that tie on all before it.
type Ordering []Key

func (o Ordering) String() string { return expr.Join(o) }

// Reverse gives the ordering that rows have when they are read backwards.
func (o Ordering) Reverse() Ordering {
	reversed := make(Ordering, len(o))
	for i, k := range o {
		reversed[i] = k.Reverse()
	}
	return reversed
}

// Exprs lists the keys' expressions.
func (o Ordering) Exprs() []expr.Expr {
	exprs := make([]expr.Expr, len(o))
	for i, k := range o {
		exprs[i] = k.Expr
	}
	return exprs
}

// Map gives the ordering with f applied to each key's expression.
func (o Ordering) Map(f func(expr.Expr) expr.Expr) Ordering {
	mapped := make(Ordering, len(o))
	for i, k := range o {
		mapped[i] = k.On(f(k.Expr))
	}
	return mapped
}

// Bind resolves the names in the keys.
func (o Ordering) Bind(binder expr.Binder, columns []*expr.Column) (Ordering, error) {
	bound := make(Ordering, len(o))
	for i, k := range o {
		e, err := binder.Bind(k.Expr, columns)
		if err != nil {
			return nil, err
		}
		bound[i] = k.On(e)
	}
	return bound, nil
}

// Ascending orders by each expression in turn.
func Ascending[E expr.Expr](exprs ...E) Ordering {
	o := make(Ordering, len(exprs))
	for i, e := range exprs {
		o[i] = Asc(e)
	}
	return o
}

// Requirement is what an operator needs of the sequence of its input. The zero value needs nothing.
type Requirement struct {
	// Grouped says that rows which are equal on all of these are adjacent.
	Grouped []expr.Expr
	// Ordered holds within each such group, or over all rows if Grouped is empty.
	Ordered Ordering
}

// IsZero reports whether any sequence will do.
func (r Requirement) IsZero() bool { return len(r.Grouped) == 0 && len(r.Ordered) == 0 }

// Ordering gives one ordering that meets the requirement.
func (r Requirement) Ordering() Ordering { return append(Ascending(r.Grouped...), r.Ordered...) }

func (r Requirement) String() string {
	switch {
	case len(r.Grouped) == 0:
		return "ordered by " + r.Ordered.String()
	case len(r.Ordered) == 0:
		return "grouped by " + expr.Join(r.Grouped)
	}
	return "grouped by " + expr.Join(r.Grouped) + ", then ordered by " + r.Ordered.String()
}
