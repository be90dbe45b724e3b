package builtin

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

func castFunction() *expr.Function {
	return &expr.Function{
		Name: expr.CastName, Volatility: expr.Immutable,
		Doc: "CAST: converts between numbers, between temporal types, between lists, and to and from text.",
		Conditions: "Between numbers: increasing, and strict if no digit can be lost (bigint to double precision within 2^53). " +
			"Date to timestamp and to a finer unit: strict. To date or a coarser unit: increasing. To time: increasing within a day. " +
			"With a zone: judged from its transitions within the argument's range. " +
			"To text: one-to-one, and strict for booleans, dates and timestamps of four-digit years, and integers of one length.",
		Format: func(c *expr.Call) string {
			return fmt.Sprintf("CAST(%s AS %s)", c.Arguments()[0], expr.TypeName(c.Type()))
		},
		Examples: examples("numbers -> numbers", "boolean -> integer", "integer -> boolean", "any -> text", "text -> numbers",
			"text -> boolean", "text -> bytea", "text -> date", "text -> timestamps", "text -> time", "text -> interval", "text -> durations",
			"date -> timestamps", "timestamps -> timestamps", "timestamps -> date", "timestamps -> times", "times -> times",
			"durations -> durations", "durations -> interval", "interval -> durations", "time -> interval", "integer[] -> bigint[]"),
		Bind: func(b expr.Binding) (expr.Overload, error) {
			if len(b.Arguments) != 1 || b.Target == nil {
				return noOverload()
			}
			o := conversion(b.Arguments[0].Type(), b.Target, b.Semantics)
			if o.Kernel == nil {
				return noOverload()
			}
			o.Result = b.Target
			return o, nil
		},
	}
}

// conversion has no kernel if there is no such cast.
func conversion(from, to arrow.DataType, s expr.Semantics) expr.Overload {
	if d, ok := to.(*arrow.Decimal128Type); ok && (d.Precision < 1 || d.Precision > expr.MaxPrecision) {
		return expr.Overload{}
	}
	switch {
	case column.SameType(from, to):
		return expr.Overload{Kernel: identity, Properties: unchanged}
	case from.ID() == arrow.NULL:
		return expr.Overload{Properties: expr.Always(safe()), Kernel: func(out *column.Vector, _ []*column.Vector, n int) error {
			out.AppendNulls(n)
			return nil
		}}
	case to.ID() == arrow.STRING:
		return toText(from, s)
	case from.ID() == arrow.STRING:
		return fromText(to, s)
	case expr.IsNumeric(from) && expr.IsNumeric(to), from.ID() == arrow.BOOL && arrow.IsInteger(to.ID()):
		return betweenNumbers(from, to)
	case arrow.IsInteger(from.ID()) && to.ID() == arrow.BOOL:
		return expr.Overload{Properties: integerToBool, Kernel: eachValue(func(r row) (column.Value, error) { return column.BoolValue(r.value(0).Bool()), nil })}
	case column.KindOf(from) == column.List && column.KindOf(to) == column.List:
		return betweenLists(from.(*arrow.ListType).Elem(), to.(*arrow.ListType).Elem(), s)
	}
	return betweenTemporals(from, to, s)
}

func integerToBool(s expr.Site) expr.Properties { return safe(spanOf(s, 0).sign()) }

func betweenLists(from, to arrow.DataType, s expr.Semantics) expr.Overload {
	convert := conversion(from, to, s).Kernel
	if convert == nil {
		return expr.Overload{}
	}
	return expr.Overload{
		Properties: expr.Always(expr.Properties{Nulls: expr.NullsPropagate}),
		Kernel: func(out *column.Vector, arguments []*column.Vector, n int) error {
			offsets, elements := arguments[0].Lists()
			list, converted := []*column.Vector{column.New(from)}, column.New(to)
			return eachRow(func(out *column.Vector, r row) error {
				list[0].View(elements, int(offsets[r.index]), int(offsets[r.index+1]))
				if converted.Reset(); list[0].Len() > 0 {
					if err := convert(converted, list, list[0].Len()); err != nil {
						return err
					}
				}
				out.Elements().Append(converted, 0, converted.Len())
				out.EndList()
				return nil
			})(out, arguments, n)
		},
	}
}
