package builtin

import (
	"cmp"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
	"github.com/sortless/sortless/internal/parse"
)

func truncationFunctions() []*expr.Function {
	return immutable(
		&expr.Function{
			Name: "date_trunc", Bind: bindTruncation,
			Doc:        "date_trunc(unit, t [, zone]) is the start of the unit, from microsecond to millennium, in which t lies. A date gives a timestamp.",
			Conditions: "Increasing; with a zone, unless one of its transitions within the argument's range turns the result back.",
			Examples: examples("'second', timestamps", "'minute', timestamps", "'hour', timestamps", "'day', timestamps", "'week', timestamps",
				"'month', timestamps", "'quarter', date", "'year', timestamptz", "'decade', date", "'century', timestamp",
				"'day', timestamptz, 'America/St_Johns'", "'hour', timestamptz, 'Australia/Lord_Howe'"),
		},
		&expr.Function{
			Name: "date_bin", Bind: bindBin,
			Doc:        "date_bin(stride, t, origin) is the start of the stride, counted from the origin, in which t lies.",
			Conditions: "Increasing in t.",
			Examples: examples("'15 minutes', timestamps, '1960-01-01'", "'7 days', date, '2024-01-01 06:00'", "'1500 ms', timestamps, '2000-01-01'",
				"'1 hour', timestamp, timestamp", "interval, timestamp, timestamp"),
		},
		&expr.Function{
			Name: "timezone", Bind: bindTimezone, Operator: true,
			Doc:        "AT TIME ZONE: the wall clock of a zone at an instant, or the instant at which its wall clock shows a time.",
			Conditions: "Strict if the wall clock never goes back within the argument's range; toward instants, if it never skips.",
			Examples: examples("'UTC', timestamps", "'America/New_York', timestamps", "'Asia/Kolkata', timestamptz", "'Pacific/Apia', timestamp",
				"'+03', timestamptz", "text, timestamptz"),
			Format: func(c *expr.Call) string {
				return expr.Operand(c.Arguments()[1]) + " AT TIME ZONE " + expr.Operand(c.Arguments()[0])
			},
		},
	)
}

func constantLocation(b expr.Binding, argument int) (*time.Location, error) {
	name, err := constantText(b, argument, "time zone")
	if err != nil {
		return nil, err
	}
	return loadLocation(name)
}

func bindTruncation(b expr.Binding) (expr.Overload, error) {
	if n := len(b.Arguments); n < 2 || n > 3 || !expr.Converts(b.Arguments[0], textType) {
		return noOverload()
	}
	t, ok := asTimestamp(b.Arguments[1], arrow.Second)
	if !ok {
		return noOverload()
	}
	written, err := constantText(b, 0, "unit")
	if err == nil && parse.Unit(written) == "" {
		err = invalid("unknown unit %q; use microsecond, millisecond, second, minute, hour, day, week, month, quarter, year, decade, century or millennium", written)
	}
	types, location := signature{textType, t}, b.Semantics.Location()
	if len(b.Arguments) == 3 && err == nil {
		types, t.TimeZone = append(types, textType), cmp.Or(t.TimeZone, timestamptzType.TimeZone)
		location, err = constantLocation(b, 2)
	}
	if err != nil {
		return expr.Overload{}, err
	}
	c := clockOf(t, location)
	g := c.grain(parse.Unit(written))
	steps := c.truncation(g)
	return expr.Overload{
		Arguments: types, Result: t, Kernel: steps.kernel(1, 1),
		Properties: func(s expr.Site) expr.Properties { return truncationProperties(s, c, g, steps) },
	}, nil
}

// truncation keeps the offset below a day, and from a day on finds that of the result, as PostgreSQL does.
func (c clock) truncation(g expr.Grain) pipeline {
	switch {
	case g.Kind == expr.Months:
		start := func(days int64) int64 {
			month := calendar.Month(days)
			return calendar.MonthStart(month - calendar.FloorMod(month-g.Origin, g.Width))
		}
		return pipeline{c.toWall(), over(c.perDay), memoized(start), times(c.perDay), c.toInstant()}
	case c.zone == nil || g.Width >= c.perDay:
		return pipeline{c.toWall(), downTo(g.Width, g.Origin), c.toInstant()}
	}
	past := pipeline{c.toWall(), modulo(g.Width)}
	return pipeline{func(out, in []int64) int {
		scratch := tickPool.get(len(in))
		defer tickPool.put(scratch)
		if failed := past.run(*scratch, in); failed != none {
			return failed
		}
		for i, x := range in {
			if out[i] = x - (*scratch)[i]; out[i] > x {
				return i
			}
		}
		return none
	}}
}

// truncationProperties tries both sides of each transition; between them the offset is fixed.
func truncationProperties(s expr.Site, c clock, g expr.Grain, steps pipeline) expr.Properties {
	x := spanOf(s, 1)
	transitions := c.transitions(x, calendar.Instant)
	sides := make([]int64, 0, 2*len(transitions))
	for _, t := range transitions {
		sides = append(sides, t.At*c.perSecond-1, t.At*c.perSecond)
	}
	rises, separates := len(sides) == 0 || steps.run(sides, sides) == none, true
	for i, t := range transitions {
		before, after := sides[2*i], sides[2*i+1]
		rises = rises && before <= after && t.After-t.Before <= calendar.SecondsPerDay
		separates = separates && (before < after || cellOf(g, (t.At+t.Before)*c.perSecond-1) == cellOf(g, (t.At+t.After)*c.perSecond))
	}
	if !rises {
		return steps.wavering(s, 1, c.margin(), steadyZoneHint)
	}
	step := uint64(g.Width)
	if g.Kind == expr.Months {
		step = uint64(c.perDay)
	}
	if c.zone != nil {
		step = 1
	}
	// Values that are a whole cell apart stay apart, such as dates truncated to the day.
	p := steps.rising(s, 1, g.Kind == expr.Steps && c.zone == nil && x.step >= step, step)
	if separates && p.Direction(1) == expr.Increasing {
		p.Bucket = g
	}
	return p
}

func bindBin(b expr.Binding) (expr.Overload, error) {
	if len(b.Arguments) != 3 || !expr.Converts(b.Arguments[0], intervalType) {
		return noOverload()
	}
	unit := arrow.Microsecond
	stride, constant := constantAs(b, b.Arguments[0], intervalType)
	if constant {
		unit = unitFor(stride.Interval().Nanoseconds)
	}
	t, ok := asTimestamp(b.Arguments[1], unit)
	origin, originOK := asTimestamp(b.Arguments[2], arrow.Second)
	if !ok || !originOK {
		return noOverload()
	}
	if v, known := constantAs(b, b.Arguments[2], origin); known {
		origin.Unit = unitFor(v.Int() % unzonedClock(origin).perSecond * unzonedClock(origin).tick())
	}
	common, _ := expr.Supertype(t, origin)
	c := unzonedClock(common)
	if _, err := c.stride(stride.Interval()); constant && !stride.IsNull() && err != nil {
		return expr.Overload{}, err
	}
	return expr.Overload{Arguments: signature{intervalType, common, common}, Result: common, Kernel: c.binKernel, Properties: c.binProperties}, nil
}

func (c clock) stride(i interval) (int64, error) {
	width, ok := c.length(i)
	if !ok || width <= 0 || i.Months != 0 {
		return 0, invalid("the stride must be positive, and have no months or years; date_trunc takes those")
	}
	return width, nil
}

func (c clock) binKernel(out *column.Vector, arguments []*column.Vector, n int) error {
	stride, strideOK := constantOf(arguments[0])
	origin, originOK := constantOf(arguments[2])
	if width, err := c.stride(stride.Interval()); strideOK && originOK && err == nil {
		return pipeline{downTo(width, origin.Int())}.kernel(1, 1)(out, arguments, n)
	}
	return eachValue(func(r row) (column.Value, error) {
		width, err := c.stride(r.value(0).Interval())
		if err != nil {
			return column.Value{}, err
		}
		start, ok := pipeline{downTo(width, r.int(2))}.at(r.int(1))
		return checked(column.IntValue(start), ok, out.Type())
	})(out, arguments, n)
}

func (c clock) binProperties(s expr.Site) expr.Properties {
	stride, strideOK := s.Constant(0)
	origin, originOK := s.Constant(2)
	width, err := c.stride(stride.Interval())
	if !strideOK || !originOK || err != nil {
		return overflowing(s, false, plain(expr.Unordered, expr.Increasing))
	}
	p := pipeline{downTo(width, origin.Int())}.rising(s, 1, spanOf(s, 1).step >= uint64(width), uint64(width))
	if p.Direction(1) == expr.Increasing {
		p.Bucket = c.steps(width, calendar.FloorMod(origin.Int(), width))
	}
	return p
}

func bindTimezone(b expr.Binding) (expr.Overload, error) {
	if len(b.Arguments) != 2 || !expr.Converts(b.Arguments[0], textType) {
		return noOverload()
	}
	from, ok := asTimestamp(b.Arguments[1], arrow.Second)
	if !ok {
		return noOverload()
	}
	if b.Arguments[1].Type().ID() != arrow.TIMESTAMP {
		from = timestamptzType
	}
	to := &arrow.TimestampType{Unit: from.Unit}
	if !isZoned(from) {
		to.TimeZone = timestamptzType.TimeZone
	}
	o := expr.Overload{Properties: expr.Always(expr.Properties{Nulls: expr.NullsPropagate, Hint: "the zone is a constant"})}
	o.Kernel = eachValue(func(r row) (column.Value, error) {
		location, err := loadLocation(r.text(0))
		if err != nil {
			return column.Value{}, err
		}
		x, ok := pipeline{clockOf(from, location).toWall(), clockOf(to, location).toInstant()}.at(r.int(1))
		return checked(column.IntValue(x), ok, to)
	})
	if name, constant := constantAs(b, b.Arguments[0], textType); constant && !name.IsNull() {
		location, err := loadLocation(name.Text())
		if err != nil {
			return o, err
		}
		o = changeOfClock(1, clockOf(from, location), clockOf(to, location))
	}
	o.Arguments, o.Result = signature{textType, from}, to
	return o, nil
}
