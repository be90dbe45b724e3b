package builtin

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

func concatenationFunctions() []*expr.Function {
	return immutable(
		&expr.Function{
			Name: "||", Doc: "Joins text and any value, or two binary values.", Format: infix("||"), Operator: true,
			Conditions: "Strict in the second argument: a constant prefix keeps order, and a suffix does not.",
			Bind:       bindJoin, Examples: examples("text, text", "'id-', text", "text, 'x'", "text, integer", "bytea, bytea"),
		},
		&expr.Function{
			Name: "concat", Doc: "Joins the arguments that are not null, as text.", Conditions: "Increasing in the last argument, where a null lands first.",
			Examples: examples("text, text", "'id-', text", "text, integer, 'x'"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				if len(b.Arguments) == 0 {
					return noOverload()
				}
				return expr.Overload{Arguments: repeated(textType, len(b.Arguments)), Result: textType, Kernel: concatenate, Properties: concatProperties}, nil
			},
		},
		&expr.Function{
			Name: "concat_ws", Doc: "As concat, with the first argument between the others.", Examples: examples("',', text, text", "text, integer, text"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				if len(b.Arguments) < 2 {
					return noOverload()
				}
				p := safe()
				p.Nulls = expr.NoNewNulls
				return expr.Overload{Arguments: repeated(textType, len(b.Arguments)), Result: textType, Kernel: separate, Properties: textual(p)}, nil
			},
		},
	)
}

func bindJoin(b expr.Binding) (expr.Overload, error) {
	t := textType
	is := func(id arrow.Type) bool {
		return slices.ContainsFunc(b.Arguments, func(e expr.Expr) bool { return e.Type().ID() == id })
	}
	switch {
	case is(arrow.BINARY) && b.Fits(binaryType, binaryType):
		t = binaryType
	case len(b.Arguments) != 2 || is(arrow.LIST) || !is(arrow.STRING) && !is(arrow.NULL):
		return noOverload()
	}
	p := safe(expr.Unordered, expr.Increasing)
	p.InjectiveIn, p.Hint = []bool{true, true}, "its first argument is a constant"
	return expr.Overload{
		Arguments: signature{t, t}, Result: t, Properties: textual(p),
		Kernel: func(out *column.Vector, arguments []*column.Vector, n int) error {
			err := concatenate(out, arguments, n)
			out.PropagateNulls(arguments...)
			return err
		},
	}, nil
}

func concatProperties(s expr.Site) expr.Properties {
	last := len(s.Domains) - 1
	p := following(last, expr.Increasing, false)
	p.CannotFail, p.InjectiveIn, p.NullLands = true, repeated(true, last+1), make([]expr.Landing, last+1)
	if p.Nulls, p.NullLands[last] = expr.NeverNull, expr.LandsLow; allNotNull(s.Domains) {
		p.Nulls |= expr.NullsPropagate
	}
	return bytewise(s, p)
}

func concatenate(out *column.Vector, arguments []*column.Vector, n int) error {
	parts, nulls, size := make([]column.Strings, len(arguments)), make([][]bool, len(arguments)), 0
	for k, a := range arguments {
		parts[k], nulls[k] = a.Strings(), a.Nulls()
		size += int(parts[k].Offsets[n] - parts[k].Offsets[0])
		for i, null := range nulls[k] {
			size -= int(bit(null)) * int(parts[k].Offsets[i+1]-parts[k].Offsets[i])
		}
	}
	results, at := out.ExtendStrings(n, size), 0
	for i := range n {
		for k := range parts {
			if part := &parts[k]; nulls[k] == nil || !nulls[k][i] {
				at = column.CopyShort(results.Data, at, part.Data, int(part.Offsets[i]), int(part.Offsets[i+1]))
			}
		}
		results.Offsets[i+1] = int32(at)
	}
	return nil
}

func separate(out *column.Vector, arguments []*column.Vector, n int) error {
	for i := range n {
		buffer, separator := out.Buffer(), ""
		for _, a := range arguments[1:] {
			if !a.IsNull(i) {
				buffer, separator = append(append(buffer, separator...), a.Strings().At(i)...), arguments[0].Strings().At(i)
			}
		}
		out.EndString(buffer)
	}
	out.PropagateNulls(arguments[0])
	return nil
}
