package proptest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// audit holds facts against the rows that they are about. Facts may mention columns that the rows
// no longer carry, so it puts questions to the prover, and checks each answer.
type audit struct {
	*interpreter
	facts *sortprops.Facts
	rows  *relation
	known map[expr.Expr]*step
}

func (in *interpreter) audit(facts *sortprops.Facts, rows *relation) audit {
	return audit{in, facts, rows, map[expr.Expr]*step{}}
}

// computed gives a step whose one row has e's value in each of the audit's rows.
func (a audit) computed(e expr.Expr) *step {
	s := a.known[e]
	if s == nil {
		s = &step{interpreter: a.aside()}
		s.rows = []Row{mapped(a.rows.rows, func(row Row) column.Value { return s.value(e, a.rows.columns, row) })}
		a.known[e] = s
	}
	return s
}

// all checks what is stated and what follows of the columns and of the other expressions.
func (a audit) all(c *choices, others []expr.Expr) error {
	columns := plan.SetOf(a.rows.columns)
	exprs := slices.DeleteFunc(slices.Concat(plan.Exprs(a.rows.columns), others), func(e expr.Expr) bool {
		_, literal := e.(*expr.Literal)
		return literal || !columns.Covers(e) || !expr.Sortable(e.Type()) || expr.VolatilityOf(e) == expr.Volatile
	})
	if len(a.rows.rows) == 0 || len(exprs) == 0 {
		return a.unique(nil)
	}
	var err error
	for _, e := range exprs {
		err = cmp.Or(err, a.domain(e))
	}
	if len(a.rows.rows) == 1 {
		return err
	}
	for _, o := range slices.Concat(a.facts.Orderings(), a.facts.OrderingsOf(exprs, exprs)) {
		err = cmp.Or(err, a.ordered(nil, covered(o, columns)))
	}
	for _, stated := range slices.Concat(a.facts.Groupings(), a.facts.Keys()) {
		if !slices.ContainsFunc(stated, func(e expr.Expr) bool { return !columns.Covers(e) }) {
			err = cmp.Or(err, a.unique(stated), a.adjacent(stated))
		}
	}
	for size := range min(3, len(exprs)+1) {
		exprs = shuffled(c, exprs)
		given, rest := exprs[:size], exprs[size:]
		err = cmp.Or(err, a.unique(given), a.adjacent(exprs[:min(size+1, len(exprs))]))
		for _, e := range rest {
			err = cmp.Or(err, a.determined(given, e))
			if key := (sortprops.Ordering{{Expr: e, Descending: c.percent(40), NullsFirst: c.percent(40)}}); a.facts.ProveWithin(given, key) > 0 {
				err = cmp.Or(err, a.ordered(given, key))
			}
		}
	}
	return err
}

func (a audit) domain(e expr.Expr) error {
	s := a.computed(e)
	values := s.rows[0]
	if s.failure != nil && a.facts.CannotFail(e) {
		return fmt.Errorf("%s is said not to fail, but: %w", e, s.failure)
	}
	d, first := a.facts.Domain(e), column.Value{}
	for i := 0; s.settled() && i < len(values); i++ {
		v := values[i]
		if first = cmp.Or(first, v); !d.Contains(v) || d.Step > 1 && !v.IsNull() && !inStep(first, v, d.Step) {
			return fmt.Errorf("%s is said to be %q (step %d), but row %d has %s", e, d.Describe(e.Type()), d.Step, i+1, show(e.Type(), v))
		}
	}
	return nil
}

// pairs looks for two rows that are equal on given, with no such row between, and that break a claim.
func (a audit) pairs(given, exprs []expr.Expr, holds func(a, b Row) bool) error {
	both := slices.Concat(given, exprs)
	steps := mapped(both, a.computed)
	if slices.ContainsFunc(steps, func(s *step) bool { return !s.settled() }) {
		return nil
	}
	compareGiven := func(i, j int) (c int) {
		for k := 0; k < len(given) && c == 0; k++ {
			c = column.Compare(steps[k].rows[0][i], steps[k].rows[0][j])
		}
		return c
	}
	sequence, x, y := upTo(len(a.rows.rows)), make(Row, len(both)), make(Row, len(both))
	slices.SortFunc(sequence, func(i, j int) int { return cmp.Or(compareGiven(i, j), i-j) })
	b := eachPair(sequence, func(i, j int) bool {
		for k, s := range steps {
			x[k], y[k] = s.rows[0][i], s.rows[0][j]
		}
		return compareGiven(i, j) != 0 || holds(x[len(given):], y[len(given):])
	})
	if b == nil {
		return nil
	}
	return fmt.Errorf("(%s) is %s in row %d and %s in row %d", expr.Join(both), showRow(both, x), b.rows[0]+1, showRow(both, y), b.rows[1]+1)
}

func (a audit) ordered(given []expr.Expr, o sortprops.Ordering) error {
	err := a.pairs(given, o.Exprs(), func(x, y Row) bool { return compareByKeys(o, x, y) <= 0 })
	if err != nil && len(given) > 0 {
		return fmt.Errorf("rows that are equal on %s are said to be ordered by %s, but %w", expr.Join(given), o, err)
	} else if err != nil {
		return fmt.Errorf("the rows are said to be ordered by %s, but %w; the proof: %q", o, err, a.facts.Prove(o).Derivation())
	}
	return nil
}

func (a audit) determined(given []expr.Expr, e expr.Expr) error {
	if !a.facts.Determines(given, e) {
		return nil
	}
	if err := a.pairs(given, []expr.Expr{e}, func(x, y Row) bool { return compareTuples(x, y) == 0 }); err != nil {
		return fmt.Errorf("%s is said to be constant given (%s), but %w", e, expr.Join(given), err)
	}
	return nil
}

func (a audit) unique(exprs []expr.Expr) error {
	if !a.facts.Unique(exprs...) {
		return nil
	}
	if err := a.pairs(exprs, nil, func(Row, Row) bool { return false }); err != nil {
		return fmt.Errorf("(%s) is said to be a key, but %w", expr.Join(exprs), err)
	}
	return nil
}

func (a audit) adjacent(exprs []expr.Expr) error {
	want := sortprops.Requirement{Grouped: mapped(a.facts.Runs(exprs), func(i int) expr.Expr { return exprs[i] })}
	if err := a.meets(a.rows, want); err != nil {
		return fmt.Errorf("the rows are said to be %s, but %w", want, err)
	}
	return nil
}
