package parse

import (
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/internal/calendar"
)

// Moment is a timestamp as it was written.
type Moment struct {
	// Seconds and Nanoseconds are the wall clock, counted from 1970.
	Seconds     int64
	Nanoseconds int32
	// Offset is the number of seconds east of UTC, if Zoned.
	Offset int32
	Zoned  bool
	// HasTime is false for a date alone.
	HasTime bool
}

// Ticks gives the moment in a unit, rounded, less its Offset: UTC if it is Zoned, and else the wall
// clock. It reports false if that does not fit.
func (m Moment) Ticks(unit arrow.TimeUnit) (int64, bool) {
	size := int64(unit.Multiplier())
	perSecond, seconds := int64(time.Second)/size, m.Seconds-int64(m.Offset)
	high, low := bits.Mul64(uint64(seconds), uint64(perSecond))
	low, carry := bits.Add64(low, uint64((int64(m.Nanoseconds)+size/2)/size), 0)
	return int64(low), int64(high+carry)-seconds>>63&perSecond == int64(low)>>63
}

// Date reads year-month-day, with dashes or slashes and a year of four digits or more, as days
// since 1970.
func Date(s string) (int32, bool) {
	days, rest, ok := date(trim(s))
	return int32(days), ok && rest == ""
}

// Time reads hours:minutes[:seconds[.fraction]][ AM| PM] as nanoseconds since midnight.
func Time(s string) (int64, bool) {
	seconds, nanoseconds, rest, ok := clock(trim(s))
	return seconds*int64(time.Second) + int64(nanoseconds), ok && rest == "" && seconds < calendar.SecondsPerDay
}

// Timestamp reads a [Date], then perhaps a space or T and a [Time], then perhaps Z, UTC, GMT or an
// offset such as -08, +0530 or +05:30.
func Timestamp(s string) (m Moment, ok bool) {
	days, s, ok := date(trim(s))
	if m.Seconds = days * calendar.SecondsPerDay; !ok || s == "" {
		return m, ok
	}
	if s[0] != ' ' && s[0]|0x20 != 't' {
		return m, false
	}
	seconds, nanoseconds, s, ok := clock(trim(s[1:]))
	m.Seconds, m.Nanoseconds, m.HasTime = m.Seconds+seconds, nanoseconds, true
	if !ok || s == "" {
		return m, ok
	}
	m.Zoned = true
	m.Offset, ok = Offset(s)
	return m, ok
}

// Offset reads Z, UTC, GMT or a signed hours[[:]minutes[:seconds]] as seconds east of UTC.
func Offset(s string) (int32, bool) {
	s = trim(s)
	if strings.EqualFold(s, "z") || strings.EqualFold(s, "utc") || strings.EqualFold(s, "gmt") {
		return 0, true
	}
	rest, negative := sign(s)
	hours, after, ok := field(rest, 1, 2)
	ok = ok && len(rest) < len(s) && hours < 24
	total := hours * 3600
	for weight := 60; ok && after != "" && weight > 0; weight /= 60 {
		var n int
		n, after, ok = field(strings.TrimPrefix(after, ":"), 2, 2)
		total, ok = total+n*weight, ok && n < 60
	}
	if negative {
		total = -total
	}
	return int32(total), ok && after == ""
}

func field(s string, least, most int) (n int, rest string, ok bool) {
	i := 0
	for ; i < len(s) && i < most && s[i]-'0' <= 9; i++ {
		n = n*10 + int(s[i]-'0')
	}
	return n, s[i:], i >= least
}

func date(s string) (days int64, rest string, ok bool) {
	year, s, ok := field(s, 4, 7)
	if !ok || s == "" || s[0] != '-' && s[0] != '/' {
		return 0, "", false
	}
	separator := s[0]
	month, s, ok := field(s[1:], 1, 2)
	if !ok || s == "" || s[0] != separator || month < 1 || month > 12 {
		return 0, "", false
	}
	day, s, ok := field(s[1:], 1, 2)
	days = calendar.Days(int64(year), month, day)
	return days, s, ok && day >= 1 && day <= calendar.DaysIn(int64(year), month) && days <= math.MaxInt32
}

func clock(s string) (seconds int64, nanoseconds int32, rest string, ok bool) {
	hour, s, ok := field(s, 1, 2)
	if !ok || s == "" || s[0] != ':' {
		return 0, 0, "", false
	}
	second := 0
	minute, s, ok := field(s[1:], 2, 2)
	if ok && s != "" && s[0] == ':' {
		if second, s, ok = field(s[1:], 2, 2); s != "" && s[0] == '.' {
			var digits string
			digits, s = leadingDigits(s[1:])
			nanoseconds = billionths(digits)
		}
	}
	if half := trim(s); len(half) >= 2 && half[1]|0x20 == 'm' && (half[0]|0x20 == 'a' || half[0]|0x20 == 'p') {
		ok, hour, s = ok && hour >= 1 && hour <= 12, hour%12, half[2:]
		if half[0]|0x20 == 'p' {
			hour += 12
		}
	}
	ok = ok && minute < 60 && second <= 60 && (hour < 24 || hour == 24 && minute+second == 0 && nanoseconds == 0)
	return int64(hour*3600 + minute*60 + second), nanoseconds, s, ok
}

func billionths(digits string) int32 {
	n, _, _ := field(digits, 0, 9)
	for i := len(digits); i < 9; i++ {
		n *= 10
	}
	return int32(n)
}
