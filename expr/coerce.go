package expr

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// MaxPrecision is the number of digits in the widest decimal.
const MaxPrecision = 38

// CommonType gives the type to which SQL converts the expressions where they meet: in a
// comparison, a CASE, a UNION. Untyped constants follow the others, and are text on their own.
func CommonType(exprs ...Expr) (arrow.DataType, bool) {
	var common arrow.DataType = arrow.Null
	for _, e := range exprs {
		if Untyped(e) {
			continue
		}
		var ok bool
		if common, ok = Supertype(common, e.Type()); !ok {
			return nil, false
		}
	}
	if common.ID() == arrow.NULL {
		return arrow.BinaryTypes.String, true
	}
	return common, true
}

// Supertype gives the narrowest canonical type to which both a and b convert implicitly.
func Supertype(a, b arrow.DataType) (arrow.DataType, bool) {
	if column.SameType(a, b) || b.ID() == arrow.NULL {
		return a, true
	}
	if a.ID() == arrow.NULL {
		return b, true
	}
	if IsNumeric(a) && IsNumeric(b) {
		return numericSupertype(a, b), true
	}
	if t := temporalSupertype(a, b); t != nil {
		return t, true
	}
	if t := temporalSupertype(b, a); t != nil {
		return t, true
	}
	if column.KindOf(a) == column.List && column.KindOf(b) == column.List {
		if element, ok := Supertype(a.(*arrow.ListType).Elem(), b.(*arrow.ListType).Elem()); ok {
			return arrow.ListOf(element), true
		}
	}
	return nil, false
}

// Converts reports whether e converts implicitly to the canonical type t.
func Converts(e Expr, t arrow.DataType) bool {
	if Untyped(e) {
		return true
	}
	super, ok := Supertype(e.Type(), t)
	return ok && column.SameType(super, t)
}

// AsDecimal gives the decimal type that holds every value of an integer or decimal type.
func AsDecimal(t arrow.DataType) *arrow.Decimal128Type {
	if d, ok := t.(*arrow.Decimal128Type); ok {
		return d
	}
	digits := [...]int32{
		column.Int8: 3, column.Int16: 5, column.Int32: 10, column.Int64: 19,
		column.Uint8: 3, column.Uint16: 5, column.Uint32: 10, column.Uint64: 20,
	}
	return &arrow.Decimal128Type{Precision: digits[column.KindOf(t)]}
}

func numericSupertype(a, b arrow.DataType) arrow.DataType {
	x, y := column.KindOf(a), column.KindOf(b)
	if x.Width() < y.Width() || x.Width() == y.Width() && x.IsSigned() {
		a, b, x, y = b, a, y, x
	}
	switch {
	case x.IsFloat() || y.IsFloat():
		return arrow.PrimitiveTypes.Float64
	case x == column.Decimal, x == column.Uint64 && y.IsSigned():
		p, q := AsDecimal(a), AsDecimal(b)
		scale := max(p.Scale, q.Scale)
		return &arrow.Decimal128Type{Precision: min(max(p.Precision-p.Scale, q.Precision-q.Scale)+scale, MaxPrecision), Scale: scale}
	case x.IsSigned() || y.IsUnsigned():
		return a
	case x == column.Uint8:
		return arrow.PrimitiveTypes.Int16
	case x == column.Uint16:
		return arrow.PrimitiveTypes.Int32
	}
	return arrow.PrimitiveTypes.Int64
}

func temporalSupertype(a, b arrow.DataType) arrow.DataType {
	switch a := a.(type) {
	case *arrow.TimestampType:
		if b.ID() == arrow.DATE32 {
			return a
		}
		if b, ok := b.(*arrow.TimestampType); ok {
			zone := max(a.TimeZone, b.TimeZone)
			if a.TimeZone != "" && b.TimeZone != "" && a.TimeZone != b.TimeZone {
				zone = "UTC"
			}
			return &arrow.TimestampType{Unit: max(a.Unit, b.Unit), TimeZone: zone}
		}
	case *arrow.Time32Type:
		if b.ID() == arrow.TIME32 {
			return arrow.FixedWidthTypes.Time32ms
		}
	case *arrow.Time64Type:
		if b.ID() == arrow.TIME64 {
			return arrow.FixedWidthTypes.Time64ns
		}
		if b.ID() == arrow.TIME32 {
			return a
		}
	case *arrow.DurationType:
		if b, ok := b.(*arrow.DurationType); ok {
			return &arrow.DurationType{Unit: max(a.Unit, b.Unit)}
		}
		if b.ID() == arrow.INTERVAL_MONTH_DAY_NANO {
			return b
		}
	}
	return nil
}
