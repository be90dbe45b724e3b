package builtin

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
)

func bitFunctions() []*expr.Function {
	return immutable(
		bitOperator("&", "Bitwise AND.", "", func(a, b, _ int64) int64 { return a & b }, maskProperties),
		bitOperator("|", "Bitwise OR.", "", func(a, b, _ int64) int64 { return a | b }, expr.Always(safe())),
		bitOperator("#", "Bitwise exclusive OR.", "One-to-one in each argument.", func(a, b, _ int64) int64 { return a ^ b },
			expr.Always(expr.Properties{Nulls: expr.NullsPropagate, Congruent: true, CannotFail: true, InjectiveIn: []bool{true, true}})),
		bitOperator("<<", "Shifts left, dropping high bits.", "", func(a, b, last int64) int64 { return a << (b & last) }, expr.Always(safe())),
		bitOperator(">>", "Shifts right, keeping the sign.", "Increasing in the first argument.",
			func(a, b, last int64) int64 { return a >> (b & last) }, expr.Always(safe(expr.Increasing))),
	)
}

// bitOperator passes f the position of the type's last bit too.
func bitOperator(name, doc, conditions string, f func(a, b, last int64) int64, properties declaration) *expr.Function {
	overload := func(t arrow.DataType, kernel expr.Kernel) expr.Overload {
		return expr.Overload{Arguments: signature{t, t}, Result: t, Kernel: kernel, Properties: properties}
	}
	return &expr.Function{
		Name: name, Doc: doc, Conditions: conditions, Format: infix(name), Operator: true, Examples: examples("integer, integer", "bigint, 3"),
		Bind: firstFit(
			overload(int32Type, expr.Map2(func(a, b int32) (int32, error) { return int32(f(int64(a), int64(b), 31)), nil })),
			overload(int64Type, expr.Map2(func(a, b int64) (int64, error) { return f(a, b, 63), nil })),
		),
	}
}

func maskProperties(s expr.Site) expr.Properties {
	p := safe()
	for i := range s.Domains {
		if mask := spanOf(s, i); mask.low.Sign() >= 0 {
			p.Result = p.Result.Intersect(hull(num(0), mask.high).domain())
		}
	}
	return p
}
