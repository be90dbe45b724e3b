package gms

import (
	"math"
	"math/big"
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// semantics are the engine's. No function of text is declared, so one name serves every collation.
var semantics = expr.Semantics{Overflow: expr.OverflowWraps, NaN: expr.NaNUnordered, Collation: "mysql"}

// unknownType is that of values which can be sort keys and constants, but no function's arguments.
const unknownType = expr.OpaqueType("mysql")

var integerTypes = map[query.Type]arrow.DataType{
	sqltypes.Int8: arrow.PrimitiveTypes.Int8, sqltypes.Uint8: arrow.PrimitiveTypes.Uint8,
	sqltypes.Int16: arrow.PrimitiveTypes.Int16, sqltypes.Uint16: arrow.PrimitiveTypes.Uint16,
	sqltypes.Int24: arrow.PrimitiveTypes.Int32, sqltypes.Uint24: arrow.PrimitiveTypes.Uint32,
	sqltypes.Int32: arrow.PrimitiveTypes.Int32, sqltypes.Uint32: arrow.PrimitiveTypes.Uint32,
	sqltypes.Int64: arrow.PrimitiveTypes.Int64, sqltypes.Uint64: arrow.PrimitiveTypes.Uint64,
}

// typeOf gives the Arrow type for one of the engine's. A zone marks TIMESTAMP apart from DATETIME.
func typeOf(t sql.Type) arrow.DataType {
	switch t := t.(type) {
	case types.NumberTypeImpl_:
		switch {
		case types.IsInteger(t):
			return integerTypes[t.Type()]
		case t == types.Float32:
			return arrow.PrimitiveTypes.Float32
		case t == types.Float64:
			return arrow.PrimitiveTypes.Float64
		}
	case types.DecimalType_:
		if t.Precision() <= decimal128.MaxPrecision {
			return &arrow.Decimal128Type{Precision: int32(t.Precision()), Scale: int32(t.Scale())}
		}
	case types.StringType:
		return arrow.BinaryTypes.String
	case sql.DatetimeType:
		unit := arrow.Microsecond
		if t.Precision() == 0 {
			unit = arrow.Second
		}
		switch {
		case types.IsDateType(t):
			return arrow.FixedWidthTypes.Date32
		case types.IsDatetimeType(t):
			return &arrow.TimestampType{Unit: unit}
		case types.IsTimestampType(t):
			return &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}
		}
	}
	return unknownType
}

// wideDecimal is the type of a computed decimal. The engine's own type for one does not bound it.
func wideDecimal(scale int32) arrow.DataType {
	if scale > types.DecimalTypeMaxScale {
		return unknownType
	}
	return &arrow.Decimal128Type{Precision: decimal128.MaxPrecision, Scale: max(scale, 0)}
}

func isExact(t arrow.DataType) bool { return arrow.IsInteger(t.ID()) || t.ID() == arrow.DECIMAL128 }

func isTemporal(t arrow.DataType) bool { return t.ID() == arrow.DATE32 || t.ID() == arrow.TIMESTAMP }

func scaleOf(t arrow.DataType) int32 {
	if decimal, ok := t.(*arrow.Decimal128Type); ok {
		return decimal.Scale
	}
	return 0
}

// valueOf gives one of the engine's values in type t, or null if t does not hold it exactly.
func valueOf(v any, t arrow.DataType) column.Value {
	var number *big.Rat
	switch r := reflect.ValueOf(v); {
	case r.CanInt():
		number = new(big.Rat).SetInt64(r.Int())
	case r.CanUint():
		number = new(big.Rat).SetUint64(r.Uint())
	case r.CanFloat():
		f := r.Float()
		if t.ID() == arrow.FLOAT64 && !math.IsNaN(f) || t.ID() == arrow.FLOAT32 && float64(float32(f)) == f {
			return column.FloatValue(f)
		}
	}
	switch v := v.(type) {
	case *apd.Decimal:
		number, _ = new(big.Rat).SetString(v.Text('f'))
	case time.Time:
		if isTemporal(t) && v.Nanosecond()%1000 == 0 && v.UnixMicro()%tick(t) == 0 {
			return column.IntValue(v.UnixMicro() / tick(t))
		}
	}
	if number != nil && isExact(t) {
		if d, fits := (span{number, number}).in(t); fits && column.Compare(d.Min, d.Max) == 0 {
			return d.Min
		}
	}
	return column.Value{}
}
