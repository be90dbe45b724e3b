package randomsql

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// field is an expression and its kind.
type field struct {
	sql  string
	kind kind
}

func (f field) String() string { return f.sql }

// relation is what stands after FROM.
type relation struct {
	sql    string
	fields []field
	// order is one that the rows may well have. Queries lean on it, so that proofs come close.
	order []sortKey
	// identity is fields on which only identical rows tie.
	identity []field
}

type generator struct {
	*rand.Rand
	db      *Database
	aliases int
	joins   int // how many more the query can afford
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprint("q", g.aliases)
}

func where[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (r relation) fieldsOf(k kind) []field {
	return where(r.fields, func(f field) bool { return f.kind == k })
}

// scalar picks a form that passes a test, if there is one.
func (g *generator) scalar(test func(form) bool) (form, bool) {
	forms := where(scalars, test)
	if len(forms) == 0 || g.chance(25) {
		if generic := where(genericScalars, test); len(generic) > 0 {
			forms = generic
		}
	}
	if len(forms) == 0 {
		return form{}, false
	}
	return pick(g.Rand, forms...), true
}

// fill puts an expression in each hole of a form.
func (g *generator) fill(f form, argument func(kind) string) field {
	var first string
	return field{kind: f.kind, sql: hole.ReplaceAllStringFunc(f.sql, func(h string) string {
		if h == "@" {
			return first
		}
		text := argument(kind(h[1:]))
		if first == "" {
			first = text
		}
		return text
	})}
}

// expression is any of a kind. At depth 0 it is a field or a constant.
func (g *generator) expression(r relation, k kind, depth int) string {
	if typeNames[k] == "" && k != "rough" {
		return g.constant(k)
	}
	if k == "rough" || depth > 0 && g.chance(70) {
		f, _ := g.scalar(func(f form) bool { return f.kind == k })
		return g.fill(f, func(k kind) string { return g.expression(r, k, depth-1) }).sql
	}
	if fields := r.fieldsOf(k); len(fields) > 0 && g.chance(75) {
		return pick(g.Rand, fields...).sql
	}
	return g.constant(k)
}

func (g *generator) constant(k kind) string {
	if typeNames[k] != "" && g.chance(3) {
		return "CAST(NULL AS " + typeNames[k] + ")"
	}
	return pick(g.Rand, constants[k]...)
}

// around wraps a field in up to three calls, whose other arguments are mostly constants.
func (g *generator) around(r relation, inner field) field {
	for range pick(g.Rand, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3) {
		f, ok := g.scalar(func(f form) bool {
			return f.kind != "rough" && slices.Contains(f.holes, inner.kind) && (f.kind != "bool" || g.chance(20))
		})
		if !ok {
			break
		}
		position, seen := g.IntN(len(where(f.holes, func(k kind) bool { return k == inner.kind }))), 0
		inner = g.fill(f, func(k kind) string {
			if k == inner.kind {
				if seen++; seen == position+1 {
					return inner.sql
				}
			}
			if g.chance(25) {
				return g.expression(r, k, 0)
			}
			return g.constant(k)
		})
	}
	return inner
}

// keys gives sort keys that are mostly functions of the relation's order, forwards or backwards.
func (g *generator) keys(r relation, n int) []sortKey {
	keys, backwards := make([]sortKey, n), g.chance(25)
	for i := range keys {
		key := sortKey{pick(g.Rand, r.fields...), g.chance(30), g.chance(30)}
		if i < len(r.order) && g.chance(85) {
			key = r.order[i]
			key.descending, key.nullsFirst = key.descending != backwards != g.chance(12), key.nullsFirst != backwards != g.chance(8)
		}
		key.field = g.around(r, key.field)
		keys[i] = key
	}
	return keys
}

// total adds keys so that only identical rows tie.
func (g *generator) total(keys []sortKey, identity []field) []sortKey {
	keys, descending := slices.Clone(keys), g.chance(20)
	for _, f := range identity {
		keys = append(keys, sortKey{f, descending, descending})
	}
	return keys
}

func fieldsOfKeys(keys []sortKey) (fields []field) {
	for _, key := range keys {
		fields = append(fields, key.field)
	}
	return fields
}

// condition is often a comparison of a function of the leading key with a constant.
func (g *generator) condition(r relation) string {
	if g.chance(30) {
		return g.expression(r, "bool", 2) + pick(g.Rand, "", " IS NOT FALSE", " IS NOT TRUE")
	}
	key := g.keys(r, 1)[0]
	// Pools are in ascending order, so that a bound from the far half leaves some rows.
	pool := constants[key.kind]
	low, high := pick(g.Rand, pool[:(len(pool)+1)/2]...), pick(g.Rand, pool[len(pool)/2:]...)
	return key.sql + pick(g.Rand, " > "+low, " >= "+low, " < "+high, " <= "+high, "{ BETWEEN ; >= }"+low+" AND {;"+key.sql+" <= }"+high,
		" <> "+low, " "+g.constant("comparison")+" "+g.constant(key.kind))
}

// call picks a form of a function over rows. Only a result that nothing else reads may be rough.
func (g *generator) call(r relation, specific, generic []form, rough bool) field {
	forms := where(specific, func(f form) bool { return rough || f.kind != "rough" })
	if len(forms) == 0 || len(generic) > 0 && g.chance(40) {
		k := pick(g.Rand, r.fields...).kind
		if len(r.order) > 0 && g.chance(30) {
			k = r.order[0].kind
		}
		forms = where(generic, func(f form) bool { return slices.Contains(f.holes, k) })
	}
	return g.fill(pick(g.Rand, forms...), func(k kind) string { return g.expression(r, k, pick(g.Rand, 0, 0, 1)) })
}

func (g *generator) aggregate(r relation, rough bool) field {
	f := g.call(r, aggregates, genericAggregates, rough)
	if g.chance(15) {
		f.sql += " FILTER (WHERE " + g.condition(r) + ")"
	}
	return f
}
