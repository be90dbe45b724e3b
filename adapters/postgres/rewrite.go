package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/internal/sql"
	"github.com/sortless/sortless/sortprops"
)

// Rewriter rewrites statements for one server. It is safe for concurrent use if its Server is.
type Rewriter struct {
	// Server must have the search path and time zone under which the statements will run.
	Server Querier
	// Orders, by table name, are orders in which the server can read a table although its catalog
	// shows no index, as for foreign partitions. A false one costs speed, never rows.
	Orders map[string][]sortprops.Ordering
	// Always makes each rewrite that is proved, also where it is likely to be slower.
	Always bool
}

// Result is a statement that gives the same rows, in an order that the original allows.
type Result struct {
	// SQL is the original text unless Changed.
	SQL     string
	Changed bool
	// Notes say what was changed and why, and why anything else was not.
	Notes []string
	// Zone, if not empty, is the session time zone outside which SQL may be wrong.
	Zone string
}

// String gives the notes as comments, then the statement.
func (r Result) String() string {
	notes := slices.Clone(r.Notes)
	if r.Zone != "" {
		notes = append(notes, "valid in the time zone "+r.Zone)
	}
	var text strings.Builder
	for _, note := range notes {
		// A line break in a name or a constant would end the comment.
		fmt.Fprintln(&text, "--", strings.Join(strings.Fields(note), " "))
	}
	return text.String() + r.SQL
}

// Rewrite reads the catalog once. It fails only if the text is not SQL, or the catalog cannot be
// read or lacks the table.
func (r Rewriter) Rewrite(ctx context.Context, text string) (Result, error) {
	if err := sql.CheckText(text); err != nil {
		return Result{}, err
	}
	tree, err := oliphant.Parse(text)
	if err != nil {
		return Result{}, err
	}
	statement, table := soleSelect(tree)
	if table == nil {
		return Result{SQL: text, Notes: []string{"only one SELECT from one table, without WITH or row locks, is rewritten"}}, nil
	}
	functions := []string{"min", "max"}
	walk(statement, func(n *ast.Node) bool {
		if call := n.GetFuncCall(); call != nil {
			functions = append(functions, lastWord(call.Funcname))
		}
		return true
	})
	catalog, err := describe(ctx, r.Server, table, functions)
	if err != nil {
		return Result{}, err
	}
	q, err := r.newQuery(statement, table, catalog)
	if err != nil {
		return Result{}, err
	}
	result := Result{SQL: text, Changed: q.rewrite()}
	if result.Notes = q.notes; !result.Changed {
		return result, nil
	}
	if q.usesZone {
		result.Zone = catalog.Zone
	}
	result.SQL, err = deparse(statement)
	return result, err
}

func soleSelect(tree *ast.ParseResult) (*ast.SelectStmt, *ast.RangeVar) {
	if len(tree.Stmts) != 1 {
		return nil, nil
	}
	s := tree.Stmts[0].Stmt.GetSelectStmt()
	if len(s.GetFromClause()) != 1 || s.WithClause != nil || s.IntoClause != nil || len(s.LockingClause) > 0 {
		return nil, nil
	}
	if table := s.FromClause[0].GetRangeVar(); len(table.GetAlias().GetColnames()) == 0 {
		return s, table
	}
	return nil, nil
}

// query is one statement on its way through the rewrites, which edit it in place.
type query struct {
	*ast.SelectStmt
	always  bool
	catalog description
	alias   string
	columns []*expr.Column
	indexes []index
	binder  expr.Binder
	// numerics are the functions that only the server computes, by name.
	numerics            map[string]*expr.Function
	usesZone, namedZone bool

	// unfiltered holds of the table, and facts of the rows that pass the filters.
	unfiltered, facts *sortprops.Facts
	filters           []filter
	notes             []string
}

func (r Rewriter) newQuery(s *ast.SelectStmt, table *ast.RangeVar, catalog description) (*query, error) {
	q := &query{SelectStmt: s, always: r.Always, catalog: catalog, alias: table.Relname, numerics: map[string]*expr.Function{}}
	if table.Alias != nil {
		q.alias = table.Alias.Aliasname
	}
	q.binder = expr.Binder{Catalog: builtin.Catalog(), Semantics: expr.Semantics{Zone: catalog.zone()}}
	q.columns, q.unfiltered = catalog.columns()
	q.unfiltered = q.unfiltered.WithSemantics(q.binder.Semantics)
	q.indexes = catalog.indexes()
	for _, o := range r.Orders[table.Relname] {
		q.indexes = append(q.indexes, index{"the declared order " + o.String(), o})
	}
	for i, index := range q.indexes {
		keys, err := index.keys.Bind(q.binder, q.columns)
		if err == nil && slices.ContainsFunc(keys, func(k sortprops.Key) bool { return nameOf(k.Expr) == "" }) {
			err = fmt.Errorf("%s has a key that is not a column", keys)
		}
		if err != nil {
			return nil, fmt.Errorf("in an order of %s: %w", table.Relname, err)
		}
		q.indexes[i].keys = keys
	}
	return q, nil
}

func nameOf(e expr.Expr) string {
	if c, ok := e.(*expr.Column); ok {
		return c.Name()
	}
	return ""
}

func (q *query) note(format string, a ...any) { q.notes = append(q.notes, fmt.Sprintf(format, a...)) }

func (q *query) rewrite() (changed bool) {
	switch {
	case !q.catalog.Standard:
		q.note("built-in names do not come first in the search path, or text is not standard UTF-8")
	case !strings.Contains("rpmf", q.catalog.Kind) || len(q.indexes) == 0:
		q.note("the table has no B-tree index on a column, and no declared order")
	default:
		q.readFilters()
		ranged := q.addRanges()
		changed = q.rewriteExtremes() || q.rewriteOrder() || ranged
	}
	if len(q.notes) == 0 {
		q.note("no sort key, extreme or condition hides an indexed column")
	}
	return changed
}

// reshapes reports whether the rows that are sorted are not just those that pass the filters.
func (q *query) reshapes() bool {
	plural := func(n *ast.Node) bool {
		call := n.GetFuncCall()
		return n.GetJsonObjectAgg() != nil || n.GetJsonArrayAgg() != nil || call != nil && (call.Over != nil ||
			slices.ContainsFunc(q.catalog.Routines, func(r routine) bool { return r.Plural && r.Name == lastWord(call.Funcname) }))
	}
	return q.groups() || slices.ContainsFunc(slices.Concat(q.TargetList, q.SortClause), func(n *ast.Node) bool { return contains(n, plural) })
}

func (q *query) groups() bool {
	return len(q.DistinctClause)+len(q.GroupClause) > 0 || q.HavingClause != nil
}
