package substrait

import (
	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// opaque stands for every type whose values are not reasoned about. Floats are among them, because
// consumers differ on NaN and on -0.0.
var opaque arrow.DataType = expr.OpaqueType("substrait")

func isInteger(t arrow.DataType) bool { return arrow.IsSignedInteger(t.ID()) }

// arrowType gives opaque for a variation of a type, which is how DataFusion writes unsigned integers.
func arrowType(t *pb.Type) (layout arrow.DataType, nullable bool) {
	var kind interface {
		GetTypeVariationReference() uint32
		GetNullability() pb.Type_Nullability
	}
	switch t := t.GetKind().(type) {
	case *pb.Type_Bool:
		kind, layout = t.Bool, arrow.FixedWidthTypes.Boolean
	case *pb.Type_I8_:
		kind, layout = t.I8, arrow.PrimitiveTypes.Int8
	case *pb.Type_I16_:
		kind, layout = t.I16, arrow.PrimitiveTypes.Int16
	case *pb.Type_I32_:
		kind, layout = t.I32, arrow.PrimitiveTypes.Int32
	case *pb.Type_I64_:
		kind, layout = t.I64, arrow.PrimitiveTypes.Int64
	case *pb.Type_String_:
		kind, layout = t.String_, arrow.BinaryTypes.String
	case *pb.Type_Date_:
		kind, layout = t.Date, arrow.FixedWidthTypes.Date32
	case *pb.Type_PrecisionTimestamp_:
		kind, layout = t.PrecisionTimestamp, timestampType(t.PrecisionTimestamp.GetPrecision())
	}
	if kind == nil || kind.GetTypeVariationReference() != 0 {
		return opaque, true
	}
	return layout, kind.GetNullability() != pb.Type_NULLABILITY_REQUIRED
}

func timestampType(precision int32) arrow.DataType {
	switch precision {
	case 0, 3, 6, 9:
		return &arrow.TimestampType{Unit: arrow.TimeUnit(precision / 3)}
	}
	return opaque
}

// literal gives nil for a constant that is null, or of an opaque type.
func literal(l *pb.Expression_Literal) expr.Expr {
	if l.GetTypeVariationReference() != 0 {
		return nil
	}
	integer := func(t arrow.DataType, i int64) expr.Expr {
		if value := column.IntValue(i); t != opaque && expr.DomainOfType(t).Contains(value) {
			return expr.NewLiteral(t, value)
		}
		return nil
	}
	switch l := l.GetLiteralType().(type) {
	case *pb.Expression_Literal_Boolean:
		return expr.Bool(l.Boolean)
	case *pb.Expression_Literal_String_:
		return expr.NewLiteral(arrow.BinaryTypes.String, column.StringValue(l.String_))
	case *pb.Expression_Literal_I8:
		return integer(arrow.PrimitiveTypes.Int8, int64(l.I8))
	case *pb.Expression_Literal_I16:
		return integer(arrow.PrimitiveTypes.Int16, int64(l.I16))
	case *pb.Expression_Literal_I32:
		return integer(arrow.PrimitiveTypes.Int32, int64(l.I32))
	case *pb.Expression_Literal_I64:
		return integer(arrow.PrimitiveTypes.Int64, l.I64)
	case *pb.Expression_Literal_Date:
		return integer(arrow.FixedWidthTypes.Date32, int64(l.Date))
	case *pb.Expression_Literal_PrecisionTimestamp_:
		return integer(timestampType(l.PrecisionTimestamp.GetPrecision()), l.PrecisionTimestamp.GetValue())
	}
	return nil
}
