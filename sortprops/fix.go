package sortprops

import "github.com/sortless/sortless/expr"

// fix goes on to the rows that also tie on t, and draws every conclusion about what else is held.
func (w *walk) fix(t *term) {
	w.mark(t)
	w.settle()
}

// mark fixes t and the arguments that it determines.
func (w *walk) mark(t *term) {
	if t.isFixed || t.constant || w.unique {
		return
	}
	t.isFixed, w.fixed = true, append(w.fixed, t)
	w.nextStep()
	for _, f := range t.forms {
		if w.markArguments(f) {
			w.open = append(w.open, f)
		}
	}
}

func (w *walk) settle() {
	for before := 0; before != w.step && !w.unique; {
		before = w.step
		for i := 0; i < len(w.open); i++ {
			w.markArguments(w.open[i])
		}
		for i := range w.dependencies {
			if d := &w.dependencies[i]; w.complete(&d.from) && !w.complete(&d.to) {
				for _, t := range d.to.terms {
					w.mark(t)
				}
			}
		}
		for i := range w.uniqueKeys {
			if !w.unique && w.complete(&w.uniqueKeys[i]) {
				w.unique = true
				w.nextStep()
			}
		}
	}
}

// markArguments fixes the arguments that a fixed result determines, and reports whether more could
// follow once other terms are fixed.
func (w *walk) markArguments(f *form) (open bool) {
	// Asking whether a sole argument is held would walk a chain of calls once for each link.
	count, last := 1, f.sole()
	if last < 0 {
		count, last = w.varying(f)
	}
	p := w.properties(f)
	switch {
	case count == 0:
		return false
	case count == 1 && w.oneToOne(f, last):
		w.mark(f.args[last])
		return false
	case count == 1:
		return w.markGrain(f.args[last], p)
	case !w.neverNull(f, -1) || !p.Result.NotNull && !w.domain(f.result).NotNull:
		return true
	}
	// Arguments that all push the result one way cannot offset each other.
	together := p.Injective || w.monotoneShapes(f) != 0
	for i, a := range f.args {
		if together && p.OneToOne(i) {
			w.mark(a)
		}
	}
	return true
}

// oneToOne reports whether the result determines an argument, null counting as a value, while the
// others are held.
func (w *walk) oneToOne(f *form, i int) bool {
	p := w.properties(f)
	if !p.OneToOne(i) || !w.neverNull(f, i) || !p.Nulls.Has(expr.NoNewNulls) && !w.domain(f.result).NotNull {
		return false
	}
	landing := p.Landing(i)
	return w.domain(f.args[i]).NotNull || p.Nulls.Has(expr.NullInNullOut) || landing == expr.LandsBelow || landing == expr.LandsAbove
}

// neverNull reports whether no argument but one can be null.
func (w *walk) neverNull(f *form, except int) bool {
	for i, a := range f.args {
		if i != except && !w.domain(a).NotNull {
			return false
		}
	}
	return true
}

// markGrain confines source to one cell of a fixed call's bucket, and reports whether that has to
// wait for the call's cycle.
func (w *walk) markGrain(source *term, p *expr.Properties) (open bool) {
	switch {
	case p.Bucket.Kind == expr.NoGrain || !p.Nulls.Has(expr.NullsPropagate) || w.confined(source, p.Bucket):
	case p.Cycle.Kind != expr.NoGrain && !w.confined(source, p.Cycle):
		return true
	case p.Bucket.IsUnit():
		w.mark(source)
	default:
		w.grains = append(w.grains, grained{source, p.Bucket})
		w.nextStep()
	}
	return false
}

// confined reports whether the values of t lie in one cell of a grain.
func (w *walk) confined(t *term, grain expr.Grain) bool {
	for _, g := range w.grains {
		if g.term == t && g.grain.Refines(grain) {
			return true
		}
	}
	return false
}
