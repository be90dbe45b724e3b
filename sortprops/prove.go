package sortprops

import (
	"slices"

	"github.com/sortless/sortless/expr"
)

// Proof is the answer to whether a required ordering follows from facts.
type Proof struct {
	Required Ordering
	// Satisfied is the number of leading keys that are proved.
	Satisfied int
	facts     *Facts
}

// Holds reports whether every key is proved.
func (p Proof) Holds() bool { return p.Satisfied == len(p.Required) }

// Prove finds how much of an ordering the rows are known to have.
func (f *Facts) Prove(required Ordering) Proof {
	return Proof{required, ask(f, func(w *walk) int { return w.prove(required) }), f}
}

func (w *walk) prove(required Ordering) int {
	for i, key := range required {
		t := w.term(key.Expr)
		if w.shapesOf(t)&shapeOf(key) == 0 {
			return i
		}
		if i+1 < len(required) {
			w.fix(t)
		}
	}
	return len(required)
}

// Meets reports whether the rows are known to be as a requirement asks.
func (f *Facts) Meets(r Requirement) bool {
	return r.IsZero() || ask(f, func(w *walk) bool {
		return len(w.runs(w.termsOf(r.Grouped))) == len(r.Grouped) && w.prove(r.Ordered) == len(r.Ordered)
	})
}

// ProveWithin gives the number of leading keys of an ordering that are proved among rows which are
// equal on the given expressions.
func (f *Facts) ProveWithin(given []expr.Expr, required Ordering) int {
	return ask(f, func(w *walk) int {
		w.fixAll(given)
		return w.prove(required)
	})
}

func (w *walk) fixAll(exprs []expr.Expr) {
	for _, e := range exprs {
		w.mark(w.term(e))
	}
	w.settle()
}

// Reduce drops each key that cannot break a tie: among rows that are equal on the given
// expressions and on the keys before it, it has one value.
func (f *Facts) Reduce(given []expr.Expr, o Ordering) Ordering {
	return ask(f, func(w *walk) Ordering {
		w.fixAll(given)
		needed := make(Ordering, 0, len(o))
		for _, key := range o {
			if t := w.term(key.Expr); !w.held(t) {
				needed = append(needed, key)
				w.fix(t)
			}
		}
		return needed
	})
}

// Determines reports whether rows that are equal on from are equal on all of to. With no from, it
// asks whether they are constant.
func (f *Facts) Determines(from []expr.Expr, to ...expr.Expr) bool {
	return ask(f, func(w *walk) bool {
		w.fixAll(from)
		return !slices.ContainsFunc(to, func(e expr.Expr) bool { return !w.held(w.term(e)) })
	})
}

// Unique reports whether no two rows are equal on all the expressions. With none, it asks whether
// there is at most one row.
func (f *Facts) Unique(exprs ...expr.Expr) bool {
	return len(f.Keys()) > 0 && ask(f, func(w *walk) bool {
		w.fixAll(exprs)
		return w.unique
	})
}

// Domain bounds the values of e, in rows where it does not fail.
func (f *Facts) Domain(e expr.Expr) expr.Domain {
	return ask(f, func(w *walk) expr.Domain { return *w.domain(w.term(e)) })
}

// CannotFail reports whether e can be evaluated on every row without an error.
func (f *Facts) CannotFail(e expr.Expr) bool {
	return expr.Analyze(e, func(c *expr.Column) expr.Domain { return f.Domain(c) }).CannotFail
}
