package builtin

import (
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
)

// constructorFunctions make temporal values of their parts.
func constructorFunctions() []*expr.Function {
	const lexical = "Lex-preserving, and increasing in each argument."
	dateParts, timeParts := signature{int64Type, int64Type, int64Type}, signature{int64Type, int64Type, float64Type}
	allParts := append(dateParts[:3:3], timeParts...)
	makeTimestamp := func(r row) (column.Value, error) {
		days, err := dateOf(r.int(0), r.int(1), r.int(2))
		if err != nil {
			return column.Value{}, err
		}
		microseconds, err := timeOfParts(r, 3)
		ticks, ok := unzonedClock(timestampType).ticksIn(days, microseconds.Int()*1000)
		if err != nil {
			return microseconds, err
		}
		return checked(column.IntValue(ticks), ok, timestampType)
	}
	return immutable(
		&expr.Function{
			Name: "make_date", Doc: "The date of a year, month and day.", Conditions: "Lex-preserving, one-to-one, and increasing in each argument.",
			Examples: examples("integer, integer, integer", "integer, 1, 1", "2024, integer, 1"),
			Bind:     firstFit(expr.Overload{Arguments: dateParts, Result: dateType, Kernel: makeDates, Properties: ofParts(true)}),
		},
		&expr.Function{
			Name: "make_time", Doc: "The time of an hour, minute and second.", Conditions: lexical, Examples: examples("integer, integer, float8", "integer, 30, 0"),
			Bind: firstFit(expr.Overload{Arguments: timeParts, Result: timeType, Properties: ofParts(false), Kernel: eachValue(func(r row) (column.Value, error) {
				v, err := timeOfParts(r, 0)
				if err != nil {
					return v, err
				}
				return checked(v, v.Int() < nanosecondsPerDay/1000, timeType)
			})}),
		},
		&expr.Function{
			Name: "make_timestamp", Doc: "The timestamp of a year, month, day, hour, minute and second.", Conditions: lexical,
			Examples: examples("integer, integer, integer, integer, integer, float8", "2024, 2, integer, integer, 0, 0"),
			Bind:     firstFit(expr.Overload{Arguments: allParts, Result: timestampType, Kernel: eachValue(makeTimestamp), Properties: ofParts(false)}),
		},
		&expr.Function{
			Name: "make_interval", Doc: "The interval of years, months, weeks, days, hours, minutes and seconds; the last ones may be left out.",
			Conditions: "Increasing in each argument.", Examples: examples("integer", "0, 0, 0, integer", "0, integer, 0, 1, integer, 0, float8"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				types := append(repeated(int32Type, 6), float64Type)[:min(len(b.Arguments), 7)]
				return firstFit(expr.Overload{
					Arguments: types, Result: intervalType, Kernel: eachValue(intervalOfParts),
					Properties: func(s expr.Site) expr.Properties {
						return overflowing(s, false, plain(repeated(expr.Increasing, len(types))...))
					},
				})(b)
			},
		},
		&expr.Function{
			Name: "from_unixtime", Doc: "The timestamp, without a zone, that is some seconds after 1970 began.",
			Conditions: "Strict on integers, and increasing on other numbers.", Examples: examples("bigint", "integer", "float8"),
			Bind: firstFit(
				expr.Overload{Arguments: signature{int64Type}, Result: &arrow.TimestampType{Unit: arrow.Second}, Kernel: identity, Properties: unchanged},
				fromSeconds(timestampType)),
		},
		&expr.Function{
			Name: "age", Doc: "The difference of two timestamps in years, months, days and time.", Examples: examples("timestamp, timestamp", "date, date", "timestamptz, timestamptz"),
			Bind: func(b expr.Binding) (expr.Overload, error) {
				age := func(t arrow.DataType) expr.Overload {
					return expr.Overload{
						Arguments: signature{t, t}, Result: intervalType, Kernel: expr.Map2(clockOf(t, b.Semantics.Location()).age), Properties: expr.Always(plain()),
					}
				}
				return firstFit(age(timestampType), age(timestamptzType), age(&arrow.TimestampType{Unit: arrow.Nanosecond}), age(arrow.FixedWidthTypes.Timestamp_ns))(b)
			},
		},
	)
}

func ofParts(injective bool) declaration {
	return func(s expr.Site) expr.Properties {
		p := plain(repeated(expr.Increasing, len(s.Domains))...)
		p.PreservesLexOrdering, p.Injective = true, injective
		return overflowing(s, false, p)
	}
}

func makeDates(out *column.Vector, arguments []*column.Vector, n int) error {
	years, months, days := column.Values[int64](arguments[0]), column.Values[int64](arguments[1]), column.Values[int64](arguments[2])
	results := column.Extend[int32](out, n)
	out.PropagateNulls(arguments...)
	for i, nulls := 0, out.Nulls(); i < n; i++ {
		if nulls == nil || !nulls[i] {
			date, err := dateOf(years[i], months[i], days[i])
			if results[i] = int32(date); err != nil {
				return failure(i, err)
			}
		}
	}
	return nil
}

func dateOf(written, month, day int64) (int64, error) {
	const lastYear = 5_000_000
	year := written + int64(bit(written < 0))
	if written == 0 || magnitude(year) > lastYear || month < 1 || month > 12 || day < 1 || day > int64(calendar.DaysIn(year, int(month))) {
		return 0, invalid("there is no date %d-%02d-%02d", written, month, day)
	}
	return calendar.Days(year, int(month), int(day)), nil
}

func timeOfParts(r row, first int) (column.Value, error) {
	hour, minute, second := r.int(first), r.int(first+1), r.float(first+2)
	if hour < 0 || hour > 23 || minute < 0 || minute > 59 || !(second >= 0 && second <= 60) {
		return column.Value{}, invalid("there is no time %d:%02d:%02g", hour, minute, second)
	}
	return column.IntValue((hour*60+minute)*60e6 + int64(math.RoundToEven(second*1e6))), nil
}

func intervalOfParts(r row) (column.Value, error) {
	var parts [6]int64
	var seconds float64
	for i := range r.arguments {
		if i < len(parts) {
			parts[i] = r.value(i).Int()
		} else {
			seconds = r.float(i)
		}
	}
	microseconds, ok := addTicks((parts[4]*60+parts[5])*60e6, int64(math.RoundToEven(seconds*1e6)))
	ok = ok && math.Abs(seconds) < 1e10 && magnitude(microseconds) < math.MaxInt64/1000
	i, err := newInterval(parts[0]*12+parts[1], parts[2]*7+parts[3], microseconds*1000, ok)
	return column.IntervalValue(i), err
}

// fromSeconds makes microseconds of a float.
func fromSeconds(t arrow.DataType) expr.Overload {
	const limit = 9e12
	return expr.Overload{
		Arguments: signature{float64Type}, Result: t,
		Kernel: expr.Map(func(seconds float64) (int64, error) {
			whole, fraction := math.Modf(seconds)
			return checked(int64(whole)*1e6+int64(math.RoundToEven(fraction*1e6)), math.Abs(seconds) < limit, t)
		}),
		Properties: func(s expr.Site) expr.Properties {
			x := realsOf(s, 0)
			return overflowing(s, !x.nan && x.size() < limit, plain(expr.Increasing))
		},
	}
}

// age subtracts field by field, and borrows days from the month of the earlier timestamp.
func (c clock) age(a, b int64) (interval, error) {
	sign := int64(1)
	if a < b {
		a, b, sign = b, a, -1
	}
	a, aOK := pipeline{c.toWall()}.at(a)
	b, bOK := pipeline{c.toWall()}.at(b)
	aDay, bDay := calendar.FloorDiv(a, c.perDay), calendar.FloorDiv(b, c.perDay)
	months, days := calendar.Month(aDay)-calendar.Month(bDay), dayOfMonth(aDay)-dayOfMonth(bDay)
	ticks := calendar.FloorMod(a, c.perDay) - calendar.FloorMod(b, c.perDay)
	if ticks < 0 {
		ticks, days = ticks+c.perDay, days-1
	}
	if days < 0 {
		year, month, _ := calendar.Civil(bDay)
		days, months = days+int64(calendar.DaysIn(year, month)), months-1
	}
	return newInterval(sign*months, sign*days, sign*ticks*c.tick(), aOK && bOK)
}

// constantOverload has no arguments.
func constantOverload(t arrow.DataType, v column.Value) expr.Overload {
	p := safe()
	p.Result = expr.DomainOfValue(v)
	return expr.Overload{Result: t, Properties: expr.Always(p), Kernel: func(out *column.Vector, _ []*column.Vector, n int) error {
		out.Fill(v, n)
		return nil
	}}
}

func presentFunctions() []*expr.Function {
	present := func(name, doc string, t arrow.DataType) *expr.Function {
		return &expr.Function{Name: name, Doc: doc, Volatility: expr.Stable, Examples: examples(""), Bind: func(b expr.Binding) (expr.Overload, error) {
			if b.Now.IsZero() {
				b.Now = time.Now()
			}
			v, _ := constantAs(b, expr.NewLiteral(timestamptzType, column.IntValue(b.Now.UnixMicro())), t)
			o := constantOverload(t, v)
			o.Variant = strconv.FormatInt(v.Int(), 10)
			return firstFit(o)(b)
		}}
	}
	now := present("now", "The instant at which the query started.", timestamptzType)
	return []*expr.Function{
		now, alias("current_timestamp", now), alias("transaction_timestamp", now), alias("statement_timestamp", now),
		present("current_date", "The session's date when the query started.", dateType),
		present("localtimestamp", "The session's wall clock when the query started.", timestampType),
		present("localtime", "The session's time of day when the query started.", timeType),
	}
}
