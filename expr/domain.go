package expr

import (
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
)

// Domain bounds the values that an expression can take. The zero value allows any. An ordinary
// value is one that is neither null nor NaN.
type Domain struct {
	NotNull bool
	NotNaN  bool
	// NoOrdinary means that every value is null or NaN.
	NoOrdinary bool
	// Min and Max bound the ordinary values, inclusively. A null bound is none.
	Min, Max column.Value
	// Step, if above 1, divides the difference of any two values (integers, or unscaled decimals).
	Step uint64
}

// DomainOfType gives the domain of every value of the canonical type t.
func DomainOfType(t arrow.DataType) Domain {
	kind := column.KindOf(t)
	d, bits := Domain{NotNaN: !kind.IsFloat()}, 8*kind.Width()
	switch {
	case t.ID() == arrow.NULL:
		d.NoOrdinary = true
	case kind == column.Bool:
		d.Min, d.Max = column.BoolValue(false), column.BoolValue(true)
	case kind.IsSigned():
		d.Min, d.Max = column.IntValue(-1<<(bits-1)), column.IntValue(math.MaxInt64>>(64-bits))
	case kind.IsUnsigned():
		d.Min, d.Max = column.UintValue(0), column.UintValue(math.MaxUint64>>(64-bits))
	case kind.IsFloat():
		d.Min, d.Max = column.FloatValue(math.Inf(-1)), column.FloatValue(math.Inf(1))
	case kind == column.Decimal:
		greatest := decimal128.GetMaxValue(t.(arrow.DecimalType).GetPrecision())
		d.Min, d.Max = column.DecimalValue(greatest.Negate()), column.DecimalValue(greatest)
	}
	return d
}

// DomainOfValue gives the domain of one value.
func DomainOfValue(v column.Value) Domain {
	if v.IsNull() || v.IsNaN() {
		return Domain{NotNull: !v.IsNull(), NotNaN: !v.IsNaN(), NoOrdinary: true}
	}
	return Domain{NotNull: true, NotNaN: true, Min: v, Max: v}
}

// Empty reports whether d allows no value at all.
func (d Domain) Empty() bool { return d.NoOrdinary && d.NotNull && d.NotNaN }

// Single gives the value that every value in d equals, if there is one. It may be null or NaN.
func (d Domain) Single() (column.Value, bool) {
	switch {
	case d.NoOrdinary && d.NotNaN:
		return column.Value{}, true
	case d.NoOrdinary:
		return column.FloatValue(math.NaN()), d.NotNull
	}
	return d.Min, d.NotNull && d.NotNaN && d.isPoint()
}

func (d Domain) isPoint() bool { return !d.Min.IsNull() && column.Compare(d.Min, d.Max) == 0 }

// Contains reports whether d allows v. It does not consult Step.
func (d Domain) Contains(v column.Value) bool {
	switch {
	case v.IsNull():
		return !d.NotNull
	case v.IsNaN():
		return !d.NotNaN
	}
	return !d.NoOrdinary && (d.Min.IsNull() || column.Compare(d.Min, v) <= 0) && column.Compare(v, d.Max) <= 0
}

// AtLeast reports whether no ordinary value is below v.
func (d Domain) AtLeast(v column.Value) bool {
	return d.NoOrdinary || !d.Min.IsNull() && column.Compare(d.Min, v) >= 0
}

// Above reports whether every ordinary value is above v.
func (d Domain) Above(v column.Value) bool {
	return d.NoOrdinary || !d.Min.IsNull() && column.Compare(d.Min, v) > 0
}

// AtMost reports whether no ordinary value is above v.
func (d Domain) AtMost(v column.Value) bool {
	return d.NoOrdinary || !d.Max.IsNull() && column.Compare(d.Max, v) <= 0
}

// Below reports whether every ordinary value is below v.
func (d Domain) Below(v column.Value) bool {
	return d.NoOrdinary || !d.Max.IsNull() && column.Compare(d.Max, v) < 0
}

// Intersect gives the values that both domains allow.
func (d Domain) Intersect(e Domain) Domain {
	d.NotNull, d.NotNaN, d.Step = d.NotNull || e.NotNull, d.NotNaN || e.NotNaN, max(d.Step, e.Step)
	if !e.Min.IsNull() && !d.AtLeast(e.Min) {
		d.Min = e.Min
	}
	if !e.Max.IsNull() && !d.AtMost(e.Max) {
		d.Max = e.Max
	}
	d.NoOrdinary = d.NoOrdinary || e.NoOrdinary || !d.Min.IsNull() && d.Below(d.Min)
	return d
}

// Hull gives a domain that allows the values of both.
func (d Domain) Hull(e Domain) Domain {
	if d.NoOrdinary {
		d, e = e, d
	}
	d.NotNull, d.NotNaN = d.NotNull && e.NotNull, d.NotNaN && e.NotNaN
	if e.NoOrdinary {
		return d
	}
	if !d.Min.IsNull() && !e.AtLeast(d.Min) {
		d.Min = e.Min
	}
	if !d.Max.IsNull() && !e.AtMost(d.Max) {
		d.Max = e.Max
	}
	d.Step = 0
	return d
}

// Describe writes d for values of type t, leaving out what the type alone implies.
func (d Domain) Describe(t arrow.DataType) string {
	var parts []string
	whole := DomainOfType(t)
	low := !d.Min.IsNull() && !whole.AtLeast(d.Min)
	high := !d.Max.IsNull() && !whole.AtMost(d.Max)
	switch {
	case d.NoOrdinary:
		parts = append(parts, "no ordinary value")
	case d.isPoint():
		parts = append(parts, "= "+NewLiteral(t, d.Min).String())
	case low && high:
		parts = append(parts, "between "+NewLiteral(t, d.Min).String()+" and "+NewLiteral(t, d.Max).String())
	case low:
		parts = append(parts, ">= "+NewLiteral(t, d.Min).String())
	case high:
		parts = append(parts, "<= "+NewLiteral(t, d.Max).String())
	}
	if d.NotNaN && !whole.NotNaN {
		parts = append(parts, "not NaN")
	}
	if d.NotNull {
		parts = append(parts, "not null")
	}
	return strings.Join(parts, ", ")
}
