package sql

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

// withQuery is a query named by WITH, and a link to those that it can see. It is bound anew at each
// use, so that each use has columns of its own.
type withQuery struct {
	definition *ast.CommonTableExpr
	earlier    *withQuery
	outer      *scope
	used       bool
}

func (b *binder) declare(with *ast.WithClause, outer *scope) {
	if with == nil {
		return
	}
	if with.Recursive {
		panic(b.unsupported(with.Location, "WITH RECURSIVE"))
	}
	declared := make(map[string]bool, len(with.Ctes))
	for _, n := range with.Ctes {
		b.grow(1, 0)
		d := n.GetCommonTableExpr()
		switch {
		case d.SearchClause != nil || d.CycleClause != nil:
			panic(b.unsupported(d.Location, "SEARCH or CYCLE"))
		case d.Ctequery.GetSelectStmt() == nil:
			panic(b.unsupported(d.Location, "a statement that changes data"))
		case declared[d.Ctename]:
			panic(b.invalid(d.Location, "WITH names %q twice", d.Ctename))
		}
		declared[d.Ctename] = true
		b.with = &withQuery{definition: d, earlier: b.with, outer: outer}
	}
}

// undeclare ends the reach of a WITH clause, and reports the mistakes in queries that nothing used.
func (b *binder) undeclare(enclosing *withQuery) {
	for ; b.with != enclosing; b.with = b.with.earlier {
		if !b.with.used {
			b.use(b.with, nowhere)
		}
	}
}

// findWith gives the innermost WITH query of a name, or nil.
func (b *binder) findWith(name identifier) *withQuery {
	var folded *withQuery
	for w := b.with; w != nil; w = w.earlier {
		if w.definition.Ctename == name.text {
			return w
		}
		if folded == nil && strings.EqualFold(w.definition.Ctename, name.text) {
			folded = w
		}
	}
	if folded == nil || b.Tables[name.text] != nil {
		return nil
	}
	if _, quoted := b.written(name); quoted {
		return nil
	}
	return folded
}

func (b *binder) use(w *withQuery, at position) relation {
	inner, volatileCalls := b.with, b.volatileCalls
	b.with = w.earlier
	r := b.query(w.definition.Ctequery.GetSelectStmt(), w.outer, nil)
	b.with = inner
	if w.used && at != nowhere && b.volatileCalls > volatileCalls {
		panic(b.unsupported(at, "a second use of a WITH query that calls a volatile function"))
	}
	w.used = true
	r.names = b.rename(r.names, w.definition.Aliascolnames, func() position { return w.definition.Location })
	return r
}
