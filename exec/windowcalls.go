package exec

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/internal/tape"
	"github.com/sortless/sortless/plan"
)

func (op *operator) newWindowFunction(n *plan.Window, call plan.WindowCall, output *expr.Column) (windowFunction, error) {
	if err := checkWindowCall(call, output.Type()); err != nil {
		return nil, err
	}
	arguments, err := newWindowArguments(call.Arguments, n.Input.Columns())
	switch {
	case err != nil:
		return nil, err
	case call.Function == plan.Lag || call.Function == plan.Lead:
		return newNeighbour(call, arguments), nil
	case !call.Function.UsesFrame():
		return &ranking{windowArguments: arguments, function: call.Function}, nil
	}
	frames, err := newFrameFinder(n, call.Frame)
	if err != nil {
		return nil, err
	}
	if call.Function != plan.WindowAggregate {
		return newFrameValue(call, arguments, frames), nil
	}
	slider, err := groups.NewSlider(call.Aggregate, n.Input.Columns(), frames.motion())
	return &frameAggregate{op.ctx, frames, slider}, err
}

// checkWindowCall holds a call to the types that [plan.WindowFunction] lists.
func checkWindowCall(call plan.WindowCall, output arrow.DataType) error {
	integer, result := arrow.PrimitiveTypes.Int64, output
	var arguments []arrow.DataType
	switch call.Function {
	case plan.WindowAggregate:
		if call.Aggregate.Overload == nil {
			return errors.New("the aggregate is not bound")
		}
		result = call.Aggregate.Type()
	case plan.RowNumber, plan.Rank, plan.DenseRank:
		result = integer
	case plan.PercentRank, plan.CumeDist:
		result = arrow.PrimitiveTypes.Float64
	case plan.NTile:
		arguments, result = []arrow.DataType{integer}, integer
	case plan.Lag, plan.Lead:
		arguments = []arrow.DataType{output, integer, output}
	case plan.FirstValue, plan.LastValue:
		arguments = []arrow.DataType{output}
	case plan.NthValue:
		arguments = []arrow.DataType{output, integer}
	}
	fits := len(arguments) == len(call.Arguments) && column.SameType(result, output)
	for i, argument := range call.Arguments {
		fits = fits && argument != nil && argument.Type() != nil && column.SameType(argument.Type(), arguments[i])
	}
	if !fits {
		return fmt.Errorf("the arguments must be %v, and the output %s", arguments, result)
	}
	return nil
}

// windowArguments keeps the recent values of a function's arguments, other than literals after the first.
type windowArguments struct {
	*tape.Tape
	evaluate func(*column.Batch) (*column.Batch, error)
	loaded   *column.Batch
	places   []int // on the tape, or -1
	literals []column.Value
}

func newWindowArguments(arguments []expr.Expr, columns []*expr.Column) (a *windowArguments, err error) {
	a = &windowArguments{}
	var varying []expr.Expr
	var types []arrow.DataType
	for i, argument := range arguments {
		if literal, ok := argument.(*expr.Literal); ok && i > 0 {
			a.places, a.literals = append(a.places, -1), append(a.literals, literal.Value())
			continue
		}
		a.places, a.literals = append(a.places, len(varying)), append(a.literals, column.Value{})
		varying, types = append(varying, argument), append(types, argument.Type())
	}
	a.Tape = tape.New(types...)
	a.evaluate, err = newProjection(varying, columns)
	return a, err
}

func (a *windowArguments) load(batch *column.Batch) (err error) {
	a.loaded, err = a.evaluate(batch)
	return err
}

func (a *windowArguments) push(*windowRows) error {
	a.Add(a.loaded.Columns, a.loaded.Len)
	return nil
}

func (a *windowArguments) size() int { return a.Size() }

func (a *windowArguments) isLiteral(argument int) bool { return a.places[argument] < 0 }

func (a *windowArguments) vector(argument int) *column.Vector {
	return a.Rows.Columns[a.places[argument]]
}

// integer gives an argument in a row, unless it is null.
func (a *windowArguments) integer(argument, row int) (value int, ok bool) {
	if a.isLiteral(argument) {
		return distanceOf(a.literals[argument].Int()), !a.literals[argument].IsNull()
	}
	v := a.vector(argument)
	return distanceOf(column.Values[int64](v)[row-a.Base]), !v.IsNull(row - a.Base)
}

// frameAggregate is an aggregate over each row's frame.
type frameAggregate struct {
	ctx    context.Context
	frames *frameFinder
	slider *groups.Slider
}

func (f *frameAggregate) load(batch *column.Batch) error {
	if err := f.frames.load(batch); err != nil {
		return err
	}
	return f.slider.Load(batch)
}

func (f *frameAggregate) push(w *windowRows) error {
	f.frames.push()
	err := f.slider.Push()
	if start := w.partitions.last(0); err == nil && start <= w.to && f.frames.motion() == groups.Still {
		// Every row that waits has the open partition as its frame.
		err = f.slider.Absorb(f.ctx, start)
	}
	return err
}

func (f *frameAggregate) ready(w *windowRows) int { return f.frames.ready(w) }
func (f *frameAggregate) size() int               { return f.frames.size() + f.slider.Size() }

func (f *frameAggregate) emit(out *column.Vector, w *windowRows) (int, error) {
	frames, oldest, err := f.frames.find(w)
	if err == nil {
		err = f.slider.Emit(f.ctx, out, frames)
	}
	if err == nil {
		f.slider.Forget(oldest)
	}
	return oldest, err
}
