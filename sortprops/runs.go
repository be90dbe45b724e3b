package sortprops

import (
	"slices"

	"github.com/sortless/sortless/expr"
)

// Runs gives the positions of as many of the expressions as it can, such that rows which are equal
// on all of those are adjacent. The sequence of the expressions does not matter, nor does any
// direction; the positions come in the sequence in which they were proved.
func (f *Facts) Runs(exprs []expr.Expr) []int {
	return ask(f, func(w *walk) []int { return w.runs(w.termsOf(exprs)) })
}

// runs leaves the terms that it returns fixed.
func (w *walk) runs(terms []*term) []int {
	var found []int
	taken := make([]bool, len(terms))
	take := func(i int) {
		found, taken[i] = append(found, i), true
		w.fix(terms[i])
	}
	for before := -1; before < len(found) && len(found) < len(terms); {
		before = len(found)
		for i, t := range terms {
			if !taken[i] && w.adjacent(t, 0) {
				take(i)
			}
		}
		if before == len(found) {
			for _, i := range w.matchGrouping(terms, taken) {
				take(i)
			}
		}
	}
	return found
}

// adjacent reports whether equal values of t are adjacent among rows that tie: t is ordered, or a
// one-to-one function of such a term.
func (w *walk) adjacent(t *term, depth int) bool {
	if w.shapesOf(t) != 0 {
		return true
	}
	if w.budget--; w.budget < 0 || depth > len(w.forms) {
		return false
	}
	return slices.ContainsFunc(t.forms, func(f *form) bool {
		if f.call == nil {
			return false
		}
		count, i := w.varying(f)
		return count == 1 && w.oneToOne(f, i) && w.congruent(f, i) && w.adjacent(f.args[i], depth+1)
	})
}

// matchGrouping finds terms that split the rows exactly as a known grouping or key does.
func (w *walk) matchGrouping(terms []*term, taken []bool) []int {
	for _, grouping := range slices.Concat(w.groupings, w.keys) {
		start := w.save()
		w.fixAll(grouping)
		var determined []int
		for i, t := range terms {
			if !taken[i] && w.held(t) {
				determined = append(determined, i)
			}
		}
		w.restore(start)
		for _, i := range determined {
			w.fix(terms[i])
		}
		same := w.complete(&prefix{terms: w.termsOf(grouping)})
		if w.restore(start); same && len(determined) > 0 {
			return determined
		}
	}
	return nil
}
