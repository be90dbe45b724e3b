package sql

import (
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
)

func (b *binder) expression(n *ast.Node, in *clause) expr.Expr {
	b.grow(0, 1)
	switch n := n.Node.(type) {
	case *ast.Node_ColumnRef:
		return b.column(n.ColumnRef, in).value()
	case *ast.Node_AConst:
		return b.constant(n.AConst)
	case *ast.Node_ParamRef:
		return b.parameter(n.ParamRef)
	}
	b.enter(nowhere)
	e := b.compound(n, in)
	b.leave()
	return e
}

func (b *binder) expressions(nodes []*ast.Node, in *clause) []expr.Expr {
	list := make([]expr.Expr, len(nodes))
	for i, n := range nodes {
		list[i] = b.expression(n, in)
	}
	return list
}

func (b *binder) compound(node *ast.Node, in *clause) expr.Expr {
	switch n := node.Node.(type) {
	case *ast.Node_AExpr:
		return b.operator(n.AExpr, in)
	case *ast.Node_BoolExpr:
		return b.logic(n.BoolExpr, in)
	case *ast.Node_FuncCall:
		return b.function(n.FuncCall, in)
	case *ast.Node_TypeCast:
		return b.typeCast(n.TypeCast, in)
	case *ast.Node_CaseExpr:
		return b.caseWhen(n.CaseExpr, in)
	case *ast.Node_SubLink:
		return b.subqueryValue(n.SubLink, in)
	case *ast.Node_NullTest:
		return b.nullTest(n.NullTest, in)
	case *ast.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest, in)
	case *ast.Node_CoalesceExpr:
		return b.call(n.CoalesceExpr.Location, "coalesce", b.expressions(n.CoalesceExpr.Args, in)...)
	case *ast.Node_MinMaxExpr:
		return b.call(n.MinMaxExpr.Location, extremeName(n.MinMaxExpr), b.expressions(n.MinMaxExpr.Args, in)...)
	case *ast.Node_AArrayExpr:
		if len(n.AArrayExpr.Elements) == 0 {
			return emptyList(arrow.Null)
		}
		return b.call(n.AArrayExpr.Location, "array", b.expressions(n.AArrayExpr.Elements, in)...)
	case *ast.Node_SqlvalueFunction:
		if t, ok := clocks[n.SqlvalueFunction.Op]; ok {
			at := n.SqlvalueFunction.Location
			return b.cast(at, b.call(at, "now"), types[t.typeName])
		}
	case *ast.Node_CollateClause:
		at := n.CollateClause.Location
		if name := b.builtinName(n.CollateClause.Collname, at); name != "C" && name != "POSIX" && name != "default" {
			panic(b.unsupported(at, `a collation other than "C"`))
		}
		return b.expression(n.CollateClause.Arg, in)
	}
	panic(b.refuse(node))
}

var clocks = map[ast.SQLValueFunctionOp]struct{ name, typeName string }{
	ast.SQLValueFunctionOp_SVFOP_CURRENT_DATE:      {"current_date", "date"},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP: {"current_timestamp", "timestamptz"},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIME:         {"localtime", "time"},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:    {"localtimestamp", "timestamp"},
}

func extremeName(e *ast.MinMaxExpr) string {
	if e.Op == ast.MinMaxOp_IS_GREATEST {
		return "greatest"
	}
	return "least"
}

// call applies a scalar function or an operator.
func (b *binder) call(at position, name string, arguments ...expr.Expr) expr.Expr {
	e, err := b.Binder.Call(name, arguments...)
	if missing, ok := errors.AsType[*expr.FunctionError](err); ok && !missing.Exists && missing.Target == nil {
		panic(b.unsupported(at, "the operator "+missing.Name))
	}
	b.check(at, err)
	return e
}

// condition checks that e, bound from n, is a boolean.
func (b *binder) condition(n *ast.Node, what string, e expr.Expr) expr.Expr {
	switch id := e.Type().ID(); {
	case id == arrow.BOOL:
		return e
	case id == arrow.NULL || expr.Untyped(e):
		return b.cast(place(n), e, arrow.FixedWidthTypes.Boolean)
	}
	panic(b.invalid(place(n), "%s takes a boolean, not %s", what, expr.TypeName(e.Type())))
}

var connectives = map[ast.BoolExprType]string{
	ast.BoolExprType_AND_EXPR: "AND", ast.BoolExprType_OR_EXPR: "OR", ast.BoolExprType_NOT_EXPR: "NOT",
}

func (b *binder) logic(e *ast.BoolExpr, in *clause) expr.Expr {
	name, arguments := connectives[e.Boolop], b.expressions(e.Args, in)
	for i, a := range arguments {
		arguments[i] = b.condition(e.Args[i], name, a)
	}
	return b.call(e.Location, strings.ToLower(name), arguments...)
}

func (b *binder) nullTest(t *ast.NullTest, in *clause) expr.Expr {
	name := "is_null"
	if t.Nulltesttype == ast.NullTestType_IS_NOT_NULL {
		name = "is_not_null"
	}
	tests := b.operand(t.Arg, in).values
	for i, value := range tests {
		tests[i] = b.call(t.Location, name, value)
	}
	return b.connect(t.Location, "and", tests...)
}

var booleanTests = map[ast.BoolTestType]struct {
	function string
	negated  bool
}{
	ast.BoolTestType_IS_TRUE: {"is_true", false}, ast.BoolTestType_IS_NOT_TRUE: {"is_true", true},
	ast.BoolTestType_IS_FALSE: {"is_false", false}, ast.BoolTestType_IS_NOT_FALSE: {"is_false", true},
	ast.BoolTestType_IS_UNKNOWN: {"is_null", false}, ast.BoolTestType_IS_NOT_UNKNOWN: {"is_not_null", false},
}

func (b *binder) booleanTest(t *ast.BooleanTest, in *clause) expr.Expr {
	test, value := booleanTests[t.Booltesttype], b.condition(t.Arg, "IS", b.expression(t.Arg, in))
	return b.negateIf(test.negated, t.Location, b.call(t.Location, test.function, value))
}

func (b *binder) caseWhen(c *ast.CaseExpr, in *clause) expr.Expr {
	var subject operand
	if c.Arg != nil {
		subject = b.repeatable(c.Arg, in)
	}
	arguments := make([]expr.Expr, 0, 2*len(c.Args)+1)
	results := make([]expr.Expr, 0, len(c.Args)+1)
	for _, n := range c.Args {
		when := n.GetCaseWhen()
		if c.Arg != nil {
			arguments = append(arguments, b.compare(when.Location, "=", subject, b.operand(when.Expr, in)))
		} else {
			arguments = append(arguments, b.condition(when.Expr, "WHEN", b.expression(when.Expr, in)))
		}
		results = append(results, b.expression(when.Result, in))
		arguments = append(arguments, results[len(results)-1])
	}
	var otherwise expr.Expr = null
	if c.Defresult != nil {
		otherwise = b.expression(c.Defresult, in)
	}
	b.commonType(func() position { return c.Location }, "CASE", append(results, otherwise)...)
	return b.call(c.Location, "case", append(arguments, otherwise)...)
}

// outputName is PostgreSQL's name for a column of the select list that has no alias. A weak name,
// which a cast replaces by its type's, is not strong.
func (b *binder) outputName(node *ast.Node, in *clause) (name string, strong bool) {
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef:
		f, _ := b.resolve(n.ColumnRef, in)
		return f.name(), true
	case *ast.Node_FuncCall:
		return word(n.FuncCall.Funcname[len(n.FuncCall.Funcname)-1]), true
	case *ast.Node_TypeCast:
		if name, strong = b.outputName(n.TypeCast.Arg, in); !strong {
			name = word(n.TypeCast.TypeName.Names[len(n.TypeCast.TypeName.Names)-1])
		}
		return name, strong
	case *ast.Node_CollateClause:
		return b.outputName(n.CollateClause.Arg, in)
	case *ast.Node_CaseExpr:
		if name, strong = b.outputName(n.CaseExpr.Defresult, in); !strong {
			name = "case"
		}
		return name, strong
	case *ast.Node_AExpr:
		if n.AExpr.Kind == ast.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *ast.Node_CoalesceExpr:
		return "coalesce", true
	case *ast.Node_MinMaxExpr:
		return extremeName(n.MinMaxExpr), true
	case *ast.Node_AArrayExpr:
		return "array", true
	case *ast.Node_SqlvalueFunction:
		return clocks[n.SqlvalueFunction.Op].name, true
	case *ast.Node_SubLink:
		if name, ok := b.subqueryNames[n.SubLink]; ok {
			return name, true
		}
	}
	return "?column?", false
}

// sortable checks that values of e can be ordered and grouped.
func (b *binder) sortable(at func() position, clause string, values ...expr.Expr) {
	if i := slices.IndexFunc(values, func(e expr.Expr) bool { return !expr.Sortable(e.Type()) }); i >= 0 {
		panic(b.invalid(at(), "%s cannot compare %s, of type %s", clause, values[i], expr.TypeName(values[i].Type())))
	}
}
