package exec

import (
	"errors"
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
)

// farthest is more rows than any partition has, and far from overflow.
const farthest = 1 << 60

func distanceOf(rows int64) int { return int(min(max(rows, -farthest), farthest)) }

// A frameFinder gives the frames of the current rows.
type frameFinder struct {
	plan.Frame
	start, end frameEdge
	spans      []groups.Spans
	scratch    [5][]int
}

// A frameEdge is a frame's first row, or the one after its last.
type frameEdge struct {
	kind plan.BoundKind
	unit plan.FrameUnit
	// distance counts rows or groups from the start of the current one.
	distance int
	search   *rangeSearch
	scratch  [2][]int
}

func newFrameFinder(n *plan.Window, frame plan.Frame) (f *frameFinder, err error) {
	if frame.Unit > plan.GroupsFrame || frame.Exclude > plan.ExcludeTies ||
		frame.Start.Kind == plan.UnboundedFollowing || frame.End.Kind == plan.UnboundedPreceding {
		return nil, errors.New("the frame is not one that SQL has")
	}
	f = &frameFinder{Frame: frame}
	if f.start, err = newFrameEdge(n, frame.Unit, frame.Start, 0); err != nil {
		return nil, err
	}
	f.end, err = newFrameEdge(n, frame.Unit, frame.End, 1)
	return f, err
}

func newFrameEdge(n *plan.Window, unit plan.FrameUnit, bound plan.Bound, past int) (e frameEdge, err error) {
	e = frameEdge{kind: bound.Kind, unit: unit, distance: past}
	switch {
	case bound.Kind != plan.Preceding && bound.Kind != plan.Following:
	case unit == plan.RangeFrame:
		e.search, err = newRangeSearch(n, bound, past == 1)
	case bound.Count < 0:
		err = fmt.Errorf("the frame's offset %d is negative", bound.Count)
	default:
		e.distance += int(bound.Kind) * distanceOf(bound.Count)
	}
	return e, err
}

// anchored reports whether every frame of a partition starts with it.
func (f *frameFinder) anchored() bool { return f.Start.Kind == plan.UnboundedPreceding }

func (f *frameFinder) motion() groups.Motion {
	switch {
	case !f.anchored() || f.Exclude != plan.ExcludeNothing || f.end.search != nil && f.end.search.slack > 0:
		return groups.Moving
	case f.End.Kind == plan.UnboundedFollowing:
		return groups.Still
	}
	return groups.Growing
}

func (f *frameFinder) searches(yield func(*rangeSearch) bool) {
	for _, s := range []*rangeSearch{f.start.search, f.end.search} {
		if s != nil && !yield(s) {
			return
		}
	}
}

func (f *frameFinder) load(batch *column.Batch) error {
	for s := range f.searches {
		if err := s.load(batch); err != nil {
			return err
		}
	}
	return nil
}

func (f *frameFinder) push() {
	for s := range f.searches {
		s.push()
	}
}

func (f *frameFinder) size() (size int) {
	for s := range f.searches {
		size += s.size()
	}
	return size
}

func (f *frameFinder) ready(w *windowRows) int {
	ready := min(f.start.ready(w), f.end.ready(w))
	if f.Exclude >= plan.ExcludeGroup {
		ready = min(ready, w.peers.last(0))
	}
	return ready
}

func (e *frameEdge) ready(w *windowRows) int {
	switch {
	case e.kind == plan.UnboundedFollowing:
		return 0
	case e.search != nil:
		return e.search.ready(w)
	case e.kind == plan.UnboundedPreceding, e.distance <= 0:
		return w.end
	case e.unit == plan.RowsFrame:
		return w.end - e.distance + 1
	}
	return w.peers.last(e.distance - 1)
}

// find gives the edge of each current row's frame, and a row before which that of no later row lies.
func (e *frameEdge) find(w *windowRows) (edges []int, oldest int, err error) {
	switch {
	case e.kind == plan.UnboundedPreceding:
		return w.partitionStarts(), w.end, nil
	case e.kind == plan.UnboundedFollowing:
		return w.partitionEnds(), w.end, nil
	case e.search != nil:
		return e.search.find(w, &e.scratch[0])
	case e.unit == plan.RowsFrame:
		edges = w.shifted(e.distance, &e.scratch[0])
	default:
		edges = w.peers.spread(w, e.distance, &e.scratch[0])
	}
	if e.kind != plan.CurrentRow {
		edges = w.clip(edges, &e.scratch[1])
	}
	return edges, edges[len(edges)-1], nil
}

// find gives the frames of the current rows. No later frame has an edge before oldest, but for the
// start of one that is anchored.
func (f *frameFinder) find(w *windowRows) (frames []groups.Spans, oldest int, err error) {
	from, oldestFrom, err := f.start.find(w)
	if err != nil {
		return nil, 0, err
	}
	to, oldestTo, err := f.end.find(w)
	if err != nil {
		return nil, 0, err
	}
	oldest = min(oldestFrom, oldestTo, w.to-1)
	if !f.anchored() && (f.Start.Kind == plan.Following || f.End.Kind == plan.Preceding) {
		to = within(&f.scratch[0], to, from, w.partitionEnds())
	}
	if f.Exclude == plan.ExcludeNothing {
		f.spans = append(f.spans[:0], groups.Spans{From: from, To: to})
		return f.spans, oldest, nil
	}
	row := groups.Spans{From: w.shifted(0, &f.scratch[1]), To: w.shifted(1, &f.scratch[2])}
	row = groups.Spans{From: within(&f.scratch[1], row.From, from, to), To: within(&f.scratch[2], row.To, from, to)}
	hole := row
	if f.Exclude != plan.ExcludeCurrentRow {
		hole = groups.Spans{From: within(&f.scratch[3], w.peerStarts(), from, to), To: within(&f.scratch[4], w.peerEnds(), from, to)}
		oldest = min(oldest, w.peerStarts()[len(from)-1])
	}
	if f.spans = append(f.spans[:0], groups.Spans{From: from, To: hole.From}); f.Exclude == plan.ExcludeTies {
		f.spans = append(f.spans, row)
	}
	f.spans = append(f.spans, groups.Spans{From: hole.To, To: to})
	return f.spans, oldest, nil
}

// within gives each position between its least and its most. The positions may be the scratch memory.
func within(scratch *[]int, positions, least, most []int) []int {
	out := lengthen(scratch, len(positions))
	for i, position := range positions {
		out[i] = min(max(position, least[i]), most[i])
	}
	return out
}
