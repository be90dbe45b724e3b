package exec

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
)

// aggregation is what the workers of one aggregate share.
type aggregation struct {
	*plan.Aggregate
	op        *operator
	columns   []*expr.Column // of the input
	arguments narrowing      // the columns that the calls read
}

func (op *operator) aggregate(n *plan.Aggregate) (stream, error) {
	if err := checkComparable(n.Keys); err != nil {
		return nil, err
	}
	if len(n.Runs) == 0 && sharedDistinct(n.Calls) != nil {
		return op.aggregateDistinct(n)
	}
	a, need := op.newAggregation(n)
	if len(n.Runs) > 0 {
		if len(n.Calls) == 0 && len(n.Runs) == len(n.Keys) {
			need = need.firstOfRuns(n.Input, n.Keys)
		}
		in, err := op.input(n.Input, need)
		return op.runs(in, a.columns, n.RunKeys(), a.newRunAggregator), err
	}
	keyed := func(op *operator) (stream, error) {
		in, err := op.input(n.Input, need)
		return a.keyed(in), err
	}
	if slices.ContainsFunc(n.Calls, func(c groups.Call) bool { return !c.Overload.IgnoresOrder }) {
		in, err := newSequence(op, &batchKeeper{}, keyed)
		return a.hashed(serial(in.next), true), err
	}
	in, err := keyed(op)
	return a.hashed(in, false), err
}

// newAggregation also gives what the aggregate needs of its input.
func (op *operator) newAggregation(n *plan.Aggregate) (*aggregation, demand) {
	arguments, columns := only(), n.Input.Columns()
	for _, call := range n.Calls {
		arguments = arguments.with(call.Inputs()...).with(call.Filter)
	}
	return &aggregation{n, op, columns, arguments.narrow(columns)}, arguments.with(n.Keys...)
}

// keyed turns the input into the arguments' columns, and then the keys.
func (a *aggregation) keyed(in stream) stream {
	return evaluated(in, append(plan.Exprs(a.arguments.columns), a.Keys...), a.columns)
}

// sharedDistinct gives the one argument whose distinct values are all that the calls see, or nil.
func sharedDistinct(calls []groups.Call) (argument expr.Expr) {
	for _, call := range calls {
		if !call.Distinct || call.Filter != nil || !call.Overload.IgnoresOrder || len(call.Inputs()) != 1 {
			return nil
		}
		e := call.Inputs()[0]
		if argument != nil && !expr.Equal(argument, e) || expr.VolatilityOf(e) == expr.Volatile || !expr.Sortable(e.Type()) {
			return nil
		}
		argument = e
	}
	return argument
}

// aggregateDistinct groups by the keys and the argument first, which spreads the values of even one
// group over all workers.
func (op *operator) aggregateDistinct(n *plan.Aggregate) (stream, error) {
	pairs := plan.NewAggregate(n.Input, append(slices.Clip(n.Keys), sharedDistinct(n.Calls)), nil)
	calls := slices.Clone(n.Calls)
	for i, call := range calls {
		calls[i].Distinct, calls[i].Arguments = false, append([]expr.Expr{pairs.Outputs[len(n.Keys)]}, call.Arguments[1:]...)
	}
	first, need := op.newAggregation(pairs)
	second, _ := op.newAggregation(&plan.Aggregate{Input: pairs, Keys: plan.Exprs(pairs.Outputs[:len(n.Keys)]), Calls: calls, Outputs: n.Outputs})
	in, err := op.input(n.Input, need)
	return second.hashed(second.keyed(first.hashed(first.keyed(in), false)), false), err
}

func checkComparable(keys []expr.Expr) error {
	for _, key := range keys {
		if !expr.Sortable(key.Type()) {
			return fmt.Errorf("%s cannot be a key: values of type %s cannot be compared", key, expr.TypeName(key.Type()))
		}
	}
	return nil
}

func keyTypes(keys []expr.Expr) []arrow.DataType {
	types := make([]arrow.DataType, len(keys))
	for i, key := range keys {
		types[i] = key.Type()
	}
	return types
}

// emitResults makes out the results of the groups from to to. It gives the number of groups before the
// first that fails, and that failure.
func emitResults(out []*column.Vector, results *groups.Aggregator, from, to int) (int, error) {
	emit := func(from, to int) error {
		for _, v := range out {
			v.Reset()
		}
		return results.EmitRange(out, from, to)
	}
	failure := emit(from, to)
	if failure == nil {
		return to - from, nil
	}
	for group := from; group < to; group++ {
		if err := emit(group, group+1); err != nil {
			if emit(from, group) == nil {
				return group - from, err
			}
			break
		}
	}
	return 0, failure
}
