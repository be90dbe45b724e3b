package groups

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// inputs computes what the states of some calls receive from a batch. It applies each FILTER,
// evaluates each argument once, and leaves out nulls.
type inputs struct {
	stages []*stage
	feeds  []*feed
	states []stateOf
	// stateFor gives, for each call, its place in states.
	stateFor []int
}

// stateOf describes a state, which several calls may share.
type stateOf struct {
	call Call
	feed *feed
}

// feed is the rows and the arguments that some states receive.
type feed struct {
	stage      *stage
	positions  []int // among the stage's expressions
	keepsNulls bool

	arguments []*column.Vector
	// rows are those of the batch that the arguments hold, unless whole.
	rows  []int32
	whole bool

	taken  []*column.Vector
	marks  []bool
	buffer []int32
}

func newInputs(calls []Call, columns []*expr.Column) (*inputs, error) {
	in := &inputs{}
	for _, call := range calls {
		if call.Distinct && slices.ContainsFunc(call.Inputs(), func(e expr.Expr) bool { return !expr.Sortable(e.Type()) }) {
			return nil, fmt.Errorf("%s: values of this type cannot be compared", call)
		}
		state := stateOf{call, in.feedFor(call)}
		at := slices.IndexFunc(in.states, state.sharedBy)
		if at < 0 {
			at, in.states = len(in.states), append(in.states, state)
		}
		in.stateFor = append(in.stateFor, at)
	}
	for _, s := range in.stages {
		if err := s.prepare(columns); err != nil {
			return nil, err
		}
	}
	return in, nil
}

func (s stateOf) sharedBy(t stateOf) bool {
	a, b := s.call.Overload, t.call.Overload
	return s.feed == t.feed && s.call.Distinct == t.call.Distinct && a.Shares != "" && a.Shares == b.Shares
}

func (s stateOf) types() []arrow.DataType { return typesOf(s.call.Inputs()) }

func (in *inputs) feedFor(call Call) *feed {
	at := slices.IndexFunc(in.stages, func(s *stage) bool {
		return s.filter == nil && call.Filter == nil || s.filter != nil && call.Filter != nil && sameValues(s.filter, call.Filter)
	})
	if at < 0 {
		at, in.stages = len(in.stages), append(in.stages, &stage{filter: call.Filter})
	}
	f := &feed{stage: in.stages[at], keepsNulls: call.Overload.KeepsNulls}
	for _, argument := range call.Inputs() {
		f.positions = append(f.positions, f.stage.include(argument))
		f.taken = append(f.taken, column.New(argument.Type()))
	}
	for _, g := range in.feeds {
		if g.stage == f.stage && g.keepsNulls == f.keepsNulls && slices.Equal(g.positions, f.positions) {
			return g
		}
	}
	f.arguments = make([]*column.Vector, len(f.positions))
	in.feeds = append(in.feeds, f)
	return f
}

// load fills the feeds from a batch. They are valid until the next call, and no longer than the batch.
func (in *inputs) load(batch *column.Batch) error {
	for _, s := range in.stages {
		if err := s.run(batch); err != nil {
			return err
		}
	}
	for _, f := range in.feeds {
		f.load()
	}
	return nil
}

func (f *feed) load() {
	f.rows, f.whole = f.stage.rows, f.stage.whole
	nulls := false
	for i, position := range f.positions {
		f.arguments[i] = f.stage.values[position]
		if marks := f.arguments[i].Nulls(); !f.keepsNulls && column.Count(marks) > 0 {
			if !nulls {
				f.marks, nulls = resized(f.marks, len(marks)), true
				fill(f.marks, true)
			}
			column.AndNot(f.marks, f.marks, marks)
		}
	}
	if !nulls {
		return
	}
	f.buffer = column.Selection(f.buffer, f.marks)
	for i, v := range f.taken {
		v.Take(f.arguments[i], f.buffer)
		f.arguments[i] = v
	}
	if !f.whole {
		for i, position := range f.buffer {
			f.buffer[i] = f.rows[position]
		}
	}
	f.rows, f.whole = f.buffer, false
}

// narrow gives, of an entry for each row of the batch, those of the feed's rows.
func (f *feed) narrow(entries []int32, scratch *[]int32) []int32 {
	if f.whole {
		return entries
	}
	return gather(scratch, entries, f.rows)
}

func gather(scratch *[]int32, entries, rows []int32) []int32 {
	out := resized(*scratch, len(rows))
	for i, row := range rows {
		out[i] = entries[row]
	}
	*scratch = out
	return out
}

// stage evaluates expressions on the rows that pass one filter.
type stage struct {
	filter expr.Expr // nil passes all
	exprs  []expr.Expr

	selector  *expr.Selector
	evaluator *expr.Evaluator
	read      []int // the positions of the columns that the expressions mention
	passed    *column.Batch

	values []*column.Vector
	rows   []int32
	whole  bool
}

func sameValues(a, b expr.Expr) bool {
	return expr.Equal(a, b) && expr.VolatilityOf(a) != expr.Volatile
}

// include gives the position of an expression among the stage's values.
func (s *stage) include(e expr.Expr) int {
	if at := slices.IndexFunc(s.exprs, func(known expr.Expr) bool { return sameValues(known, e) }); at >= 0 {
		return at
	}
	s.exprs = append(s.exprs, e)
	return len(s.exprs) - 1
}

func (s *stage) prepare(columns []*expr.Column) (err error) {
	if s.evaluator, err = expr.NewEvaluator(s.exprs, columns); err != nil || s.filter == nil {
		return err
	}
	s.read = mentioned(columns, s.exprs...)
	s.passed = &column.Batch{Columns: make([]*column.Vector, len(columns))}
	for _, position := range s.read {
		s.passed.Columns[position] = column.New(columns[position].Type())
	}
	s.selector, err = expr.NewSelector([]expr.Expr{s.filter}, columns)
	return err
}

// mentioned gives the positions of the columns that the expressions read.
func mentioned(columns []*expr.Column, exprs ...expr.Expr) (positions []int) {
	read := map[*expr.Column]bool{}
	for _, e := range exprs {
		expr.EachColumn(e, func(c *expr.Column) { read[c] = true })
	}
	for position, c := range columns {
		if read[c] {
			positions = append(positions, position)
		}
	}
	return positions
}

// run reports a failure by its row in the batch.
func (s *stage) run(batch *column.Batch) (err error) {
	if s.whole = true; s.selector != nil {
		if s.rows, err = s.selector.Select(batch); err != nil {
			return err
		}
		s.whole = len(s.rows) == batch.Len
	}
	if !s.whole {
		for _, position := range s.read {
			s.passed.Columns[position].Take(batch.Columns[position], s.rows)
		}
		s.passed.Len, batch = len(s.rows), s.passed
	}
	s.values, err = s.evaluator.Evaluate(batch)
	return s.locate(err)
}

// locate turns the row of a failure among those that passed into its row in the batch.
func (s *stage) locate(err error) error {
	if err == nil || s.whole {
		return err
	}
	if failure, ok := errors.AsType[*expr.EvaluationError](err); ok && failure.Row < len(s.rows) {
		failure.Row = int(s.rows[failure.Row])
	}
	return err
}
