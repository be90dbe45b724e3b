package builtin

import (
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/simd"
)

// number is a Go type that stands for a numeric kind.
type number = simd.Number

func outOfRange(t arrow.DataType) error {
	return fmt.Errorf("%w: out of range for %s", expr.ErrOverflow, expr.TypeName(t))
}

func invalid(format string, arguments ...any) error {
	return fmt.Errorf("%w: %s", expr.ErrInvalidInput, fmt.Sprintf(format, arguments...))
}

func failure(row int, err error) error { return &expr.RowError{Row: row, Err: err} }

func bit(b bool) uint8 { return simd.Bit(b) }

// pool lends scratch slices to kernels, which several goroutines share.
type pool[T any] struct{ slices sync.Pool }

var (
	tickPool   pool[int64]
	choicePool pool[int32]
)

// get gives n arbitrary elements, to be handed to put.
func (p *pool[T]) get(n int) *[]T {
	s, _ := p.slices.Get().(*[]T)
	if s == nil {
		s = new([]T)
	}
	*s = slices.Grow((*s)[:0], n)[:n]
	return s
}

func (p *pool[T]) put(s *[]T) { p.slices.Put(s) }

// identity is the kernel of a call that gives its first argument, in a type of the same kind.
func identity(out *column.Vector, arguments []*column.Vector, n int) error {
	out.Append(arguments[0], 0, n)
	return nil
}

// total makes a kernel of a function that is safe on any value, even one under a null.
func total[A, R column.Fixed](f func(A) R) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		results := column.Extend[R](out, n)
		for i, a := range column.Values[A](arguments[0]) {
			results[i] = f(a)
		}
		out.PropagateNulls(arguments...)
		return nil
	}
}

// row is the arguments of one row.
type row struct {
	arguments []*column.Vector
	index     int
}

func (r row) text(argument int) string { return r.arguments[argument].Strings().At(r.index) }
func (r row) int(argument int) int64   { return column.Values[int64](r.arguments[argument])[r.index] }
func (r row) float(argument int) float64 {
	return column.Values[float64](r.arguments[argument])[r.index]
}
func (r row) value(argument int) column.Value { return r.arguments[argument].Value(r.index) }

// eachRow makes a kernel that gives null for any null argument, and has f append each other row.
func eachRow(f func(out *column.Vector, r row) error) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		nullable := slices.ContainsFunc(arguments, func(v *column.Vector) bool { return v.Nulls() != nil })
		for i := range n {
			if nullable && slices.ContainsFunc(arguments, func(v *column.Vector) bool { return v.IsNull(i) }) {
				out.AppendNulls(1)
			} else if err := f(out, row{arguments, i}); err != nil {
				return failure(i, err)
			}
		}
		return nil
	}
}

// eachValue is [eachRow] for a function that returns its result.
func eachValue(f func(row) (column.Value, error)) expr.Kernel {
	return eachRow(func(out *column.Vector, r row) error {
		v, err := f(r)
		out.AppendValue(v)
		return err
	})
}

// eachText is [eachRow] for a function that appends its text to a buffer.
func eachText(f func(buffer []byte, r row) ([]byte, error)) expr.Kernel {
	return eachRow(func(out *column.Vector, r row) error {
		buffer, err := f(out.Buffer(), r)
		if err == nil {
			out.EndString(buffer)
		}
		return err
	})
}

// constantOf gives the value of a constant vector that is not null.
func constantOf(v *column.Vector) (column.Value, bool) {
	value, ok := v.Constant()
	return value, ok && !value.IsNull()
}
