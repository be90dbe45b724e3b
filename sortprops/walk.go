package sortprops

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// budget bounds the derivations tried for one question. Past it, nothing more is proved.
const budget = 4_000_000

// walk is the state of a proof. It looks at any rows that tie on the terms fixed so far, and knows
// what is held still among them and which keys of the known orderings come next.
type walk struct {
	*graph
	budget int
	cases  int // derived since the outermost CASE began
	// step names the present set of fixed terms; answers are cached under it.
	step, steps int
	headsStep   int
	headsRound  int

	known        []knownOrdering
	uniqueKeys   []prefix
	dependencies []dependency
	unique       bool // there is only one such row

	fixed    []*term
	grains   []grained
	open     []*form // of fixed terms; they may fix their arguments once more is known
	advanced []advance
}

// walkState is the part of a term that belongs to the walk.
type walkState struct {
	isFixed   bool
	hold      hold
	holdStep  int
	shapes    shapes
	deriving  bool // its shapes are being derived, under this step or an earlier one
	shapeStep int
	head      shapes // as the next key of a known ordering
	headRound int
	headOf    *knownOrdering
}

// prefix is a list of terms, of which the first next are known to be held.
type prefix struct {
	terms []*term
	next  int
}

type knownOrdering struct {
	prefix
	given prefix
	keys  Ordering
}

type dependency struct {
	from, to prefix
}

type advance struct {
	prefix *prefix
	before int
}

// grained says that the rows lie in one cell of a grain of a term.
type grained struct {
	term  *term
	grain expr.Grain
}

// hold is how still a term is among rows that tie.
type hold uint8

const (
	varies hold = iota
	equal
	identical
)

type checkpoint struct {
	step, fixed, grains, open, advanced, narrowed int
	unique                                        bool
}

func (w *walk) start(g *graph) {
	*w = walk{graph: g, budget: budget, step: 1, steps: 1}
	for _, o := range g.orderings {
		w.known = append(w.known, knownOrdering{prefix: prefix{terms: g.termsOf(o.Exprs())}, keys: o})
	}
	for _, r := range g.inner {
		w.known = append(w.known, knownOrdering{prefix{terms: g.termsOf(r.Ordered.Exprs())}, prefix{terms: g.termsOf(r.Grouped)}, r.Ordered})
	}
	for _, key := range g.keys {
		w.uniqueKeys = append(w.uniqueKeys, prefix{terms: g.termsOf(key)})
	}
	for _, d := range g.statements.dependencies {
		w.dependencies = append(w.dependencies, dependency{prefix{terms: g.termsOf(d[0])}, prefix{terms: g.termsOf(d[1])}})
	}
	for _, e := range g.constants {
		w.mark(g.term(e))
	}
	// A coarse function with one value narrows its source, as a fixed key does: year(d) = 2024.
	for _, f := range slices.Clip(g.forms) {
		if _, single := f.result.stated.Single(); single {
			w.mark(f.result)
		}
	}
	w.settle()
}

func (w *walk) save() checkpoint {
	return checkpoint{w.step, len(w.fixed), len(w.grains), len(w.open), len(w.advanced), len(w.narrowed), w.unique}
}

func (w *walk) restore(c checkpoint) {
	for _, t := range w.fixed[c.fixed:] {
		t.isFixed = false
	}
	for _, a := range slices.Backward(w.advanced[c.advanced:]) {
		a.prefix.next = a.before
	}
	w.retract(c.narrowed)
	w.fixed, w.grains, w.open, w.advanced = w.fixed[:c.fixed], w.grains[:c.grains], w.open[:c.open], w.advanced[:c.advanced]
	w.step, w.unique = c.step, c.unique
}

func (w *walk) nextStep() {
	w.steps++
	w.step = w.steps
}

// complete moves past the held terms of p, and reports whether that is all of them.
func (w *walk) complete(p *prefix) bool {
	next := p.next
	for next < len(p.terms) && w.held(p.terms[next]) {
		next++
	}
	if next != p.next {
		w.advanced = append(w.advanced, advance{p, p.next})
		p.next = next
	}
	return next == len(p.terms)
}

func (w *walk) held(t *term) bool { return w.holdOf(t) != varies }

func (w *walk) holdOf(t *term) hold {
	if t.constant || w.unique {
		return identical
	}
	if t.holdStep == w.step {
		return t.hold
	}
	t.holdStep, t.hold = w.step, varies
	d := w.domain(t)
	if t.single || t.isFixed {
		t.hold = equal
	}
	for _, f := range t.forms {
		if t.hold == varies || t.hold == equal && !w.semantics.EqualMeansIdentical(t.typ) {
			t.hold = max(t.hold, w.holdOfForm(f))
		}
	}
	if t.hold == equal && w.tiesAreIdentical(t, d) {
		t.hold = identical
	}
	return t.hold
}

func (w *walk) tiesAreIdentical(t *term, d *expr.Domain) bool {
	if column.KindOf(t.typ).IsFloat() {
		return d.NotNaN && !d.Contains(column.FloatValue(0))
	}
	return w.semantics.EqualMeansIdentical(t.typ)
}

func (w *walk) holdOfForm(f *form) hold {
	if f.volatile() {
		return varies
	}
	result := identical
	if f.call == nil {
		result = equal
	}
	for i, a := range f.args {
		switch h := w.holdOf(a); {
		case h == identical:
		case h == equal && w.congruent(f, i), w.ignored(f, i):
			result = equal
		default:
			return varies
		}
	}
	return result
}

// congruent reports whether equal values of an argument give equal results.
func (w *walk) congruent(f *form, i int) bool {
	p := w.properties(f)
	return p.Congruent || p.Direction(i) != expr.Unordered || w.tiesAreIdentical(f.args[i], w.domain(f.args[i]))
}

// ignored reports whether the result is the same for every value of an argument.
func (w *walk) ignored(f *form, i int) bool {
	d := w.domain(f.args[i])
	return d.NotNull && d.NotNaN && w.properties(f).Direction(i) == expr.Flat
}

// varying counts the arguments that are not held, and gives the last. It counts none if a held
// argument could still move the result, because then no law of the call applies.
func (w *walk) varying(f *form) (count, last int) {
	for i, a := range f.args {
		switch w.holdOf(a) {
		case varies:
			count, last = count+1, i
		case equal:
			if !w.congruent(f, i) {
				return 0, 0
			}
		}
	}
	return count, last
}
