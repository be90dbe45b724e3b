package sortprops

import (
	"slices"

	"github.com/sortless/sortless/expr"
)

// piece is what is known of a CASE result on the rows that take its branch.
type piece struct {
	shapes shapes
	domain expr.Domain
}

// mostNestedCases bounds the derivations of CASEs below one CASE. Each branch derives its inputs
// anew, so a chain of them costs exponential time.
const mostNestedCases = 128

// caseShapes proves a CASE whose branches are taken one after another, each in order by itself,
// with ranges that do not overlap.
func (w *walk) caseShapes(f *form) shapes {
	if w.cases++; w.cases == 1 {
		defer func() { w.cases = 0 }()
	} else if w.cases > mostNestedCases {
		return 0
	}
	defer w.restore(w.save())
	var pieces []piece
	addPiece := func(result *term) {
		w.nextStep()
		pieces = append(pieces, piece{w.shapesOf(result), *w.domain(result)})
	}
	forwards, backwards := true, true
	for i := 0; i+1 < len(f.args); i += 2 {
		condition := f.args[i]
		w.nextStep()
		s := w.shapesOf(condition)
		// A null condition is not true, so it belongs beside false.
		forwards, backwards = forwards && s&descNullsLast != 0, backwards && s&ascNullsFirst != 0
		if !forwards && !backwards {
			return 0
		}
		before := w.save()
		if w.narrow(condition, isTrue); !w.domain(condition).Empty() {
			addPiece(f.args[i+1])
		}
		w.restore(before)
		if w.domain(condition).NotNull {
			w.narrow(condition, isFalse)
		} else {
			w.narrowToAny(2, func(i int) { w.narrow(condition, [...]expr.Domain{isFalse, isNull}[i]) })
		}
	}
	addPiece(f.args[len(f.args)-1])
	var out shapes
	if forwards {
		out = joined(pieces)
	}
	if backwards {
		slices.Reverse(pieces)
		out |= joined(pieces)
	}
	return out
}

// joined gives the shapes of pieces that follow one another.
func joined(pieces []piece) shapes {
	out, before := anyShape, expr.Domain{NotNull: true, NotNaN: true, NoOrdinary: true}
	for _, p := range pieces {
		d := p.domain
		if out &= p.shapes; !d.NotNaN {
			return 0
		}
		if !before.NotNull && !d.NoOrdinary {
			out &^= nullsLast
		}
		if !before.NoOrdinary && !d.NotNull {
			out &^= nullsFirst
		}
		if !before.NoOrdinary && !d.NoOrdinary {
			if before.Max.IsNull() || !d.AtLeast(before.Max) {
				out &^= ascending
			}
			if before.Min.IsNull() || !d.AtMost(before.Min) {
				out &^= descending
			}
		}
		before = before.Hull(d)
	}
	return out
}
