package expr

import (
	"errors"
	"fmt"

	"github.com/sortless/sortless/column"
)

// Evaluator computes expressions over batches. It computes a part that they share once, and keeps
// its buffers from batch to batch. One goroutine at a time may use it.
type Evaluator struct {
	inputs  []input
	steps   []*step
	outputs []*slot
	results []*column.Vector
}

// slot holds the value of one distinct part of the expressions.
type slot struct {
	expr   Expr
	vector *column.Vector
}

type input struct {
	slot  *slot
	index int
}

// step fills a slot with a literal or the result of a call.
type step struct {
	*slot
	slots     []*slot
	arguments []*column.Vector
	guarded   []*subset // by argument; nil if no argument needs its guard
	open      []bool
	reach     []bool
}

// EvaluationError is the failure of one call in one row of a batch.
type EvaluationError struct {
	Call *Call
	Row  int
	Err  error
}

func (e *EvaluationError) Error() string { return fmt.Sprintf("%v, in %s", e.Err, e.Call) }
func (e *EvaluationError) Unwrap() error { return e.Err }

// NewEvaluator prepares bound expressions for batches that have the given columns.
func NewEvaluator(exprs []Expr, columns []*Column) (*Evaluator, error) {
	c := compiler{Evaluator: &Evaluator{}, positions: positionsOf(columns), slots: map[uint64][]*slot{}}
	for _, e := range exprs {
		s, err := c.compile(e)
		if err != nil {
			return nil, err
		}
		c.outputs = append(c.outputs, s)
	}
	c.results = make([]*column.Vector, len(exprs))
	return c.Evaluator, nil
}

// Evaluate gives a vector for each expression. They are valid until the next call, and no longer
// than the batch, whose vectors may be among them. The caller must not change them.
func (e *Evaluator) Evaluate(batch *column.Batch) (_ []*column.Vector, err error) {
	defer column.Recover(&err)
	for _, in := range e.inputs {
		in.slot.vector = batch.Columns[in.index]
	}
	for _, s := range e.steps {
		if err := s.run(batch); err != nil {
			return nil, err
		}
	}
	for i, s := range e.outputs {
		e.results[i] = s.vector
	}
	return e.results, nil
}

func (s *step) run(batch *column.Batch) error {
	if batch.Len == 0 {
		s.vector.Reset()
		return nil
	}
	call, ok := s.expr.(*Call)
	if !ok {
		s.vector.Fill(s.expr.(*Literal).value, batch.Len)
		return nil
	}
	if s.guarded != nil {
		s.open, s.reach = allTrue(s.open, batch.Len), allTrue(s.reach, batch.Len)
	}
	for i, argument := range s.slots {
		if s.guarded != nil && i > 0 {
			call.overload.Guard(i-1, s.arguments[i-1], s.open, s.reach)
		}
		if argument != nil {
			s.arguments[i] = argument.vector
			continue
		}
		var err error
		if s.arguments[i], err = s.guarded[i].spread(batch, s.reach); err != nil {
			return err
		}
	}
	if s.runOnce(call, batch.Len) {
		return nil
	}
	if err := call.run(s.vector, s.arguments, batch.Len); err != nil {
		failure := &EvaluationError{Call: call, Err: err}
		if row, ok := errors.AsType[*RowError](err); ok {
			failure.Row, failure.Err = row.Row, row.Err
		}
		return failure
	}
	return nil
}

// onceRows is the size of batch from which it pays to compute a call on constants only once.
const onceRows = 256

// runOnce fills the result with one value if every argument is constant, and reports whether it did.
func (s *step) runOnce(call *Call, n int) bool {
	if n < onceRows || call.function.Volatility == Volatile {
		return false
	}
	for _, argument := range s.arguments {
		if _, constant := argument.Constant(); !constant {
			return false
		}
	}
	values := make([]column.Value, len(call.arguments)) // those that the kernel absorbed are not read
	for i, argument := range s.arguments {
		values[i] = argument.Value(0)
	}
	value, err := call.Apply(values...)
	if err == nil {
		s.vector.Fill(value, n)
	}
	return err == nil
}

func allTrue(marks []bool, n int) []bool {
	marks = append(marks[:0], true)
	for len(marks) < n {
		marks = append(marks, marks[:min(len(marks), n-len(marks))]...)
	}
	return marks
}

type compiler struct {
	*Evaluator
	positions map[*Column]int
	slots     map[uint64][]*slot
}

func positionsOf(columns []*Column) map[*Column]int {
	positions := make(map[*Column]int, len(columns))
	for i, c := range columns {
		positions[c] = i
	}
	return positions
}

func (c *compiler) compile(e Expr) (*slot, error) {
	if e == nil {
		return nil, errors.New("an expression is missing")
	}
	for _, s := range c.slots[e.Hash()] {
		if Equal(s.expr, e) && VolatilityOf(e) != Volatile {
			return s, nil
		}
	}
	s := &slot{expr: e}
	switch e := e.(type) {
	case *Column:
		index, ok := c.positions[e]
		if !ok {
			return nil, fmt.Errorf("column %s is not among the inputs", e)
		}
		c.inputs = append(c.inputs, input{s, index})
	case *Literal:
		s.vector = column.New(e.typ)
		c.steps = append(c.steps, &step{slot: s})
	case *Call:
		if err := c.compileCall(s, e); err != nil {
			return nil, err
		}
	case *Parameter:
		return nil, fmt.Errorf("parameter %s has no value", e)
	default:
		return nil, fmt.Errorf("%s is not bound", e)
	}
	c.slots[e.Hash()] = append(c.slots[e.Hash()], s)
	return s, nil
}

func (c *compiler) compileCall(s *slot, call *Call) (err error) {
	if call.overload.Kernel == nil {
		return fmt.Errorf("function %q has no kernel", call.function.Name)
	}
	n := len(call.arguments) - call.overload.Absorbed
	s.vector = column.New(call.Type())
	st := &step{slot: s, slots: make([]*slot, n), arguments: make([]*column.Vector, n)}
	for i, a := range call.arguments[:n] {
		if i == 0 || call.overload.Guard == nil || Analyze(a, nil).CannotFail {
			st.slots[i], err = c.compile(a)
		} else {
			if st.guarded == nil {
				st.guarded = make([]*subset, n)
			}
			st.guarded[i], err = newSubset(a, c.positions)
		}
		if err != nil {
			return err
		}
	}
	c.steps = append(c.steps, st)
	return nil
}
