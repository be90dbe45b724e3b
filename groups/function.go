package groups

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
)

// Function is an aggregate function.
type Function struct {
	Name, Doc string
	// Bind chooses the overload for a call. It returns [expr.ErrNoOverload] if the arguments fit none.
	Bind func(expr.Binding) (Overload, error)
}

// Overload is an aggregate function for particular argument types.
type Overload struct {
	// Arguments are the canonical types to which the arguments are cast. Nil leaves them.
	Arguments []arrow.DataType
	// Result is the canonical type of the result.
	Result arrow.DataType
	Properties

	// New makes the state for rows that only arrive. A host that only plans leaves it nil.
	New func() Accumulator
	// NewRetractable makes the state for rows that also leave. If it is nil, a live table refuses
	// the aggregate.
	NewRetractable func() Retractable
	// Constants is the number of arguments, at the end, that Bind has read as literals. The state
	// does not receive them.
	Constants int
	// KeepsNulls says that the state receives rows in which an argument is null. By default it
	// never sees a null.
	KeepsNulls bool
	// Shares, if not empty, names the state. Calls on the same rows that name the same state have
	// one between them, and Output tells it which result to emit.
	Shares string
	Output int

	// picks says that the result is the first argument of one row. Any later arguments choose that
	// row, and more of them break ties.
	picks bool
}

// Properties are what the planner may assume of an aggregate. The zero value promises nothing.
type Properties struct {
	// IgnoresOrder says that the result does not depend on the sequence of the rows.
	IgnoresOrder bool
	// Extreme is Decreasing if the result is the least non-null value of the one argument, and
	// Increasing if it is the greatest.
	Extreme expr.Direction
	// Counts says that the result is never null or negative, and never falls as rows are added.
	Counts bool
	// Sums says that the result is the sum of the one argument's non-null values, or null if there are none.
	Sums bool
}

// Call is an aggregate function applied to bound arguments. It is immutable.
type Call struct {
	Function *Function
	Overload *Overload
	// Arguments have the overload's types. count(*) has none.
	Arguments []expr.Expr
	Distinct  bool
	// Filter, if not nil, keeps the other rows from the arguments.
	Filter expr.Expr
}

// Type is the canonical type of the result.
func (c Call) Type() arrow.DataType { return c.Overload.Result }

func (c Call) String() string {
	text := expr.Join(c.Arguments)
	if len(c.Arguments) == 0 {
		text = "*"
	}
	if c.Distinct {
		text = "DISTINCT " + text
	}
	if text = c.Function.Name + "(" + text + ")"; c.Filter != nil {
		text += " FILTER (WHERE " + c.Filter.String() + ")"
	}
	return text
}

// Inputs are the arguments that the call's state receives.
func (c Call) Inputs() []expr.Expr { return c.Arguments[:len(c.Arguments)-c.Overload.Constants] }
