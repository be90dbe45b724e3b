package builtin

import (
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

var (
	catalogOnce sync.Once
	catalog     *expr.Catalog
)

// Catalog gives the built-in functions. Add others with [expr.Catalog.With].
func Catalog() *expr.Catalog {
	catalogOnce.Do(func() {
		cheap := slices.Concat(
			arithmeticFunctions(), comparisonFunctions(), logicFunctions(), conditionalFunctions(), roundingFunctions(), signFunctions(),
			bitFunctions(), extractFunctions(), truncationFunctions(), presentFunctions(), []*expr.Function{inFunction(), castFunction()},
		)
		for _, f := range cheap {
			f.Cheap = true
		}
		catalog = catalog.With(slices.Concat(
			cheap, mathFunctions(), powerFunctions(), wholeNumberFunctions(), constructorFunctions(), pictureFunctions(), listFunctions(),
			textFunctions(), substringFunctions(), concatenationFunctions(), likeFunctions(), regexpFunctions(), []*expr.Function{randomFunction()},
		)...)
	})
	return catalog
}

// binder chooses an overload.
type binder = func(expr.Binding) (expr.Overload, error)

// declaration gives the properties of a call.
type declaration = func(expr.Site) expr.Properties

// signature is the argument types of an overload.
type signature = []arrow.DataType

var (
	boolType        arrow.DataType = arrow.FixedWidthTypes.Boolean
	int32Type                      = arrow.PrimitiveTypes.Int32
	int64Type                      = arrow.PrimitiveTypes.Int64
	float64Type                    = arrow.PrimitiveTypes.Float64
	textType        arrow.DataType = arrow.BinaryTypes.String
	binaryType      arrow.DataType = arrow.BinaryTypes.Binary
	dateType        arrow.DataType = arrow.FixedWidthTypes.Date32
	timeType        arrow.DataType = arrow.FixedWidthTypes.Time64us
	intervalType    arrow.DataType = arrow.FixedWidthTypes.MonthDayNanoInterval
	timestampType                  = &arrow.TimestampType{Unit: arrow.Microsecond}
	timestamptzType                = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
)

func noOverload() (expr.Overload, error) { return expr.Overload{}, expr.ErrNoOverload }

// firstFit binds the first overload to whose types the arguments convert.
func firstFit(overloads ...expr.Overload) binder {
	return func(b expr.Binding) (expr.Overload, error) {
		for _, o := range overloads {
			if b.Fits(o.Arguments...) {
				return o, nil
			}
		}
		return noOverload()
	}
}

// immutable marks the functions as such.
func immutable(functions ...*expr.Function) []*expr.Function {
	for _, f := range functions {
		f.Volatility = expr.Immutable
	}
	return functions
}

// alias gives f under another name.
func alias(name string, f *expr.Function) *expr.Function {
	other := *f
	other.Name, other.Doc, other.Format, other.Operator = name, "The same as "+f.Name+".", nil, false
	return &other
}

// constantAs gives the value in type t of e, if e is a literal that converts without an error.
func constantAs(b expr.Binding, e expr.Expr, t arrow.DataType) (column.Value, bool) {
	if isLiteral(e) {
		cast, _ := expr.Binder{Catalog: Catalog(), Semantics: b.Semantics, Now: b.Now}.Cast(e, t)
		if l, ok := cast.(*expr.Literal); ok {
			return l.Value(), true
		}
	}
	return column.Value{}, false
}

func isLiteral(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

// isUnknown reports whether e's place decides its type.
func isUnknown(e expr.Expr) bool { return expr.Untyped(e) || e.Type().ID() == arrow.NULL }

func repeated[T any](value T, n int) []T { return slices.Repeat([]T{value}, n) }

// infix writes the arguments with an operator between them, or before the only one.
func infix(symbol string) func(*expr.Call) string {
	return func(c *expr.Call) string {
		operands := make([]string, len(c.Arguments()))
		for i, a := range c.Arguments() {
			operands[i] = expr.Operand(a)
		}
		if len(operands) == 1 && len(symbol) == 1 {
			return symbol + operands[0]
		}
		return strings.Join(operands, " "+symbol+" ")
	}
}
