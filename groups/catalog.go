package groups

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// Catalog is an immutable set of aggregate functions. The zero value and nil are empty.
type Catalog struct {
	byName map[string][]*Function
}

var builtins = new(Catalog).With(slices.Concat(
	[]*Function{countFunction}, sumFunctions, extremeFunctions, momentFunctions, quantileFunctions, collectionFunctions,
)...)

// Builtins gives the built-in aggregates.
func Builtins() *Catalog { return builtins }

// With gives a catalog that also has the given functions. Among functions of one name, the latest
// that fits a call is taken.
func (c *Catalog) With(functions ...*Function) *Catalog {
	byName := map[string][]*Function{}
	if c != nil {
		maps.Copy(byName, c.byName)
	}
	for _, f := range functions {
		byName[f.Name] = append([]*Function{f}, byName[f.Name]...)
	}
	return &Catalog{byName}
}

// Lookup gives the functions of a name, the latest first. The caller must not change the slice.
func (c *Catalog) Lookup(name string) []*Function {
	if c == nil {
		return nil
	}
	return c.byName[name]
}

// Functions lists every function, by name.
func (c *Catalog) Functions() (all []*Function) {
	if c != nil {
		for _, name := range slices.Sorted(maps.Keys(c.byName)) {
			all = append(all, c.byName[name]...)
		}
	}
	return all
}

// Bind applies the aggregate of that name to bound arguments; count(*) has none. The caller may
// then set the call's Distinct and Filter. If nothing fits, the error is an [*expr.FunctionError].
func (c *Catalog) Bind(binder expr.Binder, name string, arguments []expr.Expr) (Call, error) {
	types := make([]arrow.DataType, len(arguments))
	for i, a := range arguments {
		if a == nil || a.Type() == nil {
			return Call{}, fmt.Errorf("argument %d of %q is not bound", i+1, name)
		}
		types[i] = a.Type()
	}
	for _, f := range c.Lookup(name) {
		if call, err := f.apply(binder, arguments); !errors.Is(err, expr.ErrNoOverload) {
			return call, err
		}
	}
	return Call{}, &expr.FunctionError{Name: name, Arguments: types, Exists: len(c.Lookup(name)) > 0}
}

func (f *Function) apply(binder expr.Binder, arguments []expr.Expr) (Call, error) {
	if f.Bind == nil {
		return Call{}, fmt.Errorf("aggregate %q has no Bind", f.Name)
	}
	overload, err := f.Bind(expr.Binding{Arguments: arguments, Semantics: binder.Semantics, Now: binder.Now})
	if err != nil {
		return Call{}, err
	}
	if overload.Result == nil || overload.Arguments != nil && len(overload.Arguments) != len(arguments) ||
		overload.Constants < 0 || overload.Constants > len(arguments) {
		return Call{}, fmt.Errorf("aggregate %q chose an overload without a result type, or with other arguments than the call's", f.Name)
	}
	overload.Result = column.Canonical(overload.Result)
	arguments = slices.Clone(arguments)
	for i, t := range overload.Arguments {
		if arguments[i], err = binder.Cast(arguments[i], t); err != nil {
			return Call{}, err
		}
	}
	return Call{Function: f, Overload: &overload, Arguments: arguments}, nil
}

// alias gives f under another name.
func alias(name string, f *Function) *Function {
	return &Function{Name: name, Doc: "Another name for " + f.Name + ".", Bind: f.Bind}
}

// unary makes the Bind of a function of one argument.
func unary(bind func(t arrow.DataType) (Overload, error)) func(expr.Binding) (Overload, error) {
	return func(b expr.Binding) (Overload, error) {
		if len(b.Arguments) != 1 {
			return Overload{}, expr.ErrNoOverload
		}
		return bind(b.Arguments[0].Type())
	}
}

// reversible is a state that serves both for rows that only arrive and for rows that also leave.
type reversible interface {
	Accumulator
	Retractable
}

func (o Overload) withState(newState func() reversible) Overload {
	o.New = func() Accumulator { return newState() }
	o.NewRetractable = func() Retractable { return newState() }
	return o
}
