package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Binder makes typed calls: it chooses overloads, inserts implicit casts, and folds constants.
type Binder struct {
	Catalog   *Catalog
	Semantics Semantics
	// Now is the time at which the query started.
	Now time.Time
}

// FunctionError reports a call that no function of the catalog fits.
type FunctionError struct {
	Name      string
	Arguments []arrow.DataType
	Target    arrow.DataType
	// Exists says that the name is known, with other argument types.
	Exists bool
}

func (e *FunctionError) Error() string {
	names := make([]string, len(e.Arguments))
	for i, t := range e.Arguments {
		names[i] = TypeName(t)
	}
	switch types := strings.Join(names, ", "); {
	case e.Target != nil:
		return fmt.Sprintf("cannot cast %s to %s", types, TypeName(e.Target))
	case e.Exists:
		return fmt.Sprintf("%q does not take (%s); an explicit cast may help", e.Name, types)
	}
	return fmt.Sprintf("function %q does not exist", e.Name)
}

// Bind resolves the names in e among the columns and the catalog. Bound parts stay as they are.
func (b Binder) Bind(e Expr, columns []*Column) (Expr, error) {
	switch e := e.(type) {
	case nil:
		return nil, errors.New("an expression is missing")
	case *Name:
		c, err := e.Resolve(columns)
		if err != nil {
			return nil, err
		}
		return c, nil
	case *NamedCall:
		arguments := make([]Expr, len(e.arguments))
		for i, a := range e.arguments {
			var err error
			if arguments[i], err = b.Bind(a, columns); err != nil {
				return nil, err
			}
		}
		if e.target != nil {
			return b.Cast(arguments[0], e.target)
		}
		return b.Call(e.name, arguments...)
	}
	return e, nil
}

// Call applies the catalog's function of that name to bound arguments.
func (b Binder) Call(name string, arguments ...Expr) (Expr, error) {
	return b.lookUp(name, Binding{Arguments: arguments})
}

// Cast converts a bound expression to t's canonical type.
func (b Binder) Cast(e Expr, t arrow.DataType) (Expr, error) {
	t = column.Canonical(t)
	l, literal := e.(*Literal)
	switch same := e.Type() != nil && column.SameType(e.Type(), t); {
	case literal && (l.value.IsNull() && l.typ.ID() == arrow.NULL || l.untyped && same):
		return NewLiteral(t, l.value), nil
	case same:
		return e, nil
	}
	cast, err := b.lookUp(CastName, Binding{Arguments: []Expr{e}, Target: t})
	if call, ok := cast.(*Call); ok && Untyped(e) && call.overload.Kernel != nil && call.volatility == Immutable {
		// A quoted constant that is no value of its type is a mistake in the query, whatever the rows.
		if _, err := call.Apply(l.value); err != nil {
			return nil, err
		}
	}
	return cast, err
}

func (b Binder) lookUp(name string, binding Binding) (Expr, error) {
	types := make([]arrow.DataType, len(binding.Arguments))
	for i, a := range binding.Arguments {
		if a == nil || a.Type() == nil {
			return nil, fmt.Errorf("argument %d of %q is not bound", i+1, name)
		}
		types[i] = a.Type()
	}
	candidates := b.Catalog.Lookup(name)
	for _, f := range candidates {
		call, err := b.Resolve(f, binding)
		if err == nil {
			return Fold(call), nil
		}
		if !errors.Is(err, ErrNoOverload) {
			return nil, err
		}
	}
	return nil, &FunctionError{Name: name, Arguments: types, Target: binding.Target, Exists: len(candidates) > 0}
}

// Resolve applies f, which need not be in the catalog, and does not fold the call. The binder
// supplies the binding's Semantics and Now.
func (b Binder) Resolve(f *Function, binding Binding) (*Call, error) {
	if f.Bind == nil {
		return nil, fmt.Errorf("function %q has no Bind", f.Name)
	}
	binding.Semantics, binding.Now = b.Semantics, b.Now
	overload, err := f.Bind(binding)
	if err != nil {
		return nil, err
	}
	if overload.Result == nil || overload.Arguments != nil && len(overload.Arguments) != len(binding.Arguments) {
		return nil, fmt.Errorf("function %q chose an overload without a result type, or with other arguments than the call's", f.Name)
	}
	overload.Result = column.Canonical(overload.Result)
	arguments := slices.Clone(binding.Arguments)
	for i, t := range overload.Arguments {
		if arguments[i], err = b.Cast(arguments[i], t); err != nil {
			return nil, err
		}
	}
	return newCall(f, &overload, arguments, b.Semantics), nil
}

// Fold gives the value of an immutable call on literals. Anything else, and a call that fails,
// comes back as it is.
func Fold(e Expr) Expr {
	call, ok := e.(*Call)
	if !ok || call.volatility != Immutable || call.overload.Kernel == nil {
		return e
	}
	var values []column.Value
	for _, a := range call.arguments {
		l, ok := a.(*Literal)
		if !ok {
			return e
		}
		values = append(values, l.value)
	}
	value, err := call.Apply(values...)
	if err != nil {
		return e
	}
	return &Literal{typ: call.Type(), value: value}
}

// Apply runs the call's kernel on one value for each argument.
func (c *Call) Apply(values ...column.Value) (_ column.Value, err error) {
	defer column.Recover(&err)
	values = values[:len(values)-c.overload.Absorbed]
	arguments := make([]*column.Vector, len(values))
	for i, v := range values {
		arguments[i] = column.New(c.arguments[i].Type())
		arguments[i].Fill(v, 1)
	}
	out := column.New(c.Type())
	if err := c.run(out, arguments, 1); err != nil {
		return column.Value{}, err
	}
	return out.Value(0), nil
}

func (c *Call) run(out *column.Vector, arguments []*column.Vector, n int) error {
	if c.overload.Kernel == nil {
		return fmt.Errorf("function %q has no kernel", c.function.Name)
	}
	out.Reset()
	if err := c.overload.Kernel(out, arguments, n); err != nil {
		return err
	}
	if out.Len() != n {
		return fmt.Errorf("the kernel of %q gave %d rows for %d", c.function.Name, out.Len(), n)
	}
	return nil
}
