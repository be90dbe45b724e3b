package groups

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// SpecError reports a part of a [Spec] that does not fit its table.
type SpecError struct {
	// Name is that of the key or the aggregate, such as "sum(host)", or "the filter".
	Name string
	Err  error
}

func (e *SpecError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *SpecError) Unwrap() error { return e.Err }

// Definition is a [Spec] whose names are resolved: the query that maintained groups answer.
type Definition struct {
	// Filter is nil if all rows count.
	Filter expr.Expr
	Keys   []expr.Expr
	Calls  []Call
	// Schema has a field for each key, and then for each call.
	Schema *arrow.Schema
}

// Bind resolves a spec among the columns of a table, whose key breaks the ties of [First] and
// [Last]. An error is a [*SpecError].
func (s Spec) Bind(binder expr.Binder, columns, key []*expr.Column) (Definition, error) {
	b := specBinder{binder, columns, key}
	var d Definition
	var fields []arrow.Field
	for _, k := range s.keys {
		e, layout, err := b.bindKey(k)
		if err != nil {
			return Definition{}, &SpecError{k.name, err}
		}
		d.Keys, fields = append(d.Keys, e), append(fields, arrow.Field{Name: k.name, Type: layout, Nullable: true})
	}
	for _, a := range s.aggregates {
		call, err := b.bindAggregate(a)
		if err != nil {
			return Definition{}, &SpecError{a.name, err}
		}
		field := arrow.Field{Name: a.name, Type: call.Type(), Nullable: !call.Overload.Counts}
		if call.Overload.picks {
			field.Type = layoutOf(call.Arguments[0])
		}
		d.Calls, fields = append(d.Calls, call), append(fields, field)
	}
	d.Schema = arrow.NewSchema(fields, nil)
	for _, f := range fields {
		if len(d.Schema.FieldIndices(f.Name)) > 1 {
			return Definition{}, &SpecError{f.Name, errors.New("two results have this name; rename one with As")}
		}
	}
	if len(s.conditions) > 0 {
		condition := s.conditions[0]
		if len(s.conditions) > 1 {
			condition = expr.Fn("and", s.conditions...)
		}
		var err error
		if d.Filter, err = b.bindCondition(condition); err != nil {
			return Definition{}, &SpecError{"the filter", err}
		}
	}
	return d, nil
}

type specBinder struct {
	expr.Binder
	columns, key []*expr.Column
}

func (b specBinder) bind(e expr.Expr) (expr.Expr, error) {
	e, err := b.Bind(e, b.columns)
	if err == nil && expr.VolatilityOf(e) != expr.Immutable {
		return nil, fmt.Errorf("%s is not immutable: its value for a row could change while the row stays", e)
	}
	return e, err
}

func (b specBinder) bindCondition(e expr.Expr) (expr.Expr, error) {
	e, err := b.bind(e)
	if err != nil {
		return nil, err
	}
	if !expr.Converts(e, arrow.FixedWidthTypes.Boolean) {
		return nil, fmt.Errorf("%s is %s, not a condition", e, expr.TypeName(e.Type()))
	}
	return b.Cast(e, arrow.FixedWidthTypes.Boolean)
}

func (b specBinder) bindKey(k Key) (expr.Expr, arrow.DataType, error) {
	e, err := b.bind(k.source)
	if err != nil {
		return nil, nil, err
	}
	if !expr.Sortable(e.Type()) {
		return nil, nil, fmt.Errorf("values of type %s cannot be compared", e.Type())
	}
	layout := layoutOf(e)
	if k.bucket != nil {
		e, err = bindBucket(b.Binder, k.bucket, e)
	}
	return e, layout, err
}

func (b specBinder) bindAggregate(a Aggregate) (call Call, err error) {
	arguments := slices.Clone(a.arguments)
	for i := range arguments {
		if arguments[i], err = b.bind(arguments[i]); err != nil {
			return Call{}, err
		}
	}
	if call, err = a.catalog.Bind(b.Binder, a.function, arguments); err != nil {
		return Call{}, err
	}
	if call.Overload.NewRetractable == nil {
		return Call{}, errors.New("this aggregate cannot be kept current as rows leave")
	}
	if call.Overload.picks && len(call.Inputs()) > 1 {
		for _, c := range b.key {
			arguments = append(arguments, c)
		}
		if call, err = call.Function.apply(b.Binder, arguments); err != nil {
			return Call{}, err
		}
	}
	if call.Distinct = a.distinct; a.filter != nil {
		call.Filter, err = b.bindCondition(a.filter)
	}
	return call, err
}

func layoutOf(e expr.Expr) arrow.DataType {
	if c, ok := e.(*expr.Column); ok {
		return column.WithoutDictionaries(c.Layout())
	}
	return e.Type()
}
