package groups

import (
	"math"

	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/exact"
)

// The outputs of moments: a variance with any of the first two, or the last alone.
const (
	emitSample = 1 << iota
	emitRoot
	emitWeightedMean
)

var (
	varianceFunction = spreadFunction("var_samp", "The sample variance, exact and rounded once; null below two values.", emitSample)
	stddevFunction   = spreadFunction("stddev_samp", "The square root of var_samp.", emitSample|emitRoot)
)

var momentFunctions = []*Function{
	varianceFunction, alias("variance", varianceFunction),
	stddevFunction, alias("stddev", stddevFunction),
	spreadFunction("var_pop", "The population variance, exact and rounded once.", 0),
	spreadFunction("stddev_pop", "The square root of var_pop.", emitRoot),
	{
		Name: "weighted_avg",
		Doc:  "The exact sum of each value times its weight over that of the weights, rounded once; null if that is zero.",
		Bind: bindMoments(2, emitWeightedMean),
	},
}

func spreadFunction(name, doc string, output int) *Function {
	return &Function{Name: name, Doc: doc, Bind: bindMoments(1, output)}
}

func isNumber(t arrow.DataType) bool { return expr.IsNumeric(t) || t.ID() == arrow.NULL }

func bindMoments(arguments, output int) func(expr.Binding) (Overload, error) {
	return func(b expr.Binding) (Overload, error) {
		types := typesOf(b.Arguments)
		if len(types) != arguments || slices.ContainsFunc(types, func(t arrow.DataType) bool { return !isNumber(t) }) {
			return Overload{}, expr.ErrNoOverload
		}
		for i, t := range types {
			if !arrow.IsInteger(t.ID()) {
				types[i] = arrow.PrimitiveTypes.Float64
			} else if t.ID() != arrow.UINT64 {
				types[i] = arrow.PrimitiveTypes.Int64
			}
		}
		o := Overload{
			Arguments: types, Result: arrow.PrimitiveTypes.Float64, Properties: Properties{IgnoresOrder: true},
			Shares: "moments", Output: output,
		}
		return o.withState(func() reversible { return &moments{} }), nil
	}
}

// moments holds the exact sums of the last argument, and of its products with the first: of values
// and their squares, or of weights and weighted values.
type moments struct{ plain, products exact.Sums }

func (m *moments) Grow(n int) {
	m.plain.Grow(n)
	m.products.Grow(n)
}

func (m *moments) Reset() {
	m.plain.Reset()
	m.products.Reset()
}

func (m *moments) Size() int { return m.plain.Size() + m.products.Size() }

// termReader reads a vector of 64-bit numbers.
type termReader struct {
	kind  column.Kind
	words []uint64
}

func termsIn(v *column.Vector) termReader { return termReader{v.Kind(), column.Values[uint64](v)} }

func (r termReader) at(row int) exact.Term {
	switch word := r.words[row]; r.kind {
	case column.Int64:
		return exact.IntTerm(int64(word))
	case column.Uint64:
		return exact.IntTerm(word)
	default:
		return exact.FloatTerm(math.Float64frombits(word))
	}
}

func (m *moments) change(sign exact.Sign, arguments []*column.Vector, from, to int, groupOf func(row int) int32) {
	first, last := termsIn(arguments[0]), termsIn(arguments[len(arguments)-1])
	for row := from; row < to; row++ {
		group, term := groupOf(row), last.at(row)
		m.plain.Term(sign, group, term)
		m.products.Term(sign, group, term.Times(first.at(row)))
	}
}

func (m *moments) Add(groups []int32, arguments []*column.Vector) { m.Insert(groups, nil, arguments) }

func (m *moments) Insert(groups, _ []int32, arguments []*column.Vector) {
	m.change(exact.Add, arguments, 0, len(groups), func(row int) int32 { return groups[row] })
}

func (m *moments) Remove(groups, _ []int32, arguments []*column.Vector) {
	m.change(exact.Remove, arguments, 0, len(groups), func(row int) int32 { return groups[row] })
}

func (m *moments) AddRange(group int32, arguments []*column.Vector, from, to int) {
	m.change(exact.Add, arguments, from, to, func(int) int32 { return group })
}

func (m *moments) Merge(into []int32, other Accumulator, from []int32) {
	m.plain.Merge(into, &other.(*moments).plain, from)
	m.products.Merge(into, &other.(*moments).products, from)
}

func (m *moments) Emit(out *column.Vector, groups []int32, output int) error {
	results := column.Extend[float64](out, len(groups))
	var numbers *[3]exact.Number
	for i, group := range groups {
		n := m.plain.Count(group)
		if freedom := n - int64(output&emitSample); output != emitWeightedMean && freedom > 0 && n < 1<<32 {
			if ratio, ok := exact.Spread(&m.plain, &m.products, group, uint64(n)*uint64(freedom)); ok {
				results[i] = deviation(ratio, output)
				continue
			}
		}
		if numbers == nil {
			numbers = new([3]exact.Number)
		}
		plain, products := &numbers[0], &numbers[1]
		oddPlain, oddProducts := m.plain.Number(group, plain), m.products.Number(group, products)
		switch results[i] = 0; {
		case n <= int64(output&emitSample), output == emitWeightedMean && oddPlain == 0 && plain.Mantissa.Sign() == 0:
			setNull(out, len(groups), i)
		case oddPlain != 0:
			results[i] = exact.NaN
		case oddProducts != 0:
			results[i] = column.CanonicalFloat(oddProducts * float64(plain.Mantissa.Sign()))
		case output == emitWeightedMean:
			results[i] = products.Over(plain).Float()
		default:
			results[i] = spread(plain, products, &numbers[2], n, output)
		}
	}
	return nil
}

// spread computes (n·Σx² − (Σx)²) / (n·n), or over n·(n−1) for a sample. It changes the numbers.
func spread(sum, squares, scratch *exact.Number, n int64, output int) float64 {
	scratch.Mantissa.SetInt64(n)
	squares.Multiply(scratch)
	sum.Multiply(sum)
	squares.Subtract(sum)
	sum.Mantissa.SetInt64(n - int64(output&emitSample))
	sum.Exponent = 0
	sum.Multiply(scratch)
	return deviation(squares.Over(sum), output)
}

func deviation(variance exact.Ratio, output int) float64 {
	if output&emitRoot != 0 {
		return variance.Sqrt()
	}
	return variance.Float()
}
