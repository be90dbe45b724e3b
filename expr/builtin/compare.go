package builtin

import (
	"encoding/binary"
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
	if empty := column.StringValue(""); b.Min.IsNull() && a.Max == empty {
		// The type of text has no bounds, but nothing sorts before this.
		b.Min = empty
	}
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
	y := column.Values[T](b)
	// Each operator is < or =, perhaps with the operands swapped, or the opposite of one.
	opposite := accepted != less && accepted != equal && accepted != greater
	if opposite {
		accepted ^= anyOutcome
	}
	if accepted == greater {
		x, y = y, x
	}
	if y, out = y[:len(x)], out[:len(x)]; accepted == equal {
		for i, p := range x {
			out[i] = bit(p == y[i])|bit(p != p)&bit(y[i] != y[i]) != 0
		}
	} else {
		for i, p := range x {
			out[i] = bit(!(p >= y[i]))&bit(p == p) != 0
		}
	}
	if opposite {
		column.Not(out, out)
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
	if v, constant := constantOf(b); constant {
		for i := compareHeads(out, x, v.Text(), accepted, math.MaxInt32); i < len(out); i++ {
			out[i] = accepted.includes(strings.Compare(x.At(i), v.Text()))
		}
		return
	}
	y := b.Strings()
	for i := range out {
		out[i] = accepted.includes(strings.Compare(x.At(i), y.At(i)))
	}
}

// compareHeads compares the first limit bytes of texts with a constant, eight bytes at once. It
// stops short of the end of their buffer, and gives the number of rows done.
func compareHeads(out []bool, texts column.Strings, c string, accepted outcomes, limit int) int {
	var padded [8]byte
	copy(padded[:], c)
	head, ends := binary.BigEndian.Uint64(padded[:]), texts.Offsets[1:len(out)+1]
	from := int(texts.Offsets[0])
	for i, end := range ends {
		if from+8 > len(texts.Data) {
			return i
		}
		size := min(int(end)-from, limit)
		word := binary.BigEndian.Uint64(texts.Data[from:from+8]) & headMasks[min(uint(size), 8)]
		order := 2*(int(bit(word > head))-int(bit(word < head))) + int(bit(size > len(c))) - int(bit(size < len(c)))
		if len(c) > 8 && word == head {
			order = strings.Compare(texts.At(i)[:size], c)
		}
		out[i], from = accepted.includes(int(bit(order > 0))-int(bit(order < 0))), int(end)
	}
	return len(out)
}

var headMasks = [9]uint64{0, 0xff << 56, 0xffff << 48, 0xffffff << 40, 0xffffffff << 32, 0xffffffffff << 24, 0xffffffffffff << 16, 0xffffffffffffff << 8, math.MaxUint64}
