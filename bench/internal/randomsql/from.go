package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// source is a table, a subquery, VALUES or a join.
func (g *generator) source(depth int) relation {
	switch {
	case g.joins > 0 && g.chance(22):
		g.joins--
		return g.join(depth)
	case depth > 0 && g.chance(35):
		return g.derived(g.query(depth-1, false))
	case g.chance(2):
		return g.values()
	}
	return g.table(g.alias())
}

func (g *generator) table(alias string) relation {
	t := pick(g.Rand, g.db.Tables...)
	r := relation{sql: t.Name + " " + alias, order: slices.Clone(t.order)}
	for _, b := range blueprints {
		r.fields = append(r.fields, field{alias + "." + b.sql, b.kind})
	}
	for i := range r.order {
		r.order[i].sql = alias + "." + r.order[i].sql
	}
	if r.identity = r.fields[:1]; g.chance(12) {
		r.order = []sortKey{{field: r.fields[0]}}
	}
	return r
}

func (g *generator) values() relation {
	s := selection{items: []field{{kind: "int"}, {kind: pick(g.Rand, valueKinds...)}}}
	rows := make([]string, 1+g.IntN(5))
	for i := range rows {
		rows[i] = fmt.Sprintf("(%s, %s)", g.constant("int"), g.constant(s.items[1].kind))
	}
	r := s.as(g.alias())
	r.sql = fmt.Sprintf("(VALUES %s) %s(c0, c1)", join(rows), r.sql)
	return r
}

// derived makes a subquery of a selection. A limit there cuts an order without ties.
func (g *generator) derived(s selection) relation {
	text, output := s.String(), s.as("")
	switch {
	case s.ordered:
	case g.chance(20):
		text += " ORDER BY " + join(g.total(output.order, output.fields))
		text += fmt.Sprintf(" LIMIT %d OFFSET %d", pick(g.Rand, 1, 3, 8, 15, 30), pick(g.Rand, 0, 0, 1, 4))
	case len(output.order) > 0 && g.chance(15):
		text += " ORDER BY " + join(output.order)
	}
	r := s.as(g.alias())
	if g.chance(15) {
		text = fmt.Sprintf("WITH %s AS (%s) SELECT * FROM %[1]s", g.alias(), text)
	}
	r.sql = "(" + text + ") " + r.sql
	return r
}

func (g *generator) join(depth int) relation {
	left, right := g.table(g.alias()), g.table(g.alias())
	if !g.db.large {
		left, right = g.source(depth), g.source(depth-1)
	}
	both := relation{
		fields: slices.Concat(left.fields, right.fields), identity: slices.Concat(left.identity, right.identity),
		order: pick(g.Rand, left.order, left.order, right.order, slices.Concat(left.order, right.order)),
	}
	on := g.link(left, right)
	if g.chance(25) {
		on += " AND " + g.condition(pick(g.Rand, left, right, both))
	}
	both.sql = fmt.Sprintf("(%s %s JOIN %s ON %s)", left.sql, pick(g.Rand, "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL"), right.sql, on)
	return both
}

// link is a condition between two relations, most often equality on their leading keys.
func (g *generator) link(left, right relation) string {
	if g.db.large {
		return left.identity[0].sql + " = " + right.identity[0].sql
	}
	var terms []string
	for i := range pick(g.Rand, 1, 1, 1, 2) {
		a := pick(g.Rand, left.fields...)
		if i < len(left.order) && g.chance(75) {
			a = left.order[i].field
		}
		b := field{g.expression(right, a.kind, 0), a.kind}
		if i < len(right.order) && right.order[i].kind == a.kind {
			b = right.order[i].field
		}
		if g.chance(25) {
			if f, ok := g.scalar(func(f form) bool { return f.kind != "rough" && slices.Contains(f.holes, a.kind) }); ok {
				both := g.fill(f, func(k kind) string {
					if k == a.kind {
						return "?"
					}
					return g.constant(k)
				})
				a.sql, b.sql = strings.ReplaceAll(both.sql, "?", a.sql), strings.ReplaceAll(both.sql, "?", b.sql)
			}
		}
		terms = append(terms, fmt.Sprintf("(%s %s %s)", a, pick(g.Rand, "=", "=", "=", "=", "=", "=", "IS NOT DISTINCT FROM", "<", ">="), b))
	}
	return strings.Join(terms, " AND ")
}

// inner gives a table for a subquery within an expression, and its clauses from FROM on.
func (g *generator) inner(outer relation, correlated bool) (relation, string) {
	r := g.table(g.alias())
	var terms []string
	if correlated {
		a := g.keys(outer, 1)[0]
		terms = append(terms, a.sql+" = "+g.expression(r, a.kind, pick(g.Rand, 0, 0, 1)))
	}
	if g.chance(50) {
		terms = append(terms, g.condition(r))
	}
	if len(terms) == 0 {
		return r, " FROM " + r.sql
	}
	return r, " FROM " + r.sql + " WHERE " + strings.Join(terms, " AND ")
}

// membership is a condition with a subquery.
func (g *generator) membership(outer relation) string {
	if g.chance(40) {
		r := g.table(g.alias())
		return fmt.Sprintf("%s EXISTS (SELECT 1 FROM %s WHERE %s)", g.constant("not"), r.sql, g.link(outer, r))
	}
	r, clauses := g.inner(outer, g.chance(20))
	key := g.keys(outer, 1)[0]
	test := pick(g.Rand, "IN", "IN", "IN", "NOT IN", "NOT IN", "> ANY", "<= ALL")
	return fmt.Sprintf("(%s %s (SELECT %s%s))", key.sql, test, g.expression(r, key.kind, pick(g.Rand, 0, 0, 1)), clauses)
}

// scalarSubquery is an aggregate of another table.
func (g *generator) scalarSubquery(outer relation) field {
	r, clauses := g.inner(outer, g.chance(60))
	f := g.aggregate(r, false)
	return field{"(SELECT " + f.sql + clauses + ")", f.kind}
}
