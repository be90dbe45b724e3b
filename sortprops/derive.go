package sortprops

import "github.com/sortless/sortless/expr"

// shapes is the set of ways in which a term is in order: a direction with a place for nulls.
type shapes uint8

const (
	ascNullsLast shapes = 1 << iota
	ascNullsFirst
	descNullsLast
	descNullsFirst

	ascending  = ascNullsLast | ascNullsFirst
	descending = descNullsLast | descNullsFirst
	nullsLast  = ascNullsLast | descNullsLast
	nullsFirst = ascNullsFirst | descNullsFirst
	anyShape   = ascending | descending
)

func shapeOf(k Key) shapes {
	s := ascNullsLast
	if k.NullsFirst {
		s <<= 1
	}
	if k.Descending {
		s <<= 2
	}
	return s
}

// key gives one of the shapes, SQL's default for its direction if it can.
func (s shapes) key(e expr.Expr) Key {
	if s&ascending != 0 {
		return Key{Expr: e, NullsFirst: s&ascNullsLast == 0}
	}
	return Key{Expr: e, Descending: true, NullsFirst: s&descNullsFirst != 0}
}

// flipped reverses the values and leaves the nulls at their end.
func (s shapes) flipped() shapes { return s>>2 | s&ascending<<2 }

// anyNulls adds the other place for nulls, for a term that has none.
func (s shapes) anyNulls() shapes { return s | s&nullsLast<<1 | s&nullsFirst>>1 }

// shapesOf derives how t is ordered among rows that tie.
func (w *walk) shapesOf(t *term) shapes {
	if w.held(t) {
		return anyShape
	}
	if t.shapeStep == w.step {
		return t.shapes
	}
	if w.budget--; w.budget < 0 {
		return 0
	}
	// A cycle of equalities that comes back to t sees only that it is a known key.
	s := w.headShapes(t)
	if t.deriving {
		return s
	}
	t.deriving = true
	for _, f := range t.forms {
		s |= w.formShapes(f)
	}
	t.deriving = false
	if d := w.domain(t); d.NotNull {
		s = s.anyNulls()
	} else if d.NotNaN && d.AtLeast(d.Max) && !d.Max.IsNull() {
		s |= s.flipped()
	}
	t.shapeStep, t.shapes = w.step, s
	return s
}

func (w *walk) headShapes(t *term) shapes {
	if w.headsStep != w.step {
		w.headsStep, w.headsRound = w.step, w.headsRound+1
		for i := range w.known {
			if o := &w.known[i]; w.complete(&o.given) && !w.complete(&o.prefix) {
				w.markHead(o.terms[o.next], shapeOf(o.keys[o.next]), o)
			}
		}
	}
	if t.headRound != w.headsRound {
		return 0
	}
	return t.head
}

// markHead notes that t is the next key of a known ordering, and so is the argument of a call that
// can be undone.
func (w *walk) markHead(t *term, s shapes, o *knownOrdering) {
	if t.headRound != w.headsRound {
		t.headRound, t.head, t.headOf = w.headsRound, 0, o
	}
	if t.head|s == t.head {
		return
	}
	t.head |= s
	for _, f := range t.forms {
		if count, i := w.varying(f); count == 1 && w.oneToOne(f, i) {
			if w.domain(f.args[i]).NotNull || w.properties(f).Nulls.Has(expr.NullInNullOut) {
				w.markHead(f.args[i], w.through(s, w.properties(f).Direction(i), f.args[i]), o)
			}
		}
	}
}

// through gives the shapes on the other side of a call that moves in a direction with an argument.
func (w *walk) through(s shapes, direction expr.Direction, argument *term) (out shapes) {
	noNaN := w.domain(argument).NotNaN
	if direction&expr.Increasing != 0 && (noNaN || w.semantics.NaN != expr.NaNUnordered) {
		out = s
	}
	if direction&expr.Decreasing != 0 && noNaN {
		out |= s.flipped()
	}
	return out
}

func (w *walk) formShapes(f *form) shapes {
	if f.volatile() {
		return 0
	}
	s := w.monotoneShapes(f)
	if s != 0 || f.deriving {
		return s
	}
	// These take steps of their own, so the cache would not stop a cycle of equalities.
	f.deriving = true
	if w.properties(f).PreservesLexOrdering {
		s = w.lexShapes(f)
	}
	if s == 0 && f.role() == expr.RoleCase {
		s = w.caseShapes(f)
	}
	f.deriving = false
	return s
}

// direction is how f moves with a varying argument among rows that tie.
func (w *walk) direction(f *form, i int) expr.Direction {
	p := w.properties(f)
	if p.Cycle.Kind != expr.NoGrain && w.confined(f.args[i], p.Cycle) {
		return p.Direction(i) | expr.Increasing
	}
	return p.Direction(i)
}

// monotoneShapes gives the shapes in which every varying argument pushes the result.
func (w *walk) monotoneShapes(f *form) shapes {
	if count, _ := w.varying(f); count == 0 {
		return 0
	}
	out := anyShape
	for i, a := range f.args {
		if out == 0 || w.held(a) || w.ignored(f, i) {
			continue
		}
		direction := w.direction(f, i)
		if direction == expr.Unordered {
			return 0
		}
		out &= w.placeNulls(f, i, w.through(w.shapesOf(a), direction, a))
	}
	return out
}

// placeNulls gives the result's shapes, where s has the result's direction and the place of the
// argument's nulls.
func (w *walk) placeNulls(f *form, i int, s shapes) shapes {
	switch p := w.properties(f); {
	case w.domain(f.args[i]).NotNull:
		return s.anyNulls()
	case p.Nulls.Has(expr.NullInNullOut):
		return s
	case p.Landing(i) == expr.LandsHigh, p.Landing(i) == expr.LandsAbove:
		return (s & (ascNullsLast | descNullsFirst)).anyNulls()
	case p.Landing(i) == expr.LandsLow, p.Landing(i) == expr.LandsBelow:
		return (s & (ascNullsFirst | descNullsLast)).anyNulls()
	}
	return 0
}

// lexShapes derives the arguments from left to right, fixing each in turn. Only the first that
// varies may be null: rows (0, null), (1, 0) are in order, and null, 10 is not.
func (w *walk) lexShapes(f *form) shapes {
	if count, _ := w.varying(f); count < 2 {
		return 0
	}
	defer w.restore(w.save())
	out, first := anyShape, true
	for i, a := range f.args {
		d := w.domain(a)
		if !d.NotNull && !(first && w.properties(f).Nulls.Has(expr.NullInNullOut)) || !w.congruent(f, i) {
			return 0
		}
		if w.held(a) {
			continue
		}
		if out &= w.through(w.shapesOf(a), expr.Increasing, a); out == 0 {
			return 0
		}
		first = false
		w.fix(a)
	}
	return out
}
