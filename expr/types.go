package expr

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// OpaqueType is a type of a host engine that has no Arrow form. The planner knows of its values
// only what the host's functions declare.
type OpaqueType string

// ID implements [arrow.DataType].
func (OpaqueType) ID() arrow.Type { return arrow.EXTENSION }

// Name implements [arrow.DataType].
func (t OpaqueType) Name() string { return string(t) }

func (t OpaqueType) String() string { return string(t) }

// Fingerprint implements [arrow.DataType].
func (t OpaqueType) Fingerprint() string { return "opaque:" + string(t) }

// Layout implements [arrow.DataType].
func (OpaqueType) Layout() arrow.DataTypeLayout { return arrow.DataTypeLayout{} }

// IsNumeric reports whether the canonical type t is an integer, a float or a decimal.
func IsNumeric(t arrow.DataType) bool {
	id := t.ID()
	return arrow.IsInteger(id) || arrow.IsFloating(id) || id == arrow.DECIMAL128
}

var typeNames = map[arrow.Type]string{
	arrow.NULL: "unknown", arrow.BOOL: "boolean", arrow.STRING: "text", arrow.BINARY: "bytea",
	arrow.INT8: "tinyint", arrow.INT16: "smallint", arrow.INT32: "integer", arrow.INT64: "bigint",
	arrow.UINT8: "utinyint", arrow.UINT16: "usmallint", arrow.UINT32: "uinteger", arrow.UINT64: "ubigint",
	arrow.FLOAT32: "real", arrow.FLOAT64: "double precision",
	arrow.DATE32: "date", arrow.INTERVAL_MONTH_DAY_NANO: "interval",
}

// TypeName gives the SQL name of a canonical type, or Arrow's where SQL has none.
func TypeName(t arrow.DataType) string {
	precision := [...]string{arrow.Second: "(0)", arrow.Millisecond: "(3)", arrow.Microsecond: "", arrow.Nanosecond: "(9)"}
	switch t := t.(type) {
	case *arrow.Decimal128Type:
		return fmt.Sprintf("numeric(%d, %d)", t.Precision, t.Scale)
	case *arrow.TimestampType:
		if t.TimeZone != "" {
			return "timestamptz" + precision[t.Unit]
		}
		return "timestamp" + precision[t.Unit]
	case *arrow.Time32Type:
		return "time" + precision[t.Unit]
	case *arrow.Time64Type:
		return "time" + precision[t.Unit]
	case *arrow.ListType:
		return TypeName(t.Elem()) + "[]"
	}
	if name, ok := typeNames[t.ID()]; ok {
		return name
	}
	return t.String()
}

// Sortable reports whether the executor can order and group values of type t.
func Sortable(t arrow.DataType) bool { return column.KindOf(t) != column.Opaque }
