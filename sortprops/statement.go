package sortprops

import (
	"fmt"

	"github.com/sortless/sortless/expr"
)

// Statement is one fact, by itself.
type Statement struct {
	// Text says it in words, such as "ordered by x, y" or "x is not null".
	Text  string
	Facts *Facts
}

// Statements takes the facts about the given columns apart, always in the same sequence. All of
// them together, by [Facts.And], prove what f does of those columns.
func (f *Facts) Statements(columns []*expr.Column) []Statement {
	s := f.stated()
	base := &Facts{statements: statements{semantics: s.semantics, definitions: s.definitions}}
	var all []Statement
	add := func(facts *Facts, format string, a ...any) {
		all = append(all, Statement{fmt.Sprintf(format, a...), facts})
	}
	bounds := s.bounds
	for _, c := range columns {
		for _, domains := range s.domains {
			bounds = extended(bounds, bound{c, domains[c]})
		}
	}
	for _, b := range bounds {
		for _, d := range DomainParts(b.domain, b.expr) {
			add(base.WithDomain(b.expr, d), "%s is %s", b.expr, d.Describe(b.expr.Type()))
		}
	}
	for _, e := range s.conditions {
		add(base.WithCondition(e), "%s", e)
	}
	for _, e := range s.constants {
		add(base.WithConstant(e), "%s is constant", e)
	}
	for _, pair := range s.equalities {
		add(base.WithEquality(pair[0], pair[1]), "%s equals %s", pair[0], pair[1])
	}
	for _, d := range s.dependencies {
		add(base.WithDependency(d[0], d[1]), "%s determines %s", expr.Join(d[0]), expr.Join(d[1]))
	}
	for _, key := range s.keys {
		add(base.WithKey(key...), "unique on (%s)", expr.Join(key))
	}
	for _, grouping := range s.groupings {
		add(base.WithGrouping(grouping...), "grouped by %s", expr.Join(grouping))
	}
	for _, r := range s.inner {
		add(base.WithOrderingWithin(r.Grouped, r.Ordered), "ordered by %s within %s", r.Ordered, expr.Join(r.Grouped))
	}
	for _, o := range s.orderings {
		add(base.WithOrdering(o), "ordered by %s", o)
	}
	return all
}

// DomainParts splits a domain of e into its separate promises, leaving out what e's type implies.
func DomainParts(d expr.Domain, e expr.Expr) []expr.Domain {
	var parts []expr.Domain
	whole := expr.DomainOfType(e.Type())
	for _, part := range []expr.Domain{
		{Max: d.Max}, {Min: d.Min}, {Step: d.Step}, {NoOrdinary: d.NoOrdinary}, {NotNaN: d.NotNaN}, {NotNull: d.NotNull},
	} {
		if whole.Intersect(part) != whole {
			parts = append(parts, part)
		}
	}
	return parts
}
