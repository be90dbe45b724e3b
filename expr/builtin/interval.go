package builtin

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
	"github.com/sortless/sortless/internal/decimal"
)

type interval = arrow.MonthDayNanoInterval

func newInterval(months, days, nanoseconds int64, ok bool) (interval, error) {
	ok = ok && min(months, days) >= math.MinInt32 && max(months, days) <= math.MaxInt32
	return checked(interval{Months: int32(months), Days: int32(days), Nanoseconds: nanoseconds}, ok, intervalType)
}

// ticksIn gives the length of whole days and some nanoseconds, rounded to the clock's unit.
func (c clock) ticksIn(days, nanoseconds int64) (int64, bool) {
	rest := calendar.FloorDiv(nanoseconds, c.tick()) + int64(bit(2*calendar.FloorMod(nanoseconds, c.tick()) >= c.tick()))
	return decimal.Int64(saturatedProduct(num(days), num(c.perDay)).Add(num(rest)))
}

// length counts 30 days for a month.
func (c clock) length(i interval) (int64, bool) { return c.ticksIn(column.IntervalSpan(i)) }

func addIntervals(op operator, a, b interval) (interval, error) {
	sign, nanoseconds := int64(1), a.Nanoseconds+b.Nanoseconds
	if op == subtract {
		sign, nanoseconds = -1, a.Nanoseconds-b.Nanoseconds
	}
	return newInterval(int64(a.Months)+sign*int64(b.Months), int64(a.Days)+sign*int64(b.Days), nanoseconds,
		isExact(op, a.Nanoseconds, b.Nanoseconds, nanoseconds))
}

// sumProperties declares an exact sum or difference of types that have no spans in common.
func sumProperties(op operator) declaration {
	return func(s expr.Site) expr.Properties {
		p := plain(expr.Increasing, signOf(op == add, op == subtract))
		p.InjectiveIn = []bool{true, true}
		return overflowing(s, false, p)
	}
}

func intervalSum(op operator) expr.Overload {
	return expr.Overload{
		Arguments: signature{intervalType, intervalType}, Result: intervalType, Properties: sumProperties(op),
		Kernel: expr.Map2(func(a, b interval) (interval, error) { return addIntervals(op, a, b) }),
	}
}

// differenceVariant marks the overload that [difference] makes.
const differenceVariant = "difference"

// difference subtracts two times or timestamps, and gives whole days as days.
func difference(t arrow.DataType) expr.Overload {
	if t.ID() == arrow.TIME32 {
		t = timeType
	}
	c := unzonedClock(t)
	tick := c.tick()
	return expr.Overload{
		Arguments: signature{t, t}, Result: intervalType, Variant: differenceVariant,
		Properties: func(s expr.Site) expr.Properties {
			p := plain(expr.Increasing, expr.Decreasing)
			p.InjectiveIn = []bool{true, true}
			x := spanOf(s, 0).add(spanOf(s, 1).negate())
			return overflowing(s, x.within(spanOfType(int64Type)) && x.size().Less(saturatedProduct(num(c.perDay), num(math.MaxInt32))), p)
		},
		Kernel: expr.Map2(func(a, b int64) (interval, error) {
			days := (a - b) / c.perDay
			return newInterval(0, days, (a-b-days*c.perDay)*tick, isExact(subtract, a, b, a-b))
		}),
	}
}

// wholeMultiple multiplies the interval at one position by the integer at the other.
func wholeMultiple(at int) expr.Overload {
	types := signature{int64Type, int64Type}
	types[at] = intervalType
	return expr.Overload{
		Arguments: types, Result: intervalType,
		Properties: func(s expr.Site) expr.Properties {
			p := plain(expr.Unordered, expr.Unordered)
			length, factor, zero := s.Domains[at], spanOf(s, 1-at), column.IntervalValue(interval{})
			p.Monotonic[at], p.Monotonic[1-at] = factor.sign(), signOf(length.AtLeast(zero), length.AtMost(zero))
			p.InjectiveIn = make([]bool, 2)
			p.InjectiveIn[at], p.InjectiveIn[1-at] = !factor.has(0), !length.Contains(zero)
			return overflowing(s, false, p)
		},
		Kernel: eachValue(func(r row) (column.Value, error) {
			i, factor := r.value(at).Interval(), num(r.int(1-at))
			months, monthsOK := decimal.Int64(saturatedProduct(num(int64(i.Months)), factor))
			days, daysOK := decimal.Int64(saturatedProduct(num(int64(i.Days)), factor))
			nanoseconds, ok := decimal.Int64(saturatedProduct(num(i.Nanoseconds), factor))
			product, err := newInterval(months, days, nanoseconds, ok && monthsOK && daysOK)
			return column.IntervalValue(product), err
		}),
	}
}

// scaledInterval multiplies or divides the interval at one position by the float at the other.
// Parts of a month spill into days and parts of a day into time, which is rounded to microseconds.
func scaledInterval(op operator, at int) expr.Overload {
	types := signature{float64Type, float64Type}
	types[at] = intervalType
	return expr.Overload{
		Arguments: types, Result: intervalType, Properties: expr.Always(expr.Properties{Nulls: expr.NullsPropagate}),
		Kernel: eachValue(func(r row) (column.Value, error) {
			i, factor := r.value(at).Interval(), r.float(1-at)
			scale := func(x float64) float64 { return x * factor }
			if op == divide {
				if scale = func(x float64) float64 { return x / factor }; factor == 0 {
					return column.Value{}, expr.ErrDivisionByZero
				}
			}
			months, monthPart := math.Modf(scale(float64(i.Months)))
			days, dayPart := math.Modf(scale(float64(i.Days)))
			monthDays, monthPart := math.Modf(math.RoundToEven(monthPart*30e6) / 1e6)
			spill := math.RoundToEven((dayPart + monthPart) * 86_400e6)
			days, spill = days+monthDays+math.Trunc(spill/86_400e6), math.Mod(spill, 86_400e6)
			microseconds := math.RoundToEven(scale(float64(i.Nanoseconds)/1000) + spill)
			ok := math.Abs(months) < 1<<32 && math.Abs(days) < 1<<32 && math.Abs(microseconds) < math.MaxInt64/1000
			product, err := newInterval(int64(months), int64(days), int64(microseconds)*1000, ok)
			return column.IntervalValue(product), err
		}),
	}
}
