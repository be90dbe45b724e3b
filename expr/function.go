package expr

import (
	"errors"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Function is an entry of a [Catalog]. [Unary], [Binary] and [Define] make the simple ones. It must
// not change once it is in use.
type Function struct {
	// Name is the function's name in lower case, or an operator's symbol.
	Name string
	// Doc says what the function computes, and Conditions when its properties hold.
	Doc, Conditions string
	Volatility      Volatility
	Role            Role
	// Bind chooses the overload for a call. It returns [ErrNoOverload] if the arguments fit none.
	Bind func(Binding) (Overload, error)
	// Examples are argument lists that reach each overload, for listings and checks. A column in
	// them stands for any value of its type.
	Examples func() []Binding
	// Format writes a call that has syntax of its own. Nil writes name(arguments).
	Format func(*Call) string
	// Cheap says that the kernel is quick and harmless on any row, even where it fails. The
	// evaluator may then try rows that a guard would keep from it, and discard the failure.
	Cheap bool
	// Operator says that a call needs parentheses as an operand.
	Operator bool
}

// Volatility says how long a function keeps giving the same result for the same arguments.
type Volatility uint8

// The volatilities, from the weakest promise to the strongest.
const (
	Volatile  Volatility = iota // may differ in each row
	Stable                      // the same within a query
	Immutable                   // always the same
)

// Role tells the planner that a function is one of the connectives or comparisons of SQL, with
// SQL's treatment of null. The comparisons have two arguments of one type, in its sort order.
type Role uint8

// The roles.
const (
	NoRole  Role = iota
	RoleAnd      // any number of arguments
	RoleOr       // any number of arguments
	RoleNot
	RoleEqual
	RoleNotEqual
	RoleLess
	RoleLessOrEqual
	RoleGreater
	RoleGreaterOrEqual
	RoleNotDistinct // IS NOT DISTINCT FROM
	RoleIsNull
	RoleIsNotNull
	RoleIn   // the value, then the candidates, all of one type
	RoleCase // a condition and a result for each branch, then the ELSE result
)

// CastName is the name of the function that [Binder.Cast] and implicit conversions call, with
// [Binding.Target] set.
const CastName = "cast"

// Binding is a call for which an overload is sought.
type Binding struct {
	// Arguments are as they were written, before implicit conversion.
	Arguments []Expr
	// Target is the canonical type that a cast asks for.
	Target    arrow.DataType
	Semantics Semantics
	// Now is the time at which the query started.
	Now time.Time
}

// ErrNoOverload says that a function takes no arguments of these types.
var ErrNoOverload = errors.New("no overload fits")

// Overload is a function for particular argument types.
type Overload struct {
	// Arguments are the canonical types to which the binder casts the arguments. Nil leaves them.
	Arguments []arrow.DataType
	// Result is the canonical type of the result.
	Result arrow.DataType
	// Kernel computes the function. A host that only plans leaves it nil.
	Kernel Kernel
	// Guard is set if some rows must not reach some arguments.
	Guard Guard
	// Absorbed is the number of last arguments, all literals, whose values Bind built into the
	// kernel. The kernel is not passed them, so a long list costs nothing for each batch.
	Absorbed int
	// Properties declares what holds of a call. Nil promises nothing.
	Properties func(Site) Properties
	// Variant separates overloads that differ in something other than types and semantics.
	Variant string
}

// Kernel writes a function's result for n rows, at least one, to out, which is empty, owns its
// rows and is no argument. It may instead make out a view of an argument. A kernel is called from
// several goroutines at once, and must not fail on what lies under a null. It reports a failure
// as a [*RowError].
type Kernel func(out *column.Vector, arguments []*column.Vector, n int) error

// Guard keeps rows from arguments that could fail, as CASE and AND do. It is called with each
// argument but the last, from the left. It clears open for rows that need no later argument, and
// sets reach to the rows that need the next one; open starts all true. In rows that an argument
// does not reach, the guard and the kernel see an arbitrary value or a null.
type Guard func(argument int, value *column.Vector, open, reach []bool)

// RowError is a failure in one row of a batch.
type RowError struct {
	Row int
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// Failures that kernels wrap, for use with [errors.Is].
var (
	ErrOverflow       = errors.New("overflow")
	ErrDivisionByZero = errors.New("division by zero")
	ErrInvalidInput   = errors.New("invalid input")
)

// Define makes an immutable function with one overload.
func Define(name string, overload Overload) *Function {
	return &Function{
		Name:       name,
		Volatility: Immutable,
		Bind: func(b Binding) (Overload, error) {
			if !b.Fits(overload.Arguments...) {
				return Overload{}, ErrNoOverload
			}
			return overload, nil
		},
		Examples: func() []Binding { return []Binding{Example(overload.Arguments...)} },
	}
}

// Fits reports whether the arguments convert implicitly to the given types.
func (b Binding) Fits(types ...arrow.DataType) bool {
	for i, t := range types {
		if len(types) != len(b.Arguments) || !Converts(b.Arguments[i], t) {
			return false
		}
	}
	return len(types) == len(b.Arguments)
}

// Example makes a call on a new column of each type.
func Example(types ...arrow.DataType) Binding {
	arguments := make([]Expr, len(types))
	for i, t := range types {
		arguments[i] = NewColumn(fmt.Sprintf("%c", 'a'+i%26), t)
	}
	return Binding{Arguments: arguments}
}
