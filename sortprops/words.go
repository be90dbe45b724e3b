package sortprops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sortless/sortless/expr"
)

// mostSteps bounds the calls that are spelled out for one key.
const mostSteps = 12

// Derivation gives the steps that prove the satisfied keys, in words.
func (p Proof) Derivation() []string {
	return ask(p.facts, func(w *walk) []string {
		n := narrator{walk: w}
		for _, key := range p.Required[:p.Satisfied] {
			n.key(key.Expr)
		}
		return n.lines
	})
}

// Missing names the first fact that the proof lacks, and what would supply it. It is empty if the
// proof holds.
func (p Proof) Missing() string {
	if p.Holds() {
		return ""
	}
	return ask(p.facts, func(w *walk) string {
		before, key := p.Required[:p.Satisfied].Exprs(), p.Required[p.Satisfied]
		w.fixAll(before)
		n := narrator{walk: w, given: before}
		t := w.term(key.Expr)
		if s := w.shapesOf(t); s != 0 {
			return fmt.Sprintf("%sthe rows are ordered by %s, not by %s", n.among(), s.key(key.Expr), key)
		}
		return n.lack(t, key.Expr, 0)
	})
}

// ExplainRuns gives the steps that prove rows adjacent if they are equal on the expressions, which
// are in the sequence that [Facts.Runs] found.
func (f *Facts) ExplainRuns(exprs []expr.Expr) []string {
	return ask(f, func(w *walk) []string {
		n := narrator{walk: w}
		for _, e := range exprs {
			n.key(e)
		}
		return n.lines
	})
}

type narrator struct {
	*walk
	given []expr.Expr
	lines []string
	told  []*term
}

func (n *narrator) say(format string, a ...any) {
	n.lines = append(n.lines, fmt.Sprintf(format, a...))
}

func (n *narrator) among() string {
	switch count := len(n.given); {
	case count == 0:
		return ""
	case count > 4:
		return fmt.Sprintf("among rows equal on the %d keys up to %s, ", count, n.given[count-1])
	}
	return fmt.Sprintf("among rows equal on %s, ", expr.Join(n.given))
}

// name writes an expression, with its definition if it is a computed column.
func name(t *term, e expr.Expr) string {
	if _, column := e.(*expr.Column); column && t.label.String() != e.String() {
		return fmt.Sprintf("%s (= %s)", e, t.label)
	}
	return e.String()
}

func argument(f *form, i int) expr.Expr {
	if f.call == nil {
		return f.args[i].label
	}
	return f.call.Arguments()[i]
}

func (n *narrator) key(e expr.Expr) {
	t := n.term(e)
	n.told = nil
	switch {
	case n.unique && len(n.given) == 0:
		n.say("there is at most one row")
	case n.unique:
		n.say("%s cannot matter: no two rows are equal on %s", e, expr.Join(n.given))
	case n.held(t):
		n.say("%s%s has one value", n.among(), name(t, e))
	case n.shapesOf(t) != 0:
		n.order(t, e)
	case n.adjacent(t, 0):
		n.say("%s%s is a one-to-one function of an ordered value, so its equal values are adjacent", n.among(), name(t, e))
	default:
		n.say("%s is part of a known grouping or unique key", name(t, e))
	}
	n.fix(t)
	n.given = append(n.given, e)
}

// order tells why t is ordered, from the known keys upward.
func (n *narrator) order(t *term, e expr.Expr) {
	if slices.Contains(n.told, t) || len(n.told) > mostSteps {
		return
	}
	if n.told = append(n.told, t); len(n.told) > mostSteps {
		n.say("(%s is ordered by further steps of the same kinds)", e)
		return
	}
	result := n.shapesOf(t).key(e)
	if n.headShapes(t) != 0 {
		o := t.headOf
		if head := o.keys[o.next].Expr; o.terms[o.next] != t {
			n.say("%sthe known order [%s] goes on with %s, which is strictly monotonic in %s: ordered by %s", n.among(), o.keys, head, e, result)
		} else {
			n.say("%s%s is key %d of the known order [%s]", n.among(), name(t, e), o.next+1, o.keys)
		}
		return
	}
	for _, f := range t.forms {
		if n.formShapes(f) != 0 {
			n.form(f, result)
			return
		}
	}
}

func (n *narrator) form(f *form, result Key) {
	monotone := n.monotoneShapes(f) != 0
	defer n.restore(n.save())
	given := n.given
	defer func() { n.given = given }()
	var laws []string
	for i, a := range f.args {
		if n.held(a) || n.shapesOf(a) == 0 {
			continue
		}
		if n.order(a, argument(f, i)); monotone && f.call != nil {
			laws = append(laws, n.law(f, i))
		} else if !monotone && f.role() != expr.RoleCase {
			n.fix(a)
			n.given = extended(n.given, argument(f, i))
		}
	}
	switch {
	case f.call == nil:
		n.say("%s equals %s: ordered by %s", result.Expr, argument(f, 0), result)
	case monotone:
		n.say("%s is %s: ordered by %s", f.call, strings.Join(laws, " and "), result)
	case f.role() == expr.RoleCase:
		n.say("the branches of %s are taken in sequence, and their ranges do not overlap: ordered by %s", f.call, result)
	default:
		n.say("%s preserves the lexicographic order of its arguments: ordered by %s", f.call, result)
	}
}

func (n *narrator) law(f *form, i int) string {
	p, a := n.properties(f), f.args[i]
	law := fmt.Sprintf("%s in %s", n.direction(f, i), argument(f, i))
	switch {
	case n.direction(f, i) != p.Direction(i):
		return law + " within one cycle, to which the earlier keys confine it"
	case p.OneToOne(i):
		law = "strictly " + law
	default:
		law += " (ties may appear)"
	}
	plain := expr.Analyze(f.call, nil)
	if plain.Direction(i) != p.Direction(i) || plain.OneToOne(i) != p.OneToOne(i) ||
		p.Direction(i) == expr.Decreasing && !expr.DomainOfType(a.typ).NotNaN {
		if known := n.domain(a).Describe(a.typ); known != "" {
			law += fmt.Sprintf(", given that %s is %s", argument(f, i), known)
		}
	}
	return law
}

// lack tells why t, which is not ordered, is not.
func (n *narrator) lack(t *term, e expr.Expr, depth int) string {
	i := slices.IndexFunc(t.forms, func(f *form) bool { return f.call != nil })
	if i < 0 || depth > mostSteps {
		return n.lackOfKey(t, e)
	}
	f := t.forms[i]
	p := n.properties(f)
	if f.volatile() {
		return fmt.Sprintf("%s is volatile", f.call)
	}
	for i, a := range f.args {
		d, arg := n.domain(a), argument(f, i)
		switch {
		case n.holdOf(a) == equal && !n.congruent(f, i):
			return fmt.Sprintf("%s may tell apart values of %s that tie, as -0.0 and 0.0 do", f.call, arg)
		case n.held(a):
		case n.direction(f, i) == expr.Unordered && p.Hint != "":
			return fmt.Sprintf("%s is monotonic only if %s", f.call, p.Hint)
		case n.direction(f, i) == expr.Unordered && p.Cycle.Kind != expr.NoGrain:
			return fmt.Sprintf("%s is monotonic only within one cycle of %s; a coarser key before it, or a filter, would confine it", f.call, arg)
		case n.direction(f, i) == expr.Unordered:
			return fmt.Sprintf("%s is not known to be monotonic in %s", f.call, arg)
		case n.shapesOf(a) == 0:
			return n.lack(a, arg, depth+1)
		case n.through(anyShape, n.direction(f, i), a) == 0:
			return fmt.Sprintf("%s is ordered only if %s is never NaN; a filter that bounds it from above would show that", f.call, arg)
		case !d.NotNull && n.placeNulls(f, i, n.through(n.shapesOf(a), n.direction(f, i), a)) == 0:
			return fmt.Sprintf("%s may put a null %s among its other results; it is ordered if %s IS NOT NULL", f.call, arg, arg)
		}
	}
	return fmt.Sprintf("the arguments of %s move it in opposite directions, or have their nulls at opposite ends", f.call)
}

func (n *narrator) lackOfKey(t *term, e expr.Expr) string {
	for i := range n.known {
		o := &n.known[i]
		if at := slices.Index(o.terms, t); at >= 0 && n.complete(&o.given) && !n.complete(&o.prefix) && at > o.next {
			blocker := o.keys[o.next].Expr
			if len(n.given) == 0 {
				return fmt.Sprintf("%s is ordered only among rows equal on %s, in the known order [%s]", e, blocker, o.keys)
			}
			return fmt.Sprintf("%s%s may still vary, and %s restarts with each of its values, in the known order [%s]", n.among(), blocker, e, o.keys)
		}
	}
	return fmt.Sprintf("%snothing is known of the order of %s; an order declared on its table could supply that", n.among(), name(t, e))
}
