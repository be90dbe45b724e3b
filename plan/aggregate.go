package plan

import (
	"slices"
	"strings"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/sortprops"
)

// Aggregate gives one row for each group of rows with equal keys; without keys, always one row.
// Without calls it is DISTINCT. A call that does not ignore order sees its group's rows in the
// input's sequence.
//
// With keys and no Runs it is the operator HashAggregate, whose groups come in any sequence.
// Otherwise it is StreamAggregate, which holds one run at a time and gives the runs in the input's
// sequence; it hashes any other keys within a run, whose groups then come in any sequence.
type Aggregate struct {
	Input Node
	Keys  []expr.Expr
	Calls []groups.Call
	// Outputs are new identities: the keys, then the calls.
	Outputs []*expr.Column
	// Runs are the positions in Keys of the keys on which equal input rows are adjacent.
	Runs []int
	// Within is the order that the calls need within each group, as in string_agg(x, ',' ORDER BY y).
	// An aggregate that has one needs every group to be one run, so ordered, of its input.
	Within sortprops.Ordering
}

// NewAggregate names each output after its expression.
func NewAggregate(input Node, keys []expr.Expr, calls []groups.Call) *Aggregate {
	a := &Aggregate{Input: input, Keys: keys, Calls: calls}
	for _, key := range keys {
		name := ""
		if c, ok := key.(*expr.Column); ok {
			name = c.Name()
		} else {
			name = key.String()
		}
		a.Outputs = append(a.Outputs, expr.NewColumn(name, key.Type()))
	}
	for _, call := range calls {
		a.Outputs = append(a.Outputs, expr.NewColumn(call.String(), call.Type()))
	}
	return a
}

// Ordered gives the aggregate with Within set, on a sort that meets it.
func (a *Aggregate) Ordered(within sortprops.Ordering) *Aggregate {
	return edited(a, func(a *Aggregate) {
		a.Within = within
		a.Input = Enforce(a.Input, a.Requires(0))
	})
}

func (a *Aggregate) Op() string {
	if len(a.Keys) > 0 && len(a.Runs) == 0 {
		return "HashAggregate"
	}
	return "StreamAggregate"
}

func (a *Aggregate) Columns() []*expr.Column { return a.Outputs }
func (a *Aggregate) Inputs() []Node          { return []Node{a.Input} }

func (a *Aggregate) WithInputs(inputs []Node) Node {
	return edited(a, func(a *Aggregate) { a.Input = inputs[0] })
}

// Expressions includes Within, which the executor need not evaluate.
func (a *Aggregate) Expressions() []expr.Expr {
	exprs := slices.Concat(a.Keys, a.Within.Exprs())
	for _, call := range a.Calls {
		exprs = appendCall(exprs, call)
	}
	return exprs
}

func appendCall(exprs []expr.Expr, call groups.Call) []expr.Expr {
	if exprs = append(exprs, call.Arguments...); call.Filter != nil {
		return append(exprs, call.Filter)
	}
	return exprs
}

// RunKeys are the keys that Runs names.
func (a *Aggregate) RunKeys() []expr.Expr {
	keys := make([]expr.Expr, len(a.Runs))
	for i, position := range a.Runs {
		keys[i] = a.Keys[position]
	}
	return keys
}

// Requires implements [Requirer].
func (a *Aggregate) Requires(int) sortprops.Requirement {
	if len(a.Within) > 0 {
		return sortprops.Requirement{Grouped: a.Keys, Ordered: a.Within}
	}
	return sortprops.Requirement{Grouped: a.RunKeys()}
}

func (a *Aggregate) Detail() string {
	var parts []string
	if len(a.Keys) > 0 {
		parts = append(parts, "by "+namedList(a.Keys, a.Outputs))
	}
	if len(a.Runs) > 0 && len(a.Runs) < len(a.Keys) {
		parts = append(parts, "in runs of "+expr.Join(a.RunKeys()))
	}
	if len(a.Calls) > 0 {
		parts = append(parts, namedList(a.Calls, a.Outputs[len(a.Keys):]))
	}
	if len(a.Within) > 0 {
		parts = append(parts, "each group in order by "+a.Within.String())
	}
	return strings.Join(parts, "; ")
}
