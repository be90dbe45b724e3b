package groups

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

var (
	continuousFunction = &Function{
		Name: "percentile_cont",
		Doc:  "The number at a fraction of the way through the sorted values, between two of them if need be.",
		Bind: bindQuantile(true),
	}
	discreteFunction = &Function{
		Name: "percentile_disc",
		Doc:  "The first of the sorted values with at least a fraction of them at or before it.",
		Bind: bindQuantile(false),
	}
)

var quantileFunctions = []*Function{
	{
		Name: "median",
		Doc:  "The middle number, or the mean of the middle two.",
		Bind: unary(func(t arrow.DataType) (Overload, error) { return quantile{0.5, true}.bind(t) }),
	},
	continuousFunction, alias("quantile", continuousFunction), alias("quantile_cont", continuousFunction),
	discreteFunction, alias("quantile_disc", discreteFunction),
}

type quantile struct {
	fraction   float64
	continuous bool
}

func bindQuantile(continuous bool) func(expr.Binding) (Overload, error) {
	return func(b expr.Binding) (Overload, error) {
		if len(b.Arguments) != 2 || !expr.IsNumeric(b.Arguments[1].Type()) {
			return Overload{}, expr.ErrNoOverload
		}
		fraction, ok := constantNumber(b.Arguments[1])
		if !ok || !(fraction >= 0 && fraction <= 1) {
			return Overload{}, fmt.Errorf("%w: the fraction of a quantile must be a constant from 0 to 1, not %s", expr.ErrInvalidInput, b.Arguments[1])
		}
		o, err := quantile{fraction, continuous}.bind(b.Arguments[0].Type())
		o.Arguments, o.Constants = append(o.Arguments, b.Arguments[1].Type()), 1
		return o, err
	}
}

func constantNumber(e expr.Expr) (float64, bool) {
	l, ok := e.(*expr.Literal)
	if !ok || l.Value().IsNull() {
		return 0, false
	}
	if column.KindOf(l.Type()).IsFloat() {
		return l.Value().Float(), true
	}
	f, err := strconv.ParseFloat(l.String(), 64)
	return f, err == nil
}

func (q quantile) bind(t arrow.DataType) (Overload, error) {
	if !expr.Sortable(t) || q.continuous && !isNumber(t) {
		return Overload{}, expr.ErrNoOverload
	}
	if q.continuous {
		t = arrow.PrimitiveTypes.Float64
	}
	return Overload{
		Arguments: []arrow.DataType{t}, Result: t, Properties: Properties{IgnoresOrder: true}, picks: !q.continuous,
		NewRetractable: func() Retractable { return newHalves(t, q) },
		New: func() Accumulator {
			if ranked(column.KindOf(t)) {
				return &samples{quantile: q}
			}
			return newCollection(q.emitValue, t)
		},
	}, nil
}

// place gives the position of the quantile among n sorted values, and how far it lies towards the next.
func (q quantile) place(n int) (position int, beyond float64) {
	if !q.continuous {
		return max(0, int(math.Ceil(q.fraction*float64(n)))-1), 0
	}
	whole, beyond := math.Modf(q.fraction * float64(n-1))
	return int(whole), beyond
}

// interpolate gives the rank of the float that lies part of the way between two others.
func interpolate(from, to int64, part float64) int64 {
	low, high := rankedFloat(from), rankedFloat(to)
	// The conversions keep a processor from fusing a product and a sum.
	if gap := high - low; gap-gap == 0 {
		return floatRank(low + float64(gap*part))
	}
	return floatRank(float64(low*(1-part)) + float64(high*part))
}

func (q quantile) emitValue(out *column.Vector, arguments []*column.Vector, rows []int32) {
	values := arguments[0]
	slices.SortFunc(rows, func(a, b int32) int { return column.CompareRows(values, int(a), values, int(b)) })
	position, _ := q.place(len(rows))
	out.AppendRows(values, rows[position:position+1])
	out.CanonicalizeFloats(out.Len() - 1)
}

// samples is the append-only state of a quantile of ranked values.
type samples struct {
	ranker
	quantile quantile
	of       [][]int64
	count    int
}

func (s *samples) Grow(n int) { s.of = grown(s.of, n, nil) }
func (s *samples) Size() int  { return sizeOf(s.of) + 12*s.count }

func (s *samples) Reset() {
	clear(s.of)
	s.of, s.count = s.of[:0], 0
}

func (s *samples) Add(groups []int32, arguments []*column.Vector) {
	for i, rank := range s.ranks(arguments[0], 0, len(groups)) {
		s.of[groups[i]] = append(s.of[groups[i]], rank)
	}
	s.count += len(groups)
}

func (s *samples) AddRange(group int32, arguments []*column.Vector, from, to int) {
	s.of[group], s.count = append(s.of[group], s.ranks(arguments[0], from, to)...), s.count+to-from
}

func (s *samples) Merge(into []int32, other Accumulator, from []int32) {
	for i, group := range into {
		theirs := other.(*samples).of[from[i]]
		s.of[group], s.count = append(s.of[group], theirs...), s.count+len(theirs)
	}
}

func (s *samples) Emit(out *column.Vector, groups []int32, _ int) error {
	var ranks []int64
	emitRanks(out, groups, func(group int32) (int64, bool) {
		if ranks = append(ranks[:0], s.of[group]...); len(ranks) == 0 {
			return 0, false
		}
		position, beyond := s.quantile.place(len(ranks))
		if selectRank(ranks, position); beyond > 0 {
			return interpolate(ranks[position], slices.Min(ranks[position+1:]), beyond), true
		}
		return ranks[position], true
	})
	return nil
}

// selectRank puts at a position the rank that sorting would, with no smaller one after it.
func selectRank(ranks []int64, position int) {
	for len(ranks) > 12 {
		pivot := ranks[rand.IntN(len(ranks))]
		below := partition(ranks, pivot)
		if position < below {
			ranks = ranks[:below]
			continue
		}
		if below == 0 {
			if below = partition(ranks, pivot+1); pivot == math.MaxInt64 || position < below {
				return
			}
		}
		ranks, position = ranks[below:], position-below
	}
	slices.Sort(ranks)
}

// partition moves the ranks below a limit to the front, without a branch on any, and counts them.
func partition(ranks []int64, limit int64) (below int) {
	for i, rank := range ranks {
		ranks[i], ranks[below] = ranks[below], rank
		step := 0
		if rank < limit {
			step = 1
		}
		below += step
	}
	return below
}
