package postgres

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

const (
	// An index scan beats a sort for the first fewRows rows, or the first 1/smallShare of the table.
	fewRows, smallShare = 1000, 100
	slowFilter          = "a filter is not a range of %s, so the index scan might read most of the table"
)

// candidate is a way to read an index, and the number of sort keys that it gives.
type candidate struct {
	index
	// used is the shortest prefix of the index that gives them.
	used  sortprops.Ordering
	proof sortprops.Proof
}

// bestIndex prefers more keys proved, then an index that serves the filters. If none proves a key,
// it gives one with a column of the first, whose missing fact is the one to tell.
func (q *query) bestIndex(required sortprops.Ordering) (best candidate) {
	wanted, bestScore := plan.ColumnSet{}, -1
	wanted.Add(required[0].Expr)
	for _, i := range q.indexes {
		for _, keys := range []sortprops.Ordering{i.keys, i.keys.Reverse()} {
			for n := 1; n <= len(keys); n++ {
				proof := q.facts.WithOrdering(keys[:n]).Prove(required)
				score := 2 * proof.Satisfied
				if score > 0 && q.serves(keys) || score == 0 && wanted.Covers(keys[n-1].Expr) {
					score++
				}
				if score > bestScore {
					best, bestScore = candidate{index{i.name, keys}, keys[:n], proof}, score
				}
			}
		}
	}
	return best
}

func (q *query) rewriteOrder() bool {
	if len(q.SortClause) == 0 {
		return false
	}
	if q.reshapes() {
		q.note("sort keys are not replaced under DISTINCT, GROUP BY, aggregates, windows or functions that give sets")
		return false
	}
	keys, nodes, err := q.sortKeys()
	if len(keys) == 0 {
		q.note("the first sort key stays: %v", err)
		return false
	}
	best := q.bestIndex(keys)
	proved, whole := keys[:best.proof.Satisfied], best.proof.Holds() && err == nil
	rows, limited := q.rowsNeeded()
	switch {
	case len(proved) == 0 || !whole && q.facts.Determines(nil, proved.Exprs()...):
		q.note("no index gives the order: %s", best.proof.Missing())
	case !slices.ContainsFunc(proved, func(k sortprops.Key) bool { return nameOf(k.Expr) == "" }):
		q.note("the server can already use %s", best.name)
	case !q.always && (!limited || float64(rows) > max(fewRows, q.catalog.Rows/smallShare)):
		q.note("without a small constant limit, reading through %s is likely to be slower than sorting", best.name)
	case !q.always && !q.serves(best.keys):
		q.note(slowFilter, best.name)
	case whole && (q.LimitOption != ast.LimitOption_LIMIT_OPTION_WITH_TIES || q.facts.Determines(keys.Exprs(), best.used.Exprs()...)):
		q.SortClause = q.sortClause(best.used)
		q.note("replaced the sort keys by those of %s: %s", best.name, strings.Join(best.proof.Derivation(), "; "))
		return true
	case !limited:
		q.note("%s gives only the first %d sort keys, and there is no constant limit to bound them", best.name, len(proved))
	default:
		return q.boundBuckets(best, nodes[:len(proved)], rows)
	}
	return false
}

// rowsNeeded gives the limit plus the offset, if those are constants.
func (q *query) rowsNeeded() (rows int64, ok bool) {
	count, offset := q.LimitCount.GetAConst().GetIval(), q.LimitOffset.GetAConst().GetIval()
	if count == nil || q.LimitOffset != nil && offset == nil || count.Ival < 0 || offset.GetIval() < 0 {
		return 0, false
	}
	return int64(count.Ival) + int64(offset.GetIval()), true
}

// sortKeys translates the sort keys up to the first that it cannot, and gives their expressions.
func (q *query) sortKeys() (keys sortprops.Ordering, nodes []*ast.Node, err error) {
	for _, item := range q.SortClause {
		by := item.GetSortBy()
		if by.SortbyDir == ast.SortByDir_SORTBY_USING {
			return keys, nodes, unknown("it has an operator of its own")
		}
		node, err := q.sortExpression(by.Node)
		if err != nil {
			return keys, nodes, err
		}
		e, err := q.translate(node)
		if err != nil {
			return keys, nodes, err
		}
		key := sortprops.Key{Expr: e, Descending: by.SortbyDir == ast.SortByDir_SORTBY_DESC}
		key.NullsFirst = by.SortbyNulls == ast.SortByNulls_SORTBY_NULLS_FIRST || key.Descending && by.SortbyNulls != ast.SortByNulls_SORTBY_NULLS_LAST
		keys, nodes = append(keys, key), append(nodes, node)
	}
	return keys, nodes, nil
}

// sortExpression resolves a position or an output's name, which wins over a column's.
func (q *query) sortExpression(key *ast.Node) (*ast.Node, error) {
	position, fields := key.GetAConst(), key.GetColumnRef().GetFields()
	if position == nil && len(fields) != 1 {
		return key, nil
	}
	var outputs, named []*ast.Node
	add := func(name string, value *ast.Node) {
		if outputs = append(outputs, value); position == nil && name == lastWord(fields) {
			named = append(named, value)
		}
	}
	for _, item := range q.TargetList {
		target := item.GetResTarget()
		switch name, known := outputName(target); {
		case !known && position == nil || target.Val.GetAIndirection() != nil:
			return nil, unknown("it might name an output that has no alias")
		case isStar(target.Val):
			for _, c := range q.columns {
				add(c.Name(), q.reference(c.Name()))
			}
		default:
			add(name, target.Val)
		}
	}
	switch number := int(position.GetIval().GetIval()); {
	case number >= 1 && number <= len(outputs):
		return outputs[number-1], nil
	case position != nil || len(named) > 1:
		return nil, unknown("it names no output, or several")
	case len(named) == 1:
		return named[0], nil
	}
	return key, nil
}
