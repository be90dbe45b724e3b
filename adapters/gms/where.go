package gms

import (
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// conditions are what the filters of a scan say. The engine leaves a range in a filter when it
// expects many rows in it, for it does not know that the scan will stop early.
type conditions struct {
	// bounds are those on single columns, by their names in lower case.
	bounds map[string]sql.MySQLRangeColumnExpr
	// more says that there are other conditions.
	more bool
}

// add notes a filter on the given columns.
func (c *conditions) add(ctx *sql.Context, filter sql.Expression, columns sql.ColSet) {
	for _, conjunct := range expression.SplitConjunction(ctx, filter) {
		field, bounds, ok := boundsOf(ctx, conjunct)
		if !ok || !columns.Contains(field.Id()) {
			c.more = true
			continue
		}
		name := strings.ToLower(field.Name())
		if earlier, bounded := c.bounds[name]; bounded {
			var err error
			if bounds, ok, err = earlier.TryIntersect(ctx, bounds); err != nil || !ok {
				c.more = true
				continue
			}
		}
		c.bounds[name] = bounds
	}
}

// boundsOf reads a comparison of a column with a constant.
func boundsOf(ctx *sql.Context, e sql.Expression) (field *expression.GetField, bounds sql.MySQLRangeColumnExpr, ok bool) {
	type shape = func(any, sql.Type) sql.MySQLRangeColumnExpr
	var written, mirrored shape
	switch e.(type) {
	case *expression.Equals:
		written = func(v any, t sql.Type) sql.MySQLRangeColumnExpr { return sql.ClosedRangeColumnExpr(v, v, t) }
		mirrored = written
	case *expression.LessThan:
		written, mirrored = sql.LessThanRangeColumnExpr, sql.GreaterThanRangeColumnExpr
	case *expression.LessThanOrEqual:
		written, mirrored = sql.LessOrEqualRangeColumnExpr, sql.GreaterOrEqualRangeColumnExpr
	case *expression.GreaterThan:
		written, mirrored = sql.GreaterThanRangeColumnExpr, sql.LessThanRangeColumnExpr
	case *expression.GreaterThanOrEqual:
		written, mirrored = sql.GreaterOrEqualRangeColumnExpr, sql.LessOrEqualRangeColumnExpr
	default:
		return nil, bounds, false
	}
	left, right := e.Children()[0], e.Children()[1]
	if _, constant := left.(*expression.Literal); constant {
		left, right, written = right, left, mirrored
	}
	field, isField := left.(*expression.GetField)
	literal, isLiteral := right.(*expression.Literal)
	if !isField || !isLiteral {
		return nil, bounds, false
	}
	key, ok := keyFor(ctx, literal, field.Type(ctx))
	if !ok {
		return nil, bounds, false
	}
	return field, written(key, field.Type(ctx)), true
}

// keyFor converts a constant to a column's type, if the engine compares the two exactly.
func keyFor(ctx *sql.Context, literal *expression.Literal, host sql.Type) (any, bool) {
	v, t := literal.Value(), typeOf(host)
	if _, text := v.(string); text && isTemporal(t) {
		var err error
		if v, _, err = types.DatetimeMaxPrecision.Convert(ctx, v); err != nil {
			return nil, false
		}
	}
	exact := valueOf(v, t)
	if exact.IsNull() || t.ID() == arrow.FLOAT32 {
		return nil, false
	}
	// Integers of mixed kinds may be compared as doubles.
	if arrow.IsInteger(t.ID()) && math.Abs(exact.Decimal().ToFloat64(0)) >= exactIntegers {
		return nil, false
	}
	key, fit, err := host.Convert(ctx, v)
	return key, err == nil && fit == sql.InRange
}

// on gives the range of an index that the bounds select, and whether it holds only rows that pass.
func (c *conditions) on(ctx *sql.Context, index sql.Index, whole sql.MySQLRange) (_ sql.MySQLRange, precise bool) {
	used := 0
	for i, name := range columnsOf(index) {
		bounds, bounded := c.bounds[name]
		if !bounded {
			break
		}
		if whole[i], used = bounds, used+1; !samePoint(ctx, bounds, bounds) {
			break
		}
	}
	return whole, !c.more && used == len(c.bounds)
}
