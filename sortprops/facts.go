package sortprops

import (
	"slices"
	"sync"

	"github.com/sortless/sortless/expr"
)

// Facts is what is known of a stream of rows. It is immutable and safe for concurrent use; each
// With method returns a copy. Nil and the zero value know nothing. Every expression must be bound,
// and may mention columns that the stream no longer carries.
type Facts struct {
	statements
	mu    sync.Mutex
	graph *graph // built by the first question
}

type statements struct {
	semantics    expr.Semantics
	parameters   map[int]expr.Domain
	orderings    []Ordering
	inner        []Requirement // each Ordered holds among rows that are equal on Grouped, adjacent or not
	groupings    [][]expr.Expr
	dependencies [][2][]expr.Expr
	keys         [][]expr.Expr
	equalities   [][2]expr.Expr
	constants    []expr.Expr
	conditions   []expr.Expr
	bounds       []bound
	domains      []map[*expr.Column]expr.Domain
	definitions  []map[*expr.Column]expr.Expr // a layer mentions only the layers before it
}

type bound struct {
	expr   expr.Expr
	domain expr.Domain
}

func (f *Facts) stated() statements {
	if f == nil {
		return statements{}
	}
	return f.statements
}

func (f *Facts) with(change func(*statements)) *Facts {
	g := &Facts{statements: f.stated()}
	change(&g.statements)
	return g
}

func extended[T any](s []T, more ...T) []T { return append(slices.Clip(s), more...) }

// WithSemantics says which engine the facts are about.
func (f *Facts) WithSemantics(semantics expr.Semantics) *Facts {
	if f != nil && f.semantics == semantics {
		return f
	}
	return f.with(func(s *statements) { s.semantics = semantics })
}

// WithParameters sets the domain of each parameter, by its number. The caller must not change the
// map afterwards.
func (f *Facts) WithParameters(domains map[int]expr.Domain) *Facts {
	if f != nil && len(domains)+len(f.parameters) == 0 {
		return f
	}
	return f.with(func(s *statements) { s.parameters = domains })
}

// WithOrdering adds orderings that the rows have.
func (f *Facts) WithOrdering(orderings ...Ordering) *Facts {
	return f.with(func(s *statements) { s.orderings = extended(s.orderings, orderings...) })
}

// WithOrderingWithin adds an ordering that holds among any rows that are equal on the given
// expressions, whether or not they are adjacent.
func (f *Facts) WithOrderingWithin(given []expr.Expr, o Ordering) *Facts {
	if len(given) == 0 {
		return f.WithOrdering(o)
	}
	return f.with(func(s *statements) { s.inner = extended(s.inner, Requirement{given, o}) })
}

// WithDependency adds that rows which are equal on from are equal on to.
func (f *Facts) WithDependency(from, to []expr.Expr) *Facts {
	return f.with(func(s *statements) { s.dependencies = extended(s.dependencies, [2][]expr.Expr{from, to}) })
}

// WithGrouping adds that rows which are equal on all the expressions are adjacent.
func (f *Facts) WithGrouping(exprs ...expr.Expr) *Facts {
	return f.with(func(s *statements) { s.groupings = extended(s.groupings, exprs) })
}

// WithKey adds that no two rows are equal on all the expressions, where null equals null. So a
// nullable column with SQL's UNIQUE constraint is no key. With no expression, there is at most one row.
func (f *Facts) WithKey(exprs ...expr.Expr) *Facts {
	return f.with(func(s *statements) { s.keys = extended(s.keys, exprs) })
}

// WithEquality adds that in each row a and b, of one type, are equal or both null.
func (f *Facts) WithEquality(a, b expr.Expr) *Facts {
	return f.with(func(s *statements) { s.equalities = extended(s.equalities, [2]expr.Expr{a, b}) })
}

// WithConstant adds that each expression is equal in all rows.
func (f *Facts) WithConstant(exprs ...expr.Expr) *Facts {
	return f.with(func(s *statements) { s.constants = extended(s.constants, exprs...) })
}

// WithCondition adds conditions that are true of each row, as after a filter.
func (f *Facts) WithCondition(conditions ...expr.Expr) *Facts {
	return f.with(func(s *statements) { s.conditions = extended(s.conditions, conditions...) })
}

// WithDomain adds that e takes only values in d.
func (f *Facts) WithDomain(e expr.Expr, d expr.Domain) *Facts {
	return f.with(func(s *statements) { s.bounds = extended(s.bounds, bound{e, d}) })
}

// WithDomains is [Facts.WithDomain] for many columns without definitions, and costs nothing for
// those that no proof touches. The caller must not change the map afterwards.
func (f *Facts) WithDomains(domains map[*expr.Column]expr.Domain) *Facts {
	return f.with(func(s *statements) { s.domains = extended(s.domains, domains) })
}

// WithDefinitions adds new columns that are computed from earlier ones, as by a projection. The
// caller must not change the map afterwards.
func (f *Facts) WithDefinitions(definitions map[*expr.Column]expr.Expr) *Facts {
	return f.with(func(s *statements) { s.definitions = extended(s.definitions, definitions) })
}

// Unordered gives what still holds after the rows are shuffled.
func (f *Facts) Unordered() *Facts {
	return f.with(func(s *statements) { s.orderings, s.inner, s.groupings = nil, nil, nil })
}

// Reversed gives what holds when the rows are read backwards.
func (f *Facts) Reversed() *Facts {
	return f.with(func(s *statements) {
		s.orderings = slices.Clone(s.orderings)
		for i, o := range s.orderings {
			s.orderings[i] = o.Reverse()
		}
		s.inner = slices.Clone(s.inner)
		for i, r := range s.inner {
			s.inner[i].Ordered = r.Ordered.Reverse()
		}
	})
}

// Repeated gives what still holds after each row is repeated in place, any number of times.
func (f *Facts) Repeated() *Facts {
	return f.with(func(s *statements) {
		for _, key := range s.keys {
			s.groupings = extended(s.groupings, key)
		}
		s.keys = nil
	})
}

// And gives the facts of f and g together, about one stream, under f's semantics and parameters.
func (f *Facts) And(g *Facts) *Facts {
	t := g.stated()
	return f.with(func(s *statements) {
		s.orderings, s.groupings = extended(s.orderings, t.orderings...), extended(s.groupings, t.groupings...)
		s.keys, s.equalities = extended(s.keys, t.keys...), extended(s.equalities, t.equalities...)
		s.constants, s.conditions = extended(s.constants, t.constants...), extended(s.conditions, t.conditions...)
		s.bounds, s.domains = extended(s.bounds, t.bounds...), extended(s.domains, t.domains...)
		s.inner, s.dependencies = extended(s.inner, t.inner...), extended(s.dependencies, t.dependencies...)
		s.definitions = extended(s.definitions, t.definitions...)
	})
}

// Semantics are those of the engine that the facts are about.
func (f *Facts) Semantics() expr.Semantics { return f.stated().semantics }

// Orderings are those that were stated, not those that follow. The caller must not change them.
func (f *Facts) Orderings() []Ordering { return f.stated().orderings }

// Groupings are those that were stated. The caller must not change them.
func (f *Facts) Groupings() [][]expr.Expr { return f.stated().groupings }

// Keys are those that were stated. The caller must not change them.
func (f *Facts) Keys() [][]expr.Expr { return f.stated().keys }

// ask runs a question on a fresh walk. Questions to one Facts share its graph, and take turns.
func ask[T any](f *Facts, question func(*walk) T) T {
	if f == nil {
		f = new(Facts)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.graph == nil {
		f.graph = newGraph(&f.statements)
	}
	// A declaration that panics must not leave a half-changed graph behind.
	g := f.graph
	f.graph = nil
	w := &g.walk
	start := w.save()
	answer := question(w)
	w.restore(start)
	w.budget, f.graph = budget, g
	return answer
}
