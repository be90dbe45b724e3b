package sql

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// block is one SELECT while it is bound. Its expressions are first bound to the columns of FROM,
// with a new column for each aggregate, window call and subquery, and then rewritten to read the
// groups, if there are any.
type block struct {
	node    plan.Node
	scope   scope
	targets []*ast.Node
	outputs outputs
	joins   int

	aggregation aggregation
	windows     windows
	attachments []*attachment
	// correlation is set in a subquery that may refer to the query around it.
	correlation *correlation
	// mentions are the references to columns that must be grouped if anything is.
	mentions []mention
}

type mention struct {
	value expr.Expr
	at    position
}

// stage is the point of a block at which a clause is evaluated.
type stage uint8

const (
	beforeAggregate stage = iota
	beforeWindows
	afterWindows
)

// clause is the place of an expression.
type clause struct {
	name  string
	scope *scope
	stage stage
	// block is nil where there are no rows to read, as in LIMIT.
	block *block
	// correlation is set where an expression may refer to the enclosing query.
	correlation *correlation
}

func (k *block) clause(name string, s stage) *clause {
	return &clause{name: name, scope: &k.scope, stage: s, block: k}
}

func unchanged(e expr.Expr) expr.Expr { return e }

func (b *binder) selectBlock(s *ast.SelectStmt, outer *scope, c *correlation) relation {
	k := &block{scope: scope{outer: outer}, targets: s.TargetList, correlation: c}
	from := b.from(s.FromClause, k)
	k.node, k.scope.sources = from.node, from.sources
	if s.WhereClause != nil {
		b.where(s.WhereClause, k)
	}
	b.declareWindows(s.WindowClause, k)
	b.selectList(s.TargetList, k)
	b.groupBy(s.GroupClause, k)
	var having expr.Expr
	if s.HavingClause != nil {
		having = b.condition(s.HavingClause, "HAVING", b.expression(s.HavingClause, k.clause("HAVING", beforeWindows)))
	}
	order := b.orderBy(s.SortClause, k.clause("ORDER BY", afterWindows))
	on := b.distinctOn(s.DistinctClause, k)

	b.attach(k, beforeAggregate, unchanged)
	grouped := unchanged
	if len(s.GroupClause) > 0 || having != nil || len(k.aggregation.calls) > 0 {
		grouped = b.aggregate(k, s)
		for i, e := range k.outputs.items {
			k.outputs.items[i] = grouped(e)
		}
	}
	b.attach(k, beforeWindows, grouped)
	if having != nil {
		k.node = plan.NewFilter(k.node, grouped(having))
	}
	b.computeWindows(k, grouped)
	b.attach(k, afterWindows, grouped)
	return b.finish(k, s, order, on)
}

func (b *binder) selectList(targets []*ast.Node, k *block) {
	in, o := k.clause("the select list", afterWindows), &k.outputs
	o.items, o.names.list = make([]expr.Expr, 0, len(targets)), make([]string, 0, len(targets))
	for _, n := range targets {
		target := n.GetResTarget()
		name, ref := target.Name, target.Val.GetColumnRef()
		var value expr.Expr
		switch {
		case ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil:
			if name != "" {
				panic(b.invalid(target.Location, "* cannot have an alias"))
			}
			fields := b.expand(ref, &k.scope)
			if b.grow(0, len(fields)); len(o.items)+len(fields) > maxColumns {
				panic(b.fail(TooLarge, ref.Location, "* expands past the limit of %d columns", maxColumns))
			}
			k.mentions = append(k.mentions, mention{at: ref.Location})
			for _, f := range fields {
				o.items, o.names.list = append(o.items, f.value()), append(o.names.list, f.name())
			}
			continue
		case ref != nil && name == "":
			b.grow(0, 1)
			f := b.column(ref, in)
			name, value = f.name(), f.value()
		default:
			if value = b.expression(target.Val, in); name == "" {
				name, _ = b.outputName(target.Val, in)
			}
		}
		o.items, o.names.list = append(o.items, value), append(o.names.list, name)
	}
	if o.width = len(o.items); len(targets) == 0 && (k.correlation == nil || k.correlation.kind != ast.SubLinkType_EXISTS_SUBLINK) {
		panic(b.unsupported(b.keyword(0, "select"), "an empty select list"))
	}
}

// column binds a reference to a column.
func (b *binder) column(ref *ast.ColumnRef, in *clause) field {
	f, levels := b.resolve(ref, in)
	switch {
	case levels == 1 && in.correlation != nil:
		in.correlation.refer(f.value(), ref.Location)
		if in.correlation.from.stage > beforeAggregate {
			in.correlation.from.block.mention(f.value(), ref.Location)
		}
	case levels > 0:
		panic(b.unsupported(ref.Location, "this reference to an outer query").
			hint("only the WHERE clause of a SELECT can refer to the query right around it"))
	case in.stage > beforeAggregate:
		in.block.mention(f.value(), ref.Location)
	}
	return f
}

func (k *block) mention(value expr.Expr, at position) {
	// Mentions only place an error, and a wide select list should not pay for that.
	const enough = 64
	if len(k.mentions) < enough {
		k.mentions = append(k.mentions, mention{value, at})
	}
}

// where filters by each condition in turn. IN and EXISTS become semi and anti joins.
func (b *binder) where(condition *ast.Node, k *block) {
	in := k.clause("WHERE", beforeAggregate)
	in.correlation = k.correlation
	var conditions []expr.Expr
	flush := func() {
		if len(conditions) > 0 {
			b.grow(1, 0)
			k.node, conditions = &plan.Filter{Input: k.node, Conditions: conditions}, nil
		}
	}
	for _, n := range conjuncts(condition, nil) {
		var e expr.Expr
		if !b.filterBySubquery(n, in) {
			e = b.condition(n, "WHERE", b.expression(n, in))
		}
		if len(k.attachments) > 0 {
			flush()
			b.attach(k, beforeAggregate, unchanged)
		}
		if e == nil {
			continue
		}
		for _, c := range expr.Conjuncts(e) {
			if !k.correlation.take(c) {
				conditions = append(conditions, c)
			}
		}
	}
	flush()
}

func conjuncts(n *ast.Node, list []*ast.Node) []*ast.Node {
	if n.GetBoolExpr().GetBoolop() != ast.BoolExprType_AND_EXPR {
		return append(list, n)
	}
	for _, argument := range n.GetBoolExpr().Args {
		list = conjuncts(argument, list)
	}
	return list
}
