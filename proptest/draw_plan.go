package proptest

import (
	"slices"
	"strconv"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// generator draws one case. It runs each operator as it adds it, so that constants fit the rows and
// most plans have one right result.
type generator struct {
	sampler
	binder        expr.Binder
	builtins, own vocabulary
	interpreter   *interpreter
	mostRows      int

	pools  []pool
	names  int
	tables int
}

// draft is a plan so far, with its result and the orderings that a rewrite of it may well have.
type draft struct {
	node plan.Node
	*relation
	likely []sortprops.Ordering
}

func (g *generator) draft(n plan.Node, likely ...sortprops.Ordering) draft {
	d, columns := draft{node: n, relation: g.interpreter.run(n)}, plan.SetOf(n.Columns())
	for _, o := range likely {
		if o = covered(o, columns); len(o) > 0 {
			d.likely = append(d.likely, o)
		}
	}
	return d
}

// query draws a whole plan. It may end in a limit inside a tie.
func (g *generator) query() plan.Node {
	d := g.pipeline(2, 5)
	if !g.percent(25) {
		d = g.attempt(d, g.sorted)
	}
	if g.percent(30) {
		d = g.limit(d)
	}
	if g.percent(30) {
		if p := g.project(d); p.failure == nil {
			d = p
		}
	}
	return d.node
}

func (g *generator) pipeline(depth, most int) draft {
	d := g.leaf(depth)
	operators := []func(draft) draft{
		g.project, g.project, g.project, g.filter, g.filter, g.filter, g.sorted, g.firstRows, g.extremes, g.aggregate, g.aggregate, g.window, g.window, g.distinctOn,
	}
	if depth > 0 {
		join := func(d draft) draft { return g.join(d, g.pipeline(depth-1, 2)) }
		operators = append(operators, join, join, func(d draft) draft { return g.union(d, g.pipeline(depth-1, 2)) })
	}
	g.repeat(62, most, func() { d = g.attempt(d, pick(g.choices, operators...)) })
	return d
}

// attempt adds an operator, unless it keeps failing, emptying the rows or leaving them unsettled.
func (g *generator) attempt(d draft, operator func(draft) draft) draft {
	for range 2 {
		next := operator(d)
		if len(next.rows) > 8*g.mostRows {
			continue
		}
		if next.settled() && (len(next.rows) > 0 || len(d.rows) == 0 || g.percent(15)) || !d.settled() || g.percent(4) {
			return next
		}
	}
	return d
}

func (g *generator) leaf(depth int) draft {
	switch n := g.below(100); {
	case n >= 96:
		return g.values()
	case n >= 86 && depth > 0:
		return g.alikeUnion()
	case n >= 72 && depth > 0:
		return g.alikeJoin()
	}
	return g.scan(g.design(nil))
}

func (g *generator) scan(d *design) draft {
	g.tables++
	scan := plan.NewScan("t"+strconv.Itoa(g.tables), g.table(d))
	facts := scan.Snapshot.Facts(scan.All)
	return g.draft(scan, slices.Concat(facts.Orderings(), mapped(facts.Groupings(), func(grouping []expr.Expr) sortprops.Ordering {
		return sortprops.Ascending(grouping...)
	}))...)
}

func (g *generator) values() draft {
	d := g.design(nil)
	rows := g.arranged(d)
	return g.draft(&plan.Values{Outputs: d.columns, Rows: mapped(rows, func(row Row) []expr.Expr {
		return mapped(upTo(len(row)), func(i int) expr.Expr { return expr.NewLiteral(d.columns[i].Type(), row[i]) })
	})}, d.orderings...)
}

func (g *generator) filter(d draft) draft {
	f := &plan.Filter{Input: d.node}
	for r := d.relation; len(f.Conditions) == 0 || len(f.Conditions) < 4 && g.percent(25); {
		condition := g.condition(r)
		if len(d.likely) > 0 && !g.percent(50) {
			k := pick(g.choices, d.likely...)[0]
			condition = g.test(r, pick(g.choices, k, g.transformKey(r, k)).Expr)
		}
		if g.percent(8) || len(f.Conditions) > 0 && g.percent(25) {
			condition = g.guardedTest(r)
		}
		if condition == nil {
			condition = expr.Bool(g.percent(70))
		}
		f = &plan.Filter{Input: d.node, Conditions: slices.Concat(f.Conditions, expr.Conjuncts(condition))}
		r = g.interpreter.run(f)
	}
	return g.draft(f, d.likely...)
}

func (g *generator) project(d draft) draft {
	p := &plan.Project{Input: d.node}
	output := func(e expr.Expr) expr.Expr {
		c, plain := e.(*expr.Column)
		if !plain || slices.Contains(p.Outputs, c) || g.percent(30) {
			c = expr.ColumnFor(g.name(), e)
		}
		p.Outputs, p.Exprs = append(p.Outputs, c), append(p.Exprs, e)
		return c
	}
	likely := append([]sortprops.Ordering{g.ordering(d.relation, d.likely).Map(output)}, d.likely...)
	for _, c := range d.columns {
		if len(p.Outputs) < 6 && !slices.Contains(p.Outputs, c) && g.percent(50) {
			output(c)
		}
	}
	if g.percent(15) {
		output(g.constantFor(d.relation, g.column(d.relation)))
	}
	if coin := g.coin(); coin != nil && g.percent(1) {
		output(coin)
	}
	return g.draft(p, likely...)
}

func (g *generator) sorted(d draft) draft {
	keys := g.ordering(d.relation, d.likely)
	return g.draft(&plan.Sort{Input: d.node, Keys: keys}, keys)
}

func (g *generator) limit(d draft) draft {
	l := &plan.Limit{Input: d.node, Count: int64(pick(g.choices, 1, 2, 3, g.between(0, len(d.rows)+1), g.between(0, len(d.rows)+1), plan.NoLimit))}
	if l.Count == plan.NoLimit || g.percent(30) {
		l.Offset = int64(g.between(1, 1+len(d.rows)/2))
	}
	return g.draft(l, d.likely...)
}

func (g *generator) firstRows(d draft) draft {
	if g.percent(10) {
		return g.limit(d)
	}
	keys := g.decisive(d, g.ordering(d.relation, d.likely))
	return g.limit(g.draft(&plan.Sort{Input: d.node, Keys: keys}, keys))
}

// decisive often extends keys by the other columns, so that they leave no tie.
func (g *generator) decisive(d draft, keys sortprops.Ordering) sortprops.Ordering {
	if g.percent(40) {
		return keys
	}
	for _, k := range slices.Concat(slices.Concat(d.likely...), sortprops.Ascending(d.columns...)) {
		if !slices.ContainsFunc(keys, func(other sortprops.Key) bool { return other.Expr == k.Expr }) {
			keys = append(slices.Clip(keys), k)
		}
	}
	return keys
}

// groupedOrdering cuts an ordering into keys to group by, in any sequence, and an order within.
func (g *generator) groupedOrdering(d draft, least int) (grouped []expr.Expr, within sortprops.Ordering) {
	keys := g.ordering(d.relation, d.likely)
	n := min(len(keys), max(least, pick(g.choices, 0, 1, 1, 2, 3)))
	return shuffled(g.choices, keys[:n].Exprs()), keys[n:]
}

func (g *generator) distinctOn(d draft) draft {
	if g.percent(50) {
		keys, within := g.groupedOrdering(d, 1)
		n := &plan.DistinctOn{Keys: keys, Within: g.decisive(d, within)}
		n.Input = plan.Enforce(d.node, n.Requires(0))
		return g.draft(n, d.likely...)
	}
	keys := g.decisive(d, g.ordering(d.relation, d.likely))
	n := min(len(keys), g.between(1, 2))
	return g.draft(&plan.DistinctOn{Input: &plan.Sort{Input: d.node, Keys: keys}, Keys: keys[:n].Exprs(), Within: keys[n:]}, keys)
}

// alikeUnion joins tables of one design, as the files of a folder are, each with a literal of its own.
func (g *generator) alikeUnion() draft {
	design, tagged := g.design(nil), g.percent(40)
	var branches []draft
	for range g.between(2, 3) {
		d := g.scan(design)
		if g.percent(25) {
			d = g.attempt(d, pick(g.choices, g.filter, g.firstRows))
		}
		if tag := expr.Int(int64(g.below(3))); tagged {
			d = g.draft(&plan.Project{
				Input: d.node, Outputs: append(slices.Clip(d.columns), expr.ColumnFor("tag", tag)), Exprs: append(plan.Exprs(d.columns), tag),
			}, d.likely...)
		}
		branches = append(branches, d)
	}
	d := g.unite(branches...)
	if tagged && len(d.likely) > 0 {
		d.likely = append(d.likely, append(sortprops.Ascending(d.columns[len(d.columns)-1]), d.likely[0]...))
	}
	return d
}

// union adds a branch whose columns are made to fit.
func (g *generator) union(first, second draft) draft {
	free := slices.Clone(second.columns)
	exprs := mapped(first.columns, func(c *expr.Column) expr.Expr {
		i := slices.IndexFunc(free, func(other *expr.Column) bool { return column.SameType(c.Type(), other.Type()) })
		if i < 0 {
			return g.constantFor(first.relation, c)
		}
		match := free[i]
		free = slices.Delete(free, i, i+1)
		return match
	})
	second = g.draft(plan.NewProject(second.node, mapped(exprs, func(expr.Expr) string { return g.name() }), exprs))
	if len(first.likely) > 0 && g.percent(50) {
		keys := first.likely[0].Map(renaming(first.columns, second.columns))
		second = g.limit(g.draft(&plan.Sort{Input: second.node, Keys: g.decisive(second, keys)}))
	}
	return g.unite(first, second)
}

func (g *generator) unite(branches ...draft) draft {
	u := plan.NewUnion(mapped(branches, func(d draft) plan.Node { return d.node })...)
	outputs := renaming(branches[0].columns, u.Outputs)
	return g.draft(u, mapped(branches[0].likely, func(o sortprops.Ordering) sortprops.Ordering { return o.Map(outputs) })...)
}

// alikeJoin joins two tables that lead with columns of the same values, as a foreign key does.
func (g *generator) alikeJoin() draft {
	first := g.design(nil)
	left, right := g.scan(first), g.scan(g.design(first))
	return g.attempt(left, func(draft) draft { return g.join(left, right) })
}

func (g *generator) join(left, right draft) draft {
	if g.percent(25) {
		left, right = right, left
	}
	if len(left.rows)*len(right.rows) > 20_000 || len(left.columns)+len(right.columns) > 12 {
		return left
	}
	kind := pick(g.choices, plan.InnerJoin, plan.InnerJoin, plan.InnerJoin, plan.LeftJoin, plan.LeftJoin, plan.RightJoin, plan.FullJoin,
		plan.SemiJoin, plan.AntiJoin, plan.MarkJoin, plan.SingleJoin)
	j := plan.NewJoin(kind, left.node, right.node, g.equalities(left, right)...)
	if j.NullAware = kind == plan.MarkJoin && len(j.LeftKeys) > 0 && g.percent(50); g.percent(30) {
		pairs := &relation{columns: slices.Concat(left.columns, right.columns)}
		for i := range min(len(left.rows), len(right.rows)) {
			pairs.rows = append(pairs.rows, slices.Concat(left.rows[i], right.rows[i]))
		}
		if condition := g.condition(pairs); condition != nil {
			j = j.On(condition)
		}
	}
	likely := slices.Concat(left.likely, right.likely)
	if len(left.likely) > 0 && len(right.likely) > 0 {
		both := slices.Concat(left.likely[0], right.likely[0])
		likely = append(likely, both, both)
	}
	inputs := slices.Concat(left.columns, right.columns)
	outputs := renaming(inputs, mapped(inputs, j.Output))
	return g.draft(j, mapped(likely, func(o sortprops.Ordering) sortprops.Ordering { return o.Map(outputs) })...)
}

// equalities pairs keys of the two sides, those that lead their likely orderings first.
func (g *generator) equalities(left, right draft) (conditions []expr.Expr) {
	candidates := func(d draft) []expr.Expr {
		return slices.Concat(slices.Concat(d.likely...).Exprs(), shuffled(g.choices, plan.Exprs(d.columns)))
	}
	want, others := pick(g.choices, 1, 1, 1, 1, 2, 2, 0), candidates(right)
	for _, l := range candidates(left) {
		i := slices.IndexFunc(others, func(r expr.Expr) bool {
			return column.SameType(l.Type(), r.Type()) || expr.IsNumeric(l.Type()) && expr.IsNumeric(r.Type()) && g.percent(50)
		})
		if i < 0 || len(conditions) == want || g.percent(10) {
			continue
		}
		if g.percent(15) {
			l = g.transform(left.relation, l)
		}
		if equal := g.fn("=", l, others[i]); equal != nil {
			conditions, others = append(conditions, equal), slices.Delete(others, i, i+1)
		}
	}
	return conditions
}
