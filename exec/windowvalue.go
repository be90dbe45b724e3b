package exec

import (
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
)

// What stands in place of a row of the tape.
const (
	noRow       = -1
	fallbackRow = -2
)

// takeOrFallBack appends the given rows of values, where noRow is a null. For fallbackRow it appends the
// row of fallbacks at the same place. It changes rows.
func takeOrFallBack(out, values *column.Vector, rows []int32, fallbacks, scratch *column.Vector) {
	scratch.Reset()
	scratch.AppendRowsOrNull(values, rows)
	scratch.Append(fallbacks, 0, len(rows))
	for i, row := range rows {
		if rows[i] = int32(i); row == fallbackRow {
			rows[i] += int32(len(rows))
		}
	}
	out.AppendRows(scratch, rows)
}

// neighbour is lag or lead.
type neighbour struct {
	*windowArguments
	sign int
	// distance is how far ahead the neighbour lies, if that is the same for all rows.
	distance           int
	rows               []int32
	fallbacks, scratch *column.Vector
}

func newNeighbour(call plan.WindowCall, arguments *windowArguments) *neighbour {
	t := call.Arguments[0].Type()
	f := &neighbour{windowArguments: arguments, sign: 1, fallbacks: column.New(t), scratch: column.New(t)}
	if call.Function == plan.Lag {
		f.sign = -1
	}
	f.distance = f.sign * distanceOf(arguments.literals[1].Int())
	return f
}

func (f *neighbour) fixed() bool { return f.isLiteral(1) && !f.literals[1].IsNull() }

func (f *neighbour) ready(w *windowRows) int {
	if !f.isLiteral(1) {
		return 0
	}
	return w.end - max(f.distance, 0)
}

func (f *neighbour) emit(out *column.Vector, w *windowRows) (int, error) {
	starts, ends := w.partitionStarts(), w.partitionEnds()
	last := len(starts) - 1
	if from, to := w.from+f.distance, w.to+f.distance; f.fixed() && starts[last] <= from && to <= ends[0] {
		out.Append(f.vector(0), from-f.Base, to-f.Base)
	} else {
		f.gather(out, w)
	}
	if f.isLiteral(1) {
		f.Forget(max(w.to+min(f.distance, 0), starts[last]))
	} else {
		f.Forget(starts[last])
	}
	return w.to, nil
}

func (f *neighbour) gather(out *column.Vector, w *windowRows) {
	starts, ends, fixed := w.partitionStarts(), w.partitionEnds(), f.fixed()
	rows := lengthen(&f.rows, len(starts))
	for i := range rows {
		distance, ok := f.distance, true
		if !fixed {
			distance, ok = f.integer(1, w.from+i)
			distance *= f.sign
		}
		switch row := w.from + i + distance; {
		case !ok:
			rows[i] = noRow
		case row < starts[i] || row >= ends[i]:
			rows[i] = fallbackRow
		default:
			rows[i] = int32(row - f.Base)
		}
	}
	switch {
	case !f.isLiteral(2):
		f.fallbacks.View(f.vector(2), w.from-f.Base, w.to-f.Base)
	case f.literals[2].IsNull():
		out.AppendRowsOrNull(f.vector(0), rows)
		return
	default:
		f.fallbacks.Fill(f.literals[2], len(rows))
	}
	takeOrFallBack(out, f.vector(0), rows, f.fallbacks, f.scratch)
}

// frameValue is first_value, last_value or nth_value.
type frameValue struct {
	*windowArguments
	function plan.WindowFunction
	frames   *frameFinder
	// position, if not 0, is the place in its partition of the only row that a frame can pick. That
	// row's value is pinned once the tape has moved past it.
	position      int
	pin           column.Value
	pinned        int
	rows          []int32
	pins, scratch *column.Vector
}

func newFrameValue(call plan.WindowCall, arguments *windowArguments, frames *frameFinder) *frameValue {
	t := call.Arguments[0].Type()
	f := &frameValue{windowArguments: arguments, function: call.Function, frames: frames, pinned: -1, pins: column.New(t), scratch: column.New(t)}
	switch {
	case !frames.anchored() || frames.Exclude != plan.ExcludeNothing:
	case call.Function == plan.FirstValue:
		f.position = 1
	case call.Function == plan.NthValue && arguments.isLiteral(1):
		f.position = max(distanceOf(arguments.literals[1].Int()), 1)
	}
	return f
}

func (f *frameValue) load(batch *column.Batch) error {
	if err := f.frames.load(batch); err != nil {
		return err
	}
	return f.windowArguments.load(batch)
}

func (f *frameValue) push(w *windowRows) error {
	f.frames.push()
	return f.windowArguments.push(w)
}

func (f *frameValue) ready(w *windowRows) int { return f.frames.ready(w) }
func (f *frameValue) size() int               { return f.frames.size() + f.Size() }

func (f *frameValue) emit(out *column.Vector, w *windowRows) (int, error) {
	frames, oldest, err := f.frames.find(w)
	if err != nil {
		return 0, err
	}
	rows, fallbacks := lengthen(&f.rows, w.to-w.from), 0
	for i := range rows {
		row, err := f.pick(frames, i, w.from+i)
		switch {
		case err != nil:
			return 0, err
		case row == noRow:
			rows[i] = noRow
		case row < f.Base:
			rows[i], fallbacks = fallbackRow, fallbacks+1
		default:
			rows[i] = int32(row - f.Base)
		}
	}
	switch f.pins.Fill(f.pin, len(rows)); fallbacks {
	case 0:
		out.AppendRowsOrNull(f.vector(0), rows)
	case len(rows):
		out.Fill(f.pin, len(rows))
	default:
		takeOrFallBack(out, f.vector(0), rows, f.pins, f.scratch)
	}
	f.forget(w.partitionStarts()[len(rows)-1], oldest)
	return oldest, nil
}

// pick gives the row that frame i, which is that of the current row, selects.
func (f *frameValue) pick(frames []groups.Spans, i, current int) (int, error) {
	skip := 0
	switch f.function {
	case plan.LastValue:
		for j := len(frames) - 1; j >= 0; j-- {
			if frames[j].From[i] < frames[j].To[i] {
				return frames[j].To[i] - 1, nil
			}
		}
		return noRow, nil
	case plan.NthValue:
		position, ok := f.integer(1, current)
		if !ok {
			return noRow, nil
		}
		if skip = position - 1; skip < 0 {
			return 0, fmt.Errorf("the position of nth_value must be greater than zero, not %d", position)
		}
	}
	for j := range frames {
		from, to := frames[j].From[i], frames[j].To[i]
		if from+skip < to {
			return from + skip, nil
		}
		skip -= to - from
	}
	return noRow, nil
}

func (f *frameValue) forget(partition, oldest int) {
	switch row := partition + f.position - 1; {
	case f.function == plan.LastValue:
		// The last row of a frame lies before an edge.
		oldest--
	case f.position == 0 && f.frames.anchored():
		oldest = partition
	case f.position > 0 && row < oldest && row != f.pinned:
		f.pin, f.pinned = f.vector(0).Value(row-f.Base), row
	}
	f.Forget(oldest)
}
