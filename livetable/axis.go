package livetable

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// axis measures times and numbers in the unit of a column, as fractions, so that nothing
// overflows or rounds. A float is the decimal that it prints as: 0.3 is exactly 0.1 behind 0.4.
type axis struct{ typ arrow.DataType }

func (a axis) String() string { return expr.TypeName(a.typ) }

func (a axis) isMoment() bool { return a.typ.ID() == arrow.TIMESTAMP || a.typ.ID() == arrow.DATE32 }

// point converts a "now", if it is of the column's sort.
func (a axis) point(now any) (*big.Rat, bool) {
	moment, ok := now.(time.Time)
	switch {
	case ok != a.isMoment():
		return nil, false
	case !ok:
		return a.distance(now)
	}
	tick, _ := column.Tick(a.typ)
	nanoseconds := big.NewInt(moment.Unix())
	nanoseconds.Mul(nanoseconds, big.NewInt(1e9)).Add(nanoseconds, big.NewInt(int64(moment.Nanosecond())))
	return new(big.Rat).SetFrac(nanoseconds, big.NewInt(int64(tick))), true
}

// distance converts a [Span], if it is of the column's sort.
func (a axis) distance(span any) (*big.Rat, bool) {
	if d, ok := span.(time.Duration); ok {
		tick, ok := column.Tick(a.typ)
		return big.NewRat(int64(d), int64(max(tick, 1))), ok
	}
	number, ok := new(big.Rat).SetString(fmt.Sprint(span))
	if !ok || !expr.IsNumeric(a.typ) {
		return nil, false
	}
	if d, ok := a.typ.(*arrow.Decimal128Type); ok {
		scale, _ := new(big.Rat).SetString(fmt.Sprint("1e", d.Scale))
		number.Mul(number, scale)
	}
	return number, true
}

// pointOf converts a value of the column. It is nil for an infinity.
func (a axis) pointOf(value column.Value) *big.Rat {
	if kind := column.KindOf(a.typ); kind.IsFloat() {
		point, _ := new(big.Rat).SetString(strconv.FormatFloat(value.Float(), 'g', -1, 8*kind.Width()))
		return point
	}
	return new(big.Rat).SetInt(value.Decimal().BigInt())
}

// cutoff excludes the values below its own. The zero value excludes none.
type cutoff struct{ least column.Value }

func (c cutoff) excludes(value column.Value) bool {
	return !c.least.IsNull() && column.Compare(value, c.least) < 0
}

func (a axis) cutoffAt(point *big.Rat) cutoff {
	switch column.KindOf(a.typ) {
	case column.Float32:
		f, _ := point.Float32()
		return cutoff{column.FloatValue(max(float64(f), -math.MaxFloat32))}
	case column.Float64:
		f, _ := point.Float64()
		return cutoff{column.FloatValue(max(f, -math.MaxFloat64))}
	}
	ceiling := new(big.Int).Neg(point.Num())
	switch ceiling.Div(ceiling, point.Denom()).Neg(ceiling); {
	case ceiling.BitLen() < 128:
		return cutoff{column.DecimalValue(decimal128.FromBigInt(ceiling))}
	case ceiling.Sign() > 0:
		return cutoff{column.DecimalValue(decimal128.New(math.MaxInt64, math.MaxUint64))}
	}
	return cutoff{}
}
