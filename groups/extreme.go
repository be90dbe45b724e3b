package groups

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/reduce"
)

// The outputs of states that know both extremes.
const (
	emitLeast = iota
	emitGreatest
)

var (
	boolAndFunction = &Function{Name: "bool_and", Doc: "Whether every value is true.", Bind: bindBoolean(emitLeast)}
	minByFunction   = &Function{Name: "min_by", Doc: "The first argument in the row where the others are least.", Bind: bindChoice(emitLeast)}
	maxByFunction   = &Function{Name: "max_by", Doc: "The first argument in the row where the others are greatest.", Bind: bindChoice(emitGreatest)}
)

var extremeFunctions = []*Function{
	{Name: "min", Doc: "The least value.", Bind: unary(func(t arrow.DataType) (Overload, error) { return bindExtreme(t, emitLeast) })},
	{Name: "max", Doc: "The greatest value.", Bind: unary(func(t arrow.DataType) (Overload, error) { return bindExtreme(t, emitGreatest) })},
	boolAndFunction, alias("every", boolAndFunction),
	{Name: "bool_or", Doc: "Whether any value is true.", Bind: bindBoolean(emitGreatest)},
	minByFunction, alias("arg_min", minByFunction),
	maxByFunction, alias("arg_max", maxByFunction),
}

func bindExtreme(t arrow.DataType, output int) (Overload, error) {
	if !expr.Sortable(t) {
		return Overload{}, expr.ErrNoOverload
	}
	o := Overload{Result: t, Properties: Properties{IgnoresOrder: true, Extreme: expr.Decreasing}, Output: output, picks: true}
	if output == emitGreatest {
		o.Extreme = expr.Increasing
	}
	if !ranked(column.KindOf(t)) {
		return o.choosing([]arrow.DataType{t}), nil
	}
	o.Shares = "extremes"
	o.New = func() Accumulator { return &extremes{} }
	o.NewRetractable = func() Retractable { return &tournaments{} }
	return o, nil
}

func bindBoolean(output int) func(expr.Binding) (Overload, error) {
	return func(b expr.Binding) (Overload, error) {
		if !b.Fits(arrow.FixedWidthTypes.Boolean) {
			return Overload{}, expr.ErrNoOverload
		}
		o, err := bindExtreme(arrow.FixedWidthTypes.Boolean, output)
		o.Arguments = []arrow.DataType{arrow.FixedWidthTypes.Boolean}
		return o, err
	}
}

func bindChoice(output int) func(expr.Binding) (Overload, error) {
	return func(b expr.Binding) (Overload, error) {
		types := typesOf(b.Arguments)
		if len(types) < 2 || slices.ContainsFunc(types, func(t arrow.DataType) bool { return !expr.Sortable(t) }) {
			return Overload{}, expr.ErrNoOverload
		}
		return Overload{Result: types[0], Properties: Properties{IgnoresOrder: true}, Output: output, picks: true}.choosing(types), nil
	}
}

func typesOf(exprs []expr.Expr) []arrow.DataType {
	types := make([]arrow.DataType, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type()
	}
	return types
}

// bounds are the least and the greatest of some ranks.
type bounds struct{ least, greatest int64 }

var noBounds = bounds{math.MaxInt64, math.MinInt64}

func (b bounds) with(c bounds) bounds {
	return bounds{min(b.least, c.least), max(b.greatest, c.greatest)}
}

func (b bounds) pick(output int) (int64, bool) {
	if output == emitLeast {
		return b.least, b != noBounds
	}
	return b.greatest, b != noBounds
}

func boundsOf(ranks []int64) bounds {
	b := noBounds
	for _, rank := range ranks {
		b = b.with(bounds{rank, rank})
	}
	return b
}

// extremes is the append-only state of min and max of ranked values.
type extremes struct {
	ranker
	of []bounds
}

func (e *extremes) Grow(n int) { e.of = grown(e.of, n, noBounds) }
func (e *extremes) Reset()     { e.of = e.of[:0] }
func (e *extremes) Size() int  { return sizeOf(e.of) }

func (e *extremes) Add(groups []int32, arguments []*column.Vector) {
	of := e.of
	if arguments[0].Kind() == column.Float64 && len(groups) > 0 {
		values := column.Values[float64](arguments[0])[:len(groups)]
		if least, _, ordered := reduce.Bounds(values); ordered && least > 0 {
			// Positive floats are their own ranks.
			widen(of, groups, column.Values[int64](arguments[0]))
			return
		}
	}
	widen(of, groups, e.ranks(arguments[0], 0, len(groups)))
}

func widen(of []bounds, groups []int32, ranks []int64) {
	for i, rank := range ranks[:len(groups)] {
		b := &of[groups[i]]
		*b = b.with(bounds{rank, rank})
	}
}

func (e *extremes) AddRange(group int32, arguments []*column.Vector, from, to int) {
	b := &e.of[group]
	if arguments[0].Kind() == column.Float64 {
		if least, greatest, ordered := reduce.Bounds(column.Values[float64](arguments[0])[from:to]); ordered {
			*b = b.with(bounds{floatRank(least), floatRank(greatest)})
			return
		}
	}
	*b = b.with(boundsOf(e.ranks(arguments[0], from, to)))
}

func (e *extremes) Merge(into []int32, other Accumulator, from []int32) {
	theirs := other.(*extremes).of
	for i, group := range into {
		e.of[group] = e.of[group].with(theirs[from[i]])
	}
}

func (e *extremes) Emit(out *column.Vector, groups []int32, output int) error {
	emitRanks(out, groups, func(group int32) (int64, bool) { return e.of[group].pick(output) })
	return nil
}
