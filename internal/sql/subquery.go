package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// attachment adds columns to the rows of a block before an expression reads them: by a join with a
// subquery, or by computing a volatile value once.
type attachment struct {
	stage stage
	// join has a stand-in for its left input, and lacks its conditions.
	join       *plan.Join
	conditions []expr.Expr
	// value is what a null-aware join compares with its right input's first column or, without a
	// join, what becomes the output.
	value  expr.Expr
	output *expr.Column
}

// apply attaches to an input, for which rewrite adapts the expressions.
func (a *attachment) apply(input plan.Node, rewrite func(expr.Expr) expr.Expr) plan.Node {
	if a.join == nil {
		columns := slices.Clip(input.Columns())
		return &plan.Project{Input: input, Outputs: append(columns, a.output), Exprs: append(plan.Exprs(columns), rewrite(a.value))}
	}
	j := a.join.WithInputs([]plan.Node{input, a.join.Right}).(*plan.Join).On(mapped(a.conditions, rewrite)...)
	if a.value != nil {
		j.LeftKeys, j.RightKeys, j.NullAware = append(j.LeftKeys, rewrite(a.value)), append(j.RightKeys, j.Right.Columns()[0]), true
	}
	return j
}

// fits reports whether an input has every column that the attachment reads.
func (a *attachment) fits(input plan.Node) bool {
	available := plan.SetOf(input.Columns())
	if a.join != nil {
		available.Add(plan.Exprs(a.join.Right.Columns())...)
	}
	return !slices.ContainsFunc(a.reads(), func(e expr.Expr) bool { return !available.Covers(e) })
}

func (a *attachment) reads() []expr.Expr {
	if a.value == nil {
		return a.conditions
	}
	return append(slices.Clip(a.conditions), a.value)
}

func (a *attachment) outputs() []*expr.Column {
	if a.join == nil {
		return []*expr.Column{a.output}
	}
	return a.join.Columns()
}

func mapped(list []expr.Expr, f func(expr.Expr) expr.Expr) (result []expr.Expr) {
	for _, e := range list {
		result = append(result, f(e))
	}
	return result
}

// attach applies the attachments of a stage.
func (b *binder) attach(k *block, s stage, rewrite func(expr.Expr) expr.Expr) {
	k.attachments = slices.DeleteFunc(k.attachments, func(a *attachment) bool {
		if a.stage == s {
			b.countJoin(k)
			k.node = a.apply(k.node, rewrite)
		}
		return a.stage == s
	})
}

// stable gives an expression that has one value in each row, however often it is evaluated.
func (b *binder) stable(value expr.Expr, in *clause) expr.Expr {
	if expr.VolatilityOf(value) != expr.Volatile {
		return value
	}
	if in.block == nil || in.correlation != nil && in.correlation.readsOuter(value) {
		panic(b.unsupported(nowhere, "comparing a volatile value several times in this "+in.name))
	}
	a := &attachment{stage: in.stage, value: value, output: expr.ColumnFor(label(value), value)}
	in.block.attachments = append(in.block.attachments, a)
	return a.output
}

// subquery binds the query of a link, with the columns of its correlation after the width that it selects.
func (b *binder) subquery(link *ast.SubLink, in *clause) (r relation, width int, c *correlation) {
	if in.block == nil {
		panic(b.unsupported(link.Location, "a subquery in "+in.name))
	}
	c = &correlation{kind: link.SubLinkType, from: in}
	r = b.query(link.Subselect.GetSelectStmt(), in.scope, c)
	return r, len(r.values) - len(c.keys), c
}

// joinWith queues a join with a subquery. The right input has the given values, as the given
// columns, and then the correlation's.
func (b *binder) joinWith(kind plan.JoinKind, r relation, c *correlation, values []expr.Expr, columns []*expr.Column) *attachment {
	right := &plan.Project{
		Input:   r.input,
		Outputs: slices.Concat(columns, c.columns),
		Exprs:   slices.Concat(values, r.values[len(r.values)-len(c.keys):]),
	}
	a := &attachment{stage: c.from.stage, join: plan.NewJoin(kind, &plan.Values{}, right), conditions: c.conditions}
	c.from.block.attachments = append(c.from.block.attachments, a)
	return a
}

// filterBySubquery queues a semi or anti join for a condition of WHERE, if one will do.
func (b *binder) filterBySubquery(n *ast.Node, in *clause) bool {
	kind := plan.SemiJoin
	if not := n.GetBoolExpr(); not.GetBoolop() == ast.BoolExprType_NOT_EXPR {
		kind, n = plan.AntiJoin, not.Args[0]
	}
	switch link := n.GetSubLink(); {
	case link.GetSubLinkType() == ast.SubLinkType_EXISTS_SUBLINK:
		r, _, c := b.subquery(link, in)
		b.joinWith(kind, r, c, nil, nil)
	case link.GetSubLinkType() == ast.SubLinkType_ANY_SUBLINK && kind == plan.SemiJoin:
		a, left, right := b.comparedSubquery(kind, link, in, b.tested(link, in))
		a.conditions = append(a.conditions, b.compare(link.Location, b.linkOperator(link), left, right))
	default:
		return false
	}
	return true
}

func (b *binder) linkOperator(link *ast.SubLink) string {
	if len(link.OperName) == 0 {
		return "="
	}
	return b.builtinName(link.OperName, link.Location)
}

// tested binds what stands before IN, ANY or ALL. It goes into a join, so it cannot read an outer query.
func (b *binder) tested(link *ast.SubLink, in *clause) operand {
	local := *in
	local.correlation = nil
	return b.repeatable(link.Testexpr, &local)
}

// comparedSubquery queues a join, still without the comparison, and gives the two sides of that in
// their common types.
func (b *binder) comparedSubquery(kind plan.JoinKind, link *ast.SubLink, in *clause, tested operand) (a *attachment, left, right operand) {
	r, width, c := b.subquery(link, in)
	if width != len(tested.values) {
		panic(b.invalid(link.Location, "the subquery has %d columns, where %d are compared", width, len(tested.values)))
	}
	sides := [][]expr.Expr{slices.Clone(tested.values), r.values[:width]}
	b.unify("the compared", sides, func(int, int) position { return link.Location })
	b.sortable(func() position { return link.Location }, "IN", sides[0]...)
	columns := make([]*expr.Column, width)
	for i, v := range sides[1] {
		columns[i] = expr.NewColumn(r.names[i], v.Type())
	}
	return b.joinWith(kind, r, c, sides[1], columns), operand{sides[0], tested.terms}, operand{values: plan.Exprs(columns)}
}

// subqueryValue binds a subquery within an expression.
func (b *binder) subqueryValue(link *ast.SubLink, in *clause) expr.Expr {
	switch link.SubLinkType {
	case ast.SubLinkType_EXPR_SUBLINK:
		return b.scalarSubquery(link, in)
	case ast.SubLinkType_EXISTS_SUBLINK:
		r, _, c := b.subquery(link, in)
		b.nameSubquery(link, "exists")
		return b.joinWith(plan.MarkJoin, r, c, nil, nil).join.Mark
	case ast.SubLinkType_ANY_SUBLINK, ast.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(link, in)
	}
	panic(b.unsupported(link.Location, "ARRAY of a subquery").hint("use array_agg"))
}

func (b *binder) nameSubquery(link *ast.SubLink, name string) {
	if b.subqueryNames == nil {
		b.subqueryNames = map[*ast.SubLink]string{}
	}
	b.subqueryNames[link] = name
}

func (b *binder) scalarSubquery(link *ast.SubLink, in *clause) expr.Expr {
	r, width, c := b.subquery(link, in)
	if width != 1 {
		panic(b.invalid(link.Location, "a subquery that is a value must have one column, not %d", width))
	}
	b.nameSubquery(link, r.names[0])
	values, columns := []expr.Expr{r.values[0]}, []*expr.Column{expr.ColumnFor(r.names[0], r.values[0])}
	if literal, ok := c.empty.(*expr.Literal); c.empty == nil || ok && literal.Value().IsNull() {
		return b.joinWith(plan.SingleJoin, r, c, values, columns).join.Output(columns[0])
	}
	found := expr.ColumnFor("found", expr.Bool(true))
	j := b.joinWith(plan.SingleJoin, r, c, append(values, expr.Bool(true)), append(columns, found)).join
	return b.call(link.Location, "case", j.Output(found), j.Output(columns[0]), c.empty)
}

// quantifiedSubquery binds IN, ANY and ALL. A comparison that is null for some row, and decides for
// none, makes the result null.
func (b *binder) quantifiedSubquery(link *ast.SubLink, in *clause) expr.Expr {
	at, operator, all := link.Location, b.linkOperator(link), link.SubLinkType == ast.SubLinkType_ALL_SUBLINK
	tested := b.tested(link, in)
	if len(tested.values) == 1 && (operator == "=" && !all || operator == "<>" && all) {
		a, left, _ := b.comparedSubquery(plan.MarkJoin, link, in, tested)
		a.value = left.values[0]
		return b.negateIf(all, at, a.join.Mark)
	}
	exists := func(test func(comparison expr.Expr) expr.Expr) expr.Expr {
		a, left, right := b.comparedSubquery(plan.MarkJoin, link, in, tested)
		a.conditions = append(a.conditions, test(b.condition(link.Testexpr, "ANY or ALL", b.compare(at, operator, left, right))))
		return a.join.Mark
	}
	volatileCalls := b.volatileCalls
	decided := exists(func(e expr.Expr) expr.Expr { return b.negateIf(all, at, e) })
	if b.volatileCalls > volatileCalls {
		panic(b.unsupported(at, "a volatile function in the subquery of this comparison"))
	}
	unknown := exists(func(e expr.Expr) expr.Expr { return b.call(at, "is_null", e) })
	return b.call(at, "case", decided, expr.Bool(!all), unknown, null, expr.Bool(all))
}
