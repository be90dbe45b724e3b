package sql

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

var null = expr.Null()

func (b *binder) constant(c *ast.A_Const) expr.Expr {
	switch v := c.Val.(type) {
	case nil:
		return null
	case *ast.A_Const_Ival:
		return expr.Int(int64(v.Ival.GetIval()))
	case *ast.A_Const_Boolval:
		return expr.Bool(v.Boolval.GetBoolval())
	case *ast.A_Const_Sval:
		return expr.Text(v.Sval.GetSval())
	case *ast.A_Const_Fval:
		if literal := number(v.Fval.Fval); literal != nil {
			return literal
		}
		panic(b.invalid(c.Location, "overflow: the number is out of range"))
	}
	panic(b.unsupported(c.Location, "a bit string"))
}

// number reads a numeric constant as an integer, a decimal or, if it has too many digits, a float.
// It gives nil for anything else.
func number(text string) *expr.Literal {
	// A decimal such as 1e30 would leave no digits for arithmetic.
	const precisionWithExponent = 18
	text = strings.ToLower(strings.ReplaceAll(text, "_", ""))
	base, limit := 10, expr.MaxPrecision
	if strings.ContainsAny(text, "xob") {
		base = 0
	}
	if i, err := strconv.ParseInt(text, base, 64); err == nil {
		return expr.Int(i)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	mantissa, power, scientific := strings.Cut(strings.TrimLeft(text, "+-"), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, scale := strings.TrimLeft(whole+fraction, "0"), len(fraction)
	if scientific {
		exponent, err := strconv.ParseInt(power, 10, 16)
		if err != nil {
			return expr.Float(f)
		}
		scale, limit = scale-int(exponent), precisionWithExponent
	}
	precision := max(len(digits)+max(-scale, 0), scale, 1)
	if precision > limit {
		return expr.Float(f)
	}
	unscaled, ok := new(big.Int).SetString("0"+digits+strings.Repeat("0", max(-scale, 0)), 10)
	if !ok {
		return nil
	}
	if text[0] == '-' {
		unscaled.Neg(unscaled)
	}
	t := &arrow.Decimal128Type{Precision: int32(precision), Scale: int32(max(scale, 0))}
	return expr.NewLiteral(t, column.DecimalValue(decimal128.FromBigInt(unscaled)))
}

func (b *binder) parameter(p *ast.ParamRef) expr.Expr {
	n := int(p.Number)
	if n < 1 || n > len(b.Parameters) {
		panic(b.invalid(p.Location, "no value is given for $%d", n))
	}
	b.lastParameter = max(b.lastParameter, n)
	e, err := b.goValue(b.Parameters[n-1])
	if err != nil {
		b.check(p.Location, fmt.Errorf("$%d: %w", n, err))
	}
	return e
}

// goValue makes a constant of a parameter's value.
func (b *binder) goValue(value any) (expr.Expr, error) {
	switch v := value.(type) {
	case nil:
		return null, nil
	case *expr.Literal:
		return v, nil
	case *expr.Parameter:
		return v, nil
	case []byte:
		return expr.NewLiteral(arrow.BinaryTypes.Binary, column.StringValue(string(v))), nil
	case time.Time:
		if nanoseconds := v.UnixNano(); v.Nanosecond()%1000 != 0 && time.Unix(0, nanoseconds).Equal(v) {
			return expr.NewLiteral(arrow.FixedWidthTypes.Timestamp_ns, column.IntValue(nanoseconds)), nil
		}
		return expr.NewLiteral(arrow.FixedWidthTypes.Timestamp_us, column.IntValue(v.UnixMicro())), nil
	case time.Duration:
		span := arrow.MonthDayNanoInterval{Nanoseconds: int64(v)}
		return expr.NewLiteral(arrow.FixedWidthTypes.MonthDayNanoInterval, column.IntervalValue(span)), nil
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Bool:
		return expr.Bool(v.Bool()), nil
	case v.Kind() == reflect.String:
		return expr.Text(v.String()), nil
	case v.CanInt():
		return expr.Int(v.Int()), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return expr.Int(int64(v.Uint())), nil
	case v.CanUint():
		return expr.NewLiteral(arrow.PrimitiveTypes.Uint64, column.UintValue(v.Uint())), nil
	case v.CanFloat():
		return expr.Float(v.Float()), nil
	case v.Kind() == reflect.Pointer && v.IsNil():
		return null, nil
	case v.Kind() == reflect.Pointer:
		return b.goValue(v.Elem().Interface())
	case v.Kind() == reflect.Slice:
		elements := make([]expr.Expr, v.Len())
		for i := range elements {
			var err error
			if elements[i], err = b.goValue(v.Index(i).Interface()); err != nil {
				return nil, err
			}
		}
		if len(elements) == 0 {
			return emptyList(arrow.Null), nil
		}
		return b.Binder.Call("array", elements...)
	}
	return nil, fmt.Errorf("a Go %T has no SQL type", value)
}

func emptyList(element arrow.DataType) expr.Expr {
	return expr.NewLiteral(arrow.ListOf(element), column.ListValue(column.New(element)))
}
