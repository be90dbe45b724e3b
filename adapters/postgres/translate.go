package postgres

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// unknown says why an expression has no translation.
type unknown string

func (u unknown) Error() string { return string(u) }

// translate gives an expression that orders and compares exactly as the server's does. It knows a
// list of forms, and refuses all others.
func (q *query) translate(n *ast.Node) (expr.Expr, error) {
	switch n := n.GetNode().(type) {
	case *ast.Node_ColumnRef:
		if c := q.column(n.ColumnRef); c != nil {
			return c, nil
		}
		return nil, unknown(strings.Join(words(n.ColumnRef.Fields), ".") + " is not a plain column of the table")
	case *ast.Node_AConst:
		return constant(n.AConst)
	case *ast.Node_TypeCast:
		return q.translateCast(n.TypeCast)
	case *ast.Node_AExpr:
		return q.translateOperator(n.AExpr)
	case *ast.Node_FuncCall:
		f := n.FuncCall
		if f.Over != nil || f.AggFilter != nil || f.AggStar || f.AggDistinct || f.FuncVariadic || len(f.AggOrder) > 0 {
			return nil, unknown(lastWord(f.Funcname) + " is an aggregate, a window function or variadic")
		}
		return q.apply(f.Funcname, f.Args...)
	case *ast.Node_BoolExpr:
		return q.construct(strings.ToLower(strings.TrimSuffix(n.BoolExpr.Boolop.String(), "_EXPR")), n.BoolExpr.Args...)
	case *ast.Node_NullTest:
		return q.construct(strings.ToLower(n.NullTest.Nulltesttype.String()), n.NullTest.Arg)
	case *ast.Node_CoalesceExpr:
		return q.construct("coalesce", n.CoalesceExpr.Args...)
	case *ast.Node_MinMaxExpr:
		return q.construct(strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_")), n.MinMaxExpr.Args...)
	case *ast.Node_ParamRef:
		return nil, unknown(fmt.Sprintf("the type and sign of $%d are unknown", n.ParamRef.Number))
	}
	return nil, unknown("nothing is known of a form of expression in it")
}

func (q *query) translateAll(nodes []*ast.Node) (exprs []expr.Expr, err error) {
	for _, n := range nodes {
		e, err := q.translate(n)
		if err != nil {
			return nil, err
		}
		exprs = append(exprs, e)
	}
	return exprs, nil
}

func (q *query) column(reference *ast.ColumnRef) *expr.Column {
	parts := words(reference.Fields)
	if len(parts) > 2 || len(parts) == 2 && parts[0] != q.alias {
		return nil
	}
	c, _ := expr.QuotedCol(parts[len(parts)-1]).Resolve(q.columns)
	return c
}

var plainDecimal = regexp.MustCompile(`^-?(\d{0,18})\.(\d{0,18})$`)

func constant(c *ast.A_Const) (expr.Expr, error) {
	switch {
	case c.GetIval() != nil:
		return expr.Int(int64(c.GetIval().Ival)), nil
	case c.GetSval() != nil:
		return expr.Text(c.GetSval().Sval), nil
	case c.GetBoolval() != nil:
		return expr.Bool(c.GetBoolval().Boolval), nil
	}
	text := c.GetFval().GetFval()
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return expr.Int(i), nil
	}
	if parts := plainDecimal.FindStringSubmatch(text); parts != nil {
		if digits, err := strconv.ParseInt(strings.Replace(text, ".", "", 1), 10, 64); err == nil {
			t := &arrow.Decimal128Type{Precision: int32(len(parts[1]) + len(parts[2]) + 1), Scale: int32(len(parts[2]))}
			return expr.NewLiteral(t, column.IntValue(digits)), nil
		}
	}
	return nil, unknown("a constant is null, or of a form that is not read")
}

// builtinName gives the last part of a name that may be a built-in one.
func builtinName(parts []*ast.Node) (name string, qualified bool, err error) {
	if texts := words(parts); len(texts) > 2 || len(texts) == 2 && texts[0] != "pg_catalog" {
		return "", false, unknown(strings.Join(texts, ".") + " is not built in")
	}
	return lastWord(parts), len(parts) == 2, nil
}

func (q *query) translateCast(cast *ast.TypeCast) (expr.Expr, error) {
	name, _, err := builtinName(cast.TypeName.Names)
	if err != nil {
		return nil, err
	}
	e, err := q.translate(cast.Arg)
	if err != nil {
		return nil, err
	}
	to, known := types[name]
	if name == "interval" && expr.Untyped(e) {
		to, known = arrow.FixedWidthTypes.MonthDayNanoInterval, true
	}
	if !known || len(cast.TypeName.Typmods)+len(cast.TypeName.ArrayBounds) > 0 {
		return nil, unknown("nothing is known of that cast to " + name)
	}
	return q.convert(e, to)
}

func (q *query) translateOperator(o *ast.A_Expr) (expr.Expr, error) {
	operator := func(symbol string, right *ast.Node) *ast.Node { return fragment("$1 "+symbol+" $2", o.Lexpr, right) }
	switch items := o.Rexpr.GetList().GetItems(); {
	case o.Kind == ast.A_Expr_Kind_AEXPR_OP && o.Lexpr == nil:
		return q.apply(o.Name, o.Rexpr)
	case o.Kind == ast.A_Expr_Kind_AEXPR_OP:
		return q.apply(o.Name, o.Lexpr, o.Rexpr)
	case o.Kind == ast.A_Expr_Kind_AEXPR_BETWEEN && !contains(o.Lexpr, isBetween):
		return q.construct("and", operator(">=", items[0]), operator("<=", items[1]))
	}
	return nil, unknown("nothing is known of an operator in it")
}

func isBetween(n *ast.Node) bool { return n.GetAExpr().GetKind() == ast.A_Expr_Kind_AEXPR_BETWEEN }

// construct translates what is grammar, and so cannot be overloaded.
func (q *query) construct(name string, nodes ...*ast.Node) (expr.Expr, error) {
	arguments, err := q.translateAll(nodes)
	if err != nil {
		return nil, err
	}
	if name == "coalesce" || name == "greatest" || name == "least" {
		// With a real, the common type is a real there and a double here.
		if kinds := kindsOf(arguments); strings.Trim(kinds, "i8") != "" {
			return nil, unknown(name + " is known only of integers and doubles")
		}
	}
	if strings.HasPrefix(name, "is_") && column.KindOf(arguments[0].Type()) == column.Opaque && arguments[0].Type() != numericType {
		return nil, unknown("a value of an unknown type may be a row, whose IS NULL looks inside")
	}
	return q.call(name, arguments...)
}

// apply translates a function or operator that a user's own might replace.
func (q *query) apply(parts []*ast.Node, nodes ...*ast.Node) (expr.Expr, error) {
	name, qualified, err := builtinName(parts)
	if err != nil {
		return nil, err
	}
	arguments, err := q.translateAll(nodes)
	if err != nil {
		return nil, err
	}
	if !qualified && slices.ContainsFunc(q.catalog.Routines, func(r routine) bool { return r.Custom && r.Name == name && r.mayTake(arguments) }) {
		return nil, unknown(fmt.Sprintf("a user's own %s may be the one that is called", name))
	}
	return q.builtin(name, arguments)
}

// mayTake is false only if an argument is of a built-in type that never converts to the routine's.
func (r routine) mayTake(arguments []expr.Expr) bool {
	if r.Arguments == nil {
		return true
	}
	const numbers, moments = "i48nc", "dtz"
	for i, name := range r.Arguments[:min(len(r.Arguments), len(arguments))] {
		if t, known := types[name]; known {
			takes, given := kindOf(t), kindsOf(arguments[i:i+1])
			if strings.Contains(numbers, takes) && strings.Contains(moments, given) || strings.Contains(moments, takes) && strings.Contains(numbers, given) {
				return false
			}
		}
	}
	return len(r.Arguments) == len(arguments)
}
