package groups

import (
	"fmt"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/exact"
)

var avgFunction = &Function{
	Name: "avg",
	Doc:  "The exact sum divided by the count, rounded once.",
	Bind: unary(func(t arrow.DataType) (Overload, error) {
		o, err := bindSums(t)
		if t.ID() != arrow.DURATION {
			o.Result = arrow.PrimitiveTypes.Float64
		}
		o.Output = emitMean
		return o, err
	}),
}

var sumFunctions = []*Function{
	{
		Name: "sum",
		Doc:  "The exact sum; that of floats is rounded once.",
		Bind: unary(func(t arrow.DataType) (Overload, error) {
			o, err := bindSums(t)
			if arrow.IsInteger(t.ID()) && column.KindOf(t).Width() <= 4 {
				o.Result = arrow.PrimitiveTypes.Int64
			}
			o.Sums = true
			return o, err
		}),
	},
	avgFunction,
	alias("mean", avgFunction),
}

// The outputs of sums.
const (
	emitSum       = iota
	emitSumOrNull // null in place of an overflow
	emitMean
)

// bindSums gives the sum in its widest type.
func bindSums(t arrow.DataType) (Overload, error) {
	o := Overload{Result: t, Properties: Properties{IgnoresOrder: true}, Shares: "sum"}
	var scale int32
	switch id := t.ID(); {
	case arrow.IsFloating(id), id == arrow.NULL:
		o.Arguments, o.Result = []arrow.DataType{arrow.PrimitiveTypes.Float64}, arrow.PrimitiveTypes.Float64
	case expr.IsNumeric(t):
		scale = expr.AsDecimal(t).Scale
		o.Result = &arrow.Decimal128Type{Precision: expr.MaxPrecision, Scale: scale}
	case id != arrow.DURATION:
		return Overload{}, expr.ErrNoOverload
	}
	terms := termsByKind[column.KindOf(t)]
	return o.withState(func() reversible { return &sums{terms: terms, scale: scale} }), nil
}

// terms feeds one kind of vector to exact sums.
type terms struct {
	scatter func(s *exact.Sums, sign exact.Sign, groups []int32, values *column.Vector)
	gather  func(s *exact.Sums, group int32, values *column.Vector, from, to int)
}

var termsByKind = map[column.Kind]terms{
	column.Int8: integerTerms[int8](), column.Uint8: integerTerms[uint8](),
	column.Int16: integerTerms[int16](), column.Uint16: integerTerms[uint16](),
	column.Int32: integerTerms[int32](), column.Uint32: integerTerms[uint32](),
	column.Int64: integerTerms[int64](), column.Uint64: integerTerms[uint64](),
	column.Decimal: termsOf((*exact.Sums).Decimals, (*exact.Sums).DecimalRange),
	// Narrow floats, and the null type, are cast first.
	column.Float64: floatTerms, column.Float32: floatTerms, column.Bool: floatTerms,
}

var floatTerms = termsOf((*exact.Sums).Floats, (*exact.Sums).FloatRange)

func integerTerms[T column.Integer]() terms { return termsOf(exact.Integers[T], exact.IntegerRange[T]) }

func termsOf[T column.Fixed](scatter func(*exact.Sums, exact.Sign, []int32, []T), gather func(*exact.Sums, int32, []T)) terms {
	return terms{
		func(s *exact.Sums, sign exact.Sign, groups []int32, v *column.Vector) {
			scatter(s, sign, groups, column.Values[T](v))
		},
		func(s *exact.Sums, group int32, v *column.Vector, from, to int) {
			gather(s, group, column.Values[T](v)[from:to])
		},
	}
}

// sums is the state of sum and avg.
type sums struct {
	exact.Sums
	terms terms
	scale int32
}

func (s *sums) Add(groups []int32, arguments []*column.Vector) { s.Insert(groups, nil, arguments) }

func (s *sums) Insert(groups, _ []int32, arguments []*column.Vector) {
	s.terms.scatter(&s.Sums, exact.Add, groups, arguments[0])
}

func (s *sums) Remove(groups, _ []int32, arguments []*column.Vector) {
	s.terms.scatter(&s.Sums, exact.Remove, groups, arguments[0])
}

func (s *sums) AddRange(group int32, arguments []*column.Vector, from, to int) {
	s.terms.gather(&s.Sums, group, arguments[0], from, to)
}

func (s *sums) Merge(into []int32, other Accumulator, from []int32) {
	s.Sums.Merge(into, &other.(*sums).Sums, from)
}

func (s *sums) Emit(out *column.Vector, groups []int32, output int) error {
	if out.Kind() == column.Float64 {
		s.emitFloats(out, groups, output)
		return nil
	}
	var wide []decimal128.Num
	var narrow []int64
	if out.Kind() == column.Decimal {
		wide = column.Extend[decimal128.Num](out, len(groups))
	} else {
		narrow = column.Extend[int64](out, len(groups))
	}
	for i, group := range groups {
		total, fits := s.Integer(group)
		count := s.Count(group)
		if output == emitMean && count > 0 {
			total, _ = total.Div(decimal128.FromI64(count))
		}
		small := total.HighBits() == int64(total.LowBits())>>63
		if wide != nil {
			wide[i], fits = total, fits && (small || total.Less(decimalLimit) && total.Greater(decimalLimit.Negate()))
		} else {
			narrow[i], fits = int64(total.LowBits()), fits && small
		}
		if !fits && output != emitSumOrNull {
			return fmt.Errorf("%w: the sum does not fit %s", expr.ErrOverflow, expr.TypeName(out.Type()))
		}
		if !fits || count == 0 {
			setNull(out, len(groups), i)
		}
	}
	return nil
}

var decimalLimit = decimal128.GetScaleMultiplier(expr.MaxPrecision)

func (s *sums) emitFloats(out *column.Vector, groups []int32, output int) {
	results := column.Extend[float64](out, len(groups))
	for i, group := range groups {
		switch count := s.Count(group); {
		case count == 0:
			results[i] = 0
			setNull(out, len(groups), i)
		case output != emitMean:
			results[i] = s.Quotient(group, 1)
		case s.scale == 0:
			results[i] = s.Quotient(group, uint64(count))
		default:
			results[i] = s.decimalMean(group, count)
		}
	}
}

func (s *sums) decimalMean(group int32, count int64) float64 {
	if s.scale > 0 && s.scale <= 9 && count < 1<<32 {
		return s.Quotient(group, uint64(count)*decimal128.GetScaleMultiplier(int(s.scale)).LowBits())
	}
	var total, divisor exact.Number
	s.Number(group, &total)
	divisor.Mantissa.SetInt64(count)
	scaled := &divisor.Mantissa
	if s.scale < 0 {
		scaled = &total.Mantissa
	}
	scaled.Mul(scaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(s.scale, -s.scale))), nil))
	return total.Over(&divisor).Float()
}
