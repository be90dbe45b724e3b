package postgres

import (
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
)

// boundBuckets keeps the sort, and gives it only the rows up to the end of the bucket that holds
// the last row needed. It finds that end by walking the index; where there is none, the inner limit
// is null, which is no limit.
func (q *query) boundBuckets(best candidate, bucket []*ast.Node, rows int64) bool {
	var read []*ast.Node
	plain := !slices.ContainsFunc(q.filters, func(f filter) bool { return f.condition == nil })
	for _, item := range slices.Concat(q.TargetList, q.SortClause) {
		walk(item, func(n *ast.Node) bool {
			reference := n.GetColumnRef()
			switch {
			case n.GetSubLink() != nil:
				plain = false
			case reference == nil:
			case isStar(n):
				plain = plain && item.GetResTarget().GetVal() == n && len(reference.Fields) <= 2
				read = append(read, n)
			case q.column(reference) != nil:
				read = append(read, n)
			default:
				// An output's name may stand alone as a sort key.
				plain = plain && item.GetSortBy().GetNode() == n && q.isOutput(n)
			}
			return true
		})
	}
	if !plain {
		q.note("%s gives only the first %d sort keys, and the query has parts that cannot move into a subquery", best.name, len(bucket))
		return false
	}
	var changes []*ast.Node
	for _, key := range bucket {
		changes = append(changes, fragment("$1 IS DISTINCT FROM pg_catalog.lag($1) OVER w", key))
	}
	change := changes[0]
	if len(changes) > 1 {
		change = oliphant.MakeBoolExprNode(ast.BoolExprType_OR_EXPR, changes, 0)
	}
	numbered := template("SELECT pg_catalog.row_number() OVER w AS place, $1 AS starts WINDOW w AS ()", change)
	numbered.FromClause, numbered.WhereClause = q.FromClause, q.WhereClause
	numbered.WindowClause[0].GetWindowDef().OrderClause = q.sortClause(best.used)
	needed := template("SELECT LIMIT (SELECT place - 1 FROM (SELECT) AS buckets WHERE starts AND place > $1 LIMIT 1)", integer(rows))
	setSubquery(needed.LimitCount.GetSubLink().Subselect.GetSelectStmt(), numbered)
	needed.FromClause, needed.WhereClause, needed.SortClause = q.FromClause, q.WhereClause, q.sortClause(best.used)
	for _, c := range q.columns {
		if slices.ContainsFunc(read, func(n *ast.Node) bool { return isStar(n) || q.column(n.GetColumnRef()) == c }) {
			needed.TargetList = append(needed.TargetList, oliphant.MakeResTargetNodeWithVal(q.reference(c.Name()), 0))
		}
	}
	q.FromClause, q.WhereClause = template("SELECT FROM (SELECT) AS t").FromClause, nil
	setSubquery(q.SelectStmt, needed)
	q.FromClause[0].GetRangeSubselect().Alias.Aliasname = q.alias
	q.note("sorts only up to the end of the bucket of %s that holds row %d, read through %s",
		expr.Join(best.proof.Required[:len(bucket)]), rows, best.name)
	return true
}

func (q *query) isOutput(key *ast.Node) bool {
	resolved, err := q.sortExpression(key)
	return err == nil && resolved != key
}

func setSubquery(outer, inner *ast.SelectStmt) {
	outer.FromClause[0].GetRangeSubselect().Subquery.Node = &ast.Node_SelectStmt{SelectStmt: inner}
}

func integer(i int64) *ast.Node { return fragment(strconv.FormatInt(i, 10)) }
