package builtin

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
)

// field is a reading of the wall clock. It is the same throughout a cell of its bucket, and rises
// from cell to cell: for ever, or until the next cell of its cycle.
type field struct {
	steps         pipeline
	bucket, cycle expr.Grain
	// low and high bound a field that has a cycle.
	low, high int64
	// cycleOf numbers the cycles of a field where they are no grain.
	cycleOf func(wall int64) int64
	// coarse says that neighbouring cells of the bucket may share a value.
	coarse bool
	// denominator divides the result where that is a float.
	denominator float64
}

func (f field) overload(c clock, argument int) expr.Overload {
	f.denominator = max(f.denominator, 1)
	whole := append(pipeline{c.toWall()}, f.steps...)
	return expr.Overload{
		Kernel:     whole.kernel(argument, f.denominator),
		Properties: func(s expr.Site) expr.Properties { return f.properties(s, c, argument) },
	}
}

func (f field) properties(s expr.Site, c clock, argument int) expr.Properties {
	x := spanOf(s, argument)
	steady := c.staysInCell(x, f.bucket)
	low, high := x.ints()
	if !steady {
		low, high = max(low, math.MinInt64+c.margin())-c.margin(), min(high, math.MaxInt64-c.margin())+c.margin()
	}
	wall, wallFits := pipeline{c.toWall()}.image(low, high, int64Type)
	low, high = wall.ints()
	result, fits := f.steps.image(low, high, s.Call.Type())
	rises := steady
	switch cyclic := f.cycle.Kind != expr.NoGrain; {
	case cyclic && cellOf(f.cycle, low) != cellOf(f.cycle, high), f.cycleOf != nil && f.cycleOf(low) != f.cycleOf(high):
		rises, result = false, between(f.low, f.high)
	}
	exact := s.Call.Type().ID() != arrow.FLOAT64 || result.within(between(-1<<52, 1<<52))
	p := plain()
	switch {
	case rises:
		p = following(argument, expr.Increasing, exact && !f.coarse && f.bucket.Kind == expr.Steps && f.bucket.Width == 1)
	case steady:
		p.Hint = "the range of its argument lies within one " + f.cycleName(c)
	default:
		p.Hint = steadyZoneHint
	}
	if exact && !f.coarse && f.cycleOf == nil && (steady || f.cycle.Kind == expr.NoGrain) {
		p.Bucket, p.Cycle = f.bucket, f.cycle
	}
	if p.Result = result.domain(); s.Call.Type().ID() == arrow.FLOAT64 {
		low, high = result.ints()
		p.Result = reals{low: float64(low) / f.denominator, high: float64(high) / f.denominator}.domain(float64Type)
	}
	return overflowing(s, fits && wallFits, p)
}

func (f field) cycleName(c clock) string {
	for _, unit := range [...]string{"day", "hour", "minute", "week", "month"} {
		if g := c.grain(unit); g.Kind == f.cycle.Kind && g.Width == f.cycle.Width {
			return unit
		}
	}
	return "year"
}

// ofDay makes the steps of a function of the day.
func (c clock) ofDay(f func(days int64) int64) pipeline { return pipeline{over(c.perDay), memoized(f)} }

func yearOf(days int64) int64 {
	year, _, _ := calendar.Civil(days)
	return year
}
