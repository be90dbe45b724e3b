package groups

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/tape"
)

// lanes follows narrow frames with a retractable state, which is slow on one row at a time. It cuts the
// frames into lanes, gives each lane a group, and steps all lanes together.
type lanes struct {
	held            []stretch // by lane, then by stretch
	leaving, coming laneRows
	taken           *column.Batch
	results         *column.Vector // by step, then by lane
	groups, places  []int32
}

type laneRows struct{ rows, groups, ids []int32 }

const leastLanes, mostLanes = 4, 32

// hull gives the rows that the frames reach, and how many lanes suit them: so many that filling each
// lane's first frame is a small part of the work. It gives none if the frames are too wide or sparse.
func hull(frames []Spans, base int) (rows stretch, lanes int) {
	from, to := frames[0].From, frames[len(frames)-1].To
	widest := 1
	for i := range from {
		widest = max(widest, to[i]-from[i])
	}
	rows, lanes = stretch{slices.Min(from), slices.Max(to)}, min(len(from)/(4*widest), mostLanes)
	if lanes < leastLanes || rows.from < base || rows.to-rows.from > 4*len(from) {
		return rows, 0
	}
	return rows, lanes
}

// emit needs a state without groups, and leaves rows in it.
func (l *lanes) emit(out *column.Vector, state Retractable, output int, rows *tape.Tape, frames []Spans, reach stretch, count int) error {
	n := len(frames[0].From)
	steps := (n + count - 1) / count
	state.Grow(count)
	l.held, l.places = resized(l.held, count*len(frames)), resized(l.places, n)
	clear(l.held)
	l.results.Reset()
	for step := range steps {
		l.groups = l.groups[:0]
		for lane, i := 0, step; i < n; lane, i = lane+1, i+steps {
			l.places[i], l.groups = int32(l.results.Len()+lane), append(l.groups, int32(lane))
			toID := lane*(reach.to-reach.from) - reach.from
			for j := range frames {
				held, next := &l.held[lane*len(frames)+j], stretch{frames[j].From[i], frames[j].To[i]}
				l.leaving.add(*held, next, lane, -rows.Base, toID)
				l.coming.add(next, *held, lane, -rows.Base, toID)
				*held = next
			}
		}
		l.apply(Retractable.Remove, state, rows, &l.leaving)
		l.apply(Retractable.Insert, state, rows, &l.coming)
		if err := state.Emit(l.results, l.groups, output); err != nil {
			return err
		}
	}
	out.AppendRows(l.results, l.places)
	return nil
}

// add lists the rows of a stretch that another lacks.
func (r *laneRows) add(some, others stretch, lane, toRow, toID int) {
	for _, s := range some.without(others) {
		for row := s.from; row < s.to; row++ {
			r.rows, r.groups, r.ids = append(r.rows, int32(row+toRow)), append(r.groups, int32(lane)), append(r.ids, int32(row+toID))
		}
	}
}

func (l *lanes) apply(do operation, state Retractable, rows *tape.Tape, r *laneRows) {
	if len(r.rows) > 0 {
		l.taken.Take(rows.Rows, r.rows)
		do(state, r.groups, r.ids, l.taken.Columns)
		*r = laneRows{r.rows[:0], r.groups[:0], r.ids[:0]}
	}
}
