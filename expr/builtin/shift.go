package builtin

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
	"github.com/sortless/sortless/internal/decimal"
	"github.com/sortless/sortless/internal/parse"
)

// bindTemporal binds arithmetic on dates, times, timestamps, durations and intervals.
func bindTemporal(op operator, b expr.Binding) (expr.Overload, error) {
	o := temporalArithmetic(op, b, 0)
	if o.Kernel == nil && (op == add || op == multiply) {
		o = temporalArithmetic(op, b, 1)
	}
	if o.Kernel == nil {
		return noOverload()
	}
	return o, nil
}

// temporalArithmetic takes the argument at a position for the temporal one. It gives no kernel if
// the types do not fit.
func temporalArithmetic(op operator, b expr.Binding, at int) expr.Overload {
	subject, other := b.Arguments[at], b.Arguments[1-at]
	t, u := subject.Type(), other.Type()
	integers := func(t, u, result arrow.DataType) expr.Overload {
		if at == 1 {
			t, u = u, t
		}
		return integerArithmetic(op, b.Semantics, t, u, result)
	}
	isLength := isDuration(t) || t.ID() == intervalType.ID()
	common, alike := commonType(b.Arguments)
	if op == subtract && !isLength && (expr.Untyped(other) && !readsAsMoment(other, t) || isUnknown(subject) && !readsAsMoment(subject, u)) {
		alike = false
	}
	switch {
	case op == remainder:
	case op >= multiply && isDuration(t) && arrow.IsInteger(u.ID()):
		return integers(t, int64Type, t)
	case op == multiply && isLength && arrow.IsInteger(u.ID()):
		return wholeMultiple(at)
	case op >= multiply && isLength && expr.Converts(other, float64Type):
		return scaledInterval(op, at)
	case op >= multiply:
	case alike && isDuration(common):
		return integers(common, common, common)
	case alike && common.ID() == intervalType.ID():
		return intervalSum(op)
	case op == subtract && alike && common.ID() == arrow.DATE32:
		return integers(dateType, dateType, int32Type)
	case op == subtract && alike && (isMoment(common) || isTime(common)):
		return difference(common)
	case t.ID() == arrow.DATE32 && arrow.IsInteger(u.ID()):
		return integers(dateType, int32Type, dateType)
	case isMoment(t) && (isDuration(u) || t.ID() == arrow.DATE32 && isTime(u)):
		result, _ := asTimestamp(subject, unitOf(u))
		if isTime(u) {
			return integers(result, timeOfUnit(result.Unit), result)
		}
		return integers(result, &arrow.DurationType{Unit: result.Unit}, result)
	case (isMoment(t) || isTime(t) || isUnknown(subject)) && expr.Converts(other, intervalType):
		return bindShift(op, b, at)
	}
	return expr.Overload{}
}

// readsAsMoment reports whether an unknown constant is a value like those of t, not an interval.
func readsAsMoment(e expr.Expr, t arrow.DataType) bool {
	l, ok := e.(*expr.Literal)
	if !ok || l.Value().IsNull() {
		return true
	}
	_, isTimestamp := parse.Timestamp(l.Value().Text())
	_, isClock := parse.Time(l.Value().Text())
	return isMoment(t) && isTimestamp || isTime(t) && isClock
}

// shift adds intervals to the values of one type, or subtracts them.
type shift struct {
	clock
	op operator
	// at is the position of the value, and 1 - at that of the interval.
	at    int
	wraps bool // times of day do
}

func bindShift(op operator, b expr.Binding, at int) expr.Overload {
	unit := arrow.Microsecond
	if v, constant := constantAs(b, b.Arguments[1-at], intervalType); constant {
		unit = unitFor(v.Interval().Nanoseconds)
	}
	var t arrow.DataType
	if t, _ = asTimestamp(b.Arguments[at], unit); isTime(b.Arguments[at].Type()) {
		t = timeOfUnit(max(unitOf(b.Arguments[at].Type()), unit))
	}
	types := signature{intervalType, intervalType}
	types[at] = t
	s := shift{clockOf(t, b.Semantics.Location()), op, at, isTime(t)}
	return expr.Overload{Arguments: types, Result: t, Kernel: s.kernel, Properties: s.properties}
}

// parts gives the signed months, days and ticks to add.
func (s shift) parts(i interval) (months, days, ticks int64, ok bool) {
	ticks, _ = s.ticksIn(0, i.Nanoseconds)
	if s.op == subtract {
		return -int64(i.Months), -int64(i.Days), -ticks, ticks != math.MinInt64
	}
	return int64(i.Months), int64(i.Days), ticks, true
}

// steps adds months and then days on the wall clock, and then time.
func (s shift) steps(i interval) pipeline {
	months, days, ticks, ok := s.parts(i)
	if s.wraps {
		return pipeline{modulo(s.perDay), plus(calendar.FloorMod(ticks, s.perDay)), modulo(s.perDay)}
	}
	dayTicks, fits := s.ticksIn(days, 0)
	if !ok || !fits {
		return pipeline{func(_, _ []int64) int { return 0 }}
	}
	var steps pipeline
	if months != 0 {
		steps = append(steps, s.toWall(), s.plusMonths(months), s.toInstant())
	}
	if days != 0 {
		steps = append(steps, s.toWall(), plus(dayTicks), s.toInstant())
	}
	return append(steps, plus(ticks))
}

func (c clock) plusMonths(months int64) stage {
	d := newDivisor(c.perDay)
	return func(out, in []int64) int {
		var last, ticks int64
		for i, x := range in {
			fits := true
			if day := d.floor(x); i == 0 || day != last {
				last = day
				ticks, fits = decimal.Int64(saturatedProduct(num(calendar.AddMonths(day, months)-day), num(c.perDay)))
			}
			var ok bool
			if out[i], ok = addTicks(x, ticks); !ok || !fits {
				return i
			}
		}
		return none
	}
}

func (s shift) kernel(out *column.Vector, arguments []*column.Vector, n int) error {
	if v, constant := constantOf(arguments[1-s.at]); constant {
		return s.steps(v.Interval()).kernel(s.at, 1)(out, arguments, n)
	}
	return eachValue(func(r row) (column.Value, error) {
		x, i := r.value(s.at).Int(), r.value(1-s.at).Interval()
		if months, days, ticks, ok := s.parts(i); ok && months == 0 && days == 0 && !s.wraps {
			x, ok = addTicks(x, ticks)
			return checked(column.IntValue(x), ok, out.Type())
		}
		x, ok := s.steps(i).at(x)
		return checked(column.IntValue(x), ok, out.Type())
	})(out, arguments, n)
}

func (s shift) properties(site expr.Site) expr.Properties {
	v, constant := site.Constant(1 - s.at)
	if !constant {
		// Intervals that compare equal, such as 30 days and a month, move a date differently.
		return overflowing(site, s.wraps, expr.Properties{Nulls: expr.NullsPropagate, Hint: "the interval is a constant"})
	}
	x, steps := spanOf(site, s.at), s.steps(v.Interval())
	months, days, ticks, _ := s.parts(v.Interval())
	low, high := x.ints()
	if s.wraps {
		day := s.clock.steps(s.perDay, -calendar.FloorMod(ticks, s.perDay))
		if cellOf(day, low) == cellOf(day, high) {
			return steps.rising(site, s.at, true, x.step)
		}
		p := safe()
		p.Result, p.Hint = between(0, s.perDay-1).domain(), "the result does not pass midnight"
		return p
	}
	// The last four days of a month may land on one, and a zone adds its own disorder.
	margin := 4 * s.margin()
	if (months != 0 || days != 0) && !s.keepsOffset(x, months, days) {
		return steps.wavering(site, s.at, margin, "neither its argument's range nor its result's holds a change of the zone's offset")
	}
	switch {
	case months == 0 || s.isEarlyInOneMonth(x):
		return steps.rising(site, s.at, true, x.step)
	case x.step%uint64(s.perDay) == 0:
		return steps.rising(site, s.at, false, uint64(s.perDay))
	}
	return steps.wavering(site, s.at, margin, "its argument is a date: January 30 23:00 and January 31 01:00 swap when a month is added")
}

// keepsOffset reports whether each conversion on the way applies one offset to the whole range.
func (s shift) keepsOffset(x span, months, days int64) bool {
	if s.zone == nil {
		return true
	}
	dayTicks, fits := s.ticksIn(days, 0)
	for _, move := range [...]stage{s.plusMonths(months), plus(dayTicks)} {
		low, high := x.ints()
		wall, ok := pipeline{s.toWall(), move}.image(low, high, int64Type)
		if !ok || !fits || len(s.transitions(x, calendar.Instant))+len(s.transitions(wall, calendar.Wall)) > 0 {
			return false
		}
		low, high = wall.ints()
		x, fits = pipeline{s.toInstant()}.image(low, high, int64Type)
	}
	return fits
}

// isEarlyInOneMonth reports whether a range lies in days that every month has.
func (c clock) isEarlyInOneMonth(x span) bool {
	low, high := x.ints()
	days, ok := pipeline{c.toWall(), over(c.perDay)}.image(low, high, int64Type)
	first, last := days.ints()
	return ok && last-calendar.MonthStart(calendar.Month(first)) < 28
}
