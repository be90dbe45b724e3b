package plan

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Declaration describes a table whose rows another engine keeps. Nothing checks it. Its
// expressions refer to columns with [expr.Col].
type Declaration struct {
	// Schema's fields that are not Nullable hold no null.
	Schema    *arrow.Schema
	Shape     Shape
	Orderings []sortprops.Ordering
	// Keys are as for [sortprops.Facts.WithKey].
	Keys [][]expr.Expr
	// Conditions are true of every row. A CHECK constraint is one only if it cannot be null.
	Conditions []expr.Expr
	// Binder resolves the functions in the expressions.
	Binder expr.Binder
}

// Declared is a [Table] and [Snapshot] that can be planned against, but not read.
type Declared struct{ declaration Declaration }

// Declare checks that a declaration's names resolve.
func Declare(d Declaration) (*Declared, error) {
	if d.Schema == nil {
		return nil, errors.New("a declaration needs a schema")
	}
	if _, err := d.facts(expr.ColumnsOf(d.Schema)); err != nil {
		return nil, fmt.Errorf("in a declared order, key or condition: %w", err)
	}
	return &Declared{d}, nil
}

func (d Declaration) facts(columns []*expr.Column) (facts *sortprops.Facts, err error) {
	bind := func(o sortprops.Ordering) sortprops.Ordering {
		bound, failure := o.Bind(d.Binder, columns)
		err = errors.Join(err, failure)
		return bound
	}
	domains := map[*expr.Column]expr.Domain{}
	for i, c := range columns {
		domains[c] = expr.Domain{NotNull: !d.Schema.Field(i).Nullable}
	}
	conditions := bind(sortprops.Ascending(d.Conditions...)).Exprs()
	facts = facts.WithSemantics(d.Binder.Semantics).WithDomains(domains).WithCondition(conditions...)
	for _, o := range d.Orderings {
		facts = facts.WithOrdering(bind(o))
	}
	for _, key := range d.Keys {
		facts = facts.WithKey(bind(sortprops.Ascending(key...)).Exprs()...)
	}
	return facts, errors.Join(err, checkConditions(conditions))
}

func (d *Declared) Schema() *arrow.Schema                      { return d.declaration.Schema }
func (d *Declared) Shape() Shape                               { return d.declaration.Shape }
func (d *Declared) Snapshot(context.Context) (Snapshot, error) { return d, nil }
func (*Declared) Release()                                     {}

// Facts implements [Snapshot].
func (d *Declared) Facts(columns []*expr.Column) *sortprops.Facts {
	facts, err := d.declaration.facts(columns)
	if err != nil {
		return nil // The columns are not the schema's.
	}
	return facts
}

// Scan always fails.
func (*Declared) Scan(_ context.Context, request ScanRequest) ([]Split, error) {
	return nil, fmt.Errorf("table %q is only declared, and has no rows here", request.Table)
}
