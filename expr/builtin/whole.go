package builtin

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/decimal"
)

// wholeNumberFunctions take or give whole numbers.
func wholeNumberFunctions() []*expr.Function {
	pair := func(name, doc string, f func(a, b int64) (int64, error)) *expr.Function {
		p := plain()
		p.Result.Min = column.IntValue(0)
		return &expr.Function{
			Name: name, Doc: doc, Examples: examples("bigint, bigint", "integer, 12"),
			Bind: firstFit(expr.Overload{Arguments: signature{int64Type, int64Type}, Result: int64Type, Kernel: expr.Map2(f), Properties: expr.Always(p)}),
		}
	}
	return immutable(
		&expr.Function{
			Name: "div", Doc: "The quotient of integers or decimals, truncated.", Conditions: "As / on integers.",
			Bind: bindDiv, Examples: examples("integer, integer", "bigint, 10", "decimals, 2.5", "numeric, numeric"),
		},
		pair("gcd", "The greatest common divisor.", func(a, b int64) (int64, error) {
			divisor := gcd(magnitude(a), magnitude(b))
			return checked(int64(divisor), divisor <= math.MaxInt64, int64Type)
		}),
		pair("lcm", "The least common multiple.", func(a, b int64) (int64, error) {
			x, y := magnitude(a), magnitude(b)
			multiple, ok := decimal.Int64(saturatedProduct(decimal128.FromU64(x/max(gcd(x, y), 1)), decimal128.FromU64(y)))
			return checked(multiple, ok, int64Type)
		}),
		&expr.Function{
			Name: "factorial", Doc: "The product of the numbers from 1 to the argument.", Conditions: "Increasing; strict from 1 on.", Examples: examples("bigint"),
			Bind: firstFit(expr.Overload{
				Arguments: signature{int64Type}, Result: widestDecimal, Kernel: expr.Map(factorial),
				Properties: func(s expr.Site) expr.Properties {
					x := spanOf(s, 0)
					return overflowing(s, x.within(between(0, 33)), following(0, expr.Increasing, !x.has(0)))
				},
			}),
		},
		&expr.Function{
			Name: "width_bucket", Doc: "width_bucket(x, from, to, n) numbers n equal buckets from 1; 0 and n + 1 lie outside.",
			Conditions: "Increasing in x if from is below to, and decreasing if it is above.",
			Examples:   examples("float8, 0, 100, 10", "integer, 5, -5, 3", "float8, float8, float8, integer"),
			Bind: firstFit(expr.Overload{
				Arguments: signature{float64Type, float64Type, float64Type, int64Type}, Result: int32Type, Kernel: eachValue(widthBucket),
				Properties: func(s expr.Site) expr.Properties {
					from, to := realsOf(s, 1), realsOf(s, 2)
					p := plain(signOf(from.high < to.low, from.low > to.high))
					p.Result.Min = column.IntValue(0)
					return p
				},
			}),
		},
	)
}

func magnitude(x int64) uint64 { return uint64(x^x>>63) - uint64(x>>63) }

func bindDiv(b expr.Binding) (expr.Overload, error) {
	t, ok := numericType(b.Arguments...)
	switch {
	case !ok || len(b.Arguments) != 2 || arrow.IsFloating(t.ID()):
		return noOverload()
	case arrow.IsInteger(t.ID()):
		return integerArithmetic(divide, b.Semantics, t, t, t), nil
	}
	x, y := asDecimal(b.Arguments[0]), asDecimal(b.Arguments[1])
	return expr.Overload{
		Arguments: signature{x, y}, Result: widestDecimal, Properties: exactProperties(divide),
		Kernel: decimalKernel(divide, int(x.Scale), int(y.Scale), widestDecimal),
	}, nil
}

func factorial(n int64) (decimal.Num, error) {
	product, ok := num(1), true
	if n < 0 {
		return product, invalid("a negative number has no factorial")
	}
	for i := int64(2); i <= n && ok; i++ {
		product, ok = decimal.Mul(product, num(i))
	}
	return checked(product, ok, widestDecimal)
}

func widthBucket(r row) (column.Value, error) {
	x, from, to, n := r.float(0), r.float(1), r.float(2), r.int(3)
	if from > to {
		x, from, to = -x, -from, -to
	}
	switch {
	case x != x || n < 1 || n >= math.MaxInt32 || !(to-from > 0 && to-from <= math.MaxFloat64):
		return column.Value{}, invalid("width_bucket needs a number, two finite bounds that differ, and a positive count")
	case x < from:
		return column.IntValue(0), nil
	case x >= to:
		return column.IntValue(n + 1), nil
	}
	return column.IntValue(min(int64(float64(n)*((x-from)/(to-from))), n-1) + 1), nil
}
