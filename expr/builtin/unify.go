package builtin

import (
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/parse"
)

// commonType is [expr.CommonType], widened so that no quoted constant loses digits.
func commonType(arguments []expr.Expr) (arrow.DataType, bool) {
	t, ok := expr.CommonType(arguments...)
	for _, a := range arguments {
		if ok && expr.Untyped(a) && a.Type().ID() == arrow.STRING {
			t, _ = expr.Supertype(t, typeAsWritten(a.(*expr.Literal), t))
		}
	}
	return t, ok
}

// typeAsWritten gives the type of t's family that just holds a quoted constant.
func typeAsWritten(l *expr.Literal, t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.Decimal128Type:
		return asDecimal(l)
	case *arrow.TimestampType:
		m, _ := parse.Timestamp(l.Value().Text())
		return &arrow.TimestampType{Unit: unitFor(int64(m.Nanoseconds)), TimeZone: t.TimeZone}
	case *arrow.Time32Type, *arrow.Time64Type:
		nanoseconds, _ := parse.Time(l.Value().Text())
		return timeOfUnit(unitFor(nanoseconds))
	case *arrow.DurationType:
		i, _ := parse.Interval(l.Value().Text())
		return &arrow.DurationType{Unit: unitFor(i.Nanoseconds)}
	}
	return t
}

// unitFor gives the coarsest unit that counts the nanoseconds exactly.
func unitFor(nanoseconds int64) arrow.TimeUnit {
	unit := arrow.Second
	for nanoseconds%int64(unit.Multiplier()) != 0 {
		unit++
	}
	return unit
}

// comparedType gives the type in which values are compared. Where that changes no answer, it is the
// type of those that are not constant, so that they need no cast.
func comparedType(b expr.Binding) (arrow.DataType, bool) {
	common, ok := commonType(b.Arguments)
	if !ok || !expr.Sortable(common) {
		return nil, false
	}
	narrow, _ := expr.CommonType(slices.DeleteFunc(slices.Clone(b.Arguments), isLiteral)...)
	if narrow == nil || column.SameType(narrow, common) || !widensExactly(b, narrow, common) {
		return coarserForFarConstant(b, common), true
	}
	for _, a := range b.Arguments {
		if !isLiteral(a) {
			continue
		}
		wide, wideOK := constantAs(b, a, common)
		narrowed, narrowOK := constantAs(b, a, narrow)
		back, backOK := constantAs(b, expr.NewLiteral(narrow, narrowed), common)
		// From 2^53 on, several integers become the same float.
		rounded := common.ID() == arrow.FLOAT64 && narrow.ID() != arrow.FLOAT32 && math.Abs(wide.Float()) >= 1<<53
		if !wideOK || !narrowOK || !backOK || rounded || column.Compare(wide, back) != 0 {
			return common, true
		}
	}
	return narrow, true
}

// widensExactly reports whether the implicit cast keeps distinct values apart and in order.
func widensExactly(b expr.Binding, narrow, wide arrow.DataType) bool {
	switch {
	case narrow.ID() == arrow.STRING, column.KindOf(wide) == column.List:
		return false
	case wide.ID() == arrow.FLOAT64:
		return narrow.ID() != arrow.DECIMAL128
	}
	return isZoned(narrow) == isZoned(wide) || b.Semantics.Location() == time.UTC
}

// coarserForFarConstant lets nanoseconds be compared with a constant beyond their years, such as
// 9999-12-31. Rounding them to microseconds cannot change that answer.
func coarserForFarConstant(b expr.Binding, common arrow.DataType) arrow.DataType {
	t, ok := common.(*arrow.TimestampType)
	if !ok || t.Unit != arrow.Nanosecond || len(b.Arguments) != 2 {
		return common
	}
	coarser := &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: t.TimeZone}
	const reach = math.MaxInt64/1000 + 1
	for _, a := range b.Arguments {
		if v, ok := constantAs(b, a, coarser); ok && (v.Int() > reach || v.Int() < -reach) {
			return coarser
		}
	}
	return common
}

// collated reports whether values of t have an order that only the host knows.
func collated(s expr.Semantics, t arrow.DataType) bool {
	if list, ok := t.(*arrow.ListType); ok {
		return collated(s, list.Elem()) || s.NaN != expr.NaNGreatest && !column.EqualMeansIdentical(t)
	}
	return s.Collation != "" && t.ID() == arrow.STRING
}

// comparing completes an overload that compares all its arguments as type t.
func comparing(b expr.Binding, t arrow.DataType, o expr.Overload) (expr.Overload, error) {
	if o.Arguments = repeated(t, len(b.Arguments)); collated(b.Semantics, t) {
		o.Kernel, o.Absorbed = nil, 0
	}
	return o, nil
}
