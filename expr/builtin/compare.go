package builtin

import (
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/decimal"
	"github.com/sortless/sortless/internal/simd"
)

// outcomes is a set of results of comparing two values. An operator is the set for which it is true.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	anyOutcome = less | equal | greater
)

// swap exchanges the operands.
func (o outcomes) swap() outcomes { return o&equal | o>>2 | o&less<<2 }

// includes takes -1, 0 or 1.
func (o outcomes) includes(comparison int) bool { return o>>uint(comparison+1)&1 != 0 }

func comparisonFunctions() []*expr.Function {
	const ordered = "Monotonic in both arguments."
	const oneSided = "Monotonic if one argument is never above the other."
	operator := func(name string, role expr.Role, accepted outcomes, doc, conditions string) *expr.Function {
		return &expr.Function{
			Name: name, Doc: doc, Conditions: conditions, Role: role, Format: infix(name), Operator: true,
			Examples: examples("any, any", "numbers, 2", "0, numbers", "integer, 2.5", "floats, 'NaN'", "text, 'b'", "date, '2024-01-01'", "date, timestamp"),
			Bind: bindComparison(boolType, func(s expr.Semantics) expr.Kernel { return comparisonKernel(accepted, s.NaN) },
				func(s expr.Site) expr.Properties { return comparisonProperties(s, accepted) }),
		}
	}
	return immutable(
		operator("=", expr.RoleEqual, equal, "Equal. NaN equals NaN, and -0.0 equals 0.0.", oneSided),
		operator("<>", expr.RoleNotEqual, less|greater, "Not equal.", oneSided),
		operator("<", expr.RoleLess, less, "Less, in the order of a sort: NaN is the greatest float.", ordered),
		operator("<=", expr.RoleLessOrEqual, less|equal, "Less or equal.", ordered),
		operator(">", expr.RoleGreater, greater, "Greater.", ordered),
		operator(">=", expr.RoleGreaterOrEqual, greater|equal, "Greater or equal.", ordered),
		&expr.Function{
			Name: "is_not_distinct", Doc: "IS NOT DISTINCT FROM: equal, or both null.", Conditions: oneSided,
			Role: expr.RoleNotDistinct, Format: infix("IS NOT DISTINCT FROM"), Operator: true,
			Examples: examples("any, any", "integer, 2", "integer, NULL"),
			Bind:     bindComparison(boolType, notDistinctKernel, notDistinctProperties),
		},
	)
}

func bindComparison(result arrow.DataType, kernel func(expr.Semantics) expr.Kernel, properties declaration) binder {
	return func(b expr.Binding) (expr.Overload, error) {
		t, ok := comparedType(b)
		if !ok || len(b.Arguments) != 2 {
			return noOverload()
		}
		return comparing(b, t, expr.Overload{Result: result, Kernel: kernel(b.Semantics), Properties: properties})
	}
}

// possible gives the outcomes of comparing values of two domains, nulls aside.
func possible(s expr.Semantics, a, b expr.Domain) (o outcomes) {
	if !a.NoOrdinary && !b.NoOrdinary {
		o = anyOutcome &^ ruledOut(a, b) &^ ruledOut(b, a).swap()
	}
	nan := greater
	switch {
	case a.NotNaN && b.NotNaN:
		return o
	case s.NaN == expr.NaNUnordered:
		return anyOutcome
	case s.NaN == expr.NaNLeast:
		nan = less
	}
	if !a.NotNaN {
		o |= nan
	}
	if !b.NotNaN {
		o |= nan.swap()
	}
	return o | equal*outcomes(bit(!a.NotNaN && !b.NotNaN))
}

func ruledOut(a, b expr.Domain) outcomes {
	switch {
	case b.Min.IsNull() || !a.AtMost(b.Min):
		return 0
	case a.Below(b.Min):
		return greater | equal
	}
	return greater
}

func comparisonProperties(s expr.Site, accepted outcomes) expr.Properties {
	seen := possible(s.Semantics(), s.Domains[0], s.Domains[1])
	// The answer rises with the first argument unless a true outcome precedes a false one.
	yes, no := seen&accepted, seen&^accepted
	precedes := func(a, b outcomes) bool { return a != 0 && b > a&-a }
	direction := signOf(!precedes(yes, no), !precedes(no, yes))
	p := safe(direction, direction.Reverse())
	if p.Result = truths(no != 0, yes != 0); direction == expr.Unordered {
		p.Hint = "one argument is never above the other"
	}
	return p
}

// truths gives the domain of a boolean.
func truths(mayBeFalse, mayBeTrue bool) expr.Domain {
	return expr.Domain{NotNaN: true, Min: column.BoolValue(mayBeTrue && !mayBeFalse), Max: column.BoolValue(mayBeTrue)}
}

func notDistinctProperties(s expr.Site) expr.Properties {
	a, b := s.Domains[0], s.Domains[1]
	p := comparisonProperties(s, equal)
	if !a.NotNull || !b.NotNull {
		p.Nulls, p.Result = expr.NeverNull, truths(true, p.Result.Max.Bool() || !a.NotNull && !b.NotNull)
		if a.NotNull || b.NotNull {
			p.NullLands = []expr.Landing{expr.LandsLow * expr.Landing(bit(b.NotNull)), expr.LandsLow * expr.Landing(bit(a.NotNull))}
		}
	}
	return p
}

func notDistinctKernel(s expr.Semantics) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		a, b, results := arguments[0], arguments[1], column.Extend[bool](out, n)
		compareVectors(results, a, b, equal, s.NaN)
		if a.Nulls() != nil || b.Nulls() != nil {
			for i := range results {
				if x, y := a.IsNull(i), b.IsNull(i); x || y {
					results[i] = x && y
				}
			}
		}
		return nil
	}
}

func comparisonKernel(accepted outcomes, nan expr.NaNOrder) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		compareVectors(column.Extend[bool](out, n), arguments[0], arguments[1], accepted, nan)
		out.PropagateNulls(arguments...)
		return nil
	}
}

// compareVectors leaves arbitrary answers where an operand is null.
func compareVectors(out []bool, a, b *column.Vector, accepted outcomes, nan expr.NaNOrder) {
	if _, constant := a.Constant(); constant {
		a, b, accepted = b, a, accepted.swap()
	}
	switch a.Kind() {
	case column.Int8:
		compareNumbers[int8](out, a, b, accepted, math.MinInt8, math.MaxInt8)
	case column.Int16:
		compareNumbers[int16](out, a, b, accepted, math.MinInt16, math.MaxInt16)
	case column.Int32:
		compareNumbers[int32](out, a, b, accepted, math.MinInt32, math.MaxInt32)
	case column.Int64:
		compareNumbers[int64](out, a, b, accepted, math.MinInt64, math.MaxInt64)
	case column.Bool, column.Uint8:
		compareNumbers[uint8](out, a, b, accepted, 0, math.MaxUint8)
	case column.Uint16:
		compareNumbers[uint16](out, a, b, accepted, 0, math.MaxUint16)
	case column.Uint32:
		compareNumbers[uint32](out, a, b, accepted, 0, math.MaxUint32)
	case column.Uint64:
		compareNumbers[uint64](out, a, b, accepted, 0, math.MaxUint64)
	case column.Float32:
		compareNumbers(out, a, b, accepted, float32(math.Inf(-1)), float32(math.Inf(1)))
	case column.Float64:
		compareNumbers(out, a, b, accepted, math.Inf(-1), math.Inf(1))
	case column.Decimal:
		x, y := column.Values[decimal.Num](a), column.Values[decimal.Num](b)
		for i := range out {
			out[i] = accepted.includes(x[i].Cmp(y[i]))
		}
	case column.Bytes:
		compareTexts(out, a, b, accepted)
	default:
		for i := range out {
			out[i] = accepted.includes(column.CompareRows(a, i, b, i))
		}
	}
	if nan != expr.NaNGreatest && a.Kind().IsFloat() {
		for i := range out {
			x, y := a.Value(i).IsNaN(), b.Value(i).IsNaN()
			if nan == expr.NaNLeast && x != y {
				out[i] = accepted.includes(int(bit(y)) - int(bit(x)))
			} else if nan == expr.NaNUnordered && (x || y) {
				out[i] = accepted == less|greater
			}
		}
	}
}

func compareNumbers[T number](out []bool, a, b *column.Vector, accepted outcomes, least, greatest T) {
	x := column.Values[T](a)
	if v, ok := constantOf(b); ok && !v.IsNaN() {
		c := T(v.Int())
		if b.Kind().IsFloat() {
			c = T(v.Float())
		}
		// Each operator, or its opposite, is a range that leaves out NaN.
		outside := accepted&greater != 0
		if outside {
			accepted ^= anyOutcome
		}
		switch {
		case accepted == equal:
			least = c
		case accepted == less && c == least:
			least = greatest
		case accepted == less:
			c = predecessor(c)
		}
		simd.Between(out, x, least, c, outside)
		return
	}
	y := column.Values[T](b)[:len(x)]
	out = out[:len(x)]
	for i, p := range x {
		q := y[i]
		below, above := bit(p < q)|bit(p == p)&bit(q != q), bit(p > q)|bit(p != p)&bit(q == q)
		out[i] = accepted>>((1+above-below)&3)&1 != 0
	}
}

func predecessor[T number](c T) T {
	switch f := any(c).(type) {
	case float32:
		return T(math.Nextafter32(f, float32(math.Inf(-1))))
	case float64:
		return T(math.Nextafter(f, math.Inf(-1)))
	}
	return c - 1
}

func compareTexts(out []bool, a, b *column.Vector, accepted outcomes) {
	x := a.Strings()
	v, constant := constantOf(b)
	switch c := v.Text(); {
	case constant && accepted == accepted.swap():
		for i := range out {
			out[i] = (x.At(i) == c) == (accepted == equal)
		}
	case constant:
		for i := range out {
			out[i] = accepted.includes(strings.Compare(x.At(i), c))
		}
	default:
		y := b.Strings()
		for i := range out {
			out[i] = accepted.includes(strings.Compare(x.At(i), y.At(i)))
		}
	}
}
