package builtin

import (
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
	"github.com/sortless/sortless/internal/decimal"
	"github.com/sortless/sortless/internal/parse"
)

const (
	dayFields  = "millennium century decade year isoyear quarter month week day doy dow isodow"
	timeFields = "hour minute second millisecond microsecond epoch"
)

func extractFunctions() []*expr.Function {
	lists := []string{"'timezone', timestamptz", "'epoch', durations", "'hour', durations", "'year', timestamps", "'second', timestamps", "'epoch', timestamps", "'minute', times"}
	for name := range strings.FieldsSeq(dayFields) {
		lists = append(lists, "'"+name+"', date", "'"+name+"', timestamptz")
	}
	for name := range strings.FieldsSeq(timeFields) {
		lists = append(lists, "'"+name+"', timestamp", "'"+name+"', timestamptz", "'"+name+"', time", "'"+name+"', interval")
	}
	lists = append(lists, "'epoch', date", "'year', interval", "'month', interval", "'day', interval")
	return immutable(
		&expr.Function{
			Name: "extract", Examples: examples(lists...), Bind: func(b expr.Binding) (expr.Overload, error) { return bindExtract(b, int64Type) },
			Doc: "A field of a date, time, timestamp or interval: " + strings.ReplaceAll(dayFields+" "+timeFields, " ", ", ") +
				" or timezone. Seconds, milliseconds and the epoch are floats.",
			Conditions: "Years and the epoch are increasing. Any other field is increasing within its cycle, so year, month, day follows from a date. " +
				"With a zone, the wall clock must not go back into an earlier value of the field.",
			Format: func(c *expr.Call) string {
				return "extract(" + strings.Trim(c.Arguments()[0].String(), "'") + " FROM " + c.Arguments()[1].String() + ")"
			},
		},
		&expr.Function{
			Name: "date_part", Doc: "As extract, but always a float.", Conditions: "As extract.", Examples: examples(lists...),
			Bind: func(b expr.Binding) (expr.Overload, error) { return bindExtract(b, float64Type) },
		},
	)
}

// constantText gives an argument that must be constant, such as a unit.
func constantText(b expr.Binding, argument int, what string) (string, error) {
	v, ok := constantAs(b, b.Arguments[argument], textType)
	if !ok || v.IsNull() {
		return "", invalid("the %s must be a quoted constant, not %s", what, b.Arguments[argument])
	}
	return v.Text(), nil
}

func bindExtract(b expr.Binding, result arrow.DataType) (expr.Overload, error) {
	if len(b.Arguments) != 2 || !expr.Converts(b.Arguments[0], textType) {
		return noOverload()
	}
	written, err := constantText(b, 0, "field")
	if err != nil {
		return expr.Overload{}, err
	}
	name, t := parse.Unit(written), b.Arguments[1].Type()
	if name == "" {
		name = strings.ToLower(written)
	}
	if name == "second" || name == "millisecond" || name == "epoch" {
		result = float64Type
	}
	if isUnknown(b.Arguments[1]) || t.ID() == arrow.DATE32 && name != "epoch" && isOneOf(name, timeFields) {
		t = timestampType
	}
	var o expr.Overload
	switch {
	case isDuration(t) && name != "epoch", t.ID() == intervalType.ID():
		t, o = intervalType, intervalField(name, result)
	case !isMoment(t) && !isTime(t) && !isDuration(t):
		return noOverload()
	case name == "epoch":
		o = epochField(unzonedClock(t)).overload(unzonedClock(t), 1)
	case strings.HasPrefix(name, "timezone") && isZoned(t):
		o = offsetField(name, clockOf(t, b.Semantics.Location()))
	case isOneOf(name, timeFields):
		c := clockOf(t, b.Semantics.Location())
		o = c.timeField(name, isTime(t)).overload(c, 1)
	case isOneOf(name, dayFields) && isMoment(t):
		c := clockOf(t, b.Semantics.Location())
		o = c.dayField(name).overload(c, 1)
	}
	if o.Kernel == nil {
		return o, invalid("type %s has no field %q; the fields are %s %s", expr.TypeName(t), written, dayFields, timeFields)
	}
	o.Arguments, o.Result = signature{textType, t}, result
	return o, nil
}

func isOneOf(word, words string) bool {
	return !strings.Contains(word, " ") && strings.Contains(" "+words+" ", " "+word+" ")
}

func epochField(c clock) field {
	if c.perDay == 1 {
		return field{steps: pipeline{times(calendar.SecondsPerDay)}, bucket: unitGrain}
	}
	return field{bucket: unitGrain, denominator: float64(c.perSecond)}
}

func (c clock) timeField(name string, timeOfDay bool) field {
	minute := 60 * c.perSecond
	seconds := field{steps: pipeline{modulo(minute)}, bucket: c.steps(1, 0), cycle: c.grain("minute"), high: minute - 1}
	switch name {
	case "hour":
		if timeOfDay {
			return field{steps: pipeline{over(60 * minute)}, bucket: c.grain(name)}
		}
		return field{steps: pipeline{over(60 * minute), modulo(24)}, bucket: c.grain(name), cycle: c.grain("day"), high: 23}
	case "minute":
		return field{steps: pipeline{over(minute), modulo(60)}, bucket: c.grain(name), cycle: c.grain("hour"), high: 59}
	case "second":
		seconds.denominator = float64(c.perSecond)
	case "millisecond":
		seconds.steps, seconds.high, seconds.denominator = append(seconds.steps, times(c.tick())), int64(time.Minute)-1, 1e6
	default:
		seconds.steps = append(seconds.steps, times(c.tick()), over(int64(time.Microsecond)))
		seconds.bucket, seconds.high = c.grain(name), 60e6-1
	}
	return seconds
}

func (c clock) dayField(name string) field {
	day, year := c.grain("day"), c.grain("year")
	switch name {
	case "quarter", "month":
		months := int64(parse.UnitLength(name).Months)
		steps := c.ofDay(func(days int64) int64 { return calendar.FloorMod(calendar.Month(days), 12)/months + 1 })
		return field{steps: steps, bucket: c.grain(name), cycle: year, low: 1, high: 12 / months}
	case "day":
		return field{steps: c.ofDay(dayOfMonth), bucket: day, cycle: c.grain("month"), low: 1, high: 31}
	case "doy":
		return field{steps: c.ofDay(dayOfYear), bucket: day, cycle: year, low: 1, high: 366}
	case "dow":
		const firstSunday = 3
		return field{steps: pipeline{over(c.perDay), plus(-firstSunday), modulo(7)}, bucket: day, cycle: c.steps(7*c.perDay, firstSunday*c.perDay), high: 6}
	case "isodow":
		return field{steps: c.ofDay(func(days int64) int64 { return calendar.Weekday(days) + 1 }), bucket: day, cycle: c.grain("week"), low: 1, high: 7}
	case "week":
		cycleOf := func(wall int64) int64 { return isoYearOf(calendar.FloorDiv(wall, c.perDay)) }
		return field{steps: c.ofDay(isoWeekOf), bucket: c.grain(name), cycleOf: cycleOf, low: 1, high: 53}
	case "isoyear":
		return field{steps: c.ofDay(func(days int64) int64 { return skipZero(isoYearOf(days)) }), bucket: c.grain("week"), coarse: true}
	case "decade":
		return field{steps: c.ofDay(func(days int64) int64 { return calendar.FloorDiv(yearOf(days), 10) }), bucket: c.grain(name)}
	}
	years := int64(parse.UnitLength(name).Months / 12)
	return field{steps: c.ofDay(func(days int64) int64 { return skipZero(calendar.FloorDiv(yearOf(days)-1, years) + 1) }), bucket: c.grain(name)}
}

// skipZero counts as history does: the year before 1 is -1.
func skipZero(n int64) int64 { return n - int64(bit(n <= 0)) }

func dayOfMonth(days int64) int64 {
	_, _, day := calendar.Civil(days)
	return int64(day)
}

func dayOfYear(days int64) int64 { return days - calendar.Days(yearOf(days), 1, 1) + 1 }

func isoYearOf(days int64) int64 {
	year, _ := calendar.ISOWeek(days)
	return year
}

func isoWeekOf(days int64) int64 {
	_, week := calendar.ISOWeek(days)
	return week
}

func offsetField(name string, c clock) expr.Overload {
	if !isOneOf(name, "timezone timezone_hour timezone_minute") {
		return expr.Overload{}
	}
	offset := memoized(func(second int64) (offset int64) {
		if c.zone != nil {
			offset, _, _ = c.zone.Offset(second, calendar.Instant)
		}
		switch name {
		case "timezone_hour":
			return offset / 3600
		case "timezone_minute":
			return offset / 60 % 60
		}
		return offset
	})
	return expr.Overload{Kernel: pipeline{over(c.perSecond), offset}.kernel(1, 1), Properties: expr.Always(safe())}
}

func intervalField(name string, result arrow.DataType) expr.Overload {
	var read func(interval) float64
	switch length := parse.UnitLength(name); name {
	case "millennium", "century", "decade", "year":
		read = func(i interval) float64 { return float64(i.Months / length.Months) }
	case "quarter":
		read = func(i interval) float64 { return float64(i.Months%12/3 + 1 - 2*int32(bit(i.Months < 0))) }
	case "month":
		read = func(i interval) float64 { return float64(i.Months % 12) }
	case "week", "day":
		read = func(i interval) float64 { return float64(i.Days / length.Days) }
	case "hour":
		read = func(i interval) float64 { return float64(i.Nanoseconds / length.Nanoseconds) }
	case "minute":
		read = func(i interval) float64 { return float64(i.Nanoseconds / length.Nanoseconds % 60) }
	case "second", "millisecond":
		read = func(i interval) float64 {
			return float64(i.Nanoseconds%int64(time.Minute)) / float64(length.Nanoseconds)
		}
	case "microsecond":
		read = func(i interval) float64 { return float64(i.Nanoseconds % int64(time.Minute) / length.Nanoseconds) }
	case "epoch":
		read = intervalSeconds
	default:
		return expr.Overload{}
	}
	o := expr.Overload{Kernel: expr.Map2(func(_ string, i interval) (float64, error) { return read(i), nil })}
	if result.ID() == arrow.INT64 {
		o.Kernel = expr.Map2(func(_ string, i interval) (int64, error) { return int64(read(i)), nil })
	}
	o.Properties = func(s expr.Site) expr.Properties {
		// A year counts 360 days in a comparison, and more here. A difference of timestamps has none.
		call, isCall := s.Call.Arguments()[1].(*expr.Call)
		p := expr.Properties{Nulls: expr.NullsPropagate, CannotFail: true}
		if name == "epoch" && isCall && call.Overload().Variant == differenceVariant {
			p = safe(expr.Unordered, expr.Increasing)
		}
		p.Result.NotNaN = true
		return p
	}
	return o
}

// intervalSeconds counts 365.25 days for a year and 30 for a month.
func intervalSeconds(i interval) float64 {
	days, nanoseconds := column.IntervalSpan(i)
	seconds := days*calendar.SecondsPerDay + int64(i.Months/12)*(calendar.SecondsPerDay*21/4)
	return decimal.Float(saturatedProduct(num(seconds), num(int64(time.Second))).Add(num(nanoseconds)), 9, 64)
}
