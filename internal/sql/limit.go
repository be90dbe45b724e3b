package sql

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// limit orders the input and applies LIMIT and OFFSET: to each partition, if there is a correlation.
func (b *binder) limit(input plan.Node, s *ast.SelectStmt, order sortprops.Ordering, c *correlation, partition []expr.Expr) plan.Node {
	offset, count := max(b.count(s.LimitOffset, "OFFSET"), 0), b.count(s.LimitCount, "LIMIT")
	ties := s.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES
	if c != nil && c.kind == ast.SubLinkType_EXISTS_SUBLINK && offset == 0 && count > 0 {
		return input
	}
	if count > math.MaxInt64-offset {
		count = plan.NoLimit
	}
	limited := func() bool { return offset > 0 || count != plan.NoLimit }
	if limited() {
		b.needEqualities(c, "LIMIT or OFFSET")
	}
	if count > 0 && ties {
		// The rows that tie with the last one rank no later than it does.
		input = b.filterByRank(input, plan.Rank, partition, order, 0, offset+count)
		count = plan.NoLimit
	}
	if limited() && len(partition) > 0 {
		return b.filterByRank(input, plan.RowNumber, partition, order, offset, count)
	}
	if len(order) > 0 {
		input = &plan.Sort{Input: input, Keys: order}
	}
	if limited() {
		input = &plan.Limit{Input: input, Offset: offset, Count: count}
	}
	return input
}

func (b *binder) filterByRank(input plan.Node, f plan.WindowFunction, partition []expr.Expr, order sortprops.Ordering, offset, count int64) plan.Node {
	rank := expr.NewColumn(f.String(), arrow.PrimitiveTypes.Int64)
	calls := []plan.WindowCall{{Function: f, Frame: plan.DefaultFrame()}}
	filter := &plan.Filter{Input: plan.NewWindow(input, partition, order, calls, []*expr.Column{rank})}
	if offset > 0 {
		filter.Conditions = append(filter.Conditions, b.call(nowhere, ">", rank, expr.Int(offset)))
	}
	if count != plan.NoLimit {
		filter.Conditions = append(filter.Conditions, b.call(nowhere, "<=", rank, expr.Int(offset+count)))
	}
	return filter
}

// count binds a number of rows. It is plan.NoLimit if the clause is absent or null.
func (b *binder) count(n *ast.Node, name string) int64 {
	if n == nil {
		return plan.NoLimit
	}
	if written := n.GetAConst().GetIval(); written != nil && written.Ival >= 0 {
		return int64(written.Ival)
	}
	value := b.constantValue(n, name, b.expression(n, &clause{name: name, scope: &scope{}}), arrow.PrimitiveTypes.Int64)
	if value.IsNull() {
		return plan.NoLimit
	}
	if value.Int() < 0 {
		panic(b.invalid(place(n), "%s must not be negative", name))
	}
	return value.Int()
}

// constantValue gives the value of e, bound from n, as the type t.
func (b *binder) constantValue(n *ast.Node, name string, e expr.Expr, t arrow.DataType) column.Value {
	if !expr.Converts(e, t) && !(expr.IsNumeric(e.Type()) && expr.IsNumeric(t)) {
		panic(b.invalid(place(n), "%s takes %s, not %s", name, expr.TypeName(t), expr.TypeName(e.Type())))
	}
	e, err := b.Binder.Cast(e, t)
	if err != nil {
		b.check(place(n), err)
	}
	literal, ok := e.(*expr.Literal)
	if !ok {
		panic(b.invalid(place(n), "%s must be a constant that %s can hold", name, expr.TypeName(t)))
	}
	return literal.Value()
}
