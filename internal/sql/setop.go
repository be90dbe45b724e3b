package sql

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
)

var setOperations = map[ast.SetOperation]string{
	ast.SetOperation_SETOP_UNION: "UNION", ast.SetOperation_SETOP_INTERSECT: "INTERSECT", ast.SetOperation_SETOP_EXCEPT: "EXCEPT",
}

func (b *binder) setOperation(s *ast.SelectStmt, outer *scope) relation {
	name, queries := setOperations[s.Op], operands(s)
	branches, rows := make([]relation, len(queries)), make([][]expr.Expr, len(queries))
	for i, q := range queries {
		branches[i] = b.query(q, outer, nil)
		if rows[i] = branches[i].values; len(rows[i]) != len(rows[0]) {
			panic(b.invalid(placeOfQuery(q), "this branch of %s has %d columns, and the first has %d", name, len(rows[i]), len(rows[0])))
		}
	}
	b.unify(name, rows, func(branch, _ int) position { return placeOfQuery(queries[branch]) })
	if s.Op != ast.SetOperation_SETOP_UNION || !s.All {
		b.sortable(func() position { return placeOfQuery(s) }, name, rows[0]...)
	}
	if s.Op != ast.SetOperation_SETOP_UNION {
		return b.compareSets(s, branches)
	}
	union := b.union(branches)
	if s.All {
		return relationOf(union)
	}
	return relationOf(distinct(union))
}

// operands lists the branches of a set operation, through any unions that it makes no difference
// to merge into a union.
func operands(s *ast.SelectStmt) (queries []*ast.SelectStmt) {
	for stack := []*ast.SelectStmt{s.Rarg, s.Larg}; len(stack) > 0; {
		q := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if s.Op == ast.SetOperation_SETOP_UNION && q.Op == s.Op && (q.All || !s.All) &&
			!hasOrderOrLimit(q) && q.WithClause == nil && q.LockingClause == nil {
			stack = append(stack, q.Rarg, q.Larg)
		} else {
			queries = append(queries, q)
		}
	}
	return queries
}

func (b *binder) union(branches []relation) *plan.Union {
	nodes := make([]plan.Node, len(branches))
	for i, r := range branches {
		nodes[i] = b.project(r)
	}
	return plan.NewUnion(nodes...)
}

func distinct(n plan.Node) plan.Node { return plan.NewAggregate(n, plan.Exprs(n.Columns()), nil) }

// unify casts the values at each position of rows, in place, to their common type.
func (b *binder) unify(clause string, rows [][]expr.Expr, place func(row, i int) position) {
	values := make([]expr.Expr, len(rows))
	for i := range rows[0] {
		for row := range rows {
			values[row] = rows[row][i]
		}
		t := b.commonType(func() position {
			row := 1
			for _, ok := expr.CommonType(values[0], values[row]); ok && row+1 < len(rows); _, ok = expr.CommonType(values[0], values[row]) {
				row++
			}
			return place(row, i)
		}, clause, values...)
		typedNull := expr.NewLiteral(t, column.Value{})
		for row, v := range values {
			if v == expr.Expr(null) {
				rows[row][i] = typedNull
			} else if cast, err := b.Binder.Cast(v, t); err == nil {
				rows[row][i] = cast
			} else {
				b.check(place(row, i), err)
			}
		}
	}
}

// compareSets binds INTERSECT and EXCEPT, under which nulls match: it groups the rows of both
// sides, and counts each side's. For ALL, it numbers the copies of a row to tell them apart.
func (b *binder) compareSets(s *ast.SelectStmt, sides []relation) relation {
	names := sides[0].names
	for i, side := range sides {
		if s.All {
			input := b.project(side)
			number := expr.NewColumn("copy", arrow.PrimitiveTypes.Int64)
			call := plan.WindowCall{Function: plan.RowNumber, Frame: plan.DefaultFrame()}
			side = relationOf(plan.NewWindow(input, plan.Exprs(input.Columns()), nil, []plan.WindowCall{call}, []*expr.Column{number}))
		}
		sides[i] = relation{side.input, append(slices.Clip(side.names), "side"), append(side.values, expr.Int(int64(i)))}
	}
	union := b.union(sides)
	keys, side := plan.Exprs(union.Outputs[:len(union.Outputs)-1]), union.Outputs[len(union.Outputs)-1]
	grouped := plan.NewAggregate(union, keys, []groups.Call{b.bindAggregate(nowhere, "min", side), b.bindAggregate(nowhere, "max", side)})
	first, last := grouped.Outputs[len(keys)], grouped.Outputs[len(keys)+1]
	keep := b.call(nowhere, "=", last, expr.Int(0))
	if s.Op == ast.SetOperation_SETOP_INTERSECT {
		keep = b.call(nowhere, "<", first, last)
	}
	return relation{plan.NewFilter(grouped, keep), names, plan.Exprs(grouped.Outputs[:len(names)])}
}
