package builtin

import (
	"math"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that zones work on a machine without a zone database

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
	"github.com/sortless/sortless/internal/parse"
)

const (
	nanosecondsPerDay = int64(24 * time.Hour)
	steadyZoneHint    = "the range of its argument holds no change of the zone's offset that turns it back"
)

// clock says how the values of a temporal type count time.
type clock struct {
	// perSecond is 0 for dates.
	perSecond, perDay int64
	// location and zone are nil if the values are their own wall clock: without a zone, or in UTC.
	location *time.Location
	zone     *calendar.Zone
}

// clockOf reads zoned timestamps in the location.
func clockOf(t arrow.DataType, location *time.Location) clock {
	if t.ID() == arrow.DATE32 {
		return clock{perDay: 1}
	}
	c := clock{perSecond: int64(time.Second / unitOf(t).Multiplier())}
	c.perDay = c.perSecond * calendar.SecondsPerDay
	if isZoned(t) && location != time.UTC {
		zone := calendar.ZoneOf(location)
		if offset, fixed := zone.Fixed(); !fixed || offset != 0 {
			c.location, c.zone = location, zone
		}
	}
	return c
}

func unitOf(t arrow.DataType) arrow.TimeUnit { return t.(arrow.TemporalWithUnit).TimeUnit() }

func isZoned(t arrow.DataType) bool {
	timestamp, ok := t.(*arrow.TimestampType)
	return ok && timestamp.TimeZone != ""
}

func isTime(t arrow.DataType) bool     { return t.ID() == arrow.TIME32 || t.ID() == arrow.TIME64 }
func isDuration(t arrow.DataType) bool { return t.ID() == arrow.DURATION }

// isMoment reports whether t is a date or a timestamp.
func isMoment(t arrow.DataType) bool { return t.ID() == arrow.DATE32 || t.ID() == arrow.TIMESTAMP }

func timeOfUnit(unit arrow.TimeUnit) arrow.DataType {
	if unit <= arrow.Millisecond {
		return &arrow.Time32Type{Unit: unit}
	}
	return &arrow.Time64Type{Unit: unit}
}

// asTimestamp gives the type of a date or timestamp as a timestamp of at least the unit. Dates
// and quoted constants are in microseconds.
func asTimestamp(e expr.Expr, unit arrow.TimeUnit) (*arrow.TimestampType, bool) {
	if t, ok := e.Type().(*arrow.TimestampType); ok {
		return &arrow.TimestampType{Unit: max(t.Unit, unit), TimeZone: t.TimeZone}, true
	}
	return &arrow.TimestampType{Unit: max(arrow.Microsecond, unit)}, isUnknown(e) || e.Type().ID() == arrow.DATE32
}

// tick is the number of nanoseconds in one unit.
func (c clock) tick() int64 { return nanosecondsPerDay / c.perDay }

// margin is longer than any transition.
func (c clock) margin() int64 { return 2 * c.perDay }

// toWall turns instants into wall clock times, and toInstant turns them back.
func (c clock) toWall() stage    { return c.offsetStage(calendar.Instant, 1) }
func (c clock) toInstant() stage { return c.offsetStage(calendar.Wall, -1) }

func (c clock) offsetStage(reading calendar.Reading, sign int64) stage {
	if c.zone == nil {
		return nil
	}
	return func(out, in []int64) int {
		out = out[:len(in)]
		offset, from, to := int64(0), int64(math.MaxInt64), int64(math.MinInt64)
		for i, x := range in {
			if x < from || x > to {
				offset, from, to = c.offsetAt(x, reading)
				offset *= sign
			}
			if out[i] = x + offset; (x+offset < x) != (offset < 0) {
				return i
			}
		}
		return none
	}
}

// offsetAt is [calendar.Zone.Offset] in ticks. Its range may be too narrow near the ends of int64.
func (c *clock) offsetAt(x int64, reading calendar.Reading) (offset, from, to int64) {
	offset, from, to = c.zone.Offset(calendar.FloorDiv(x, c.perSecond), reading)
	limit := math.MaxInt64/c.perSecond - 1
	if from > limit || to < -limit {
		return offset * c.perSecond, x, x
	}
	return offset * c.perSecond, max(from, -limit) * c.perSecond, (min(to, limit)+1)*c.perSecond - 1
}

// transitions gives the changes of offset within a range of ticks.
func (c clock) transitions(ticks span, reading calendar.Reading) []calendar.Transition {
	if c.zone == nil {
		return nil
	}
	low, high := ticks.ints()
	return c.zone.Transitions(calendar.FloorDiv(low, c.perSecond), calendar.FloorDiv(high, c.perSecond), reading)
}

// longestGap gives the most ticks that the wall clock skips within a range of its readings. Times
// that are further apart stay in order as instants.
func (c clock) longestGap(wall span) (gap uint64) {
	for _, t := range c.transitions(wall, calendar.Wall) {
		gap = max(gap, uint64(max(t.After-t.Before, 0)*c.perSecond))
	}
	return gap
}

// staysInCell reports whether the wall clock, each time that it goes back within a range of
// instants, stays in one cell of the grain.
func (c clock) staysInCell(instants span, g expr.Grain) bool {
	return !slices.ContainsFunc(c.transitions(instants, calendar.Instant), func(t calendar.Transition) bool {
		return t.After < t.Before && cellOf(g, (t.At+t.Before)*c.perSecond-1) != cellOf(g, (t.At+t.After)*c.perSecond)
	})
}

// cellOf numbers the cells of a grain of steps or months, given a wall clock time.
func cellOf(g expr.Grain, wall int64) int64 {
	if g.Kind == expr.Months {
		wall = calendar.Month(calendar.FloorDiv(wall, g.Day))
	}
	return calendar.FloorDiv(wall, g.Width) - int64(bit(calendar.FloorMod(wall, g.Width) < calendar.FloorMod(g.Origin, g.Width)))
}

// steps gives the grain of a number of ticks on the wall clock.
func (c clock) steps(width, origin int64) expr.Grain {
	return expr.Grain{Kind: expr.Steps, Width: width, Origin: origin, Zone: c.location}
}

// grain gives the cells of a [parse.Unit]. A unit shorter than a tick has a cell for each.
func (c clock) grain(unit string) expr.Grain {
	switch length := parse.UnitLength(unit); {
	case length.Months > 0:
		// Centuries and millennia start with year 1.
		origin := 12 * int64(bit(length.Months > 120))
		return expr.Grain{Kind: expr.Months, Width: int64(length.Months), Origin: origin, Day: c.perDay, Zone: c.location}
	case length.Days > 0:
		const firstMonday = 4
		return c.steps(int64(length.Days)*c.perDay, firstMonday%int64(length.Days)*c.perDay)
	default:
		return c.steps(max(length.Nanoseconds/c.tick(), 1), 0)
	}
}

var locations sync.Map

// loadLocation reads a zone's name, or an offset, which as in PostgreSQL and POSIX counts west.
func loadLocation(name string) (*time.Location, error) {
	if known, ok := locations.Load(name); ok {
		return known.(*time.Location), nil
	}
	if offset, ok := parse.Offset(name); ok && offset == 0 {
		return time.UTC, nil
	}
	name = strings.Clone(name)
	if offset, ok := parse.Offset(strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(name), "UTC"), "GMT")); ok {
		return time.FixedZone(name, -int(offset)), nil
	}
	location, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, invalid("unknown time zone %q; use a name such as America/New_York", name)
	}
	locations.Store(name, location)
	return location, nil
}
