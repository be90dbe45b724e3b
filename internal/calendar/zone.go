package calendar

import (
	"math"
	"sort"
	"sync"
	"time"
)

// Zone is a time zone's table of offsets, for all time. Times and offsets are in seconds.
type Zone struct {
	first       int64
	transitions []Transition
	repeats     bool
}

// Transition is a change of a zone's offset from UTC, at an instant.
type Transition struct{ At, Before, After int64 }

// Reading is the clock on which a time is read.
type Reading bool

// The readings. On the wall clock a transition takes effect at At + After, as in PostgreSQL: a
// skipped time has the earlier offset, and a repeated time the later.
const (
	Instant Reading = false
	Wall    Reading = true
)

// From 2100 on every zone follows a yearly rule, and so repeats with the calendar.
const (
	ruleStart = 47_482 * SecondsPerDay
	period    = daysPerEra * SecondsPerDay
	tableEnd  = ruleStart + period
)

var zones struct {
	sync.Mutex
	known map[*time.Location]*Zone
}

// ZoneOf gives the table of a location.
func ZoneOf(location *time.Location) *Zone {
	zones.Lock()
	defer zones.Unlock()
	z := zones.known[location]
	if z == nil {
		// A program may load the same location any number of times.
		if zones.known == nil || len(zones.known) > 1000 {
			zones.known = map[*time.Location]*Zone{}
		}
		z = readZone(location)
		zones.known[location] = z
	}
	return z
}

func readZone(location *time.Location) *Zone {
	moment := time.Unix(-4*period, 0).In(location)
	_, offset := moment.Zone()
	z := &Zone{first: int64(offset)}
	for {
		_, end := moment.ZoneBounds()
		if end.IsZero() || end.Unix() >= tableEnd {
			return z
		}
		if !end.After(moment) {
			// ZoneBounds ends a leap year under a rule one day early.
			end = moment.Add(24 * time.Hour)
		}
		if _, next := end.Zone(); next != offset {
			z.transitions = append(z.transitions, Transition{end.Unix(), int64(offset), int64(next)})
			z.repeats, offset = end.Unix() >= ruleStart, next
		}
		moment = end
	}
}

// Fixed gives the offset of a zone that has only one.
func (z *Zone) Fixed() (offset int64, ok bool) { return z.first, len(z.transitions) == 0 }

// Offset gives the offset at a time, and a range of times around it, inclusive, that share it.
func (z *Zone) Offset(t int64, reading Reading) (offset, from, to int64) {
	if z.repeats && t >= tableEnd {
		shift := (t - ruleStart) / period * period
		offset, from, to = z.Offset(t-shift, reading)
		return offset, max(from, ruleStart) + shift, min(to, math.MaxInt64-shift) + shift
	}
	offset, from, to = z.first, math.MinInt64, math.MaxInt64
	next := z.after(t, reading)
	if next > 0 {
		offset, from = z.transitions[next-1].After, z.transitions[next-1].on(reading)
	}
	if next < len(z.transitions) {
		to = z.transitions[next].on(reading) - 1
	} else if z.repeats {
		to = tableEnd - 1
	}
	return offset, from, to
}

// Transitions gives those that separate any two times from low to high. For a range that reaches
// the far future it gives more: one whole turn of the calendar stands for all later ones.
func (z *Zone) Transitions(low, high int64, reading Reading) []Transition {
	if z.repeats && high >= tableEnd {
		low = min(low, ruleStart)
	}
	return z.transitions[z.after(low, reading):z.after(max(low, high), reading)]
}

func (z *Zone) after(t int64, reading Reading) int {
	return sort.Search(len(z.transitions), func(i int) bool { return z.transitions[i].on(reading) > t })
}

func (t Transition) on(reading Reading) int64 {
	if reading == Wall {
		return t.At + t.After
	}
	return t.At
}
