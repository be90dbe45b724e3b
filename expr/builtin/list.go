package builtin

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// longestList is the most elements that array_repeat gives in a row.
const longestList = 1 << 16

func listFunctions() []*expr.Function {
	return immutable(
		&expr.Function{
			Name: "array", Doc: "ARRAY: the list of the arguments.", Conditions: "Lex-preserving and one-to-one; a null element sorts last.",
			Bind: bindArray, Examples: examples("any", "integer, bigint", "text, 'a', NULL"),
			Format: func(c *expr.Call) string { return "ARRAY[" + expr.Join(c.Arguments()) + "]" },
		},
		&expr.Function{
			Name: "array_repeat", Doc: "array_repeat(x, n) is the list of n copies of x.",
			Conditions: "Increasing, but not strict: a null becomes a list of nulls, which sorts after the other lists.",
			Bind:       bindArrayRepeat, Examples: examples("any, 2", "integer, 0", "text, 1"),
		},
		&expr.Function{
			Name: "cardinality", Doc: "The number of a list's elements.", Examples: examples("integer[]"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				if len(b.Arguments) != 1 || column.KindOf(b.Arguments[0].Type()) != column.List {
					return noOverload()
				}
				return counting(eachValue(func(r row) (column.Value, error) {
					offsets, _ := r.arguments[0].Lists()
					return column.IntValue(int64(offsets[r.index+1] - offsets[r.index])), nil
				})), nil
			},
		},
	)
}

// listProperties declares a list of the arguments, as the engine orders it if that is our way.
func listProperties(s expr.Site, p expr.Properties) expr.Properties {
	if collated(s.Semantics(), s.Call.Type()) {
		return expr.Properties{Nulls: p.Nulls, CannotFail: p.CannotFail}
	}
	return p
}

func bindArray(b expr.Binding) (expr.Overload, error) {
	t, ok := commonType(b.Arguments)
	if !ok || !expr.Sortable(t) {
		return noOverload()
	}
	n := len(b.Arguments)
	p := safe(repeated(expr.Increasing, n)...)
	p.Nulls, p.NullLands, p.PreservesLexOrdering, p.Injective = expr.NeverNull, repeated(expr.LandsAbove, n), true, true
	return expr.Overload{
		Arguments: repeated(t, n), Result: arrow.ListOf(t),
		Properties: func(s expr.Site) expr.Properties { return listProperties(s, p) },
		Kernel: func(out *column.Vector, arguments []*column.Vector, rows int) error {
			for i := range rows {
				for _, a := range arguments {
					out.Elements().Append(a, i, i+1)
				}
				out.EndList()
			}
			return nil
		},
	}, nil
}

func bindArrayRepeat(b expr.Binding) (expr.Overload, error) {
	if len(b.Arguments) != 2 || !expr.Sortable(b.Arguments[0].Type()) || !expr.Converts(b.Arguments[1], int64Type) {
		return noOverload()
	}
	t, _ := expr.CommonType(b.Arguments[0])
	return expr.Overload{Arguments: signature{t, int64Type}, Result: arrow.ListOf(t), Kernel: repeatElements, Properties: func(s expr.Site) expr.Properties {
		n := spanOf(s, 1)
		p := following(0, expr.Increasing, n.low.Sign() > 0)
		p.Nulls, p.CannotFail = expr.NoNewNulls, n.within(between(math.MinInt64, longestList))
		if s.Domains[1].NotNull {
			p.Nulls, p.NullLands = expr.NeverNull, []expr.Landing{landing(greater | equal*outcomes(bit(n.low.Sign() <= 0)))}
		}
		return listProperties(s, p)
	}}, nil
}

func repeatElements(out *column.Vector, arguments []*column.Vector, _ int) error {
	var rows []int32
	for i, count := range column.Values[int64](arguments[1]) {
		switch {
		case arguments[1].IsNull(i):
			out.AppendNulls(1)
		case count > longestList:
			return failure(i, fmt.Errorf("%w: array_repeat makes at most %d copies", expr.ErrOverflow, longestList))
		default:
			for rows = rows[:0]; int64(len(rows)) < count; {
				rows = append(rows, int32(i))
			}
			out.Elements().AppendRows(arguments[0], rows)
			out.EndList()
		}
	}
	return nil
}
