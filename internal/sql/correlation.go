package sql

import (
	"github.com/sqlc-dev/oliphant/ast"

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
	expr.EachColumn(e, func(column *expr.Column) { found = found || c.outer[column] })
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
	c.conditions = append(c.conditions, replaceColumns(condition, func(column *expr.Column) *expr.Column {
		if c.outer[column] {
			return column
		}
		c.unequal = true
		return c.key(column)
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
