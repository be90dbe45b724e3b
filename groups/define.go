package groups

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// Fold describes an aggregate of one argument by its steps on the state S of one group. The zero S
// is a group without values, and nulls never reach it. The result must not depend on the order of
// the steps. A string argument is valid only during the call.
type Fold[S any, A, R expr.Scalar] struct {
	Add func(state *S, value A)
	// Remove undoes an Add. If it is nil, a live table refuses the aggregate.
	Remove func(state *S, value A)
	// Merge adds the values of other, which it must neither change nor share memory with.
	Merge func(state, other *S)
	// Result gives the result, or false for null. It must not change the state.
	Result func(state *S) (R, bool)
}

// Define makes an aggregate of one argument.
func Define[S any, A, R expr.Scalar](name string, fold Fold[S, A, R]) *Function {
	o := Overload{
		Arguments: []arrow.DataType{expr.TypeOf[A]()}, Result: expr.TypeOf[R](), Properties: Properties{IgnoresOrder: true},
	}.withState(func() reversible { return &folded[S, A, R]{fold: fold} })
	if fold.Remove == nil {
		o.NewRetractable = nil
	}
	return &Function{Name: name, Bind: func(b expr.Binding) (Overload, error) {
		if fold.Add == nil || fold.Merge == nil || fold.Result == nil {
			return Overload{}, fmt.Errorf("aggregate %q needs Add, Merge and Result", name)
		}
		if !b.Fits(o.Arguments...) {
			return Overload{}, expr.ErrNoOverload
		}
		return o, nil
	}}
}

type folded[S any, A, R expr.Scalar] struct {
	fold    Fold[S, A, R]
	of      []foldState[S]
	scratch []A
}

type foldState[S any] struct {
	state  S
	values int
}

func (f *folded[S, A, R]) Grow(n int) { f.of = grown(f.of, n, foldState[S]{}) }
func (f *folded[S, A, R]) Reset()     { f.of = f.of[:0] }
func (f *folded[S, A, R]) Size() int  { return sizeOf(f.of) }

func (f *folded[S, A, R]) read(v *column.Vector, from, to int) []A {
	f.scratch = resized(f.scratch, to-from)
	return column.Read(v, from, f.scratch)
}

func (f *folded[S, A, R]) add(group int32, value A) {
	f.fold.Add(&f.of[group].state, value)
	f.of[group].values++
}

func (f *folded[S, A, R]) Add(groups []int32, arguments []*column.Vector) {
	for i, value := range f.read(arguments[0], 0, len(groups)) {
		f.add(groups[i], value)
	}
}

func (f *folded[S, A, R]) AddRange(group int32, arguments []*column.Vector, from, to int) {
	for _, value := range f.read(arguments[0], from, to) {
		f.add(group, value)
	}
}

func (f *folded[S, A, R]) Insert(groups, _ []int32, arguments []*column.Vector) {
	f.Add(groups, arguments)
}

func (f *folded[S, A, R]) Remove(groups, _ []int32, arguments []*column.Vector) {
	for i, value := range f.read(arguments[0], 0, len(groups)) {
		g := &f.of[groups[i]]
		if g.values--; g.values == 0 {
			*g = foldState[S]{}
		} else {
			f.fold.Remove(&g.state, value)
		}
	}
}

func (f *folded[S, A, R]) Merge(into []int32, other Accumulator, from []int32) {
	for i, group := range into {
		if theirs := &other.(*folded[S, A, R]).of[from[i]]; theirs.values > 0 {
			f.fold.Merge(&f.of[group].state, &theirs.state)
			f.of[group].values += theirs.values
		}
	}
}

func (f *folded[S, A, R]) Emit(out *column.Vector, groups []int32, _ int) error {
	for _, group := range groups {
		if result, ok := f.fold.Result(&f.of[group].state); ok {
			column.Write(out, []R{result})
		} else {
			out.AppendNulls(1)
		}
	}
	return nil
}
