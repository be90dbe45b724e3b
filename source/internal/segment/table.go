package segment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// Table is immutable rows, so it is its own snapshot.
type Table struct {
	schema *arrow.Schema
	// columns are the identities in which the facts below are stated.
	columns    []*expr.Column
	fields     map[*expr.Column]int
	partitions [][]*Segment
	rows       int64

	domains []expr.Domain
	// claims hold in each partition. Those of streamed segments are checked as the rows are read.
	claims []*claim
	keys   [][]expr.Expr
	// sorted has the summaries of each partition, if the rows were examined whole.
	sorted [][]Summary

	references atomic.Int64
	// Free, if set, is called on the last Release.
	Free func()
}

func newTable(schema *arrow.Schema, files [][]*Segment, options *Options) (*Table, error) {
	t := &Table{schema: schema, columns: expr.ColumnsOf(schema), fields: map[*expr.Column]int{}}
	t.references.Store(1)
	for i, c := range t.columns {
		t.fields[c] = i
	}
	t.partitions = [][]*Segment{slices.Concat(files...)}
	for _, s := range t.partitions[0] {
		t.rows += int64(s.Rows)
	}
	for _, bind := range options.Orderings {
		ordering, err := bind(t.columns)
		if err == nil {
			err = t.validate(ordering.Exprs())
		}
		if err != nil {
			return nil, fmt.Errorf("in the declared order: %w", err)
		}
		t.claims = append(t.claims, newClaim(ordering, true))
	}
	for _, text := range options.Keys {
		key, err := t.bindKey(text)
		if err != nil {
			return nil, fmt.Errorf("in the declared key: %w", err)
		}
		t.keys = append(t.keys, key)
	}
	return t, nil
}

func (t *Table) bindKey(text string) (key []expr.Expr, err error) {
	names, err := sortprops.ParseColumns(text)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		c, err := expr.Binder{}.Bind(name, t.columns)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(key, c) {
			key = append(key, c)
		}
	}
	return key, t.validate(key)
}

func (t *Table) validate(exprs []expr.Expr) error {
	if len(exprs) == 0 {
		return errors.New("there is no column")
	}
	for _, e := range exprs {
		switch {
		case !plan.SetOf(t.columns).Covers(e):
			return fmt.Errorf("%s reads a column of another table; refer to columns by name", e)
		case !expr.Sortable(e.Type()):
			return fmt.Errorf("%s has type %s, whose values cannot be compared", e, expr.TypeName(e.Type()))
		case expr.VolatilityOf(e) != expr.Immutable:
			return fmt.Errorf("%s is not immutable", e)
		}
	}
	return nil
}

func (t *Table) fieldOf(e expr.Expr) (int, bool) {
	c, _ := e.(*expr.Column)
	field, ok := t.fields[c]
	return field, ok
}

// fieldsOf lists, ascending, the fields that expressions read.
func (t *Table) fieldsOf(exprs []expr.Expr) (fields []int) {
	for _, e := range exprs {
		expr.EachColumn(e, func(c *expr.Column) { fields = append(fields, t.fields[c]) })
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

func (t *Table) claimOf(sorted ...SortField) *claim {
	ordering := make(sortprops.Ordering, len(sorted))
	for i, key := range sorted {
		ordering[i] = sortprops.Key{Expr: t.columns[key.Field], Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return newClaim(ordering, false)
}

// findDomains joins the domains of all segments.
func (t *Table) findDomains() {
	t.domains = make([]expr.Domain, len(t.columns))
	for i, s := range slices.Concat(t.partitions...) {
		for field := range t.domains {
			if i == 0 {
				t.domains[field] = s.domain(field)
			} else {
				t.domains[field] = t.domains[field].Hull(s.domain(field))
			}
		}
	}
}

// Schema implements [plan.Table].
func (t *Table) Schema() *arrow.Schema { return t.schema }

// Snapshot implements [plan.Table].
func (t *Table) Snapshot(context.Context) (plan.Snapshot, error) {
	for n := t.references.Load(); n > 0; n = t.references.Load() {
		if t.references.CompareAndSwap(n, n+1) {
			return t, nil
		}
	}
	return nil, errors.New("the table was released")
}

// Release ends a snapshot, or the table's own hold on its rows.
func (t *Table) Release() {
	if t.references.Add(-1) == 0 && t.Free != nil {
		t.Free()
	}
}

// Shape implements [plan.Snapshot].
func (t *Table) Shape() plan.Shape {
	return plan.Shape{Partitions: len(t.partitions), Rows: t.rows, Backwards: true}
}

// Facts implements [plan.Snapshot].
func (t *Table) Facts(columns []*expr.Column) *sortprops.Facts {
	rename := func(e expr.Expr) expr.Expr {
		return expr.Replace(e, func(e expr.Expr) expr.Expr {
			if field, ok := t.fieldOf(e); ok {
				return columns[field]
			}
			return nil
		})
	}
	domains := make(map[*expr.Column]expr.Domain, len(columns))
	var constants []expr.Expr
	for field, d := range t.domains {
		domains[columns[field]] = d
		if _, single := d.Single(); single {
			constants = append(constants, columns[field])
		}
	}
	orderings := make([]sortprops.Ordering, len(t.claims))
	for i, c := range t.claims {
		orderings[i] = c.ordering.Map(rename)
	}
	facts := new(sortprops.Facts).WithDomains(domains).WithOrdering(orderings...).WithConstant(constants...)
	for _, key := range t.keys {
		facts = facts.WithKey(sortprops.Ascending(key...).Map(rename).Exprs()...)
	}
	if t.rows <= 1 && t.sorted != nil {
		facts = facts.WithKey()
	}
	return facts
}
