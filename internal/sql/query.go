package sql

import (
	"slices"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// relation is the result of a query before its last projection, so that a union can still give a
// type to NULL and to quoted constants.
type relation struct {
	input  plan.Node
	names  []string
	values []expr.Expr
}

func relationOf(n plan.Node) relation {
	columns := n.Columns()
	return relation{n, namesOf(columns).list, plan.Exprs(columns)}
}

// project computes a relation's values. A column that is only passed on keeps its identity.
func (b *binder) project(r relation) plan.Node {
	if b.seen == nil {
		b.seen = plan.ColumnSet{}
	}
	clear(b.seen)
	outputs := make([]*expr.Column, len(r.values))
	for i, v := range r.values {
		c, ok := v.(*expr.Column)
		if ok && c.Name() == r.names[i] && !b.seen[c] {
			b.seen[c] = true
		} else {
			c = expr.ColumnFor(r.names[i], v)
		}
		outputs[i] = c
	}
	if len(b.seen) == len(outputs) && slices.Equal(outputs, r.input.Columns()) {
		return r.input
	}
	b.grow(1, 0)
	return &plan.Project{Input: r.input, Outputs: outputs, Exprs: r.values}
}

// query binds a query that lies within the scope outer. It can refer to that scope's columns if it
// is given a correlation to fill in.
func (b *binder) query(s *ast.SelectStmt, outer *scope, c *correlation) relation {
	b.enter(nowhere)
	b.grow(1, 0)
	if err := b.ctx.Err(); err != nil {
		panic(failure{err})
	}
	switch {
	case s.IntoClause != nil:
		panic(b.unsupported(s.IntoClause.Rel.Location, "SELECT INTO"))
	case len(s.LockingClause) > 0:
		panic(b.unsupported(b.keyword(placeOfQuery(s), "for"), "locking with FOR UPDATE or FOR SHARE"))
	}
	enclosing := b.with
	b.declare(s.WithClause, outer)
	var r relation
	switch {
	case s.Op != ast.SetOperation_SETOP_NONE:
		r = b.orderResult(s, b.setOperation(s, outer), outer)
	case len(s.ValuesLists) > 0:
		r = b.orderResult(s, b.values(s.ValuesLists, outer), outer)
	default:
		r = b.selectBlock(s, outer, c)
	}
	b.undeclare(enclosing)
	b.leave()
	return r
}

// orderResult applies ORDER BY and LIMIT to a query that has no FROM of its own.
func (b *binder) orderResult(s *ast.SelectStmt, r relation, outer *scope) relation {
	if !hasOrderOrLimit(s) {
		return r
	}
	r = relationOf(b.project(r))
	k := &block{node: r.input, outputs: outputs{names: names{list: r.names}, width: len(r.values)}}
	k.outputs.items = slices.Clone(r.values)
	k.scope = scope{sources: []*source{{names: &k.outputs.names, values: r.values}}, outer: outer}
	order := b.orderBy(s.SortClause, k.clause("this ORDER BY", beforeAggregate))
	b.attach(k, beforeAggregate, unchanged)
	return b.finish(k, s, order, nil)
}

func hasOrderOrLimit(s *ast.SelectStmt) bool {
	return len(s.SortClause) > 0 || s.LimitCount != nil || s.LimitOffset != nil
}

func (b *binder) values(lists []*ast.Node, outer *scope) relation {
	in := &clause{name: "VALUES", scope: &scope{outer: outer}}
	node := &plan.Values{Rows: make([][]expr.Expr, len(lists))}
	for i, list := range lists {
		if node.Rows[i] = b.expressions(list.GetList().GetItems(), in); len(node.Rows[i]) != len(node.Rows[0]) {
			panic(b.invalid(place(list), "this row of VALUES has %d values, and the first has %d", len(node.Rows[i]), len(node.Rows[0])))
		}
	}
	b.unify("VALUES", node.Rows, func(row, i int) position { return place(lists[row].GetList().Items[i]) })
	for i, e := range node.Rows[0] {
		node.Outputs = append(node.Outputs, expr.NewColumn("column"+strconv.Itoa(i+1), e.Type()))
	}
	return relationOf(node)
}
