package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/sortprops"
)

// Window passes its input on in sequence, with a new column for each call. The rows of a partition
// must be adjacent and in Order.
type Window struct {
	Input     Node
	Partition []expr.Expr
	Order     sortprops.Ordering
	Calls     []WindowCall
	// Outputs has a new identity for each call. They follow the input's columns.
	Outputs []*expr.Column
}

// WindowFunction is what a [WindowCall] computes.
type WindowFunction uint8

// The window functions. Ranks and NTile are int64, PercentRank and CumeDist float64.
const (
	WindowAggregate WindowFunction = iota
	RowNumber
	Rank
	DenseRank
	PercentRank
	CumeDist
	NTile      // the number of buckets, int64
	Lag        // a value, an int64 distance, and a default of the value's type
	Lead       // as Lag
	FirstValue // a value
	LastValue  // a value
	NthValue   // a value, and an int64 position
)

func (f WindowFunction) String() string {
	return [...]string{"aggregate", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile",
		"lag", "lead", "first_value", "last_value", "nth_value"}[f]
}

// UsesFrame reports whether the function reads its frame.
func (f WindowFunction) UsesFrame() bool { return f == WindowAggregate || f >= FirstValue }

// WindowCall is one function over a window.
type WindowCall struct {
	Function WindowFunction
	// Arguments are all those that the function's comment lists. An aggregate has its own.
	Arguments []expr.Expr
	Aggregate groups.Call
	Frame     Frame
}

func (c WindowCall) String() string {
	text := ""
	if c.Function == WindowAggregate {
		text = c.Aggregate.String()
	} else {
		text = fmt.Sprintf("%s(%s)", c.Function, expr.Join(c.Arguments))
	}
	if frame := c.Frame.String(); c.Function.UsesFrame() && frame != DefaultFrame().String() {
		text += " " + frame
	}
	return text
}

// NewWindow computes the calls, as the given outputs, on a sort that meets the window's requirement.
func NewWindow(input Node, partition []expr.Expr, order sortprops.Ordering, calls []WindowCall, outputs []*expr.Column) *Window {
	w := &Window{Partition: partition, Order: order, Calls: calls, Outputs: outputs}
	w.Input = Enforce(input, w.Requires(0))
	return w
}

func (*Window) Op() string                { return "Window" }
func (w *Window) Columns() []*expr.Column { return slices.Concat(w.Input.Columns(), w.Outputs) }
func (w *Window) Inputs() []Node          { return []Node{w.Input} }

func (w *Window) WithInputs(inputs []Node) Node {
	return edited(w, func(w *Window) { w.Input = inputs[0] })
}

func (w *Window) Expressions() []expr.Expr {
	exprs := slices.Concat(w.Partition, w.Order.Exprs())
	for _, call := range w.Calls {
		exprs = appendCall(append(exprs, call.Arguments...), call.Aggregate)
		for _, b := range []Bound{call.Frame.Start, call.Frame.End} {
			if b.Key != nil {
				exprs = append(exprs, b.Key, b.Limit)
			}
		}
	}
	return exprs
}

// Requires implements [Requirer].
func (w *Window) Requires(int) sortprops.Requirement {
	return sortprops.Requirement{Grouped: w.Partition, Ordered: w.Order}
}

func (w *Window) Detail() string {
	parts := []string{namedList(w.Calls, w.Outputs)}
	if len(w.Partition) > 0 {
		parts = append(parts, "partition by "+expr.Join(w.Partition))
	}
	if len(w.Order) > 0 {
		parts = append(parts, "order by "+w.Order.String())
	}
	return strings.Join(parts, "; ")
}
