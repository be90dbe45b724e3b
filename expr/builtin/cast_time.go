package builtin

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
)

func betweenTemporals(from, to arrow.DataType, s expr.Semantics) expr.Overload {
	location := s.Location()
	switch {
	case isMoment(from) && to.ID() == arrow.DATE32:
		c := clockOf(from, location)
		return field{steps: pipeline{over(c.perDay)}, bucket: c.grain("day")}.overload(c, 0)
	case from.ID() == arrow.TIMESTAMP && isTime(to):
		c, target := clockOf(from, location), clockOf(to, nil)
		width := max(c.perDay/target.perDay, 1)
		return field{
			steps:  pipeline{modulo(c.perDay), over(width), times(max(target.perDay/c.perDay, 1))},
			bucket: c.steps(width, 0), cycle: c.grain("day"), low: 0, high: target.perDay - 1,
		}.overload(c, 0)
	case isMoment(from) && isMoment(to) && isZoned(from) != isZoned(to):
		return changeOfClock(0, clockOf(from, location), clockOf(to, location))
	case isTime(from) && isTime(to) && unitOf(to) < unitOf(from):
		// Rounding up could give a time that no day has.
		c := clockOf(from, nil)
		width := c.perDay / clockOf(to, nil).perDay
		return field{steps: pipeline{over(width)}, bucket: c.steps(width, 0)}.overload(c, 0)
	case isMoment(from) && isMoment(to), isTime(from) && isTime(to), isDuration(from) && isDuration(to):
		return changeOfClock(0, unzonedClock(from), unzonedClock(to))
	case (isDuration(from) || isTime(from)) && to.ID() == intervalType.ID():
		return toInterval(clockOf(from, nil))
	case from.ID() == intervalType.ID() && isDuration(to):
		c := clockOf(to, nil)
		return expr.Overload{
			Properties: func(s expr.Site) expr.Properties { return overflowing(s, false, plain(expr.Increasing)) },
			Kernel: expr.Map(func(i interval) (int64, error) {
				ticks, ok := c.length(i)
				return checked(ticks, ok, to)
			}),
		}
	}
	return expr.Overload{}
}

func unzonedClock(t arrow.DataType) clock { return clockOf(t, expr.Semantics{}.Location()) }

// changeOfClock changes the unit, and takes instants to the wall clock if from has a zone, or the
// wall clock to instants if to has one.
func changeOfClock(argument int, from, to clock) expr.Overload {
	factor, exact := to.perDay/from.perDay, to.perDay >= from.perDay
	scale := times(max(factor, 1))
	if !exact {
		scale = nearest(from.perDay / to.perDay)
	}
	steps := pipeline{from.toWall(), scale, to.toInstant()}
	return expr.Overload{Kernel: steps.kernel(argument, 1), Properties: func(s expr.Site) expr.Properties {
		x := spanOf(s, argument)
		back := from.transitions(x, calendar.Instant)
		spacing := max(x.multiply(point(num(factor))).step, 1)
		var gap uint64
		if to.zone != nil {
			low, high := x.ints()
			wall, _ := pipeline{scale}.image(low, high, int64Type)
			gap = to.longestGap(wall)
		}
		if gap > spacing || slices.ContainsFunc(back, func(t calendar.Transition) bool { return t.After < t.Before }) {
			return steps.wavering(s, argument, from.margin(), steadyZoneHint)
		}
		step := spacing
		if to.zone != nil || len(back) > 0 {
			step = 1
		}
		return steps.rising(s, argument, exact && gap < spacing, step)
	}}
}

func toInterval(c clock) expr.Overload {
	steps := pipeline{times(c.tick())}
	return expr.Overload{
		Properties: func(s expr.Site) expr.Properties {
			low, high := spanOf(s, 0).ints()
			_, fits := steps.image(low, high, int64Type)
			return overflowing(s, fits, following(0, expr.Increasing, true))
		},
		Kernel: eachValue(func(r row) (column.Value, error) {
			nanoseconds, ok := steps.at(r.value(0).Int())
			return checked(column.IntervalValue(interval{Nanoseconds: nanoseconds}), ok, intervalType)
		}),
	}
}
