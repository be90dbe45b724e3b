package sortprops

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

var (
	isTrue  = expr.DomainOfValue(column.BoolValue(true))
	isFalse = expr.DomainOfValue(column.BoolValue(false))
	isNull  = expr.DomainOfValue(column.Value{})
	notNull = expr.Domain{NotNull: true}
)

// narrowing records a term's domain before an assumption, so that it can be taken back.
type narrowing struct {
	term   *term
	before expr.Domain
}

// narrow assumes that t lies in d, and narrows t's arguments to match.
func (g *graph) narrow(t *term, d expr.Domain) {
	if _, literal := t.label.(*expr.Literal); literal || t.narrowing {
		return
	}
	known := *g.domain(t)
	d = known.Intersect(d)
	if d != known {
		g.epoch++
	}
	if d != t.stated {
		g.narrowed = append(g.narrowed, narrowing{t, t.stated})
		t.stated = d
	} else if len(t.forms) != 1 || t.forms[0].role() == expr.NoRole {
		return
	}
	t.narrowing = true
	for _, f := range t.forms {
		g.narrowArguments(f, d)
	}
	t.narrowing = false
}

// retract takes back the assumptions made since len(g.narrowed) was mark.
func (g *graph) retract(mark int) {
	for len(g.narrowed) > mark {
		last := g.narrowed[len(g.narrowed)-1]
		last.term.stated, g.narrowed = last.before, g.narrowed[:len(g.narrowed)-1]
		g.epoch++
	}
}

// narrowToAny assumes that at least one of n cases holds, and keeps what every case narrows. A term
// that some case leaves alone is dropped, because in that case's rows it may have no value at all.
func (g *graph) narrowToAny(n int, assume func(i int)) {
	var common []*term
	hulls := map[*term]expr.Domain{}
	for i := range n {
		mark := len(g.narrowed)
		assume(i)
		changed := map[*term]bool{}
		for _, change := range g.narrowed[mark:] {
			if i == 0 && !changed[change.term] {
				common, hulls[change.term] = append(common, change.term), change.term.stated
			}
			changed[change.term] = true
		}
		common = slices.DeleteFunc(common, func(t *term) bool { return !changed[t] })
		for _, t := range common {
			hulls[t] = hulls[t].Hull(t.stated)
		}
		if g.retract(mark); len(common) == 0 {
			return
		}
	}
	for _, t := range common {
		g.narrow(t, hulls[t])
	}
}

func (g *graph) narrowArguments(f *form, result expr.Domain) {
	if f.call == nil {
		g.narrow(f.args[0], result)
		return
	}
	nulls := g.properties(f).Nulls
	// A guarded argument may have no value in some rows, so its domain says nothing of them.
	if result.NotNull && nulls.Has(expr.NullInNullOut) && f.call.Overload().Guard == nil {
		for _, a := range f.args {
			g.narrow(a, notNull)
		}
	}
	value, single := result.Single()
	switch {
	case single && value.IsNull():
		if nullable := g.onlyNullable(f); nullable != nil && nulls.Has(expr.NoNewNulls) {
			g.narrow(nullable, isNull)
		}
	case f.role() == expr.NoRole || f.role() == expr.RoleCase:
		g.narrowToPreimage(f, result)
	case single:
		g.narrowByRole(f, value.Bool())
	}
}

func (g *graph) onlyNullable(f *form) (nullable *term) {
	for _, a := range f.args {
		if !g.domain(a).NotNull {
			if nullable != nil {
				return nil
			}
			nullable = a
		}
	}
	return nullable
}

func truth(holds bool) expr.Domain {
	if holds {
		return isTrue
	}
	return isFalse
}

func (g *graph) narrowByRole(f *form, holds bool) {
	switch role, args := f.role(), f.args; role {
	case expr.RoleAnd, expr.RoleOr:
		if holds != (role == expr.RoleAnd) {
			g.narrowToAny(len(args), func(i int) { g.narrow(args[i], truth(holds)) })
			return
		}
		for _, a := range args {
			g.narrow(a, truth(holds))
		}
	case expr.RoleNot:
		g.narrow(args[0], truth(!holds))
	case expr.RoleIsNull, expr.RoleIsNotNull:
		if holds == (role == expr.RoleIsNull) {
			g.narrow(args[0], isNull)
		} else {
			g.narrow(args[0], notNull)
		}
	case expr.RoleIn:
		candidates := expr.Domain{}
		if holds {
			candidates = isNull
			for _, a := range args[1:] {
				candidates = candidates.Hull(*g.domain(a))
			}
		}
		g.narrow(args[0], candidates.Intersect(notNull))
	case expr.RoleEqual, expr.RoleNotEqual, expr.RoleNotDistinct:
		if holds == (role != expr.RoleNotEqual) {
			g.narrow(args[0], *g.domain(args[1]))
			g.narrow(args[1], *g.domain(args[0]))
		} else if role != expr.RoleNotDistinct {
			g.narrowApart(args[0], args[1])
			g.narrowApart(args[1], args[0])
		}
	case expr.RoleLess, expr.RoleLessOrEqual, expr.RoleGreater, expr.RoleGreaterOrEqual:
		low, high := args[0], args[1]
		if holds == (role == expr.RoleGreater || role == expr.RoleGreaterOrEqual) {
			low, high = high, low
		}
		g.narrowBelow(low, high, holds == (role == expr.RoleLess || role == expr.RoleGreater))
	}
}

// narrowBelow assumes low < high, or low <= high.
func (g *graph) narrowBelow(low, high *term, strictly bool) {
	l, h := *g.domain(low), *g.domain(high)
	greatest := g.semantics.NaN == expr.NaNGreatest
	ceiling, floor := expr.Domain{NotNaN: greatest && (strictly || h.NotNaN)}, expr.Domain{}
	if h.NotNaN {
		if ceiling.Max = h.Max; strictly {
			ceiling.Max = neighbour(low.typ, h.Max, -1)
		}
	}
	if l.NotNaN || greatest {
		if floor.Min = l.Min; strictly {
			floor.Min = neighbour(low.typ, l.Min, 1)
		}
	}
	g.narrow(low, ceiling)
	g.narrow(high, floor)
}

// narrowApart assumes that t differs from other, which helps where other is one end of t's range.
func (g *graph) narrowApart(t, other *term) {
	v, single := g.domain(other).Single()
	switch d := g.domain(t); {
	case !single || v.IsNull():
	case v.IsNaN():
		g.narrow(t, expr.Domain{NotNaN: g.semantics.NaN != expr.NaNUnordered})
	case d.AtLeast(v):
		g.narrow(t, expr.Domain{Min: neighbour(t.typ, v, 1)})
	case d.AtMost(v):
		g.narrow(t, expr.Domain{Max: neighbour(t.typ, v, -1)})
	}
}
