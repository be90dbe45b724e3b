package groups

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/tape"
)

// Spans is one stretch of rows for each of some frames: those from From[i] up to To[i], which is
// not less. Rows are numbered from 0 as they arrive.
type Spans struct{ From, To []int }

// Slider computes one call over frames that move along a stream of rows, as a window does. A frame
// is a fixed number of stretches, in ascending order. It costs about as much as the rows by which it
// differs from the frame before, unless the aggregate cannot give up rows.
//
// One goroutine at a time may use it.
type Slider struct {
	call   Call
	inputs *inputs
	method slideMethod
	motion Motion
	loaded int

	// The tape has only the rows that reach the state. From the first that does not, places gives the
	// number on the tape of each row from base on, and of the end.
	tape   *tape.Tape
	places []int
	base   int
	end    int
	origin int // where the latest frame starts on the tape
	mapped []Spans

	// Where it pays, a frame that repeats the one before is not computed again.
	costly   bool
	distinct []Spans
	results  *column.Vector
	resultOf []int32
}

// A slideMethod follows frames along a tape.
type slideMethod interface {
	// stored gives what the tape keeps of the arguments, and storedTypes its types.
	stored(arguments []*column.Vector) []*column.Vector
	storedTypes(arguments []arrow.DataType) []arrow.DataType
	// emit follows the frames, and appends their results to out unless that is nil.
	emit(ctx context.Context, out *column.Vector, rows *tape.Tape, frames []Spans) error
	// restarts reports whether a frame that has not merely grown may be read from its start.
	restarts() bool
	size() int
}

// asGiven is embedded by the methods that keep the arguments themselves.
type asGiven struct{}

func (asGiven) stored(arguments []*column.Vector) []*column.Vector      { return arguments }
func (asGiven) storedTypes(arguments []arrow.DataType) []arrow.DataType { return arguments }

// Motion is what is promised of each frame beside the one before it.
type Motion uint8

// The motions. Under Growing and Still a frame is one stretch, and may always lie wholly after the last.
const (
	Moving  Motion = iota // nothing
	Growing               // it starts where that one did, and ends no earlier
	Still                 // it is the same
)

// NewSlider prepares a call for batches that have the given columns.
func NewSlider(call Call, columns []*expr.Column, motion Motion) (*Slider, error) {
	in, err := newInputs([]Call{call}, columns)
	if err != nil {
		return nil, err
	}
	if call.Overload.New == nil {
		return nil, fmt.Errorf("aggregate %q has no accumulator", call.Function.Name)
	}
	s := &Slider{call: call, inputs: in, motion: motion, results: column.New(call.Type())}
	if s.method = directMethod(call, motion != Moving); s.method == nil {
		s.method = newStateMethod(in.states[0], motion)
	}
	switch s.method.(type) {
	case slidingCount, *slidingSum, *slidingExtreme, *slidingChoice:
		s.costly = motion == Still
	default:
		s.costly = true
	}
	s.tape = tape.New(s.method.storedTypes(in.states[0].types())...)
	return s, nil
}

// Load evaluates the call's arguments on a batch, in place of any that was loaded and not pushed.
func (s *Slider) Load(batch *column.Batch) error {
	s.loaded = batch.Len
	return s.inputs.load(batch)
}

// Push adds the rows that were loaded, whose batch must still be valid.
func (s *Slider) Push() (err error) {
	defer column.Recover(&err)
	f, place := s.inputs.feeds[0], s.tape.End()
	if !f.whole && s.places == nil {
		for row := s.base; row <= s.end; row++ {
			s.places = append(s.places, row)
		}
	}
	if s.places != nil {
		last := len(s.places)
		s.places = grown(s.places, last+s.loaded, 0)
		added := s.places[last:]
		if f.whole {
			fill(added, 1)
		} else {
			for _, row := range f.rows {
				added[row] = 1
			}
		}
		for i := range added {
			place += added[i]
			added[i] = place
		}
	}
	if s.end += s.loaded; f.whole {
		s.tape.Add(s.method.stored(f.arguments), s.loaded)
	} else if len(f.rows) > 0 {
		s.tape.Add(s.method.stored(f.arguments), len(f.rows))
	}
	return nil
}

// Emit makes out the result of each of one or more frames, whose rows were pushed.
func (s *Slider) Emit(ctx context.Context, out *column.Vector, frames []Spans) (err error) {
	defer column.Recover(&err)
	n, last := len(frames[0].From), len(frames[0].From)-1
	if out.Reset(); !s.costly {
		return s.follow(ctx, out, frames)
	}
	if first := frames[0]; s.motion == Still && first.From[0] == first.From[last] {
		frames = []Spans{{first.From[:1], first.To[:1]}}
	}
	distinct := s.withoutRepeats(frames)
	if len(distinct[0].From) == n {
		return s.follow(ctx, out, frames)
	}
	s.results.Reset()
	switch err := s.follow(ctx, s.results, distinct); {
	case err != nil:
		return err
	case s.results.Len() == 1:
		out.Fill(s.results.Value(0), n)
	default:
		out.AppendRows(s.results, s.resultOf)
	}
	return nil
}

// withoutRepeats gives each frame that differs from the one before, and sets resultOf.
func (s *Slider) withoutRepeats(frames []Spans) []Spans {
	s.resultOf = resized(s.resultOf, len(frames[0].From))
	changed := s.resultOf
	clear(changed)
	for _, spans := range frames {
		from, to := spans.From[:len(changed)], spans.To[:len(changed)]
		for i := 1; i < len(changed); i++ {
			if from[i] != from[i-1] || to[i] != to[i-1] {
				changed[i] = 1
			}
		}
	}
	count := int32(0)
	for i, change := range changed {
		count += change
		changed[i] = count
	}
	if int(count)+1 == len(changed) {
		return frames
	}
	s.distinct = grown(s.distinct, len(frames), Spans{})
	for j, spans := range frames {
		from, to := resized(s.distinct[j].From, int(count)+1), resized(s.distinct[j].To, int(count)+1)
		for i, result := range s.resultOf {
			from[result], to[result] = spans.From[i], spans.To[i]
		}
		s.distinct[j] = Spans{from, to}
	}
	return s.distinct
}

// follow moves along the frames, and appends their results to out unless that is nil.
func (s *Slider) follow(ctx context.Context, out *column.Vector, frames []Spans) error {
	if s.places != nil {
		s.mapped = grown(s.mapped, len(frames), Spans{})
		for i, spans := range frames {
			s.mapped[i] = Spans{s.locate(s.mapped[i].From, spans.From), s.locate(s.mapped[i].To, spans.To)}
		}
		frames = s.mapped
	}
	s.origin = frames[0].From[len(frames[0].From)-1]
	if err := s.method.emit(ctx, out, s.tape, frames); err != nil {
		return fmt.Errorf("%w, in %s", err, s.call)
	}
	return nil
}

// Absorb takes in the rows from one on, and forgets them, because the next frame will start there and
// have them all. The motion must not be Moving.
func (s *Slider) Absorb(ctx context.Context, from int) (err error) {
	defer column.Recover(&err)
	err = s.follow(ctx, nil, []Spans{{[]int{from}, []int{s.end}}})
	s.Forget(s.end)
	return err
}

func (s *Slider) locate(out, rows []int) []int {
	out, places, base := resized(out, len(rows)), s.places, s.base
	for i, row := range rows {
		if row < base {
			out[i] = s.origin
		} else {
			out[i] = places[row-base]
		}
	}
	return out
}

// Forget promises that no stretch of the latest frame, or of any to come, starts or ends before a row,
// except for a first stretch that starts where that of the latest frame does.
func (s *Slider) Forget(row int) {
	row = max(row, s.base)
	place := row
	if s.places == nil {
		s.base = row
	} else {
		var dropped int
		place = s.places[row-s.base]
		s.places, dropped = tape.Drop(s.places, row-s.base)
		s.base += dropped
	}
	if s.motion == Moving && s.method.restarts() {
		place = min(place, s.origin)
	}
	s.tape.Forget(place)
}

// Size is about the number of bytes that the slider holds.
func (s *Slider) Size() int {
	return s.tape.Size() + sizeOf(s.places) + s.results.Size() + s.method.size()
}
