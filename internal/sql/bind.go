package sql

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
)

// Environment is what the names in a query refer to.
type Environment struct {
	Binder     expr.Binder
	Aggregates *groups.Catalog
	Tables     map[string]plan.Table
	// Parameters are the Go values of $1, $2 and so on.
	Parameters []any
}

// Query is a bound query.
type Query struct {
	Plan plan.Node

	tables map[string]*table
}

// Release lets go of the snapshots that the plan reads: one for each table.
func (q *Query) Release() {
	for _, t := range q.tables {
		t.snapshot.Release()
	}
	q.tables = nil
}

type table struct {
	name     string
	snapshot plan.Snapshot
	names    *names
}

type binder struct {
	Environment
	ctx   context.Context
	text  string
	bound *Query

	with          *withQuery
	subqueryNames map[*ast.SubLink]string
	lastParameter int
	volatileCalls int
	// seen is scratch space for project.
	seen plan.ColumnSet

	depth, operators, terms int
}

// failure carries an error that is no mistake in the query up to [Bind].
type failure struct{ err error }

// Bind plans one query. The caller releases the result.
func Bind(ctx context.Context, text string, environment Environment) (query *Query, err error) {
	b := &binder{Environment: environment, ctx: ctx, text: text, bound: &Query{}}
	defer func() {
		if query == nil {
			b.bound.Release()
		}
	}()
	defer catch(&err)
	b.bound.Plan = b.project(b.query(b.parse().GetSelectStmt(), nil, nil))
	if b.lastParameter < len(b.Parameters) {
		panic(b.invalid(nowhere, "a value is given for $%d, which the query does not use", len(b.Parameters)))
	}
	return b.bound, nil
}

// CheckText refuses a text that is past the limits within which it is safe to parse.
func CheckText(text string) (err error) {
	defer catch(&err)
	(&binder{text: text}).checkText()
	return nil
}

// catch, when deferred, stores the binder's panic in *err.
func catch(err *error) {
	switch raised := recover().(type) {
	case nil:
	case *Error:
		*err = raised
	case failure:
		*err = raised.err
	default:
		panic(raised)
	}
}

// table gives the query's snapshot of a table.
func (b *binder) table(name identifier) *table {
	key := name.text
	if _, ok := b.Tables[key]; !ok {
		known := &names{list: slices.Sorted(maps.Keys(b.Tables))}
		i := b.find(known, name)
		if i == ambiguous {
			panic(b.fail(UnknownName, name.at, "table name %q is ambiguous", key).hint("quote it"))
		}
		if i == absent {
			for w := b.with; w != nil; w = w.earlier {
				known.list = append(known.list, w.definition.Ctename)
			}
			panic(b.unknown(name.at, "table", key, known.list))
		}
		key = known.list[i]
	}
	if t, ok := b.bound.tables[key]; ok {
		return t
	}
	snapshot, err := b.Tables[key].Snapshot(b.ctx)
	if err != nil {
		panic(failure{fmt.Errorf("table %s: %w", expr.QuoteName(key), err)})
	}
	if b.bound.tables == nil {
		b.bound.tables = map[string]*table{}
	}
	b.bound.tables[key] = &table{name: key, snapshot: snapshot}
	return b.bound.tables[key]
}
