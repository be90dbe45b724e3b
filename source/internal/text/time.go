package text

import (
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/parse"
)

// spelling reads a date, and the time that may follow it.
type spelling func(string) (parse.Moment, bool)

func appendTimeReadings(readings []reading, order string) []reading {
	first := len(readings)
	add := func(read spelling, d doubt) {
		for i, r := range []reading{
			typed(arrow.FixedWidthTypes.Date32, func(s string) (int32, bool) {
				m, ok := read(s)
				return int32(m.Seconds / 86400), ok && !m.HasTime
			}),
			timestamps(read, arrow.Microsecond, ""), timestamps(read, arrow.Nanosecond, ""),
			timestamps(read, arrow.Microsecond, "UTC"), timestamps(read, arrow.Nanosecond, "UTC"),
		} {
			r.doubt, r.plain = d, first+i
			readings = append(readings, r)
		}
	}
	if order != "" {
		add(spelled(order, true), certain)
	} else {
		dayFirst, monthFirst := spelled("dmy", false), spelled("mdy", false)
		add(spelled("", false), certain)
		add(func(s string) (parse.Moment, bool) {
			_, either := monthFirst(s)
			m, ok := dayFirst(s)
			return m, ok && either
		}, dayOrMonth)
		add(dayFirst, certain)
		add(monthFirst, certain)
	}
	return append(readings, typed(arrow.FixedWidthTypes.Time64us, func(s string) (int64, bool) {
		nanoseconds, ok := parse.Time(s)
		return nanoseconds / 1000, ok && nanoseconds%1000 == 0
	}), typed(arrow.FixedWidthTypes.Time64ns, parse.Time))
}

func timestamps(read spelling, unit arrow.TimeUnit, zone string) reading {
	t := &arrow.TimestampType{Unit: unit, TimeZone: zone}
	exact := func(s string) (int64, bool) {
		m, ok := read(s)
		ticks, fits := m.Ticks(unit)
		return ticks, ok && fits && m.Zoned == (zone != "") && (unit == arrow.Nanosecond || m.Nanoseconds%1000 == 0)
	}
	if unit != arrow.Microsecond {
		return typed(t, exact)
	}
	return reading{typ: t, convert: func(out *column.Vector, g *grid, c *cells) int {
		return typed(t, (&minuteMemo{exact: exact}).read).convert(out, g, c)
	}}
}

// minuteMemo reads microseconds, and only the seconds of an ISO timestamp that is otherwise
// written as the one before, as most are in a log or a series.
type minuteMemo struct {
	exact        func(string) (int64, bool)
	minute, zone string
	start        int64
}

func (m *minuteMemo) read(s string) (int64, bool) {
	const prefix = len("2006-01-02 15:04:")
	if len(s) < prefix+2 || s[prefix]-'0' > 5 || s[prefix+1]-'0' > 9 {
		return m.exact(s)
	}
	elapsed, end := int64((s[prefix]-'0')*10+s[prefix+1]-'0')*1e6, prefix+2
	if end < len(s) && s[end] == '.' {
		for weight := int64(1e6); weight > 1 && end+1 < len(s) && s[end+1]-'0' <= 9; end++ {
			weight /= 10
			elapsed += weight * int64(s[end+1]-'0')
		}
		end++
	}
	if s[:prefix] == m.minute && s[end:] == m.zone {
		return m.start + elapsed, true
	}
	ticks, ok := m.exact(s)
	if ok && s[11:13] != "24" && s[13] == ':' && s[16] == ':' && s[4] == '-' && s[7] == '-' && (end == len(s) || s[end]-'0' > 9) {
		m.minute, m.zone, m.start = s[:prefix], s[end:], ticks-elapsed
	}
	return ticks, ok
}

// spelled reads dates that start with the year or name the month, and others in the given order.
// Unless the user stated the order, dots mean that the day is first, and a year has four digits.
func spelled(order string, stated bool) spelling {
	return func(s string) (parse.Moment, bool) {
		if m, ok := parse.Timestamp(s); ok {
			return m, true
		}
		day, separator, rest := datePart(s)
		month, again, rest := datePart(rest)
		year, _, _ := datePart(rest)
		clock := rest[len(year):]
		switch {
		case monthNumber(month) != "":
			month = monthNumber(month)
		case monthNumber(day) != "":
			day, month = month, monthNumber(day)
		case separator != again || len(separator) != 1 || !strings.Contains("/-.", separator):
			return parse.Moment{}, false
		case len(day) == 4:
			day, year = year, day
		case separator == "." && !stated:
		case order == "mdy":
			day, month = month, day
		case order == "" && strings.TrimLeft(day, "0") != strings.TrimLeft(month, "0"):
			return parse.Moment{}, false
		}
		switch {
		case len(year) == 4:
		case len(year) != 2 || !stated:
			return parse.Moment{}, false
		case year < "69":
			year = "20" + year
		default:
			year = "19" + year
		}
		return parse.Timestamp(year + "-" + month + "-" + day + strings.TrimPrefix(clock, ","))
	}
}

// datePart cuts a number or a word, and the punctuation after it, from the start of s.
func datePart(s string) (part, separator, rest string) {
	n := 0
	for n < len(s) && (s[n]-'0' <= 9 && s[0] <= '9' || s[n]|0x20-'a' < 26 && s[0] > '9') {
		n++
	}
	rest = strings.TrimLeft(s[n:], "/-., ")
	return s[:n], s[n : len(s)-len(rest)], rest
}

func monthNumber(word string) string {
	if len(word) < 3 || word[0] <= '9' {
		return ""
	}
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return strconv.Itoa(int(month))
		}
	}
	return ""
}

// looksTemporal reports whether s is a date in any spelling.
func looksTemporal(s string) bool {
	_, dayFirst := spelled("dmy", true)(s)
	_, monthFirst := spelled("mdy", true)(s)
	return dayFirst || monthFirst
}
