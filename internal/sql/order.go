package sql

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// expressionList is a list of expressions that can be searched in constant time.
type expressionList struct {
	items []expr.Expr
	// byHash covers the first indexed items.
	byHash  map[uint64][]int
	indexed int
}

// index finds the first item that equals e, or is absent.
func (l *expressionList) index(e expr.Expr) int {
	const few = 16
	if len(l.items) <= few {
		return slices.IndexFunc(l.items, func(item expr.Expr) bool { return expr.Equal(item, e) })
	}
	if l.byHash == nil {
		l.byHash = make(map[uint64][]int, len(l.items))
	}
	for ; l.indexed < len(l.items); l.indexed++ {
		hash := l.items[l.indexed].Hash()
		l.byHash[hash] = append(l.byHash[hash], l.indexed)
	}
	for _, i := range l.byHash[e.Hash()] {
		if expr.Equal(l.items[i], e) {
			return i
		}
	}
	return absent
}

// add gives the index of e, which is appended if it is new.
func (l *expressionList) add(e expr.Expr) int {
	if i := l.index(e); i != absent {
		return i
	}
	l.items = append(l.items, e)
	return len(l.items) - 1
}

// outputs are the width values of a select list, and then those that only later clauses read.
type outputs struct {
	expressionList
	names names
	width int
}

// output finds the item of the select list that a clause names by its number or its name. It is
// absent for any other expression.
func (b *binder) output(n *ast.Node, in *clause) int {
	o := &in.block.outputs
	if c := n.GetAConst(); c != nil {
		if c.GetIval() == nil {
			panic(b.invalid(c.Location, "a constant in %s must be the number of an output column", in.name).
				hint("names take double quotes"))
		}
		if i := int(c.GetIval().Ival); i >= 1 && i <= o.width {
			return i - 1
		}
		panic(b.invalid(c.Location, "%s position %d is not in the select list", in.name, c.GetIval().Ival))
	}
	name, ok := bareName(n)
	if !ok || o.names.exact(name.text) == absent && in.scope.spells(name.text) {
		return absent
	}
	i := b.find(&o.names, name)
	if i == ambiguous {
		// Outputs of one name are no trouble if they have one value.
		matches := func(s string) bool { return strings.EqualFold(s, name.text) }
		if o.names.exact(name.text) != absent {
			matches = func(s string) bool { return s == name.text }
		}
		i = slices.IndexFunc(o.names.list, matches)
		for j, other := range o.names.list {
			if i == absent || matches(other) && !expr.Equal(o.items[i], o.items[j]) {
				panic(b.fail(UnknownName, name.at, "%s %q is ambiguous", in.name, name.text))
			}
		}
	}
	return i
}

func bareName(n *ast.Node) (identifier, bool) {
	ref := n.GetColumnRef()
	if len(ref.GetFields()) != 1 || ref.Fields[0].GetString_() == nil {
		return identifier{}, false
	}
	return identifier{text: word(ref.Fields[0]), at: ref.Location}, true
}

// outputOrExpression gives the index among the outputs of a key of ORDER BY or DISTINCT ON.
func (b *binder) outputOrExpression(n *ast.Node, in *clause) int {
	o := &in.block.outputs
	i := b.output(n, in)
	if i == absent {
		i = o.add(b.expression(n, in))
	}
	b.sortable(func() position { return place(n) }, in.name, o.items[i])
	return i
}

// outputKey orders by one of a block's outputs.
type outputKey struct {
	output    int
	direction sortprops.Key
	node      *ast.Node
}

func (b *binder) orderBy(nodes []*ast.Node, in *clause) []outputKey {
	keys := make([]outputKey, len(nodes))
	for i, n := range nodes {
		keys[i] = outputKey{b.outputOrExpression(n.GetSortBy().Node, in), b.direction(n.GetSortBy()), n}
	}
	return keys
}

// ordering binds the ORDER BY of a window or an aggregate, where a number is only a constant.
func (b *binder) ordering(nodes []*ast.Node, in *clause) (keys sortprops.Ordering) {
	for _, n := range nodes {
		e := b.expression(n.GetSortBy().Node, in)
		b.sortable(func() position { return place(n) }, "ORDER BY", e)
		keys = append(keys, b.direction(n.GetSortBy()).On(e))
	}
	return keys
}

func sameKey(a, b sortprops.Key) bool { return a.On(nil) == b.On(nil) && expr.Equal(a.Expr, b.Expr) }

// direction gives a key without its expression.
func (b *binder) direction(s *ast.SortBy) sortprops.Key {
	descending := s.SortbyDir == ast.SortByDir_SORTBY_DESC
	if s.SortbyDir == ast.SortByDir_SORTBY_USING {
		operator := b.builtinName(s.UseOp, s.Location)
		if descending = operator == ">"; !descending && operator != "<" {
			panic(b.unsupported(s.Location, "ORDER BY USING "+operator))
		}
	}
	nullsFirst := s.SortbyNulls == ast.SortByNulls_SORTBY_NULLS_FIRST || descending && s.SortbyNulls != ast.SortByNulls_SORTBY_NULLS_LAST
	return sortprops.Key{Descending: descending, NullsFirst: nullsFirst}
}

// distinctOn gives the keys of DISTINCT ON.
func (b *binder) distinctOn(nodes []*ast.Node, k *block) (keys []outputKey) {
	for _, n := range nodes {
		if n.Node != nil {
			keys = append(keys, outputKey{output: b.outputOrExpression(n, k.clause("DISTINCT ON", afterWindows)), node: n})
		}
	}
	return keys
}

// finish applies DISTINCT, ORDER BY and LIMIT. In a correlated subquery they hold for each value of
// the correlation's keys, which follow the select list in the result.
func (b *binder) finish(k *block, s *ast.SelectStmt, order, on []outputKey) relation {
	o := &k.outputs
	extra := o.items[o.width:]
	r := relation{k.node, o.names.list, o.items}
	if k.correlation != nil {
		r.values = append(slices.Clip(r.values), k.correlation.keys...)
	}
	for _, e := range r.values[o.width:] {
		r.names = append(r.names, label(e))
	}
	if len(s.DistinctClause) == 0 && !hasOrderOrLimit(s) {
		return r
	}
	b.grow(3, 0)
	node := b.project(r)
	if len(s.DistinctClause) > 0 && len(on) == 0 {
		if i := slices.IndexFunc(order, func(key outputKey) bool { return key.output >= o.width }); i >= 0 {
			panic(b.invalid(place(order[i].node), "with SELECT DISTINCT, a key of ORDER BY must be in the select list"))
		}
		b.sortable(func() position { return placeOfQuery(s) }, "DISTINCT", r.values...)
		if k.correlation != nil && k.correlation.kind == ast.SubLinkType_EXPR_SUBLINK {
			b.needEqualities(k.correlation, "DISTINCT")
		}
		node = distinct(node)
	}
	columns := plan.Exprs(node.Columns())
	partition := columns[len(o.items):]
	keys := make(sortprops.Ordering, len(order))
	for i, key := range order {
		keys[i] = key.direction.On(columns[key.output])
	}
	if len(on) > 0 {
		b.needEqualities(k.correlation, "DISTINCT ON")
		node = b.firstOfEach(node, columns, partition, keys, on)
	}
	node = b.limit(node, s, keys, k.correlation, partition)
	if len(extra) > 0 {
		r.names, columns = slices.Delete(r.names, o.width, len(o.items)), slices.Delete(slices.Clone(columns), o.width, len(o.items))
	}
	return relation{node, r.names, columns}
}

// label names a column that the query gives no name.
func label(e expr.Expr) string {
	if c, ok := e.(*expr.Column); ok {
		return c.Name()
	}
	return e.String()
}

// firstOfEach binds DISTINCT ON, whose keys must lead the ORDER BY.
func (b *binder) firstOfEach(input plan.Node, columns, partition []expr.Expr, order sortprops.Ordering, on []outputKey) plan.Node {
	var keys expressionList
	for _, key := range on {
		keys.add(columns[key.output])
	}
	leading, within := map[int]bool{}, order
	for ; len(within) > 0 && keys.index(within[0].Expr) != absent; within = within[1:] {
		leading[keys.index(within[0].Expr)] = true
	}
	if len(within) > 0 && len(leading) < len(keys.items) {
		panic(b.invalid(place(on[0].node), "the keys of DISTINCT ON must be the first keys of ORDER BY"))
	}
	sort := &plan.Sort{Input: input, Keys: append(sortprops.Ascending(partition...), order...), Enforcer: true}
	for i, key := range keys.items {
		if !leading[i] {
			sort.Keys = append(sort.Keys, sortprops.Asc(key))
		}
	}
	return &plan.DistinctOn{Input: sort, Keys: slices.Concat(partition, keys.items), Within: within}
}
