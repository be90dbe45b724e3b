package postgres

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// rewriteExtremes turns max(f(x)) into f(max(x)), or f(min(x)). The server reads the ends of
// indexes only if that answers every aggregate, so it is all of the select list or nothing.
func (q *query) rewriteExtremes() bool {
	extreme := func(item *ast.Node) *ast.FuncCall {
		call := item.GetResTarget().Val.GetFuncCall()
		if call == nil || len(call.Args) != 1 || call.Over != nil || call.AggFilter != nil || len(call.AggOrder) > 0 {
			return nil
		}
		if name, _, err := builtinName(call.Funcname); err != nil || name != "min" && name != "max" {
			return nil
		}
		return call
	}
	if q.groups() || len(q.SortClause) > 0 || slices.ContainsFunc(q.TargetList, func(n *ast.Node) bool { return extreme(n) == nil }) {
		return false
	}
	if slices.ContainsFunc(q.catalog.Routines, func(r routine) bool { return r.Custom && (r.Name == "min" || r.Name == "max") }) {
		q.note("a user's own min or max may be the one that is called")
		return false
	}
	targets, changed := slices.Clone(q.TargetList), false
	for i, item := range targets {
		call := extreme(item)
		if call.Args[0].GetColumnRef() != nil {
			continue
		}
		value := q.outside(lastWord(call.Funcname), call.Args[0])
		if value == nil {
			return false
		}
		name, _ := outputName(item.GetResTarget())
		targets[i], changed = &ast.Node{Node: &ast.Node_ResTarget{ResTarget: &ast.ResTarget{Name: name, Val: value}}}, true
	}
	if q.TargetList = targets; changed {
		q.note("moved monotonic functions out of min and max")
	}
	return changed
}

// outside gives the argument of an aggregate with the aggregate of its column inside, or nil.
func (q *query) outside(aggregate string, argument *ast.Node) *ast.Node {
	e, err := q.translate(argument)
	if err != nil {
		q.note("%s stays: %v", aggregate, err)
		return nil
	}
	c := soleColumn(e)
	if c == nil || c.Type().ID() == arrow.BOOL || e.Type().ID() == arrow.BOOL {
		q.note("%s(%s) is not a function of one column that has a %[1]s", aggregate, e)
		return nil
	}
	ofNull, single := new(sortprops.Facts).WithDomain(c, expr.DomainOfValue(column.Value{})).Domain(e).Single()
	if !single || !ofNull.IsNull() {
		q.note("%s is not null for a null, as %s of no rows is", e, aggregate)
		return nil
	}
	rising := q.facts.WithDomain(c, expr.Domain{NotNull: true}).WithOrdering(sortprops.Ascending(c))
	proof := rising.Prove(sortprops.Ascending(e))
	if !proof.Holds() && rising.Prove(sortprops.Ordering{sortprops.Desc(e)}).Holds() {
		aggregate = map[string]string{"min": "max", "max": "min"}[aggregate]
	} else if !proof.Holds() {
		q.note("%s stays: %s", aggregate, proof.Missing())
		return nil
	}
	facts := q.facts
	q.facts = facts.WithDomain(c, expr.Domain{NotNull: true})
	best := q.bestIndex(sortprops.Ascending(c))
	if q.facts = facts; !best.proof.Holds() {
		q.note("no index gives the order of %s", c)
		return nil
	}
	if !q.always && !q.serves(best.keys) {
		q.note(slowFilter, best.name)
		return nil
	}
	moved := proto.CloneOf(argument)
	walk(moved, func(n *ast.Node) bool {
		reference := n.GetColumnRef() != nil
		if reference {
			n.Node = fragment(aggregate+"($1)", q.reference(c.Name())).Node
		}
		return !reference
	})
	return moved
}
