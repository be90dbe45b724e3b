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
	arguments := only()
	for _, call := range n.Calls {
		arguments = arguments.with(call.Inputs()...).with(call.Filter)
	}
	a := &aggregation{Aggregate: n, op: op, columns: n.Input.Columns()}
	a.arguments = arguments.narrow(a.columns)
	need := arguments.with(n.Keys...)
	if len(n.Runs) > 0 {
		in, err := op.input(n.Input, need)
		return op.runs(in, a.columns, n.RunKeys(), a.newRunAggregator), err
	}
	keyed := func(op *operator) (stream, error) {
		in, err := op.input(n.Input, need)
		return evaluated(in, append(plan.Exprs(a.arguments.columns), n.Keys...), a.columns), err
	}
	if slices.ContainsFunc(n.Calls, func(c groups.Call) bool { return !c.Overload.IgnoresOrder }) {
		in, err := newSequence(op, &batchKeeper{}, keyed)
		return a.hashed(serial(in.next), true), err
	}
	in, err := keyed(op)
	return a.hashed(in, false), err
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
