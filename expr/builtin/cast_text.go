package builtin

import (
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
	"github.com/sortless/sortless/internal/parse"
)

func toText(from arrow.DataType, s expr.Semantics) expr.Overload {
	if _, host := from.(expr.OpaqueType); host {
		return expr.Overload{}
	}
	return expr.Overload{
		Properties: toTextProperties,
		Kernel: eachText(func(buffer []byte, r row) ([]byte, error) {
			return r.arguments[0].AppendText(buffer, r.index, s.Zone), nil
		}),
	}
}

func toTextProperties(s expr.Site) expr.Properties {
	t, p := s.Type(0), safe()
	kind := column.KindOf(t)
	p.Congruent = s.Semantics().EqualMeansIdentical(t) || kind.IsFloat() && !realsOf(s, 0).has(0)
	if s.Semantics().Collation != "" || kind == column.Opaque || kind == column.List {
		return p
	}
	p.Injective = true
	switch x := spanOf(s, 0); {
	case t.ID() == arrow.BOOL, t.ID() == arrow.BINARY:
		p.StrictlyOrderPreserving = true
	case arrow.IsInteger(t.ID()):
		digits := func(n uint64) int { return len(strconv.FormatUint(n, 10)) }
		p.StrictlyOrderPreserving = x.low.Sign() >= 0 && digits(x.low.LowBits()) == digits(x.high.LowBits())
		p.Hint = "its argument is never negative and always has the same number of digits"
	case isTime(t):
		p.StrictlyOrderPreserving = x.within(between(0, clockOf(t, nil).perDay))
	case isMoment(t):
		c := clockOf(t, s.Semantics().Location())
		p.Injective = c.perSecond != 1 || c.hasFourDigitYears(x)
		p.StrictlyOrderPreserving = c.hasFourDigitYears(x) && len(c.transitions(x, calendar.Instant)) == 0 && !isZoned(t)
		p.Hint = "its argument has no zone, and its years have four digits"
	}
	if p.StrictlyOrderPreserving {
		p.Hint = ""
	}
	return p
}

func (c clock) hasFourDigitYears(ticks span) bool {
	low, high := ticks.ints()
	slack := int64(bit(c.zone != nil))
	return calendar.FloorDiv(low, c.perDay) >= calendar.Days(1, 1, 1)+slack && calendar.FloorDiv(high, c.perDay) < calendar.Days(10_000, 1, 1)-slack
}

func fromText(to arrow.DataType, s expr.Semantics) expr.Overload {
	read := reader(to, s.Location())
	if read == nil {
		return expr.Overload{}
	}
	return expr.Overload{
		Properties: expr.Always(expr.Properties{Nulls: expr.NullsPropagate, Congruent: s.Collation == ""}),
		Kernel: eachValue(func(r row) (column.Value, error) {
			v, ok := read(r.text(0))
			if !ok {
				return column.Value{}, unreadable(r.text(0), to)
			}
			return v, nil
		}),
	}
}

func unreadable(text string, t arrow.DataType) error {
	if _, scale, ok := parse.DecimalSize(text); ok && expr.IsNumeric(t) && (scale == 0 && !strings.ContainsAny(text, ".eE") || !arrow.IsInteger(t.ID())) {
		return outOfRange(t)
	}
	return invalid("%.80q is not a value of type %s", text, expr.TypeName(t))
}

// reader gives nil if text does not convert to t.
func reader(t arrow.DataType, location *time.Location) func(string) (column.Value, bool) {
	switch id := t.ID(); {
	case id == arrow.BOOL:
		return reading(parse.Bool, column.BoolValue)
	case id == arrow.UINT64:
		return reading(parse.Uint, column.UintValue)
	case arrow.IsInteger(id):
		least, greatest := spanOfType(t).ints()
		return func(s string) (column.Value, bool) {
			i, ok := parse.Int(s)
			return column.IntValue(i), ok && least <= i && i <= greatest
		}
	case id == arrow.FLOAT32:
		return reading(parse.Float32, func(f float32) column.Value { return column.FloatValue(float64(f)) })
	case id == arrow.FLOAT64:
		return reading(parse.Float, column.FloatValue)
	case id == arrow.DECIMAL128:
		return func(s string) (column.Value, bool) {
			n, ok := parse.Decimal(s, int(expr.AsDecimal(t).Precision), scaleOf(t))
			return column.DecimalValue(n), ok
		}
	case id == arrow.BINARY:
		return readBinary
	case id == arrow.DATE32:
		return reading(parse.Timestamp, func(m parse.Moment) column.Value {
			return column.IntValue(calendar.FloorDiv(m.Seconds, calendar.SecondsPerDay))
		})
	case id == arrow.TIMESTAMP:
		return func(s string) (column.Value, bool) { return readTimestamp(s, t, location) }
	case isTime(t):
		c := clockOf(t, nil)
		return reading(parse.Time, func(ns int64) column.Value { return column.IntValue(min((ns+c.tick()/2)/c.tick(), c.perDay-1)) })
	case id == arrow.DURATION:
		return func(s string) (column.Value, bool) {
			i, ok := parse.Interval(s)
			ticks, fits := clockOf(t, nil).length(i)
			return column.IntValue(ticks), ok && fits
		}
	case id == intervalType.ID():
		return reading(parse.Interval, column.IntervalValue)
	}
	return nil
}

func reading[T any](read func(string) (T, bool), wrap func(T) column.Value) func(string) (column.Value, bool) {
	return func(s string) (column.Value, bool) {
		v, ok := read(s)
		return wrap(v), ok
	}
}

// readBinary takes hexadecimal digits after \x, and otherwise the bytes of the text.
func readBinary(s string) (column.Value, bool) {
	digits, isHex := strings.CutPrefix(s, `\x`)
	if !isHex {
		return column.StringValue(s), true
	}
	bytes, err := hex.DecodeString(digits)
	return column.StringValue(string(bytes)), err == nil
}

// readTimestamp also takes a zone's name at the end. A type without a zone ignores the text's.
func readTimestamp(s string, t arrow.DataType, location *time.Location) (column.Value, bool) {
	m, ok := parse.Timestamp(s)
	if space := strings.LastIndexByte(s, ' '); !ok && space > 0 {
		var err error
		if m, ok = parse.Timestamp(s[:space]); ok {
			location, err = loadLocation(s[space+1:])
		}
		ok = ok && err == nil && !m.Zoned
	}
	if !isZoned(t) {
		m.Offset = 0
	} else if ok && !m.Zoned && location != time.UTC {
		offset, _, _ := calendar.ZoneOf(location).Offset(m.Seconds, calendar.Wall)
		m.Offset = int32(offset)
	}
	ticks, fits := m.Ticks(unitOf(t))
	return column.IntValue(ticks), ok && fits
}
