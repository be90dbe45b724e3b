package builtin

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
)

// patterns are the parts of a picture; none comes after one that it starts with.
const patterns = "YYYY IYYY YY MONTH MON MM MI MS US DAY DY DDD DD D ID IW Q HH24 HH12 HH SS AM PM"

// piece is a pattern of a picture or, if that is empty, plain text.
type piece struct {
	pattern, written string
	unpadded         bool
}

// picture is a format of to_char, to_date and to_timestamp.
type picture []piece

func pictureFunctions() []*expr.Function {
	return immutable(
		&expr.Function{
			Name: "to_char", Doc: "Writes a date or timestamp by a constant picture of " + strings.ReplaceAll(patterns, " ", ", ") + ", FM and quoted text.",
			Conditions: "Increasing if the picture has padded numbers from the year down, as YYYY-MM-DD does, and the years have four digits.",
			Bind:       bindToChar, Examples: examples("timestamps, 'YYYY-MM'", "date, 'YYYY-MM-DD'", "timestamptz, 'YYYYMMDD HH24:MI'", "timestamp, 'FMDD Mon YY'"),
		},
		&expr.Function{
			Name: "to_date", Doc: "Reads a date by a picture as in to_char.", Examples: examples("text, 'DD/MM/YYYY'"),
			Bind: func(b expr.Binding) (expr.Overload, error) { return bindPictureReader(b, dateType) },
		},
		&expr.Function{
			Name: "to_timestamp", Doc: "The instant some seconds after 1970 began, or the one read from text by a picture as in to_char.",
			Conditions: "Increasing in the seconds, and strict on integers.", Examples: examples("float8", "bigint", "text, 'YYYY-MM-DD HH24:MI'"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				if len(b.Arguments) == 2 {
					return bindPictureReader(b, timestamptzType)
				}
				if b.Fits(int64Type) && !isUnknown(b.Arguments[0]) {
					o := changeOfClock(0, unzonedClock(arrow.FixedWidthTypes.Timestamp_s), unzonedClock(timestampType))
					o.Arguments, o.Result = signature{int64Type}, timestamptzType
					return o, nil
				}
				return firstFit(fromSeconds(timestamptzType))(b)
			},
		},
	)
}

func constantPicture(b expr.Binding) (p picture, err error) {
	text, err := constantText(b, 1, "picture")
	known := strings.Fields(patterns)
	hasPrefix := func(prefix string) bool {
		return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
	}
	for text != "" {
		var next piece
		if next.unpadded = hasPrefix("FM") && len(text) > 2; next.unpadded {
			text = text[2:]
		}
		switch i, letter := slices.IndexFunc(known, hasPrefix), text[0]|0x20; {
		case i >= 0:
			next.pattern, next.written, text = known[i], text[:len(known[i])], text[len(known[i]):]
		case text[0] == '"':
			next.written, text, _ = strings.Cut(text[1:], `"`)
		case letter >= 'a' && letter <= 'z' && (letter != 't' && letter != 'z' || hasPrefix("TZ")):
			return nil, invalid("the picture has no known pattern at %q; put plain letters in double quotes", text)
		default:
			next.written, text = text[:1], text[1:]
		}
		p = append(p, next)
	}
	return p, err
}

func bindToChar(b expr.Binding) (expr.Overload, error) {
	if len(b.Arguments) != 2 || !expr.Converts(b.Arguments[1], textType) {
		return noOverload()
	}
	t, ok := asTimestamp(b.Arguments[0], arrow.Second)
	if !ok {
		return noOverload()
	}
	p, err := constantPicture(b)
	c := clockOf(t, b.Semantics.Location())
	return expr.Overload{
		Arguments: signature{t, textType}, Result: textType,
		Kernel: eachText(func(buffer []byte, r row) ([]byte, error) {
			wall := r.int(0)
			if c.zone != nil {
				var ok bool
				if wall, ok = (pipeline{c.toWall()}).at(wall); !ok {
					return nil, outOfRange(t)
				}
			}
			return p.write(buffer, calendar.FloorDiv(wall, c.perDay), time.Duration(calendar.FloorMod(wall, c.perDay)*c.tick())), nil
		}),
		Properties: func(s expr.Site) expr.Properties {
			x, properties := spanOf(s, 0), plain()
			properties.CannotFail = c.zone == nil || x.add(between(-c.margin(), c.margin())).within(spanOfType(t))
			if unit := p.finestOrderedUnit(); unit != "" && s.Semantics().Collation == "" {
				if properties.Hint = "its years have four digits, and " + steadyZoneHint; c.hasFourDigitYears(x) && c.staysInCell(x, c.grain(unit)) {
					properties.Monotonic, properties.Bucket, properties.Hint = []expr.Direction{expr.Increasing}, c.grain(unit), ""
				}
			}
			return properties
		},
	}, err
}

// finestOrderedUnit gives "" unless the picture sorts as time does.
func (p picture) finestOrderedUnit() (unit string) {
	for _, piece := range p {
		switch step := unit + " " + piece.pattern; {
		case piece.pattern == "":
		case piece.unpadded:
			return ""
		default:
			unit = map[string]string{
				" YYYY": "year", "year Q": "quarter", "year MM": "month", "year DDD": "day", "month DD": "day", "day HH24": "hour",
				"hour MI": "minute", "minute SS": "second", "second MS": "millisecond", "second US": "microsecond",
			}[step]
			if unit == "" {
				return ""
			}
		}
	}
	return unit
}

// digits is the width of a pattern for a number, or 0.
func (p piece) digits() int {
	switch p.pattern {
	case "", "MONTH", "MON", "DAY", "DY", "AM", "PM":
		return 0
	case "D", "ID", "Q":
		return 1
	case "DDD", "MS":
		return 3
	case "YYYY", "IYYY":
		return 4
	case "US":
		return 6
	}
	return 2
}

func (p picture) write(out []byte, days int64, clock time.Duration) []byte {
	for _, piece := range p {
		if piece.digits() == 0 {
			out = append(out, piece.word(days, clock)...)
			continue
		}
		var buffer [20]byte
		digits := strconv.AppendInt(buffer[:0], piece.number(days, clock), 10)
		if !piece.unpadded {
			out = append(out, "000000"[:max(piece.digits()-len(digits), 0)]...)
		}
		out = append(out, digits...)
	}
	return out
}

func (p piece) number(days int64, clock time.Duration) int64 {
	year, month, day := calendar.Civil(days)
	switch p.pattern {
	case "YYYY":
		return int64(magnitude(skipZero(year)))
	case "YY":
		return int64(magnitude(skipZero(year)) % 100)
	case "IYYY":
		return int64(magnitude(skipZero(isoYearOf(days))))
	case "Q":
		return int64(month+2) / 3
	case "MM":
		return int64(month)
	case "IW":
		return isoWeekOf(days)
	case "DDD":
		return dayOfYear(days)
	case "DD":
		return int64(day)
	case "D":
		return calendar.Weekday(days+1) + 1
	case "ID":
		return calendar.Weekday(days) + 1
	case "HH24":
		return int64(clock / time.Hour)
	case "MI":
		return int64(clock / time.Minute % 60)
	case "SS":
		return int64(clock / time.Second % 60)
	case "MS":
		return (clock % time.Second).Milliseconds()
	case "US":
		return (clock % time.Second).Microseconds()
	}
	return int64(clock/time.Hour+11)%12 + 1
}

// word takes its letter case from how the pattern was written.
func (p piece) word(days int64, clock time.Duration) (word string) {
	switch p.pattern {
	case "":
		return p.written
	case "AM", "PM":
		word = [...]string{"AM", "PM"}[clock/(12*time.Hour)]
	case "MONTH", "MON":
		word = time.Month(calendar.FloorMod(calendar.Month(days), 12) + 1).String()
	default:
		word = time.Weekday(calendar.Weekday(days + 1)).String()
	}
	if p.pattern == "MON" || p.pattern == "DY" {
		word = word[:3]
	} else if len(word) > 2 && !p.unpadded {
		word += "         "[len(word):]
	}
	switch {
	case p.written == p.pattern:
		return strings.ToUpper(word)
	case p.written[0] >= 'a':
		return strings.ToLower(word)
	}
	return word
}

func bindPictureReader(b expr.Binding, t arrow.DataType) (expr.Overload, error) {
	if !b.Fits(textType, textType) {
		return noOverload()
	}
	p, err := constantPicture(b)
	for _, piece := range p {
		if isOneOf(piece.pattern, "IYYY IW ID DDD") {
			err = invalid("the pattern %s can be written but not read", piece.pattern)
		}
	}
	steps := pipeline{clockOf(t, b.Semantics.Location()).toInstant()}
	if t.ID() == arrow.DATE32 {
		steps = pipeline{over(unzonedClock(timestampType).perDay)}
	}
	return expr.Overload{
		Arguments: signature{textType, textType}, Result: t, Properties: textual(plain()),
		Kernel: eachValue(func(r row) (column.Value, error) {
			wall, ok := p.read(r.text(0))
			if !ok {
				return column.Value{}, invalid("%.80q is not a %s that matches %q", r.text(0), expr.TypeName(t), r.text(1))
			}
			result, ok := steps.at(wall)
			return checked(column.IntValue(result), ok, t)
		}),
	}, err
}

// read gives microseconds on the wall clock. Any separator matches any other.
func (p picture) read(text string) (wall int64, ok bool) {
	year, month, day := int64(1), int64(1), int64(1)
	var clock time.Duration
	ok = true
	for _, piece := range p {
		if text = strings.TrimLeft(text, " "); text == "" {
			break
		}
		var n int64
		if piece.digits() == 0 {
			n, text, ok = piece.readWord(text)
		} else {
			n, text, ok = piece.readNumber(text)
		}
		var unit, limit time.Duration
		switch piece.pattern {
		case "YYYY":
			year = n
		case "YY":
			year = 1970 + (n+30)%100
		case "MM", "MON", "MONTH":
			month = n
		case "DD":
			day = n
		case "HH24":
			unit, limit = time.Hour, 24
		case "HH", "HH12":
			unit, limit, n, ok = time.Hour, 12, n%12, ok && n >= 1 && n <= 12
		case "AM", "PM":
			unit, limit = 12*time.Hour, 2
		case "MI":
			unit, limit = time.Minute, 60
		case "SS":
			unit, limit = time.Second, 60
		case "MS":
			unit, limit = time.Millisecond, 1e3
		case "US":
			unit, limit = time.Microsecond, 1e6
		}
		if clock += time.Duration(n) * unit; !ok || unit != 0 && n >= int64(limit) {
			return 0, false
		}
	}
	days, err := dateOf(year, month, day)
	return days*(nanosecondsPerDay/1000) + clock.Microseconds(), err == nil && clock < 24*time.Hour
}

func (p piece) readNumber(text string) (n int64, rest string, ok bool) {
	size := min(len(text)-len(strings.TrimLeft(text, "0123456789")), p.digits())
	n, err := strconv.ParseInt(text[:size], 10, 64)
	for i := size; (p.pattern == "MS" || p.pattern == "US") && i < p.digits(); i++ {
		n *= 10
	}
	return n, text[size:], err == nil
}

// readWord gives a month's number, or 1 for PM.
func (p piece) readWord(text string) (n int64, rest string, ok bool) {
	if p.pattern == "" {
		for range len(p.written) {
			if text != "" && p.written != " " && text[0]-'0' > 9 {
				text = text[1:]
			}
		}
		return 0, text, true
	}
	p.unpadded = true
	for n := range int64(13) {
		// The first days of thirteen months in a row cover every month and every weekday.
		word := p.word(calendar.MonthStart(n+11), time.Duration(n%2)*12*time.Hour)
		if len(text) >= len(word) && strings.EqualFold(text[:len(word)], word) && (n > 0 || p.pattern[0] != 'M') {
			return n, text[len(word):], true
		}
	}
	return 0, text, false
}
