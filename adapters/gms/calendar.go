package gms

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// Times here are in microseconds.
const (
	second = int64(time.Second / time.Microsecond)
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	// longestShift keeps clear of the overflow of a time.Duration.
	longestShift = 200 * 365 * day
)

var (
	// zeroDate is 0000-00-00, which any temporal column may hold. It sorts before every real date.
	zeroDate      = types.ZeroTime.UnixMicro()
	yearOne       = time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	lastDatetime  = time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro() - 1
	lastTimestamp = (math.MaxInt32+1)*second - 1
)

// tick is the time between neighbouring values of a temporal type.
func tick(t arrow.DataType) int64 {
	d, _ := column.Tick(t)
	return d.Microseconds()
}

func isTimestamp(t arrow.DataType) bool {
	timestamp, ok := t.(*arrow.TimestampType)
	return ok && timestamp.TimeZone != ""
}

// between gives the values of a temporal type from one time to another.
func between(t arrow.DataType, first, last int64) expr.Domain {
	ticks := func(at int64) column.Value { return column.IntValue((at-zeroDate)/tick(t) + zeroDate/tick(t)) }
	return expr.Domain{Min: ticks(first), Max: ticks(last)}
}

// calendarOf gives the values that the engine allows in a temporal type.
func calendarOf(t arrow.DataType) expr.Domain {
	if isTimestamp(t) {
		return between(t, zeroDate, lastTimestamp)
	}
	return between(t, zeroDate, lastDatetime)
}

// timesOf bounds a call's first argument.
func timesOf(site expr.Site) (first, last int64) {
	t := site.Type(0)
	d := site.Domains[0].Intersect(calendarOf(t))
	if d.NoOrdinary {
		d = calendarOf(t)
	}
	return d.Min.Int() * tick(t), d.Max.Int() * tick(t)
}

// cell is a period of the calendar: so many months, or so much time. The zero value is none.
type cell struct{ months, time int64 }

func (c cell) grain(t arrow.DataType) expr.Grain {
	switch {
	case c.months > 0:
		return expr.Grain{Kind: expr.Months, Width: c.months, Day: day / tick(t)}
	case c.time >= tick(t):
		return expr.Grain{Kind: expr.Steps, Width: c.time / tick(t)}
	}
	return expr.Grain{}
}

// part declares a field that counts buckets within a cycle. Every field of the zero date is 0, so
// it acts as a first day of the year 0.
func part(name string, bucket, cycle cell, greatest int64) *expr.Function {
	return declare(name, isTemporal, func(site expr.Site) expr.Properties {
		p := expr.Properties{Nulls: expr.NullsPropagate, Result: expr.Domain{Min: column.IntValue(0), Max: column.IntValue(greatest)}}
		switch t := site.Type(0); {
		case cycle == cell{}:
			p.Monotonic, p.Bucket = []expr.Direction{expr.Increasing}, bucket.grain(t)
		case bucket.grain(t).Kind != expr.NoGrain:
			p.Bucket, p.Cycle = bucket.grain(t), cycle.grain(t)
		}
		return p
	})
}

var (
	yearOf    = part("year", cell{months: 12}, cell{}, 9999)
	quarterOf = part("quarter", cell{months: 3}, cell{months: 12}, 4)
	monthOf   = part("month", cell{months: 1}, cell{months: 12}, 12)
	dayOf     = part("day", cell{time: day}, cell{months: 1}, 31)
	hourOf    = part("hour", cell{time: hour}, cell{time: day}, 23)
	minuteOf  = part("minute", cell{time: minute}, cell{time: hour}, 59)
	secondOf  = part("second", cell{time: second}, cell{time: minute}, 59)

	dateOf   = declare("date", isTemporal, conversion)
	castTime = declare("convert", isTemporal, conversion)

	// Of a DATETIME, it depends on the session's zone, and falls to 0 after the year 3000.
	unixTime = declare("unix_timestamp", func(t arrow.DataType) bool { return isTimestamp(t) && tick(t) == second },
		expr.Always(expr.Properties{StrictlyOrderPreserving: true,
			Result: expr.Domain{Min: column.IntValue(0), Max: column.IntValue(math.MaxInt32)}}))

	dayNumber = lossy{declare("to_days", isTemporal, dayNumbers), declare("to_days", isTemporal, expr.Always(rising))}

	rising = expr.Properties{Monotonic: []expr.Direction{expr.Increasing}, Nulls: expr.NullsPropagate}
)

// lossy is a function that gives null for its earliest inputs, the zero date among them.
type lossy struct {
	// exact is understood only where no such input occurs.
	exact *expr.Function
	// asKey, if set, takes those nulls for the least value. That is where a sort puts them, so it
	// holds of a whole sort key, and not of an argument.
	asKey *expr.Function
}

func conversion(site expr.Site) expr.Properties {
	from, to := site.Type(0), site.Call.Type()
	p := expr.Strict()
	switch {
	case !isTemporal(to):
		return unless("it gives a date or a datetime")
	case to.ID() == arrow.DATE32 && from.ID() != arrow.DATE32:
		p = rising
		p.Bucket = cell{time: day}.grain(from)
	case tick(from) < second:
		return unless("it rounds no fraction of a second, which can pass the year 9999")
	}
	first, last := timesOf(site)
	p.Result = between(to, first, last)
	return p
}

func dayNumbers(site expr.Site) expr.Properties {
	if first, _ := timesOf(site); first < yearOne {
		return unless("its argument is after the year 0")
	}
	p := follows(expr.Increasing, site.Type(0).ID() == arrow.DATE32)
	p.Nulls, p.Result = expr.NullsPropagate, expr.Domain{Min: column.IntValue(0), Max: column.IntValue(366 * 10000)}
	return p
}

// shift is a way to add a number of units to a time.
type shift struct {
	unit cell
	// operator is t + INTERVAL, not DATE_ADD. It reads t back from its digits, so it drops fractions
	// of a second, and takes the zero date for 0001-11-30.
	operator bool
}

var shifts = func() map[shift]lossy {
	all := map[shift]lossy{}
	for name, unit := range map[string]cell{"add_seconds": {time: second}, "add_days": {time: day}, "add_months": {months: 1}} {
		for _, s := range []shift{{unit, false}, {unit, true}} {
			all[s] = lossy{declare(name, isTemporal, s.properties(false)), declare(name, isTemporal, s.properties(true))}
		}
	}
	return all
}()

func (s shift) properties(asKey bool) func(expr.Site) expr.Properties {
	return func(site expr.Site) expr.Properties {
		from := site.Type(0)
		shortest, longest := s.unit.time+s.unit.months*28*day, s.unit.time+s.unit.months*31*day
		amount, constant := site.Constant(1)
		n := amount.Int()
		if !constant || n > longestShift/longest || n < -longestShift/longest {
			return unless("its interval is a constant of under 200 years")
		}
		first, last := timesOf(site)
		earliest, latest := first+min(n*shortest, n*longest), last+max(n*shortest, n*longest)
		switch {
		case s.unit.months > 0 && from.ID() != arrow.DATE32:
			return unless("it adds months to a DATE: January 30 23:00 and January 31 01:00 would swap")
		case latest > lastDatetime:
			return unless("it cannot pass the year 9999, which gives null")
		case asKey && (!s.operator || first >= yearOne || isTimestamp(from)):
			return rising
		case min(first, earliest) < yearOne:
			return unless("its argument and its result are after the year 0")
		}
		p := follows(expr.Increasing, s.unit.months == 0 && (!s.operator || tick(from) >= second))
		p.Nulls, p.Result = expr.NullsPropagate, between(site.Call.Type(), earliest, latest)
		return p
	}
}
