package sql

import (
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// windows are those of a block.
type windows struct {
	named map[string]*window
	// nodes hold the calls, one node for each partition and order. They have no inputs yet.
	nodes []*plan.Window
}

// window is a bound OVER clause.
type window struct {
	partition []expr.Expr
	order     sortprops.Ordering
	frame     plan.Frame
	framed    bool
}

var windowFunctions = func() map[string]plan.WindowFunction {
	functions := map[string]plan.WindowFunction{}
	for f := plan.RowNumber; f <= plan.NthValue; f++ {
		functions[f.String()] = f
	}
	return functions
}()

func (b *binder) declareWindows(nodes []*ast.Node, k *block) {
	for _, n := range nodes {
		d := n.GetWindowDef()
		if k.windows.named == nil {
			k.windows.named = map[string]*window{}
		}
		if k.windows.named[d.Name] != nil {
			panic(b.invalid(d.Location, "WINDOW names %q twice", d.Name))
		}
		k.windows.named[d.Name] = b.window(d, k)
	}
}

func (b *binder) namedWindow(name string, at position, k *block) *window {
	w := k.windows.named[name]
	if w == nil {
		panic(b.unknown(at, "window", name, slices.Sorted(maps.Keys(k.windows.named))))
	}
	return w
}

func (b *binder) window(d *ast.WindowDef, k *block) *window {
	in, w := k.clause("a window", beforeWindows), &window{}
	if d.Refname != "" {
		*w = *b.namedWindow(d.Refname, d.Location, k)
		if len(d.PartitionClause) > 0 || len(d.OrderClause) > 0 && len(w.order) > 0 || w.framed {
			panic(b.invalid(d.Location, "a window that builds on %q cannot replace its PARTITION BY, ORDER BY or frame", d.Refname))
		}
	} else {
		w.partition = b.expressions(d.PartitionClause, in)
		b.sortable(func() position { return d.Location }, "PARTITION BY", w.partition...)
		for i, e := range w.partition {
			w.partition[i] = b.stable(e, in)
		}
	}
	for _, key := range b.ordering(d.OrderClause, in) {
		w.order = append(w.order, key.On(b.stable(key.Expr, in)))
	}
	w.frame, w.framed = b.frame(d, w.order), d.FrameOptions&frameWritten != 0
	return w
}

// windowCall gives the column of a call that has OVER.
func (b *binder) windowCall(f *ast.FuncCall, name string, in *clause) expr.Expr {
	at, k := f.Location, in.block
	switch {
	case in.stage < afterWindows:
		panic(b.invalid(at, "a window function is not allowed in %s", in.name).hint("compute it in a subquery"))
	case len(f.AggOrder) > 0 && !f.AggWithinGroup:
		panic(b.unsupported(at, "ORDER BY in the arguments of a window function"))
	}
	var w *window
	if f.Over.Name != "" {
		w = b.namedWindow(f.Over.Name, f.Over.Location, k)
	} else {
		w = b.window(f.Over, k)
	}
	in = k.clause("the arguments of a window function", beforeWindows)
	call := plan.WindowCall{Function: windowFunctions[name], Frame: plan.DefaultFrame()}
	var result arrow.DataType
	if call.Function == plan.WindowAggregate {
		call.Aggregate, _ = b.aggregateCall(f, name, in)
		result = call.Aggregate.Type()
	} else {
		b.refuseAggregateSyntax(f, name)
		call.Arguments, result = b.windowArguments(at, call.Function, b.expressions(f.Args, in))
	}
	if call.Function.UsesFrame() {
		call.Frame = w.frame
	}
	i := slices.IndexFunc(k.windows.nodes, func(n *plan.Window) bool {
		return slices.EqualFunc(n.Partition, w.partition, expr.Equal) && slices.EqualFunc(n.Order, w.order, sameKey)
	})
	if i < 0 {
		b.countJoin(k)
		i, k.windows.nodes = len(k.windows.nodes), append(k.windows.nodes, &plan.Window{Partition: w.partition, Order: w.order})
	}
	node, text := k.windows.nodes[i], call.String()
	for j, output := range node.Outputs {
		if other := node.Calls[j]; output.Name() == text && slices.EqualFunc(other.Arguments, call.Arguments, sameValue) &&
			sameCall(other.Aggregate, call.Aggregate) {
			return output
		}
	}
	node.Calls, node.Outputs = append(node.Calls, call), append(node.Outputs, expr.NewColumn(text, result))
	return node.Outputs[len(node.Outputs)-1]
}

// windowArguments checks and completes the arguments of a function that is no aggregate.
func (b *binder) windowArguments(at position, f plan.WindowFunction, given []expr.Expr) ([]expr.Expr, arrow.DataType) {
	bigint := arrow.PrimitiveTypes.Int64
	isCount := func(i int) bool { return expr.Converts(given[i], bigint) }
	switch n := len(given); {
	case f <= plan.DenseRank && n == 0:
		return nil, bigint
	case f <= plan.CumeDist && n == 0:
		return nil, arrow.PrimitiveTypes.Float64
	case f == plan.NTile && n == 1 && isCount(0):
		return []expr.Expr{b.cast(at, given[0], bigint)}, bigint
	case (f == plan.FirstValue || f == plan.LastValue) && n == 1:
		return given, given[0].Type()
	case f == plan.NthValue && n == 2 && isCount(1):
		return []expr.Expr{given[0], b.cast(at, given[1], bigint)}, given[0].Type()
	case (f == plan.Lag || f == plan.Lead) && (n == 1 || (n == 2 || n == 3) && isCount(1)):
		given = append(given, []expr.Expr{expr.Int(1), null}[n-1:]...)
		t := b.commonType(func() position { return at }, f.String(), given[0], given[2])
		return []expr.Expr{b.cast(at, given[0], t), b.cast(at, given[1], bigint), b.cast(at, given[2], t)}, t
	}
	mismatch := &expr.FunctionError{Name: f.String(), Exists: true}
	for _, e := range given {
		mismatch.Arguments = append(mismatch.Arguments, e.Type())
	}
	b.check(at, mismatch)
	return nil, nil
}

// computeWindows adds the window calls to a block, for whose rows rewrite adapts the expressions.
func (b *binder) computeWindows(k *block, rewrite func(expr.Expr) expr.Expr) {
	for _, w := range k.windows.nodes {
		partition := mapped(w.Partition, rewrite)
		if c := k.correlation; c != nil {
			b.needEqualities(c, "a window function")
			partition = slices.Concat(c.keys, partition)
		}
		for i := range w.Calls {
			call := &w.Calls[i]
			call.Arguments, call.Aggregate.Arguments = mapped(call.Arguments, rewrite), mapped(call.Aggregate.Arguments, rewrite)
			for _, e := range [...]*expr.Expr{&call.Aggregate.Filter, &call.Frame.Start.Key, &call.Frame.Start.Limit, &call.Frame.End.Key, &call.Frame.End.Limit} {
				if *e != nil {
					*e = rewrite(*e)
				}
			}
		}
		k.node = plan.NewWindow(k.node, partition, w.Order.Map(rewrite), w.Calls, w.Outputs)
	}
}
