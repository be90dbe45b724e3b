package sortprops

import (
	"slices"

	"github.com/sortless/sortless/expr"
)

// mostStarts bounds the orderings that [Facts.OrderingsOf] follows past their first key.
const mostStarts = 16

// OrderingsOf finds orderings that the rows have on the given expressions: from each that is in
// order by itself, as long a one as it can. Each is written with labels[i] in place of exprs[i].
func (f *Facts) OrderingsOf(exprs, labels []expr.Expr) []Ordering {
	if s := f.stated(); len(s.orderings)+len(s.inner) == 0 {
		return nil
	}
	return ask(f, func(w *walk) []Ordering {
		var found []Ordering
		terms, start := w.termsOf(exprs), w.save()
		for first, t := range terms {
			s := w.shapesOf(t)
			if s == 0 || w.held(t) {
				continue
			}
			o := Ordering{s.key(labels[first])}
			if len(found) < mostStarts {
				o = w.extend(o, first, terms, labels)
				w.restore(start)
			}
			found = append(found, o)
		}
		return found
	})
}

// extend appends keys while it can. A held key is appended too, since a reader of the labels
// cannot tell that it is held.
func (w *walk) extend(o Ordering, first int, terms []*term, labels []expr.Expr) Ordering {
	taken := make([]bool, len(terms))
	taken[first] = true
	w.fix(terms[first])
	for before := 0; before < len(o); {
		before = len(o)
		for i, t := range terms {
			if taken[i] {
				continue
			}
			if s := w.shapesOf(t); s != 0 {
				o, taken[i] = append(o, s.key(labels[i])), true
				w.fix(t)
			}
		}
	}
	return o
}

// ValuesOf restates, of new identities, what is known of each expression's values: its domain,
// whether it is constant, and which others it equals.
func (f *Facts) ValuesOf(exprs []expr.Expr, columns []*expr.Column) *Facts {
	return ask(f, func(w *walk) *Facts {
		s := statements{semantics: w.semantics}
		domains, first := make(map[*expr.Column]expr.Domain, len(exprs)), make(map[*term]*expr.Column, len(exprs))
		for i, t := range w.termsOf(exprs) {
			domains[columns[i]] = *w.domain(t)
			if twin, ok := first[t]; ok && !t.constant {
				s.equalities = append(s.equalities, [2]expr.Expr{twin, columns[i]})
			} else if first[t] = columns[i]; w.held(t) {
				s.constants = append(s.constants, columns[i])
			}
		}
		s.domains = append(s.domains, domains)
		return &Facts{statements: s}
	})
}

// Leading gives an ordering that the rows have on all the expressions, in some sequence.
func (f *Facts) Leading(exprs []expr.Expr) (Ordering, bool) {
	if f.Determines(nil, exprs...) {
		return Ascending(exprs...), true
	}
	found := f.OrderingsOf(exprs, exprs)
	i := slices.IndexFunc(found, func(o Ordering) bool { return len(o) == len(exprs) })
	if i < 0 {
		return nil, false
	}
	return found[i], true
}
