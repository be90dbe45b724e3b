package sql

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// correlation is how a subquery depends on the query around it. The conditions of its WHERE that
// read outer columns are lifted into a join, and the subquery runs once, giving what those
// conditions need of it as extra columns. If they are all equalities, grouping, windows and limits
// can then be applied for each value of these keys.
type correlation struct {
	kind ast.SubLinkType
	// from is the clause that holds the subquery.
	from *clause
	// outer are the outer columns that are read, the first of them at a position.
	outer plan.ColumnSet
	at    position

	// conditions read outer columns, and for each of keys the column at its place in columns.
	conditions []expr.Expr
	keys       []expr.Expr
	columns    []*expr.Column
	// unequal says that some key is compared by more than an equality.
	unequal bool
	// empty is set in a subquery that aggregates without GROUP BY: its value over no rows.
	empty expr.Expr
}

func (c *correlation) refer(value expr.Expr, at position) {
	if c.outer == nil {
		c.outer, c.at = plan.ColumnSet{}, at
	}
	c.outer.Add(value)
}

func (c *correlation) readsOuter(e expr.Expr) (found bool) {
	expr.EachColumn(e, func(read *expr.Column) { found = found || c.outer[read] })
	return found
}

// take lifts a condition if it reads an outer column. The receiver may be nil.
func (c *correlation) take(condition expr.Expr) bool {
	if c == nil || c.outer == nil || !c.readsOuter(condition) {
		return false
	}
	if equal := expr.CallWithRole(condition, expr.RoleEqual); equal != nil && expr.VolatilityOf(equal) != expr.Volatile {
		inner, outer := equal.Arguments()[0], equal.Arguments()[1]
		if c.readsOuter(inner) {
			inner, outer = outer, inner
		}
		if _, constant := inner.(*expr.Literal); !constant && !c.readsOuter(inner) && c.outer.Covers(outer) {
			c.conditions = append(c.conditions, equal.WithArguments([]expr.Expr{outer, c.key(inner)}))
			return true
		}
	}
	c.conditions = append(c.conditions, replaceColumns(condition, func(read *expr.Column) *expr.Column {
		if c.outer[read] {
			return read
		}
		c.unequal = true
		return c.key(read)
	}))
	return true
}

func (c *correlation) key(inner expr.Expr) *expr.Column {
	c.keys, c.columns = append(c.keys, inner), append(c.columns, expr.NewColumn(label(inner), inner.Type()))
	return c.columns[len(c.columns)-1]
}

// needEqualities refuses a step that cannot be applied for each outer row. The correlation may be nil.
func (b *binder) needEqualities(c *correlation, step string) {
	if c != nil && c.unequal {
		panic(b.unsupported(c.at, step+" in a subquery that is correlated by more than equalities").hint("use a join"))
	}
}

// valueOverNoRows gives what a correlated subquery that aggregates all its rows is for an outer row
// that the join finds no group for.
func (b *binder) valueOverNoRows(k *block, s *ast.SelectStmt) expr.Expr {
	c := k.correlation
	if c.kind != ast.SubLinkType_EXPR_SUBLINK || s.HavingClause != nil || s.LimitOffset != nil || b.count(s.LimitCount, "LIMIT") == 0 ||
		len(k.windows.nodes)+len(k.attachments) > 0 {
		panic(b.unsupported(c.at, "a correlated subquery that aggregates without GROUP BY, and is more than a plain value,"))
	}
	empty := map[*expr.Column]expr.Expr{}
	for i, call := range k.aggregation.calls {
		if call.Overload.New == nil {
			panic(b.unsupported(c.at, call.Function.Name+" in a correlated subquery"))
		}
		state, result := call.Overload.New(), column.New(call.Type())
		state.Grow(1)
		b.check(c.at, state.Emit(result, []int32{0}, call.Overload.Output))
		empty[k.aggregation.outputs[i]] = expr.NewLiteral(call.Type(), result.Value(0))
	}
	return expr.Substitute(k.outputs.items[0], empty)
}
