package sql

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
)

func (b *binder) operator(o *ast.A_Expr, in *clause) expr.Expr {
	at := o.Location
	name := b.builtinName(o.Name, at)
	switch o.Kind {
	case ast.A_Expr_Kind_AEXPR_OP:
		if o.Lexpr == nil {
			return b.call(at, name, b.expression(o.Rexpr, in))
		}
		if o.Lexpr.GetRowExpr() != nil {
			return b.compare(at, name, b.operand(o.Lexpr, in), b.operand(o.Rexpr, in))
		}
		if like, ok := likeOperators[name]; ok {
			return b.like(o, like, in)
		}
		return b.call(at, name, b.expression(o.Lexpr, in), b.expression(o.Rexpr, in))
	case ast.A_Expr_Kind_AEXPR_LIKE, ast.A_Expr_Kind_AEXPR_ILIKE:
		return b.like(o, likeOperators[name], in)
	case ast.A_Expr_Kind_AEXPR_NOT_DISTINCT, ast.A_Expr_Kind_AEXPR_DISTINCT:
		same := b.compare(at, "is_not_distinct", b.operand(o.Lexpr, in), b.operand(o.Rexpr, in))
		return b.negateIf(o.Kind == ast.A_Expr_Kind_AEXPR_DISTINCT, at, same)
	case ast.A_Expr_Kind_AEXPR_NULLIF:
		return b.call(at, "nullif", b.expression(o.Lexpr, in), b.expression(o.Rexpr, in))
	case ast.A_Expr_Kind_AEXPR_IN:
		return b.negateIf(name == "<>", at, b.inList(at, o.Lexpr, o.Rexpr.GetList().GetItems(), in))
	case ast.A_Expr_Kind_AEXPR_OP_ANY, ast.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(o, name, in)
	case ast.A_Expr_Kind_AEXPR_BETWEEN, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		ast.A_Expr_Kind_AEXPR_BETWEEN_SYM, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(o, in)
	}
	panic(b.unsupported(at, "SIMILAR TO"))
}

func (b *binder) negateIf(negate bool, at position, e expr.Expr) expr.Expr {
	if negate {
		return b.call(at, "not", e)
	}
	return e
}

// connect joins conditions by "and" or "or".
func (b *binder) connect(at position, connective string, conditions ...expr.Expr) expr.Expr {
	switch len(conditions) {
	case 0:
		return expr.Bool(connective == "and")
	case 1:
		return conditions[0]
	}
	return b.call(at, connective, conditions...)
}

type likeOperator struct {
	function string
	negated  bool
}

var likeOperators = map[string]likeOperator{
	"~~": {"like", false}, "!~~": {"like", true}, "~~*": {"ilike", false}, "!~~*": {"ilike", true},
}

func (b *binder) like(o *ast.A_Expr, like likeOperator, in *clause) expr.Expr {
	operands := []*ast.Node{o.Lexpr, o.Rexpr}
	if call := o.Rexpr.GetFuncCall(); call != nil && call.Location == o.Location {
		// The parser wraps the pattern and its ESCAPE in a call.
		operands = append(operands[:1], call.Args...)
	}
	return b.negateIf(like.negated, o.Location, b.call(o.Location, like.function, b.expressions(operands, in)...))
}

// operand is a value or a row of values that a comparison may mention several times.
type operand struct {
	values []expr.Expr
	terms  int
}

func (b *binder) operand(n *ast.Node, in *clause) operand {
	before, nodes := b.terms, []*ast.Node{n}
	if row := n.GetRowExpr(); row != nil {
		if nodes = row.Args; len(nodes) == 0 {
			panic(b.invalid(row.Location, "an empty row cannot be compared"))
		}
	}
	values := b.expressions(nodes, in)
	return operand{values, b.terms - before}
}

// repeatable binds an operand that must have the same value at each mention.
func (b *binder) repeatable(n *ast.Node, in *clause) operand {
	o := b.operand(n, in)
	for i, v := range o.values {
		o.values[i] = b.stable(v, in)
	}
	return o
}

// compare compares two values, or two rows from left to right.
func (b *binder) compare(at position, operator string, left, right operand) expr.Expr {
	b.grow(0, left.terms+right.terms)
	if len(left.values) != len(right.values) {
		panic(b.invalid(at, "a row of %d values cannot be compared with one of %d", len(left.values), len(right.values)))
	}
	pair := func(operator string, i int) expr.Expr { return b.call(at, operator, left.values[i], right.values[i]) }
	last := len(left.values) - 1
	if last == 0 {
		return pair(operator, 0)
	}
	switch operator {
	case "=", "<>", "is_not_distinct":
		pairs := make([]expr.Expr, last+1)
		for i := range pairs {
			pairs[i] = pair(operator, i)
		}
		if operator == "<>" {
			return b.connect(at, "or", pairs...)
		}
		return b.connect(at, "and", pairs...)
	case "<", "<=", ">", ">=":
		// The form a >= x AND (a > x OR ...) shows the range of the first column to the planner.
		result := pair(operator, last)
		for i := last - 1; i >= 0; i-- {
			b.enter(at)
			defer b.leave()
			result = b.call(at, "and", pair(operator[:1]+"=", i), b.call(at, "or", pair(operator[:1], i), result))
		}
		return result
	}
	panic(b.unsupported(at, "the operator "+operator+" on rows"))
}

func (b *binder) between(o *ast.A_Expr, in *clause) expr.Expr {
	at, bounds := o.Location, o.Rexpr.GetList().GetItems()
	value, low, high := b.repeatable(o.Lexpr, in), b.operand(bounds[0], in), b.operand(bounds[1], in)
	above, below, both, either := ">=", "<=", "and", "or"
	if o.Kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN || o.Kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		above, below, both, either = "<", ">", "or", "and"
	}
	test := func(low, high operand) expr.Expr {
		return b.call(at, both, b.compare(at, above, value, low), b.compare(at, below, value, high))
	}
	if o.Kind == ast.A_Expr_Kind_AEXPR_BETWEEN || o.Kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN {
		return test(low, high)
	}
	return b.call(at, either, test(low, high), test(high, low))
}

func (b *binder) inList(at position, left *ast.Node, candidates []*ast.Node, in *clause) expr.Expr {
	if left.GetRowExpr() == nil {
		value := b.expression(left, in)
		return b.call(at, "in", append([]expr.Expr{value}, b.expressions(candidates, in)...)...)
	}
	row := b.repeatable(left, in)
	matches := make([]expr.Expr, len(candidates))
	for i, c := range candidates {
		matches[i] = b.compare(at, "=", row, b.operand(c, in))
	}
	return b.connect(at, "or", matches...)
}

// quantified binds x op ANY (list) and x op ALL (list), for a list whose length is known.
func (b *binder) quantified(o *ast.A_Expr, operator string, in *clause) expr.Expr {
	at, all := o.Location, o.Kind == ast.A_Expr_Kind_AEXPR_OP_ALL
	value := b.repeatable(o.Lexpr, in)
	if len(value.values) > 1 {
		panic(b.unsupported(at, "a row before ANY or ALL of a list"))
	}
	var elements []expr.Expr
	if array := o.Rexpr.GetAArrayExpr(); array != nil {
		elements = b.expressions(array.Elements, in)
	} else {
		list := b.expression(o.Rexpr, in)
		if expr.Untyped(list) {
			list = b.cast(at, list, arrow.ListOf(value.values[0].Type()))
		}
		literal, ok := list.(*expr.Literal)
		if !ok || list.Type().ID() != arrow.LIST {
			panic(b.unsupported(at, "ANY or ALL of anything but a subquery, ARRAY[...] or a constant list"))
		}
		if literal.Value().IsNull() {
			return expr.NewLiteral(arrow.FixedWidthTypes.Boolean, literal.Value())
		}
		for vector := literal.Value().List(); len(elements) < vector.Len(); {
			elements = append(elements, expr.NewLiteral(vector.Type(), vector.Value(len(elements))))
		}
	}
	if len(elements) > 0 && (operator == "=" && !all || operator == "<>" && all) {
		return b.negateIf(all, at, b.call(at, "in", append(value.values, elements...)...))
	}
	like, isLike := likeOperators[operator]
	if isLike {
		operator = like.function
	}
	for i, e := range elements {
		test := b.compare(at, operator, value, operand{values: []expr.Expr{e}})
		elements[i] = b.condition(o.Lexpr, "ANY or ALL", b.negateIf(like.negated, at, test))
	}
	if all {
		return b.connect(at, "and", elements...)
	}
	return b.connect(at, "or", elements...)
}
