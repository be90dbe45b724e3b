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
	call    Call
	inputs  *inputs
	method  slideMethod
	growing bool
	loaded  int

	// The tape has only the rows that reach the state. From the first that does not, places gives the
	// number on the tape of each row from base on, and of the end.
	tape   *tape.Tape
	places []int
	base   int
	end    int
	origin int // where the latest frame starts on the tape
	mapped []Spans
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
	s := &Slider{call: call, inputs: in, growing: motion != Moving}
	if s.method = directMethod(call, s.growing); s.method == nil {
		s.method = newStateMethod(in.states[0], motion)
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

// Emit appends to out the result of each of one or more frames, whose rows were pushed.
func (s *Slider) Emit(ctx context.Context, out *column.Vector, frames []Spans) (err error) {
	defer column.Recover(&err)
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
func (s *Slider) Absorb(ctx context.Context, from int) error {
	err := s.Emit(ctx, nil, []Spans{{[]int{from}, []int{s.end}}})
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
	if !s.growing && s.method.restarts() {
		place = min(place, s.origin)
	}
	s.tape.Forget(place)
}

// Size is about the number of bytes that the slider holds.
func (s *Slider) Size() int { return s.tape.Size() + sizeOf(s.places) + s.method.size() }
