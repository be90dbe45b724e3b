package randomsql

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/sortless/sortless/bench/internal/result"
)

// Query is one question in two dialects. DuckDB's text is the reference of the Shape: it selects
// every sort key, and has no outer limit.
type Query struct {
	Ours, DuckDB string
	Shape        result.Shape
}

// selection is a SELECT, or a set operation, without its ORDER BY.
type selection struct {
	prefix string // such as DISTINCT
	items  []field
	rest   string
	// order gives the directions in which the leading items may well be sorted.
	order []sortKey
	// ordered says that rest ends with an ORDER BY, and closed that one could name only the items.
	ordered, closed bool
	// hidden is the number of last items that only DuckDB selects.
	hidden int
}

func (s selection) String() string {
	var text strings.Builder
	for i, item := range s.items {
		format := ", %s AS c%d"
		if i == 0 {
			format = format[2:]
		} else if i >= len(s.items)-s.hidden {
			format = "{;" + format + "}"
		}
		fmt.Fprintf(&text, format, item, i)
	}
	return "SELECT " + s.prefix + text.String() + s.rest
}

// as gives the selection's output under an alias, or for its own ORDER BY under none.
func (s selection) as(alias string) relation {
	r := relation{sql: alias, order: slices.Clone(s.order)}
	for i, item := range s.items {
		r.fields = append(r.fields, field{strings.TrimPrefix(fmt.Sprintf("%s.c%d", alias, i), "."), item.kind})
	}
	for i := range r.order {
		r.order[i].field = r.fields[i]
	}
	r.identity = r.fields
	return r
}

// NewQuery generates a query.
func (db *Database) NewQuery(seed uint64) Query {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2)), db: db, joins: 2}
	if db.large {
		g.joins = 1
	}
	s := g.query(2, true)
	var q Query
	keys := s.as("").order
	if !s.ordered && g.chance(15) {
		keys = nil
	}
	for i := range keys {
		q.Shape.Keys = append(q.Shape.Keys, i)
	}
	if !s.ordered {
		keys = g.varyKeys(&s, keys, &q.Shape)
	}
	for i, item := range s.items {
		if item.kind == "rough" {
			q.Shape.Inexact = append(q.Shape.Inexact, i)
		}
	}
	text := s.String()
	if len(keys) > 0 && !s.ordered {
		text += " ORDER BY " + join(keys)
	}
	if g.chance(35) {
		q.Shape.Cut = &result.Cut{Limit: g.IntN(1+g.IntN(20)) + g.IntN(3), Offset: pick(g.Rand, 0, 0, 0, 0, 0, 1, 2, 5)}
		text += fmt.Sprintf("{ LIMIT %d OFFSET %d;}", q.Shape.Cut.Limit, q.Shape.Cut.Offset)
	}
	q.Ours, q.DuckDB = inDialect(text, "$1"), inDialect(text, "$2")
	return q
}

// varyKeys may put another item, such as an aggregate, among the sort keys, and may order by
// expressions that are not selected.
func (g *generator) varyKeys(s *selection, keys []sortKey, shape *result.Shape) []sortKey {
	if i := g.IntN(len(s.items)); g.chance(25) && s.items[i].kind != "rough" {
		at := g.IntN(len(keys) + 1)
		keys = slices.Insert(keys, at, sortKey{s.as("").fields[i], g.chance(30), g.chance(30)})
		shape.Keys = slices.Insert(shape.Keys, at, i)
		return keys
	}
	if s.closed || g.chance(70) {
		return keys
	}
	for i := range keys {
		keys[i].field, shape.Keys[i] = s.items[i], len(s.items)
		s.items, s.hidden = append(s.items, s.items[i]), s.hidden+1
		s.items[i] = field{"0", "int"}
	}
	return keys
}

var choice = regexp.MustCompile(`\{([^{};]*);([^{}]*)\}`)

func inDialect(text, side string) string {
	for strings.Contains(text, "{") {
		text = choice.ReplaceAllString(text, side)
	}
	return text
}

// query is a selection of any form. Only the outermost has rough items.
func (g *generator) query(depth int, outermost bool) selection {
	if g.chance(12) {
		return g.setOperation(depth)
	}
	r := g.source(depth)
	s := selection{rest: g.clauses(r), order: g.keys(r, pick(g.Rand, 1, 2, 2, 3))}
	s.items = fieldsOfKeys(s.order)
	switch n := g.IntN(100); {
	case n < 27:
		g.group(&s, r, outermost)
	case n < 49:
		s.items = append(s.items, g.windows(r, outermost)...)
	case n < 56:
		s.prefix, s.closed = "DISTINCT ", true
	case n < 62:
		on := s.items[:1+g.IntN(len(s.items))]
		s.prefix, s.ordered = "DISTINCT ON ("+join(on)+") ", true
		s.rest += " ORDER BY " + join(g.total(s.order, r.identity))
		s.items = append(s.items, pick(g.Rand, r.fields...))
	default:
		for range 1 + g.IntN(3) {
			s.items = append(s.items, g.item(r, outermost))
		}
	}
	for i := len(s.order); i < len(s.items) && !outermost; i++ {
		if s.items[i].kind == "decimal" { // DuckDB would drop the fraction of 38 digits to fit another type
			s.items[i].sql = "CAST(" + s.items[i].sql + " AS numeric(24, 6))"
		}
	}
	return s
}

func (g *generator) item(r relation, rough bool) field {
	switch n := g.IntN(100); {
	case n < 30:
		return pick(g.Rand, r.fields...)
	case n < 36 && !g.db.large:
		return g.scalarSubquery(r)
	case n < 39 && !g.db.large:
		return field{g.membership(r), "bool"}
	case n < 47 && rough:
		return field{g.expression(r, "rough", 2), "rough"}
	}
	k := pick(g.Rand, pick(g.Rand, scalars...).kind, pick(g.Rand, valueKinds...))
	if k == "rough" {
		k = "float"
	}
	return field{g.expression(r, k, 3), k}
}

// clauses is FROM, and often WHERE.
func (g *generator) clauses(r relation) string {
	var terms []string
	for range pick(g.Rand, 0, 0, 0, 0, 0, 0, 1, 1, 1, 2) {
		if !g.db.large && g.chance(18) {
			terms = append(terms, g.membership(r))
		} else {
			terms = append(terms, g.condition(r))
		}
	}
	if len(terms) == 0 {
		return " FROM " + r.sql
	}
	return " FROM " + r.sql + " WHERE " + strings.Join(terms, pick(g.Rand, " AND ", " AND ", " OR "))
}

func (g *generator) group(s *selection, r relation, rough bool) {
	if g.chance(20) {
		s.items, s.order = nil, nil
	} else {
		s.rest += " GROUP BY " + join(g.shuffled(s.items))
	}
	order := " ORDER BY " + join(g.total(g.keys(r, g.IntN(3)), r.identity)) + ")"
	for range 1 + g.IntN(3) {
		switch n := g.IntN(100); {
		case n < 12:
			call := g.call(r, orderedAggregates, nil, false)
			s.items = append(s.items, field{call.sql + order, call.kind})
		case n < 24:
			key := g.keys(r, 1)[0]
			s.items = append(s.items, field{g.constant("extreme") + "(" + key.sql + ")", key.kind})
		default:
			s.items = append(s.items, g.aggregate(r, rough))
		}
	}
	if g.chance(15) {
		s.rest += " HAVING " + g.condition(relation{fields: []field{g.aggregate(r, false)}})
	}
}

// setOperation often has the same items in each branch, of tables that share an order.
func (g *generator) setOperation(depth int) selection {
	alias := g.alias()
	r := g.table(alias)
	s := selection{rest: g.clauses(r), order: g.keys(r, pick(g.Rand, 1, 2, 2, 3)), closed: true}
	s.items = append(fieldsOfKeys(s.order), pick(g.Rand, r.fields...))[:len(s.order)+g.IntN(2)]
	operator := pick(g.Rand, "UNION ALL", "UNION ALL", "UNION ALL", "UNION ALL", "UNION ALL", "UNION", "UNION", "UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
	for range pick(g.Rand, 1, 1, 2) {
		other, branch := g.table(alias), selection{items: slices.Clone(s.items)}
		replaced := 15
		if g.chance(20) {
			other, replaced = g.source(depth), 100
		}
		for i, item := range branch.items {
			if g.chance(replaced) {
				branch.items[i].sql = g.expression(other, item.kind, g.IntN(2))
			}
		}
		branch.rest = g.clauses(other)
		s.rest += " " + operator + " " + branch.String()
	}
	return s
}
