package postgres

import (
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// filter is one conjunct of WHERE.
type filter struct {
	// condition is nil if it has no translation.
	condition expr.Expr
	// column is set if the server can turn the filter into a stretch of an index on it.
	column *expr.Column
}

func (q *query) readFilters() {
	q.facts = q.unfiltered
	for _, n := range conjuncts(q.WhereClause) {
		e, err := q.translate(n)
		if err != nil {
			q.note("a condition is not used: %v", err)
		}
		if err != nil || e.Type().ID() != arrow.BOOL {
			q.filters = append(q.filters, filter{})
			continue
		}
		q.facts = q.facts.WithCondition(e)
		for _, condition := range expr.Conjuncts(e) {
			f := filter{condition: condition}
			if operand := bounded(condition); operand != nil {
				f.column, _ = operand.(*expr.Column)
			}
			q.filters = append(q.filters, f)
		}
	}
}

// bounded gives the expression that a condition compares with a constant, or nil.
func bounded(condition expr.Expr) expr.Expr {
	call, ok := condition.(*expr.Call)
	if !ok {
		return nil
	}
	switch arguments := call.Arguments(); call.Function().Role {
	case expr.RoleIsNull, expr.RoleIsNotNull:
		return arguments[0]
	case expr.RoleEqual, expr.RoleLess, expr.RoleLessOrEqual, expr.RoleGreater, expr.RoleGreaterOrEqual:
		for i, a := range arguments {
			if _, literal := a.(*expr.Literal); literal {
				return arguments[1-i]
			}
		}
	}
	return nil
}

func soleColumn(e expr.Expr) (sole *expr.Column) {
	several := false
	expr.EachColumn(e, func(c *expr.Column) { several, sole = several || sole != nil && sole != c, c })
	if several {
		return nil
	}
	return sole
}

// addRanges adds, beside each condition on a monotonic function of an indexed column, the range of
// the column that can pass it. The condition stays, so a range may be too wide.
func (q *query) addRanges() bool {
	var added []*ast.Node
	for i, f := range q.filters {
		if f.condition == nil || f.column != nil || bounded(f.condition) == nil {
			continue
		}
		c := soleColumn(f.condition)
		if !slices.ContainsFunc(q.indexes, func(i index) bool { return c != nil && slices.Contains(i.keys.Exprs(), expr.Expr(c)) }) {
			continue
		}
		bounds := q.bounds(c, q.unfiltered.WithCondition(f.condition).Domain(c))
		if len(bounds) == 0 {
			q.note("%s gives no range of %s that can be written", f.condition, c)
			continue
		}
		q.note("added the range of %s that can pass %s", c, f.condition)
		added, q.filters[i].column = append(added, bounds...), c
	}
	if len(added) > 0 {
		q.WhereClause = oliphant.MakeBoolExprNode(ast.BoolExprType_AND_EXPR, append(conjuncts(q.WhereClause), added...), 0)
	}
	return len(added) > 0
}

func (q *query) bounds(c *expr.Column, d expr.Domain) (conditions []*ast.Node) {
	if d.NoOrdinary || !d.NotNull {
		return nil // A comparison would drop the nulls that pass.
	}
	whole := expr.DomainOfType(c.Type())
	add := func(operator string, v column.Value, outward time.Duration) {
		if text, name := q.spell(c.Type(), v, outward); text != "" {
			conditions = append(conditions, fragment("$1 "+operator+" $2::"+name, q.reference(c.Name()), oliphant.MakeAConstStrNode(text, 0)))
		}
	}
	if !d.Min.IsNull() && !whole.AtLeast(d.Min) {
		add(">=", d.Min, -1)
	}
	if !d.Max.IsNull() && !whole.AtMost(d.Max) && d.NotNaN {
		add("<=", d.Max, 1)
	}
	return conditions
}

// spell writes a bound as a constant and its type, or gives nothing for one that the server might
// not read. Where the rules of a zone went into it, it is moved outward by a day, so that a server
// with another edition of those rules loses no row.
func (q *query) spell(t arrow.DataType, v column.Value, outward time.Duration) (text, typeName string) {
	var moment time.Time
	switch kind := kindOf(t); kind {
	case "i":
		return strconv.FormatInt(v.Int(), 10), "int8"
	case "4", "8":
		return string(column.AppendText(nil, types["float8"], v, nil)), "float8"
	case "d":
		moment, typeName = time.Unix(v.Int()*86400, 0), "date"
	case "t":
		moment, typeName = time.UnixMicro(v.Int()), "timestamp"
	case "z":
		moment, typeName = time.UnixMicro(v.Int()), "timestamptz"
	default:
		return "", ""
	}
	if q.namedZone || q.usesZone && q.binder.Semantics.Zone != time.UTC {
		moment = moment.Add(outward * 24 * time.Hour)
	}
	if moment = moment.UTC(); moment.Year() < 1 || moment.Year() > 9999 {
		return "", ""
	}
	return moment.Format(map[string]string{
		"date": time.DateOnly, "timestamp": "2006-01-02 15:04:05.999999", "timestamptz": "2006-01-02 15:04:05.999999-07",
	}[typeName]), typeName
}

// serves reports whether every filter only picks a stretch of an ordering. Any other filter could
// make an index scan read most of the table, in the order that suits the disk least.
func (q *query) serves(o sortprops.Ordering) bool {
	open := 0
	for open < len(o)-1 && q.facts.Determines(nil, o[open].Expr) {
		open++
	}
	return !slices.ContainsFunc(q.filters, func(f filter) bool {
		return f.column == nil || !slices.Contains(o[:open+1].Exprs(), expr.Expr(f.column))
	})
}
