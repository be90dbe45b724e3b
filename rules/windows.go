package rules

import (
	"slices"

	"github.com/sortless/sortless/plan"
)

// fitted gives n on another input. A window that this leaves unmet is reversed, if it can be.
func (c *Context) fitted(n, input plan.Node) plan.Node {
	moved := on(n, input)
	if w, ok := moved.(*plan.Window); ok && !c.Met(w) {
		if m := mirrored(w); m != nil {
			return m
		}
	}
	return moved
}

// mirrored gives the window that computes the same from rows in the reverse order, or nil.
func mirrored(w *plan.Window) *plan.Window {
	m := *w
	m.Order, m.Calls = w.Order.Reverse(), slices.Clone(w.Calls)
	for i := range m.Calls {
		call := &m.Calls[i]
		call.Frame = call.Frame.Mirror()
		switch call.Function {
		case plan.Lag:
			call.Function = plan.Lead
		case plan.Lead:
			call.Function = plan.Lag
		case plan.FirstValue:
			call.Function = plan.LastValue
		case plan.LastValue:
			call.Function = plan.FirstValue
		default:
			if call.Function != plan.WindowAggregate || !call.Aggregate.Overload.IgnoresOrder {
				return nil
			}
		}
	}
	return &m
}

// windowDependsOnOrder reports whether a result depends on the sequence of peers.
func windowDependsOnOrder(w *plan.Window) bool {
	return slices.ContainsFunc(w.Calls, func(call plan.WindowCall) bool {
		return call.Function != plan.WindowAggregate || !call.Aggregate.Overload.IgnoresOrder || call.Frame.Unit == plan.RowsFrame
	})
}

// lowered computes w somewhere among the windows and enforcers at the top of n, where the rows are
// already in its order, or gives nil.
func (c *Context) lowered(w *plan.Window, n plan.Node) plan.Node {
	if _, window := n.(*plan.Window); !window && withoutEnforcer(n) == n {
		return nil
	}
	input := n.Inputs()[0]
	columns := plan.SetOf(input.Columns())
	for _, e := range w.Expressions() {
		if !columns.Covers(e) {
			return nil
		}
	}
	below := c.fitted(w, input)
	if !c.Met(below) {
		if below = c.lowered(w, input); below == nil {
			return nil
		}
	}
	return on(n, below)
}
