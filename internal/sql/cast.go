package sql

import (
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
)

// types holds the names as the parser leaves them: it turns integer into int4, and so on.
var types = map[string]arrow.DataType{
	"bool": arrow.FixedWidthTypes.Boolean, "tinyint": arrow.PrimitiveTypes.Int8,
	"int2": arrow.PrimitiveTypes.Int16, "int4": arrow.PrimitiveTypes.Int32, "int8": arrow.PrimitiveTypes.Int64,
	"utinyint": arrow.PrimitiveTypes.Uint8, "usmallint": arrow.PrimitiveTypes.Uint16,
	"uinteger": arrow.PrimitiveTypes.Uint32, "ubigint": arrow.PrimitiveTypes.Uint64,
	"float4": arrow.PrimitiveTypes.Float32, "float8": arrow.PrimitiveTypes.Float64, "double": arrow.PrimitiveTypes.Float64,
	"numeric": &arrow.Decimal128Type{Precision: expr.MaxPrecision, Scale: 15},
	"text":    arrow.BinaryTypes.String, "varchar": arrow.BinaryTypes.String, "bytea": arrow.BinaryTypes.Binary,
	"date": arrow.FixedWidthTypes.Date32, "time": arrow.FixedWidthTypes.Time64us,
	"timestamp": &arrow.TimestampType{Unit: arrow.Microsecond}, "timestamptz": arrow.FixedWidthTypes.Timestamp_us,
	"interval": arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// intervalUnits are the bits by which the parser passes on the unit in INTERVAL '1' DAY.
var intervalUnits = map[int32]string{
	1 << 1: "month", 1 << 2: "year", 1 << 3: "day", 1 << 10: "hour", 1 << 11: "minute", 1 << 12: "second",
}

func (b *binder) typeCast(c *ast.TypeCast, in *clause) expr.Expr {
	at := c.TypeName.Location
	name := b.builtinName(c.TypeName.Names, at)
	t, known := types[name]
	switch {
	case c.TypeName.Setof:
		panic(b.unsupported(at, "SETOF"))
	case name == "bpchar":
		panic(b.unsupported(at, "the padded type char").hint("use text"))
	case !known:
		names := append(slices.Sorted(maps.Keys(types)), "smallint", "integer", "bigint", "real", "decimal", "boolean")
		panic(b.unknown(at, "type", name, names))
	}
	modifiers := make([]int32, len(c.TypeName.Typmods))
	for i, m := range c.TypeName.Typmods {
		if m.GetAConst().GetIval() == nil {
			panic(b.invalid(place(m), "a type modifier must be an integer"))
		}
		modifiers[i] = m.GetAConst().GetIval().Ival
	}
	e, scalar := b.expression(c.Arg, in), len(c.TypeName.ArrayBounds) == 0
	switch {
	case name == "numeric" && len(modifiers) == 0 && scalar:
		t = exactType(e, t)
	case name == "varchar" && len(modifiers) == 1 && modifiers[0] > 0 && scalar:
		return b.call(at, "left", b.cast(at, e, t), expr.Int(int64(modifiers[0])))
	case name == "interval" && len(modifiers) > 0:
		count, _ := quotedText(e)
		unit := intervalUnits[modifiers[0]]
		if len(modifiers) > 1 || unit == "" || number(count) == nil || unit != "second" && strings.Contains(count, ".") {
			panic(b.unsupported(at, "this interval qualifier").hint("write the units in the quotes, as in INTERVAL '1 day 2 hours'"))
		}
		e = expr.Text(count + " " + unit)
	case len(modifiers) > 0:
		t = b.modified(at, t, modifiers)
	}
	for range c.TypeName.ArrayBounds {
		b.enter(at)
		defer b.leave()
		t = arrow.ListOf(t)
	}
	if array := c.Arg.GetAArrayExpr(); array != nil && len(array.Elements) == 0 && !scalar {
		return emptyList(t.(*arrow.ListType).Elem())
	}
	return b.cast(at, e, t)
}

// exactType gives the decimal type that holds e without loss, or the fallback if there is none.
func exactType(e expr.Expr, fallback arrow.DataType) arrow.DataType {
	if text, ok := quotedText(e); ok {
		if literal := number(strings.TrimSpace(text)); literal != nil {
			e = literal
		}
	}
	if id := e.Type().ID(); arrow.IsInteger(id) || id == arrow.DECIMAL128 {
		return expr.AsDecimal(e.Type())
	}
	return fallback
}

func quotedText(e expr.Expr) (string, bool) {
	if l, ok := e.(*expr.Literal); ok && expr.Untyped(e) && !l.Value().IsNull() {
		return l.Value().Text(), true
	}
	return "", false
}

// modified applies a precision and a scale to a type.
func (b *binder) modified(at position, t arrow.DataType, modifiers []int32) arrow.DataType {
	precision := modifiers[0]
	if t.ID() == arrow.DECIMAL128 {
		scale := append(modifiers, 0)[1]
		if len(modifiers) > 2 || precision < 1 || precision > expr.MaxPrecision || scale < 0 || scale > precision {
			panic(b.invalid(at, "numeric takes a precision from 1 to %d and a scale from 0 to the precision", expr.MaxPrecision))
		}
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
	if t.ID() != arrow.TIMESTAMP && t.ID() != arrow.TIME64 || len(modifiers) > 1 {
		panic(b.invalid(at, "the type %s does not take this modifier", expr.TypeName(t)))
	}
	if precision < 0 || precision > 9 || precision%3 != 0 {
		panic(b.unsupported(at, "a precision other than 0, 3, 6 or 9"))
	}
	unit := [...]arrow.TimeUnit{arrow.Second, arrow.Millisecond, arrow.Microsecond, arrow.Nanosecond}[precision/3]
	if stamp, ok := t.(*arrow.TimestampType); ok {
		return &arrow.TimestampType{Unit: unit, TimeZone: stamp.TimeZone}
	}
	if precision < 6 {
		return &arrow.Time32Type{Unit: unit}
	}
	return &arrow.Time64Type{Unit: unit}
}

func (b *binder) cast(at position, e expr.Expr, t arrow.DataType) expr.Expr {
	cast, err := b.Binder.Cast(e, t)
	b.check(at, err)
	return cast
}

// commonType gives the type in which values meet in a clause.
func (b *binder) commonType(at func() position, clause string, values ...expr.Expr) arrow.DataType {
	t, ok := expr.CommonType(values...)
	if ok {
		return t
	}
	var names []string
	for _, v := range values {
		if name := expr.TypeName(v.Type()); !expr.Untyped(v) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	panic(b.invalid(at(), "%s types %s cannot be matched", clause, strings.Join(names, " and ")).hint("an explicit cast may help"))
}
