package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

var joinKinds = map[ast.JoinType]plan.JoinKind{
	ast.JoinType_JOIN_INNER: plan.InnerJoin, ast.JoinType_JOIN_LEFT: plan.LeftJoin,
	ast.JoinType_JOIN_RIGHT: plan.RightJoin, ast.JoinType_JOIN_FULL: plan.FullJoin,
}

// foreignJoins are other dialects' kinds of join, which this grammar reads as an alias of the left table.
var foreignJoins = []string{"asof", "semi", "anti", "positional"}

func (b *binder) join(item *ast.Node, k *block) input {
	j := item.GetJoinExpr()
	kind := joinKinds[j.Jointype]
	b.refuseForeignJoin(j.Larg)
	left, right := b.fromItem(j.Larg, k), b.fromItem(j.Rarg, k)
	b.countJoin(k)
	sources := b.bothSources(left, right, item)
	var conditions []expr.Expr
	if j.Quals != nil {
		on := &block{scope: scope{sources: sources, outer: k.scope.outer}}
		conditions = append(conditions, b.condition(j.Quals, "ON", b.expression(j.Quals, on.clause("ON", beforeAggregate))))
		for _, a := range on.attachments {
			b.countJoin(k)
			if a.fits(right.node) {
				right.node = a.apply(right.node, unchanged)
			} else if a.fits(left.node) {
				left.node = a.apply(left.node, unchanged)
			} else {
				panic(b.unsupported(place(j.Quals), "in ON, a subquery that depends on both sides").hint("move it to WHERE"))
			}
		}
	}
	shared := b.sharedColumns(j, left, right)
	for _, pair := range shared {
		conditions = append(conditions, b.call(place(item), "=", pair[0].value(), pair[1].value()))
	}
	node := plan.NewJoin(kind, left.node, right.node, conditions...)
	if len(node.Padded) > 0 {
		b.grow(0, len(node.Padded))
		for _, s := range sources {
			for i, v := range s.values {
				s.values[i] = replaceColumns(v, node.Output)
			}
		}
	}
	if len(shared) == 0 {
		return input{node, sources}
	}
	merged := b.merge(kind, shared, item)
	if j.JoinUsingAlias != nil {
		merged.name = j.JoinUsingAlias.Aliasname
	}
	return input{node, b.bothSources(input{sources: []*source{merged}}, input{sources: sources}, item)}
}

func replaceColumns(e expr.Expr, with func(*expr.Column) *expr.Column) expr.Expr {
	return expr.Replace(e, func(e expr.Expr) expr.Expr {
		if c, ok := e.(*expr.Column); ok {
			return with(c)
		}
		return nil
	})
}

func (b *binder) refuseForeignJoin(left *ast.Node) {
	for left.GetJoinExpr() != nil && left.GetJoinExpr().Alias == nil {
		left = left.GetJoinExpr().Rarg
	}
	for _, alias := range [...]*ast.Alias{left.GetRangeVar().GetAlias(), left.GetRangeSubselect().GetAlias(), left.GetJoinExpr().GetAlias()} {
		if alias == nil || !slices.Contains(foreignJoins, alias.Aliasname) {
			continue
		}
		previous := ""
		for at, token := range b.tokens(place(left)) {
			if isWord(token, alias.Aliasname) {
				if isWord(previous, "as") {
					return
				}
				panic(b.unsupported(at, strings.ToUpper(token)+" JOIN").hint("if it is an alias, write AS before it"))
			}
			previous = token
		}
	}
}

// sharedColumns pairs the columns that USING or NATURAL equates.
func (b *binder) sharedColumns(j *ast.JoinExpr, left, right input) (pairs [][2]field) {
	if !j.IsNatural && len(j.UsingClause) == 0 {
		return nil
	}
	var list []string
	for _, n := range j.UsingClause {
		list = append(list, word(n))
	}
	if j.IsNatural {
		for _, f := range fieldsOf(left.sources, false) {
			list = append(list, f.name())
		}
	}
	at := b.keyword(place(j.Rarg), "using")
	for _, text := range list {
		name := identifier{text: text, at: at, part: unwritten}
		if j.IsNatural && b.findField(right.sources, name, false).source == nil {
			continue
		}
		var pair [2]field
		for i, side := range [...]input{left, right} {
			if pair[i] = b.findField(side.sources, name, false); pair[i].source == nil {
				panic(b.fail(UnknownName, at, "the %s side of the join has no column %q", [...]string{"left", "right"}[i], text).
					hint(suggest(text, columnNames(side.sources))))
			}
		}
		if slices.Contains(pairs, pair) {
			panic(b.invalid(at, "USING names %q twice", text))
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// merge makes one column of each pair, in place of the two.
func (b *binder) merge(kind plan.JoinKind, pairs [][2]field, item *ast.Node) *source {
	at, merged := place(item), &source{names: &names{}}
	for _, pair := range pairs {
		left, right := pair[0].value(), pair[1].value()
		value := left
		switch kind {
		case plan.RightJoin:
			value = right
		case plan.FullJoin:
			value = b.call(at, "coalesce", left, right)
		}
		merged.names.list = append(merged.names.list, pair[0].name())
		merged.values = append(merged.values, b.cast(at, value, b.commonType(func() position { return at }, "USING", left, right)))
		for _, f := range pair {
			if f.source.merged == nil {
				f.source.merged = make([]bool, len(f.source.values))
			}
			f.source.merged[f.index] = true
		}
	}
	return merged
}
