package proptest_test

import (
	"math"
	"math/big"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
)

// The columns of the table under test. The key is id, and perhaps part.
const (
	liveID = iota
	livePart
	liveGroup  // any type
	liveAny    // any type
	liveNumber // any number
	liveFloat
	liveTime // milliseconds
)

type liveRows = [][]column.Value

// liveAggregate is one aggregate, the same in SQL if there is such, and its definition on rows
// that are in the order of their keys.
type liveAggregate struct {
	spec  groups.Aggregate
	sql   string
	model func(rows liveRows) column.Value
}

// liveKey is the same for a key of groups.
type liveKey struct {
	spec  groups.Key
	sql   string
	model func(row []column.Value) column.Value
}

func liveKeys(fields []arrow.Field) []liveKey {
	return []liveKey{
		{groups.Column("g"), "g", func(row []column.Value) column.Value { return liveCanonical(fields[liveGroup].Type, row[liveGroup]) }},
		{groups.Column("f"), "f", func(row []column.Value) column.Value { return liveCanonical(fields[liveFloat].Type, row[liveFloat]) }},
		{groups.Expression(expr.Fn(">", expr.Col("f"), expr.Float(1))), "f > 1", func(row []column.Value) column.Value {
			if row[liveFloat].IsNull() {
				return column.Value{}
			}
			return column.BoolValue(!(row[liveFloat].Float() <= 1))
		}},
		{groups.TimeBucket("ts", 10e6), "", func(row []column.Value) column.Value {
			if row[liveTime].IsNull() {
				return column.Value{}
			}
			return column.IntValue(10 * int64(math.Floor(float64(row[liveTime].Int())/10)))
		}},
	}
}

func livePositive(row []column.Value) bool {
	return !row[liveFloat].IsNull() && !(row[liveFloat].Float() <= 0)
}

var livePositiveCondition = expr.Fn(">", expr.Col("f"), expr.Float(0))

func liveAggregates(fields []arrow.Field) []liveAggregate {
	anyType, numberType, floatType := fields[liveAny].Type, column.Canonical(fields[liveNumber].Type), fields[liveFloat].Type
	onSorted := func(c int, f func([]column.Value) column.Value) func(liveRows) column.Value {
		return func(rows liveRows) column.Value {
			if values := liveSorted(rows, c); len(values) > 0 {
				return liveCanonical(fields[c].Type, f(values))
			}
			return column.Value{}
		}
	}
	least := func(values []column.Value) column.Value { return values[0] }
	greatest := func(values []column.Value) column.Value { return values[len(values)-1] }
	distinct := func(rows liveRows, c int) []column.Value {
		return slices.CompactFunc(liveSorted(rows, c), func(a, b column.Value) bool { return column.Compare(a, b) == 0 })
	}
	count := func(n int) column.Value { return column.IntValue(int64(n)) }
	all := []liveAggregate{
		{groups.Count(), "count(*)", func(rows liveRows) column.Value { return count(len(rows)) }},
		{groups.CountValues("x"), "count(x)", func(rows liveRows) column.Value { return count(len(liveSorted(rows, liveAny))) }},
		{groups.CountDistinct("x"), "count(DISTINCT x)", func(rows liveRows) column.Value { return count(len(distinct(rows, liveAny))) }},
		{groups.Min("x"), "min(x)", onSorted(liveAny, least)},
		{groups.Max("x"), "max(x)", onSorted(liveAny, greatest)},
		{groups.Min("f"), "min(f)", onSorted(liveFloat, least)},
		{groups.Max("n"), "max(n)", onSorted(liveNumber, greatest)},
		{groups.Builtin("percentile_disc", expr.Col("x"), expr.Float(0.75)), "percentile_disc(0.75) WITHIN GROUP (ORDER BY x)",
			onSorted(liveAny, func(values []column.Value) column.Value { return values[(3*len(values)+3)/4-1] })},
		{groups.Median("f"), "median(f)", onSorted(liveFloat, func(values []column.Value) column.Value { return liveQuantile(values, 0.5) })},
		{groups.Quantile("f", 0.9), "percentile_cont(0.9) WITHIN GROUP (ORDER BY f)",
			onSorted(liveFloat, func(values []column.Value) column.Value { return liveQuantile(values, 0.9) })},
		{groups.Sum("f"), "sum(f)", func(rows liveRows) column.Value { return liveSum(floatType, liveSorted(rows, liveFloat)) }},
		{groups.Sum("n"), "", func(rows liveRows) column.Value { return liveSum(numberType, liveSorted(rows, liveNumber)) }},
		{groups.Mean("f"), "avg(f)", func(rows liveRows) column.Value { return liveMean(floatType, liveSorted(rows, liveFloat)) }},
		{groups.Mean("n"), "avg(n)", func(rows liveRows) column.Value { return liveMean(numberType, liveSorted(rows, liveNumber)) }},
		{groups.Sum("f").Distinct().As("once"), "sum(DISTINCT f)", func(rows liveRows) column.Value { return liveSum(floatType, distinct(rows, liveFloat)) }},
		{groups.Mean("n").Where(livePositiveCondition).As("some"), "avg(n) FILTER (WHERE f > 0)", func(rows liveRows) column.Value {
			return liveMean(numberType, liveSorted(liveWhere(rows, livePositive), liveNumber))
		}},
		{groups.Variance("f"), "var_samp(f)", func(rows liveRows) column.Value { return liveVariance(floatType, liveSorted(rows, liveFloat), false) }},
		{groups.StdDev("f"), "stddev(f)", func(rows liveRows) column.Value { return liveVariance(floatType, liveSorted(rows, liveFloat), true) }},
		{groups.First("x", "ts"), "min_by(x, ts, id, part)", func(rows liveRows) column.Value { return liveChoice(rows, liveAny, liveTime, -1) }},
		{groups.Last("f", "x"), "max_by(f, x, id, part)", func(rows liveRows) column.Value { return liveChoice(rows, liveFloat, liveAny, 1) }},
	}
	if anyType.ID() == arrow.BOOL {
		all = append(all, liveAggregate{groups.Builtin("bool_and", expr.Col("x")), "bool_and(x)", onSorted(liveAny, least)})
	}
	if numberType.ID() != arrow.DECIMAL128 {
		all = append(all,
			liveAggregate{groups.Variance("n"), "variance(n)", func(rows liveRows) column.Value {
				return liveVariance(numberType, liveSorted(rows, liveNumber), false)
			}},
			liveAggregate{groups.WeightedMean("f", "n"), "weighted_avg(f, n)", func(rows liveRows) column.Value { return liveWeightedMean(numberType, rows) }})
	}
	return all
}

func liveWhere(rows liveRows, keep func([]column.Value) bool) liveRows {
	return slices.DeleteFunc(slices.Clone(rows), func(row []column.Value) bool { return !keep(row) })
}

func liveSorted(rows liveRows, c int) (values []column.Value) {
	for _, row := range rows {
		if !row[c].IsNull() {
			values = append(values, row[c])
		}
	}
	slices.SortFunc(values, column.Compare)
	return values
}

func liveCanonical(t arrow.DataType, v column.Value) column.Value {
	switch kind := column.KindOf(t); {
	case v.IsNull():
	case kind.IsFloat():
		return liveFloatValue(v.Float())
	case kind == column.List:
		elements := column.New(v.List().Type())
		for i := range v.List().Len() {
			elements.AppendValue(liveCanonical(elements.Type(), v.List().Value(i)))
		}
		return column.ListValue(elements)
	}
	return v
}

func liveFloatValue(f float64) column.Value {
	switch {
	case f != f:
		f = math.Float64frombits(0x7ff8 << 48)
	case f == 0:
		f = 0
	}
	return column.FloatValue(f)
}

func liveRounded(r *big.Rat) column.Value {
	f, _ := r.Float64()
	return liveFloatValue(f)
}

// liveRat gives a number exactly, or zero and the number if it is not finite.
func liveRat(t arrow.DataType, v column.Value) (_ *big.Rat, odd float64) {
	if !column.KindOf(t).IsFloat() {
		return new(big.Rat).SetFrac(v.Decimal().BigInt(), decimal128.GetScaleMultiplier(int(expr.AsDecimal(t).Scale)).BigInt()), 0
	}
	if r := new(big.Rat).SetFloat64(v.Float()); r != nil {
		return r, 0
	}
	return new(big.Rat), v.Float()
}

func liveTotal(t arrow.DataType, values []column.Value) (total *big.Rat, odd float64) {
	total = new(big.Rat)
	for _, v := range values {
		r, f := liveRat(t, v)
		total, odd = total.Add(total, r), odd+f
	}
	return total, odd
}

func liveSum(t arrow.DataType, values []column.Value) column.Value {
	switch total, odd := liveTotal(t, values); {
	case len(values) == 0:
		return column.Value{}
	case odd != 0:
		return liveFloatValue(odd)
	case column.KindOf(t).IsFloat():
		return liveRounded(total)
	}
	total := new(big.Int)
	for _, v := range values {
		total.Add(total, v.Decimal().BigInt())
	}
	if len(new(big.Int).Abs(total).String()) > 38 {
		return column.Value{}
	}
	return column.DecimalValue(decimal128.FromBigInt(total))
}

func liveMean(t arrow.DataType, values []column.Value) column.Value {
	switch total, odd := liveTotal(t, values); {
	case len(values) == 0:
		return column.Value{}
	case odd != 0:
		return liveFloatValue(odd)
	default:
		return liveRounded(total.Quo(total, big.NewRat(int64(len(values)), 1)))
	}
}

func liveVariance(t arrow.DataType, values []column.Value, root bool) column.Value {
	mean, odd := liveTotal(t, values)
	if len(values) < 2 {
		return column.Value{}
	} else if odd != 0 {
		return liveFloatValue(math.NaN())
	}
	mean.Quo(mean, big.NewRat(int64(len(values)), 1))
	variance := new(big.Rat)
	for _, v := range values {
		r, _ := liveRat(t, v)
		r.Sub(r, mean)
		variance.Add(variance, r.Mul(r, r))
	}
	if variance.Quo(variance, big.NewRat(int64(len(values)-1), 1)); !root {
		return liveRounded(variance)
	}
	rounded := new(big.Float).SetPrec(53).SetRat(variance)
	half := rounded.MantExp(nil) / 2
	scaled, _ := rounded.SetMantExp(rounded, -2*half).Float64()
	return liveFloatValue(math.Ldexp(math.Sqrt(scaled), half))
}

func liveWeightedMean(weightType arrow.DataType, rows liveRows) column.Value {
	products, weights, oddProducts, oddWeights := new(big.Rat), new(big.Rat), 0.0, 0.0
	for _, row := range rows {
		if !row[liveFloat].IsNull() && !row[liveNumber].IsNull() {
			value, oddValue := liveRat(arrow.PrimitiveTypes.Float64, row[liveFloat])
			weight, oddWeight := liveRat(weightType, row[liveNumber])
			products.Add(products, value.Mul(value, weight))
			weights.Add(weights, weight)
			oddProducts, oddWeights = oddProducts+oddValue*float64(weight.Sign()), oddWeights+oddWeight
		}
	}
	switch {
	case oddWeights != 0:
		return liveFloatValue(math.NaN())
	case weights.Sign() == 0:
		return column.Value{}
	case oddProducts != 0:
		return liveFloatValue(oddProducts * float64(weights.Sign()))
	}
	return liveRounded(products.Quo(products, weights))
}

func liveQuantile(sorted []column.Value, fraction float64) column.Value {
	whole, part := math.Modf(fraction * float64(len(sorted)-1))
	if part == 0 {
		return sorted[int(whole)]
	}
	low, high := sorted[int(whole)].Float(), sorted[int(whole)+1].Float()
	if math.IsInf(high-low, 0) || math.IsNaN(high-low) {
		return column.FloatValue(float64(low*(1-part)) + float64(high*part))
	}
	return column.FloatValue(low + float64((high-low)*part))
}

func liveChoice(rows liveRows, c, by, direction int) column.Value {
	rows = liveWhere(rows, func(row []column.Value) bool { return !row[c].IsNull() && !row[by].IsNull() })
	if len(rows) == 0 {
		return column.Value{}
	}
	slices.SortStableFunc(rows, func(a, b []column.Value) int { return column.Compare(a[by], b[by]) })
	return rows[max(0, direction*(len(rows)-1))][c]
}
