package proptest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// Interpret runs a plan a row at a time, straight from each operator's definition. It shares with
// the executor only the kernels of scalar functions. Wherever a sequence is not promised it
// scrambles the rows, and it is an error if an operator's input lacks the order that it requires.
func Interpret(ctx context.Context, root plan.Node) ([]Row, error) {
	in := newInterpreter(ctx)
	r := in.run(root)
	if err := cmp.Or(in.fault, r.failure); err != nil {
		return nil, err
	}
	return r.rows, nil
}

type interpreter struct {
	ctx        context.Context
	results    map[plan.Node]*relation
	applied    map[application]outcome
	parameters map[int]column.Value
	// fault is the first thing wrong with a plan, as opposed to the failure of an expression.
	fault error
}

func newInterpreter(ctx context.Context) *interpreter {
	return &interpreter{ctx: ctx, results: map[plan.Node]*relation{}, applied: map[application]outcome{}, parameters: map[int]column.Value{}}
}

// step builds the result of one node.
type step struct {
	*interpreter
	relation
}

func (in *interpreter) run(n plan.Node) *relation {
	if r, ok := in.results[n]; ok {
		return r
	}
	s := &step{interpreter: in, relation: relation{columns: n.Columns()}}
	var inputs []*relation
	for i, input := range n.Inputs() {
		r := in.run(input)
		inputs, s.open, s.failure = append(inputs, r), s.open || r.open || len(r.spare) > 0, cmp.Or(s.failure, r.failure)
		if requirer, ok := n.(plan.Requirer); ok && s.failure == nil {
			if err := in.meets(r, requirer.Requires(i)); err != nil {
				s.reject(fmt.Errorf("%s requires its input %s, but %w", n.Op(), requirer.Requires(i), err))
			}
		}
	}
	if s.failure == nil {
		s.operate(n, inputs)
	}
	in.results[n] = &s.relation
	return &s.relation
}

func (s *step) reject(err error) { s.fault, s.failure = cmp.Or(s.fault, err), err }

func (s *step) operate(n plan.Node, inputs []*relation) {
	switch n := n.(type) {
	case *plan.Scan:
		rows, err := readScan(s.ctx, n.Snapshot, n.Request)
		if s.rows, s.ties = rows, make([]int, len(rows)); err != nil {
			s.reject(err)
		}
	case *plan.Values:
		for i, exprs := range n.Rows {
			s.add(s.tuple(exprs, nil, nil), i)
		}
	case *plan.Filter:
		for i, row := range inputs[0].rows {
			if s.passes(n.Conditions, s.columns, row) {
				s.add(row, inputs[0].ties[i])
			}
		}
	case *plan.Project:
		s.project(n.Exprs, inputs[0])
	case *plan.Limit:
		s.open = inputs[0].open
		s.limit(inputs[0], n.Offset, n.Count)
	case *plan.Sort:
		s.sort(inputs[0], nil, n.Keys, 0)
	case *plan.TopK:
		s.sort(inputs[0], nil, n.Keys, n.Count)
	case *plan.PartialSort:
		s.sort(inputs[0], n.Runs, n.Keys, n.Count)
	case *plan.Union:
		s.union(n, inputs)
	case *plan.DistinctOn:
		s.distinctOn(n, inputs[0])
	case *plan.Aggregate:
		s.aggregate(n, inputs[0])
	case *plan.Window:
		s.window(n, inputs[0])
	case *plan.Join:
		s.join(n, inputs[0], inputs[1])
	default:
		s.reject(fmt.Errorf("the interpreter does not know the operator %s", n.Op()))
	}
	for _, input := range n.Inputs() {
		if sort, ok := input.(*plan.Sort); ok && sort.Enforcer {
			s.ties = make([]int, len(s.rows))
		}
	}
}

func (s *step) value(e expr.Expr, columns []*expr.Column, row Row) column.Value {
	switch e := e.(type) {
	case *expr.Literal:
		return e.Value()
	case *expr.Column:
		if i := slices.Index(columns, e); i >= 0 {
			return row[i]
		}
	case *expr.Parameter:
		if v, ok := s.parameters[e.Number()]; ok {
			return v
		}
	case *expr.Call:
		return s.call(e, func(i int) column.Value { return s.value(e.Arguments()[i], columns, row) })
	}
	s.reject(fmt.Errorf("%s has no value here", e))
	return column.Value{}
}

func (s *step) call(call *expr.Call, argument func(int) column.Value) column.Value {
	f, n := call.Function(), len(call.Arguments())
	if f.Role != expr.NoRole {
		return byRole(f.Role, n, argument, column.Compare)
	}
	var few [4]column.Value
	values := slices.Grow(few[:0], n)[:n]
	for i := range values {
		if values[i] = argument(i); f.Name == "coalesce" && !values[i].IsNull() {
			return values[i]
		}
	}
	s.open = s.open || f.Volatility == expr.Volatile
	o := s.apply(call, values)
	if o.err != nil && s.failure == nil {
		s.failure = &expr.EvaluationError{Call: call, Err: o.err}
	}
	return o.value
}

// application is a call of up to three arguments, with their values.
type application struct {
	overload  *expr.Overload
	arguments [3]column.Value
}

func (in *interpreter) apply(call *expr.Call, values []column.Value) outcome {
	key := application{overload: call.Overload()}
	memorable := copy(key.arguments[:], values) == len(values) && call.Function().Volatility != expr.Volatile
	o, ok := in.applied[key]
	if !ok || !memorable {
		if o.value, o.err = call.Apply(values...); memorable {
			in.applied[key] = o
		}
	}
	return o
}

// aside gives an interpreter whose faults are its own.
func (in *interpreter) aside() *interpreter {
	return &interpreter{parameters: in.parameters, applied: in.applied}
}

func (s *step) tuple(exprs []expr.Expr, columns []*expr.Column, row Row) Row {
	values := make(Row, len(exprs))
	for i, e := range exprs {
		values[i] = s.value(e, columns, row)
	}
	return values
}

func (s *step) tuples(exprs []expr.Expr, input *relation) []Row {
	tuples, values := make([]Row, len(input.rows)), make(Row, 0, len(input.rows)*len(exprs))
	for i, row := range input.rows {
		for _, e := range exprs {
			values = append(values, s.value(e, input.columns, row))
		}
		tuples[i] = slices.Clip(values[i*len(exprs):])
	}
	return tuples
}

func (s *step) passes(conditions []expr.Expr, columns []*expr.Column, row Row) bool {
	return !slices.ContainsFunc(conditions, func(c expr.Expr) bool { return !isTrue(s.value(c, columns, row)) })
}

// evaluate computes expressions aside from any plan. It reports whether they all gave a value that
// does not depend on chance.
func (in *interpreter) evaluate(exprs []expr.Expr, input *relation) ([]Row, bool) {
	s := &step{interpreter: in.aside()}
	tuples := s.tuples(exprs, input)
	return tuples, s.settled()
}

// meets explains how rows fail a requirement, or gives nil.
func (in *interpreter) meets(r *relation, want sortprops.Requirement) error {
	if want.IsZero() {
		return nil
	}
	grouped, known := in.evaluate(want.Grouped, r)
	if !known {
		return nil
	}
	for _, group := range groupsOf(upTo(len(r.rows)), grouped) {
		if first, last := group[0], group[len(group)-1]; last-first >= len(group) {
			return fmt.Errorf("rows %d and %d both have %s, with others between", first+1, last+1, showRow(want.Grouped, grouped[first]))
		}
	}
	exprs := want.Ordered.Exprs()
	keys, known := in.evaluate(exprs, r)
	for i := 1; known && i < len(keys); i++ {
		if compareTuples(grouped[i-1], grouped[i]) == 0 && compareByKeys(want.Ordered, keys[i-1], keys[i]) > 0 {
			return fmt.Errorf("row %d has %s and the next has %s", i, showRow(exprs, keys[i-1]), showRow(exprs, keys[i]))
		}
	}
	return nil
}

func (s *step) project(exprs []expr.Expr, input *relation) {
	s.open, s.spare = input.open, map[int][]Row{}
	s.rows, s.ties = s.tuples(exprs, input), input.ties
	for tie, rows := range input.spare {
		spare, known := s.evaluate(exprs, &relation{columns: input.columns, rows: rows})
		s.spare[tie], s.open = spare, s.open || !known
	}
}

func (s *step) limit(input *relation, offset, count int64) {
	s.rows, s.ties, s.spare = nil, nil, map[int][]Row{}
	for _, tie := range runs(len(input.rows), func(a, b int) bool { return input.ties[a] == input.ties[b] }) {
		number, before := input.ties[tie[0]], len(s.rows)
		cut := slices.Clone(input.spare[number])
		for _, i := range tie {
			if position := int64(i) - offset; position >= 0 && (count == plan.NoLimit || position < count) {
				s.add(input.rows[i], number)
			} else {
				cut = append(cut, input.rows[i])
			}
		}
		if len(s.rows) > before && len(cut) > 0 && (input.varies(tie, input.rows) || len(input.spare[number]) > 0) {
			s.spare[number] = cut
		}
	}
}

// sort orders each run of rows that are equal on within, and keeps count rows if that is positive.
func (s *step) sort(input *relation, within []expr.Expr, order sortprops.Ordering, count int64) {
	keys, sorted := s.tuples(order.Exprs(), input), &relation{}
	compare := func(a, b int) int { return compareByKeys(order, keys[a], keys[b]) }
	for _, run := range runs(len(keys), equalIn(s.tuples(within, input))) {
		run = scrambled(run)
		slices.SortStableFunc(run, compare)
		for _, tie := range split(run, func(a, b int) bool { return compare(a, b) == 0 }) {
			number := len(sorted.rows)
			for _, i := range tie {
				sorted.add(input.rows[i], number)
			}
		}
	}
	s.limit(sorted, 0, cmp.Or(count, plan.NoLimit))
}

func (s *step) union(n *plan.Union, branches []*relation) {
	all := &relation{columns: n.Outputs}
	for b, branch := range branches {
		all.rows = append(all.rows, s.tuples(plan.Exprs(n.Sources[b]), branch)...)
	}
	keys, sequence := s.tuples(n.Order.Exprs(), all), upTo(len(all.rows))
	slices.SortStableFunc(sequence, func(a, b int) int { return compareByKeys(n.Order, keys[a], keys[b]) })
	for number, tie := range split(sequence, equalIn(keys)) {
		for _, i := range tie {
			s.add(all.rows[i], number)
		}
	}
}

func (s *step) distinctOn(n *plan.DistinctOn, input *relation) {
	for _, run := range runs(len(input.rows), equalIn(s.tuples(n.Keys, input))) {
		s.add(input.rows[run[0]], input.ties[run[0]])
		leaders := split(run, func(a, b int) bool { return input.ties[a] == input.ties[b] })[0]
		s.open = s.open || input.varies(leaders, input.rows)
	}
}
