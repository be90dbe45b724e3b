package builtin

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/simd"
)

// operator is one of + - * / %.
type operator = simd.Operation

const (
	add       = simd.Add
	subtract  = simd.Subtract
	multiply  = simd.Multiply
	divide    = simd.Divide
	remainder = divide + 1
)

func arithmeticFunctions() []*expr.Function {
	modulo := &expr.Function{
		Name: "%", Doc: "The remainder of truncating division, with the sign of the dividend.",
		Conditions: "On integers by a constant: strict within one quotient, so x / 10, x % 10 follows from x.",
		Bind:       bindArithmetic(remainder), Format: infix("%"), Operator: true,
		Examples: examples("numbers, numbers", "numbers, 10", "signed, -3", "bigint, -1"),
	}
	return immutable(
		&expr.Function{
			Name: "+", Doc: "Adds numbers, days to a date, or an interval or duration to a date, time or timestamp.",
			Conditions: "Strict on integers and decimals, and lex-preserving if the step of the first argument covers the range of the second (y * 100 + month). " +
				"Monotonic on floats unless opposite infinities can meet. An interval must be constant: its months need whole days, " +
				"and its days need a range without a change of the zone's offset.",
			Bind: bindArithmetic(add), Format: infix("+"), Operator: true,
			Examples: examples("numbers, numbers", "numbers, 10", "-3, signed", "integer, bigint", "decimals, 0.25", "numeric, integer", "integer",
				"date, integer", "7, date", "date, interval", "date, '1 month'", "date, time", "timestamps, interval", "timestamps, '90 minutes'",
				"timestamps, '1 day'", "'-1 month 2 days', timestamps", "timestamp, durations", "times, '1 hour'", "time, interval",
				"interval, interval", "durations, durations"),
		},
		&expr.Function{
			Name: "-", Doc: "Negates, or subtracts as + adds. Two dates give days, and two times or timestamps an interval.",
			Conditions: "As +, and decreasing in the second argument or the only one.",
			Bind:       bindArithmetic(subtract), Format: infix("-"), Operator: true,
			Examples: examples("numbers, numbers", "numbers", "100, numbers", "signed, 1", "date, date", "date, integer", "date, '1 year'",
				"timestamps, timestamps", "timestamps, '1 day 1 hour'", "timestamp, interval", "timestamp, '2024-01-01'", "timestamp, durations",
				"time, time", "time, interval", "interval, interval", "interval", "durations, durations", "durations"),
		},
		&expr.Function{
			Name: "*", Doc: "Multiplies numbers, or an interval or duration by a number.",
			Conditions: "Monotonic in each argument if the other keeps one sign, and on integers and decimals one-to-one if that is never zero. " +
				"On floats, zero and infinity must not be able to meet.",
			Bind: bindArithmetic(multiply), Format: infix("*"), Operator: true,
			Examples: examples("numbers, numbers", "numbers, 100", "-2, numbers", "numbers, 0", "numeric, 1.5", "floats, 4",
				"interval, float8", "integer, interval", "durations, bigint"),
		},
		&expr.Function{
			Name: "/", Doc: "Divides. Integers truncate, and decimals round to at least 16 places.",
			Conditions: "Monotonic in the dividend if the divisor keeps one sign, and in the divisor if both do.",
			Bind:       bindArithmetic(divide), Format: infix("/"), Operator: true,
			Examples: examples("numbers, numbers", "numbers, 10", "signed, -3", "signed, -1", "100, numbers", "-8, signed", "ubigint, bigint",
				"interval, float8", "durations, 60"),
		},
		modulo, alias("mod", modulo),
	)
}

func bindArithmetic(op operator) binder {
	return func(b expr.Binding) (expr.Overload, error) {
		if len(b.Arguments) == 1 && op <= subtract {
			return bindSign(op, b)
		}
		if len(b.Arguments) != 2 {
			return noOverload()
		}
		t, ok := numericType(b.Arguments...)
		if !ok {
			return bindTemporal(op, b)
		}
		switch kind := column.KindOf(t); {
		case kind.IsFloat():
			return floatArithmetic(op, t), nil
		case kind == column.Decimal:
			return decimalArithmetic(op, b.Arguments[0], b.Arguments[1]), nil
		}
		return integerArithmetic(op, b.Semantics, t, t, t), nil
	}
}

// numericType gives the common type of numbers. Constants that are all unknown are floats.
func numericType(arguments ...expr.Expr) (arrow.DataType, bool) {
	for _, a := range arguments {
		if !isUnknown(a) {
			t, ok := expr.CommonType(arguments...)
			return t, ok && expr.IsNumeric(t)
		}
	}
	return float64Type, true
}

// bindSign binds the prefix operators.
func bindSign(op operator, b expr.Binding) (expr.Overload, error) {
	t, ok := numericType(b.Arguments...)
	if !ok && !isDuration(t) && t.ID() != intervalType.ID() {
		return noOverload()
	}
	if op == add {
		return expr.Overload{Arguments: signature{t}, Result: t, Kernel: identity, Properties: unchanged}, nil
	}
	if column.KindOf(t).IsUnsigned() {
		t, _ = expr.Supertype(t, arrow.PrimitiveTypes.Int8)
	}
	o := expr.Overload{Arguments: signature{t}, Result: t, Kernel: negation(t, b.Semantics, false)}
	o.Properties = func(s expr.Site) expr.Properties {
		p := safe(expr.Decreasing)
		p.Injective = true
		switch kind := column.KindOf(t); {
		case kind.IsFloat():
			p.Result = realsOf(s, 0).negate().domain(t)
			return p
		case kind == column.Interval:
			return overflowing(s, false, p)
		}
		return integerOverflow(s, bounded(s, spanOf(s, 0).negate(), p))
	}
	return o, nil
}

// unchanged declares a call that gives its only argument.
func unchanged(s expr.Site) expr.Properties {
	p := safe(expr.Increasing)
	p.StrictlyOrderPreserving, p.Result = true, s.Domains[0]
	return p
}

// negation gives the kernel of -x, or of abs(x) if onlyNegative is set, on a signed type.
func negation(t arrow.DataType, s expr.Semantics, onlyNegative bool) expr.Kernel {
	switch column.KindOf(t) {
	case column.Int8:
		return negateIntegers[int8](s.Overflow, onlyNegative)
	case column.Int16:
		return negateIntegers[int16](s.Overflow, onlyNegative)
	case column.Int32:
		return negateIntegers[int32](s.Overflow, onlyNegative)
	case column.Int64:
		return negateIntegers[int64](s.Overflow, onlyNegative)
	case column.Float32:
		return negateFloats[uint32](onlyNegative)
	case column.Float64:
		return negateFloats[uint64](onlyNegative)
	case column.Decimal:
		return negateDecimals(onlyNegative)
	}
	return expr.Map(func(i interval) (interval, error) { return addIntervals(subtract, interval{}, i) })
}
