package builtin

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/decimal"
	"github.com/sortless/sortless/internal/parse"
)

const (
	// quotientScale is the least number of places in a quotient.
	quotientScale = 16
	// productScale is the number of places to which a product is exact even at the cost of range.
	productScale = 20
)

var widestDecimal = &arrow.Decimal128Type{Precision: decimal.MaxDigits}

func decimalType(precision, scale int) *arrow.Decimal128Type {
	return &arrow.Decimal128Type{Precision: int32(min(max(precision, scale, 1), decimal.MaxDigits)), Scale: int32(scale)}
}

// scaleOf is zero for any type but a decimal.
func scaleOf(t arrow.DataType) int {
	if d, ok := t.(*arrow.Decimal128Type); ok {
		return int(d.Scale)
	}
	return 0
}

// asDecimal gives the decimal type of an integer or decimal. A constant takes only the digits it has.
func asDecimal(e expr.Expr) *arrow.Decimal128Type {
	if l, ok := e.(*expr.Literal); ok && l.Type().ID() != arrow.DECIMAL128 {
		precision, scale, _ := parse.DecimalSize(string(column.AppendText(nil, l.Type(), l.Value(), nil)))
		return decimalType(precision, min(scale, decimal.MaxDigits))
	}
	if isUnknown(e) {
		return decimalType(1, 0)
	}
	return expr.AsDecimal(e.Type())
}

// quotientRounding truncates where the arguments were integers.
func quotientRounding(result arrow.DataType) decimal.Rounding {
	if scaleOf(result) == 0 {
		return decimal.TowardZero
	}
	return decimal.HalfAway
}

func decimalArithmetic(op operator, left, right expr.Expr) expr.Overload {
	a, b := asDecimal(left), asDecimal(right)
	aScale, bScale := int(a.Scale), int(b.Scale)
	aWhole, bWhole := int(a.Precision)-aScale, int(b.Precision)-bScale
	whole, scale := max(aWhole, bWhole)+1, max(aScale, bScale)
	switch op {
	case multiply:
		whole = aWhole + bWhole
		scale = min(aScale+bScale, max(scale, productScale, decimal.MaxDigits-whole))
	case divide:
		whole, scale = aWhole+bScale, max(scale, quotientScale)
		if arrow.IsInteger(left.Type().ID()) && arrow.IsInteger(right.Type().ID()) {
			scale = 0
		}
	case remainder:
		whole = min(aWhole, bWhole)
	}
	if op <= subtract && isLiteral(right) && bWhole+scale <= decimal.MaxDigits {
		// Scale the constant once, not in each row.
		b, bScale = decimalType(bWhole+scale, scale), scale
	}
	result := decimalType(whole+scale, scale)
	return expr.Overload{
		Arguments: signature{a, b}, Result: result, Properties: exactProperties(op),
		Kernel: decimalKernel(op, aScale, bScale, result),
	}
}

func decimalKernel(op operator, aScale, bScale int, result *arrow.Decimal128Type) expr.Kernel {
	scale := int(result.Scale)
	compute := [...]func(a, b decimal.Num) (decimal.Num, bool){
		add:      decimal.Add,
		subtract: func(a, b decimal.Num) (decimal.Num, bool) { return decimal.Add(a, b.Negate()) },
		multiply: decimal.Mul,
		divide: func(a, b decimal.Num) (decimal.Num, bool) {
			return decimal.Div(a, b, scale-aScale+bScale, quotientRounding(result))
		},
		remainder: func(a, b decimal.Num) (decimal.Num, bool) { return decimal.Rem(a, b, bScale-aScale), true },
	}[op]
	switch aligned := compute; {
	case op == multiply && scale != aScale+bScale:
		compute = func(a, b decimal.Num) (decimal.Num, bool) { return decimal.MulShift(a, b, scale-aScale-bScale) }
	case op <= subtract && aScale != bScale:
		compute = func(a, b decimal.Num) (decimal.Num, bool) {
			a, aOK := decimal.Shift(a, scale-aScale, decimal.HalfAway)
			b, bOK := decimal.Shift(b, scale-bScale, decimal.HalfAway)
			sum, ok := aligned(a, b)
			return sum, ok && aOK && bOK
		}
	}
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		a, b := column.Values[decimal.Num](arguments[0]), column.Values[decimal.Num](arguments[1])
		results := column.Extend[decimal.Num](out, n)
		out.PropagateNulls(arguments...)
		nulls := out.Nulls()
		for i := range results {
			var ok bool
			if nulls != nil && nulls[i] {
				continue
			} else if op >= divide && b[i].Sign() == 0 {
				return failure(i, expr.ErrDivisionByZero)
			} else if results[i], ok = compute(a[i], b[i]); !ok {
				return failure(i, outOfRange(result))
			}
		}
		return nil
	}
}

func negateDecimals(onlyNegative bool) expr.Kernel {
	if onlyNegative {
		return total(decimal.Num.Abs)
	}
	return total(decimal.Num.Negate)
}
