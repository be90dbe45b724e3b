package expr

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Scalar is a Go type that stands for one Arrow type. A timestamp is in microseconds, without a zone.
type Scalar interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64 |
		string | arrow.Date32 | arrow.Timestamp
}

// TypeOf gives the Arrow type for which T stands.
func TypeOf[T Scalar]() arrow.DataType {
	if _, ok := any(*new(T)).(arrow.Timestamp); ok {
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	}
	return arrow.GetDataType[T]()
}

// Unary makes an immutable function of one argument that gives null for null, and only then.
func Unary[A, R Scalar](name string, f func(A) (R, error), p Properties) *Function {
	p.Nulls = NullsPropagate
	return Define(name, Overload{
		Arguments: []arrow.DataType{TypeOf[A]()}, Result: TypeOf[R](), Kernel: Map(f), Properties: Always(p),
	})
}

// Binary is [Unary] for two arguments.
func Binary[A, B, R Scalar](name string, f func(A, B) (R, error), p Properties) *Function {
	p.Nulls = NullsPropagate
	return Define(name, Overload{
		Arguments: []arrow.DataType{TypeOf[A](), TypeOf[B]()}, Result: TypeOf[R](), Kernel: Map2(f), Properties: Always(p),
	})
}

// chunk is how many rows the kernels below hold on their stack.
const chunk = 128

// Map makes a kernel that calls f on each row that is not null. A string argument is valid only
// during the call, but may be returned, whole or in part.
func Map[A, R column.Element](f func(A) (R, error)) Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		var scratch [chunk]A
		var results [chunk]R
		var zero R
		var err error
		nulls := arguments[0].Nulls()
		for from := 0; from < n; from += chunk {
			values := column.Read(arguments[0], from, scratch[:])
			for i, a := range values {
				if nulls != nil && nulls[from+i] {
					results[i] = zero
				} else if results[i], err = f(a); err != nil {
					return &RowError{from + i, err}
				}
			}
			column.Write(out, results[:len(values)])
		}
		out.PropagateNulls(arguments...)
		return nil
	}
}

// Map2 is [Map] for two arguments.
func Map2[A, B, R column.Element](f func(A, B) (R, error)) Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		var scratchA [chunk]A
		var scratchB [chunk]B
		var results [chunk]R
		var zero R
		var err error
		nullsA, nullsB := arguments[0].Nulls(), arguments[1].Nulls()
		for from := 0; from < n; from += chunk {
			a, b := column.Read(arguments[0], from, scratchA[:]), column.Read(arguments[1], from, scratchB[:])
			for i := range a {
				if nullsA != nil && nullsA[from+i] || nullsB != nil && nullsB[from+i] {
					results[i] = zero
				} else if results[i], err = f(a[i], b[i]); err != nil {
					return &RowError{from + i, err}
				}
			}
			column.Write(out, results[:len(a)])
		}
		out.PropagateNulls(arguments...)
		return nil
	}
}
