package parse

import (
	"math"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/internal/decimal"
)

// Unit gives the name, in the singular, of a unit of time from nanosecond to millennium, in any of
// PostgreSQL's spellings, or "".
func Unit(s string) string {
	switch s = strings.ToLower(s); s {
	case "nanosecond", "nanoseconds", "ns":
		return "nanosecond"
	case "microsecond", "microseconds", "us", "usec", "usecs":
		return "microsecond"
	case "millisecond", "milliseconds", "ms", "msec", "msecs":
		return "millisecond"
	case "second", "seconds", "s", "sec", "secs":
		return "second"
	case "minute", "minutes", "m", "min", "mins":
		return "minute"
	case "hour", "hours", "h", "hr", "hrs":
		return "hour"
	case "day", "days", "d":
		return "day"
	case "week", "weeks", "w":
		return "week"
	case "month", "months", "mon", "mons":
		return "month"
	case "quarter", "quarters", "qtr":
		return "quarter"
	case "year", "years", "y", "yr", "yrs":
		return "year"
	case "decade", "decades", "dec", "decs":
		return "decade"
	case "century", "centuries", "c", "cent":
		return "century"
	case "millennium", "millennia", "millenniums", "mil", "mils":
		return "millennium"
	}
	return ""
}

// UnitLength gives the length of a [Unit]; one of its three parts is set.
func UnitLength(unit string) (length arrow.MonthDayNanoInterval) {
	switch unit {
	case "nanosecond":
		length.Nanoseconds = 1
	case "microsecond":
		length.Nanoseconds = int64(time.Microsecond)
	case "millisecond":
		length.Nanoseconds = int64(time.Millisecond)
	case "second":
		length.Nanoseconds = int64(time.Second)
	case "minute":
		length.Nanoseconds = int64(time.Minute)
	case "hour":
		length.Nanoseconds = int64(time.Hour)
	case "day":
		length.Days = 1
	case "week":
		length.Days = 7
	case "month":
		length.Months = 1
	case "quarter":
		length.Months = 3
	case "year":
		length.Months = 12
	case "decade":
		length.Months = 120
	case "century":
		length.Months = 1200
	case "millennium":
		length.Months = 12000
	}
	return length
}

// Interval reads amounts with units and a clock, as in "1 year -2.5 days 04:05:06 ago", or ISO
// 8601's "P1Y2DT3H". An amount without a unit is days before a clock, and seconds at the end.
func Interval(s string) (arrow.MonthDayNanoInterval, bool) {
	s = strings.ToLower(strings.TrimPrefix(trim(s), "@"))
	s, ago := strings.CutSuffix(s, " ago")
	var sum intervalSum
	read := sum.words
	if strings.HasPrefix(s, "p") {
		read = sum.iso
	}
	ok := read(trim(s))
	if ago {
		sum.months, sum.days, sum.nanoseconds = sum.months.Negate(), sum.days.Negate(), sum.nanoseconds.Negate()
	}
	months, monthsOK := decimal.Int64(sum.months)
	days, daysOK := decimal.Int64(sum.days)
	nanoseconds, nanosecondsOK := decimal.Int64(sum.nanoseconds)
	return arrow.MonthDayNanoInterval{Months: int32(months), Days: int32(days), Nanoseconds: nanoseconds},
		ok && monthsOK && daysOK && nanosecondsOK && min(months, days) >= math.MinInt32 && max(months, days) <= math.MaxInt32
}

type intervalSum struct{ months, days, nanoseconds decimal128.Num }

// add reads an amount to nine places. Parts of a month or day spill into the next smaller part.
func (sum *intervalSum) add(amount, unit string) bool {
	const places = 9
	rest, ok := Decimal(amount, 24, places)
	carry := func(part *decimal128.Num, factor int64, mode decimal.Rounding) {
		rest = rest.Mul(decimal128.FromI64(factor))
		whole, _ := decimal.Shift(rest, -places, mode)
		*part, rest = part.Add(whole), rest.Sub(whole.Mul(decimal.Pow10(places)))
	}
	switch length := UnitLength(unit); {
	case length.Months > 1:
		carry(&sum.months, int64(length.Months), decimal.HalfAway)
	case length.Months == 1:
		carry(&sum.months, 1, decimal.TowardZero)
		length.Days = 30
		fallthrough
	case length.Days > 0:
		carry(&sum.days, int64(length.Days), decimal.TowardZero)
		length.Nanoseconds = int64(24 * time.Hour)
		fallthrough
	case length.Nanoseconds > 0:
		carry(&sum.nanoseconds, length.Nanoseconds, decimal.HalfAway)
	default:
		return false
	}
	return ok
}

func (sum *intervalSum) words(s string) bool {
	for {
		var amount, word string
		amount, s = span(s, "+-.:0123456789")
		word, s = span(trim(s), "abcdefghijklmnopqrstuvwxyz")
		s = trim(strings.TrimPrefix(s, ","))
		next, _ := span(s, "+-0123456789")
		var ok bool
		switch {
		case word != "":
			ok = sum.add(amount, Unit(word))
		case strings.Contains(amount, ":"):
			ok = sum.clock(amount)
		case s == "":
			ok = sum.add(amount, "second")
		case strings.HasPrefix(s[len(next):], ":"):
			ok = sum.add(amount, "day")
		}
		if !ok || s == "" {
			return ok
		}
	}
}

func (sum *intervalSum) clock(s string) bool {
	digits, _ := sign(s)
	parts := strings.Split(digits, ":")
	units := []string{"hour", "minute", "second"}
	if len(parts) == 2 && strings.Contains(parts[1], ".") {
		units = units[1:]
	}
	for i, part := range parts {
		size, _ := Float(part)
		if i >= len(units) || i > 0 && size >= 60 || strings.ContainsAny(part, "+-") || !sum.add(s[:len(s)-len(digits)]+part, units[i]) {
			return false
		}
	}
	return true
}

func (sum *intervalSum) iso(s string) bool {
	days, clock, _ := strings.Cut(s[1:], "t")
	for i, part := range [...]string{days, clock} {
		for part != "" {
			amount, rest := span(part, "+-.0123456789")
			if rest == "" {
				return false
			}
			unit := Unit(rest[:1])
			if i == 0 && unit == "minute" {
				unit = "month"
			}
			if !sum.add(amount, unit) {
				return false
			}
			part = rest[1:]
		}
	}
	return days != "" || clock != ""
}

func span(s, characters string) (head, rest string) {
	rest = strings.TrimLeft(s, characters)
	return s[:len(s)-len(rest)], rest
}
