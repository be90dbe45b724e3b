package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// input is a bound item of FROM. Its sources are in the sequence in which * lists their columns.
type input struct {
	node    plan.Node
	sources []*source
}

func (b *binder) from(items []*ast.Node, k *block) input {
	if len(items) == 0 {
		return input{node: &plan.Values{Rows: [][]expr.Expr{{}}}}
	}
	left := b.fromItem(items[0], k)
	for _, item := range items[1:] {
		right := b.fromItem(item, k)
		b.countJoin(k)
		left = input{plan.NewJoin(plan.InnerJoin, left.node, right.node), b.bothSources(left, right, item)}
	}
	return left
}

func (b *binder) fromItem(item *ast.Node, k *block) input {
	switch n := item.Node.(type) {
	case *ast.Node_RangeVar:
		return b.aliased(b.namedTable(n.RangeVar), n.RangeVar.Alias, item)
	case *ast.Node_RangeSubselect:
		if n.RangeSubselect.Lateral {
			panic(b.unsupported(b.keyword(0, "lateral"), "LATERAL"))
		}
		r := b.query(n.RangeSubselect.Subquery.GetSelectStmt(), k.scope.outer, nil)
		return b.aliased(b.derived("", r), n.RangeSubselect.Alias, item)
	case *ast.Node_JoinExpr:
		b.enter(nowhere)
		defer b.leave()
		return b.aliased(b.join(item, k), n.JoinExpr.Alias, item)
	}
	panic(b.refuse(item))
}

func (b *binder) namedTable(v *ast.RangeVar) input {
	if v.Schemaname != "" {
		panic(b.unsupported(v.Location, "a name with a schema"))
	}
	name := identifier{text: v.Relname, at: v.Location}
	if w := b.findWith(name); w != nil {
		return b.derived(w.definition.Ctename, b.use(w, v.Location))
	}
	t := b.table(name)
	scan := plan.NewScan(t.name, t.snapshot)
	b.grow(1, len(scan.All))
	if t.names == nil {
		t.names = namesOf(scan.All)
	}
	return input{scan, []*source{{name: t.name, names: t.names, values: plan.Exprs(scan.All)}}}
}

func (b *binder) derived(name string, r relation) input {
	node := b.project(r)
	return input{node, []*source{{name: name, names: &names{list: r.names}, values: plan.Exprs(node.Columns())}}}
}

func (b *binder) aliased(in input, alias *ast.Alias, item *ast.Node) input {
	if alias == nil {
		return in
	}
	s := in.sources[0]
	if len(in.sources) > 1 {
		s = &source{names: &names{}}
		for _, f := range fieldsOf(in.sources, false) {
			s.names.list, s.values = append(s.names.list, f.name()), append(s.values, f.value())
		}
	}
	if s.name = alias.Aliasname; len(alias.Colnames) > 0 {
		s.names = &names{list: b.rename(s.names.list, alias.Colnames, func() position { return place(item) })}
	}
	return input{in.node, []*source{s}}
}

// rename replaces the first names of columns.
func (b *binder) rename(names []string, aliases []*ast.Node, at func() position) []string {
	if len(aliases) > len(names) {
		panic(b.invalid(at(), "%d names are given for %d columns", len(aliases), len(names)))
	}
	names = slices.Clone(names)
	for i, alias := range aliases {
		names[i] = word(alias)
	}
	return names
}

func (b *binder) bothSources(left, right input, item *ast.Node) []*source {
	for _, r := range right.sources {
		if r.name != "" && slices.ContainsFunc(left.sources, func(l *source) bool { return l.name == r.name }) {
			panic(b.invalid(place(item), "FROM names %q twice", r.name).hint("give one of them an alias"))
		}
	}
	return slices.Concat(left.sources, right.sources)
}
