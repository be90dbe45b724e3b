package proptest

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
)

// exactly gives a number, unscaled if it is a decimal, or nil if it is NaN or infinite.
func exactly(t arrow.DataType, v column.Value) *big.Rat {
	if arrow.IsFloating(t.ID()) {
		return new(big.Rat).SetFloat64(v.Float())
	}
	return new(big.Rat).SetInt(bigOf(v))
}

func rounded(r *big.Rat) column.Value {
	f, _ := r.Float64()
	return column.FloatValue(f)
}

// variance is the sum of the squared distances from the mean, over the count less lost.
func variance(lost int, root bool) formula {
	return func(_ *step, call groups.Call, rows []Row) column.Value {
		values := mapped(firsts(rows), func(v column.Value) *big.Rat { return exactly(call.Arguments[0].Type(), v) })
		if len(values) <= lost {
			return column.Value{}
		}
		if slices.Contains(values, nil) {
			return notANumber
		}
		mean, sum := new(big.Rat), new(big.Rat)
		for _, v := range values {
			mean.Add(mean, v)
		}
		mean.Quo(mean, big.NewRat(int64(len(values)), 1))
		for _, v := range values {
			v.Sub(v, mean)
			sum.Add(sum, v.Mul(v, v))
		}
		if sum.Quo(sum, big.NewRat(int64(len(values)-lost), 1)); !root {
			return rounded(sum)
		}
		precise := new(big.Float).SetPrec(53).SetRat(sum)
		f, _ := precise.Sqrt(precise).Float64()
		return column.FloatValue(f)
	}
}

func weightedMean(s *step, call groups.Call, rows []Row) column.Value {
	sum, weights := new(big.Rat), new(big.Rat)
	for _, row := range rows {
		v, weight := exactly(call.Arguments[0].Type(), row[0]), exactly(call.Arguments[1].Type(), row[1])
		if v == nil || weight == nil {
			s.open = true // The definition speaks only of finite numbers.
			return notANumber
		}
		sum.Add(sum, v.Mul(v, weight))
		weights.Add(weights, weight)
	}
	if weights.Sign() == 0 {
		return column.Value{}
	}
	return rounded(sum.Quo(sum, weights))
}

func fractionOf(call groups.Call) float64 {
	if len(call.Arguments) == 1 {
		return 0.5
	}
	fraction, _ := strconv.ParseFloat(call.Arguments[1].(*expr.Literal).String(), 64)
	return fraction
}

func continuousQuantile(_ *step, call groups.Call, rows []Row) column.Value {
	values := slices.SortedFunc(slices.Values(firsts(rows)), column.Compare)
	position, part := math.Modf(fractionOf(call) * float64(len(values)-1))
	if part == 0 {
		return canonical(values[int(position)])
	}
	low, high := values[int(position)].Float(), values[int(position)+1].Float()
	if gap := high - low; !math.IsInf(gap, 0) && !math.IsNaN(gap) {
		return canonical(column.FloatValue(low + float64(gap*part)))
	}
	return canonical(column.FloatValue(float64(low*(1-part)) + float64(high*part)))
}

func discreteQuantile(s *step, call groups.Call, rows []Row) column.Value {
	values := slices.SortedFunc(slices.Values(firsts(rows)), column.Compare)
	return s.representative(equalTo(values, values[max(0, int(math.Ceil(fractionOf(call)*float64(len(values))))-1)]))
}

func equalTo(values Row, v column.Value) Row {
	return slices.DeleteFunc(values, func(w column.Value) bool { return column.Compare(v, w) != 0 })
}

// chosenBy gives the first argument of the row that is least (sign 1) or greatest by the others, and then by that.
func chosenBy(sign int) formula {
	return func(s *step, _ groups.Call, rows []Row) column.Value {
		compare := func(a, b Row) int {
			return sign * compareTuples(append(a[1:len(a):len(a)], a[0]), append(b[1:len(b):len(b)], b[0]))
		}
		best := slices.MinFunc(rows, compare)
		s.open = s.open || slices.ContainsFunc(rows, func(row Row) bool { return compare(row, best) == 0 && !identical(row[0], best[0]) })
		return best[0]
	}
}
