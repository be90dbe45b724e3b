package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// windows gives calls over windows. Those that tell tied rows apart share one window without ties,
// so that even identical rows get the same results as a multiset.
func (g *generator) windows(r relation, rough bool) (calls []field) {
	partition, order := g.window(r)
	untied := partition + " ORDER BY " + join(g.total(order, r.identity))
	for range 1 + g.IntN(3) {
		if g.chance(30) {
			partition, order = g.window(r)
		}
		tied := partition
		if len(order) > 0 {
			tied += " ORDER BY " + join(order)
		}
		var call field
		switch g.IntN(8) {
		case 0:
			call = field{pick(g.Rand, "rank()", "dense_rank()"), "int"}
			if g.chance(25) {
				call = field{pick(g.Rand, "percent_rank()", "cume_dist()"), "float"}
			}
			call.sql += " OVER (" + tied + ")"
		case 1:
			call = field{pick(g.Rand, "row_number()", "row_number()", "ntile("+g.constant("positive")+")") + " OVER (" + untied + ")", "int"}
		case 2, 3:
			call = g.call(r, nil, genericPositional, false)
			if g.chance(10) {
				call = g.call(r, positional, nil, false)
			}
			frame := ""
			if name, _, _ := strings.Cut(call.sql, "("); strings.HasSuffix(name, "_value") {
				frame = g.frame("ROWS", "count")
			}
			call.sql += " OVER (" + untied + frame + ")"
		case 4:
			call = g.aggregate(r, rough)
			call.sql += " OVER (" + untied + g.frame("ROWS", "count") + ")"
		default:
			call = g.aggregate(r, rough)
			call.sql += " OVER (" + tied + g.peerFrame(order) + ")"
		}
		calls = append(calls, call)
	}
	return calls
}

func (g *generator) window(r relation) (partition string, order []sortKey) {
	grouped := pick(g.Rand, 0, 0, 1, 1, 2)
	keys := g.keys(r, grouped+pick(g.Rand, 0, 1, 1, 1, 2))
	if grouped > 0 {
		partition = "PARTITION BY " + join(g.shuffled(fieldsOfKeys(keys[:grouped])))
	}
	return partition, keys[grouped:]
}

func (g *generator) shuffled(fields []field) []field {
	fields = slices.Clone(fields)
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return fields
}

// distances has the kind of a RANGE frame's offsets, for the kinds of key that take one. None is
// zero, at which DuckDB can leave out the current row's peers.
var distances = map[kind]kind{"int": "positive", "float": "positive", "decimal": "step", "date": "stride", "timestamp": "stride"}

func (g *generator) peerFrame(order []sortKey) string {
	switch {
	case len(order) == 0:
		return ""
	case g.chance(35):
		return g.frame("GROUPS", "count")
	case len(order) == 1:
		return g.frame("RANGE", distances[order[0].kind])
	}
	return g.frame("RANGE", "")
}

// frame has offsets of the given kind, if there is one.
func (g *generator) frame(unit string, offset kind) string {
	if g.chance(25) {
		return ""
	}
	bounds := []string{"UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"}
	if offset != "" {
		bounds = []string{bounds[0], "? PRECEDING", bounds[1], "? FOLLOWING", bounds[2]}
	}
	start := g.IntN(len(bounds) - 1)
	end := max(1, start+g.IntN(len(bounds)-start))
	text := fmt.Sprintf(" %s BETWEEN %s AND %s", unit, bounds[start], bounds[end])
	for strings.Contains(text, "?") {
		text = strings.Replace(text, "?", g.constant(offset), 1)
	}
	if g.chance(15) {
		text += " EXCLUDE " + pick(g.Rand, "CURRENT ROW", "GROUP", "TIES")
	}
	return text
}
