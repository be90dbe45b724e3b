package proptest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// subject is one call under test, with the domains of its arguments and what is claimed there.
type subject struct {
	options *FunctionOptions
	call    *expr.Call
	domains []expr.Domain
	claimed expr.Properties
}

func (s *subject) typeOf(argument int) arrow.DataType { return s.call.Arguments()[argument].Type() }

// compare is the order of the engine, with null last.
func (s *subject) compare(t arrow.DataType, a, b column.Value) int {
	switch {
	case a.IsNull() || b.IsNull():
	case s.options.Semantics.NaN == expr.NaNLeast && a.IsNaN() != b.IsNaN():
		return column.Compare(b, a)
	case s.options.CompareText != nil && t.ID() == arrow.STRING:
		return s.options.CompareText(a.Text(), b.Text())
	}
	return column.Compare(a, b)
}

// outcome is what a call gives for one row.
type outcome struct {
	value column.Value
	err   error
}

// same reports whether nothing tells two outcomes apart but the bits of a NaN or the words of an error.
func (o outcome) same(p outcome) bool {
	return (o.err != nil) == (p.err != nil) && (o.err != nil || identical(o.value, p.value))
}

func identical(a, b column.Value) bool {
	if a.List() != nil && b.List() != nil {
		return sameRow(elementsOf(a.List()), elementsOf(b.List()))
	}
	return a == b || a.IsNaN() && b.IsNaN()
}

// apply computes one row.
func (s *subject) apply(arguments []column.Value) (o outcome) {
	if s.options.Evaluate != nil {
		o.value, o.err = s.options.Evaluate(s.call, arguments)
	} else {
		o.value, o.err = s.call.Apply(arguments...)
	}
	return o
}

// grid holds a call's outcome on every combination of some values for each argument. Rows are
// numbered in the lexicographic order of the arguments.
type grid struct {
	*subject
	axes     [][]column.Value // ascending
	ranks    [][]int          // equal for values that tie
	strides  []int
	outcomes []outcome
}

func newGrid(s *subject, axes [][]column.Value) *grid {
	g := &grid{subject: s, axes: make([][]column.Value, len(axes)), ranks: make([][]int, len(axes)), strides: make([]int, len(axes))}
	size := 1
	for i, axis := range slices.Backward(axes) {
		t := s.typeOf(i)
		slices.SortFunc(axis, func(a, b column.Value) int {
			if c := s.compare(t, a, b); c != 0 {
				return c
			}
			return cmp.Compare(a.Hash(), b.Hash())
		})
		axis = slices.CompactFunc(axis, identical)
		g.axes[i], g.ranks[i], g.strides[i] = axis, make([]int, len(axis)), size
		for j := 1; j < len(axis); j++ {
			if g.ranks[i][j] = j; s.compare(t, axis[j-1], axis[j]) == 0 {
				g.ranks[i][j] = g.ranks[i][j-1]
			}
		}
		size *= len(axis)
	}
	g.outcomes = make([]outcome, size)
	if s.options.Evaluate == nil {
		g.runKernel()
		return g
	}
	for row := range g.outcomes {
		g.outcomes[row] = s.apply(g.arguments(row))
	}
	return g
}

func (g *grid) position(row, argument int) int {
	return row / g.strides[argument] % len(g.axes[argument])
}
func (g *grid) rank(row, argument int) int { return g.ranks[argument][g.position(row, argument)] }

func (g *grid) input(row, argument int) column.Value {
	return g.axes[argument][g.position(row, argument)]
}

func (g *grid) output(row int) column.Value { return g.outcomes[row].value }

func (g *grid) arguments(row int) []column.Value {
	values := make([]column.Value, len(g.axes))
	for i := range values {
		values[i] = g.input(row, i)
	}
	return values
}

// nulls counts the null arguments of a row.
func (g *grid) nulls(row int) (n int) {
	for i := range g.axes {
		if g.input(row, i).IsNull() {
			n++
		}
	}
	return n
}

func (g *grid) compareInputs(a, b int) int {
	for i := range g.axes {
		if c := g.rank(a, i) - g.rank(b, i); c != 0 {
			return c
		}
	}
	return 0
}

func (g *grid) compareOutputs(a, b int) int {
	return g.compare(g.call.Type(), g.output(a), g.output(b))
}

// vector gives an argument for all rows. Other values of the axis lie under its nulls.
func (g *grid) vector(argument int) *column.Vector {
	v, axis := column.New(g.typeOf(argument)), g.axes[argument]
	if len(axis) == 1 {
		v.Fill(axis[0], len(g.outcomes))
		return v
	}
	for row := range g.outcomes {
		if value := g.input(row, argument); value.IsNull() {
			v.AppendValue(axis[row%(len(axis)-1)])
		} else {
			v.AppendValue(value)
		}
	}
	if axis[len(axis)-1].IsNull() {
		nulls := v.WritableNulls()
		for row := range nulls {
			nulls[row] = g.input(row, argument).IsNull()
		}
	}
	return v
}

// runKernel computes the rows in batches, which get short where rows fail.
func (g *grid) runKernel() {
	whole, views := make([]*column.Vector, len(g.axes)), make([]*column.Vector, len(g.axes))
	for i := range whole {
		whole[i], views[i] = g.vector(i), column.New(g.typeOf(i))
	}
	out := column.New(g.call.Type())
	for from, n := 0, len(g.outcomes); from < len(g.outcomes); {
		n = min(n, len(g.outcomes)-from)
		for i, v := range views {
			v.View(whole[i], from, from+n)
		}
		err := g.kernel(out, views, n)
		switch failure, located := errors.AsType[*expr.RowError](err); {
		case err == nil:
			for row := range n {
				g.outcomes[from+row].value = out.Value(row)
			}
			from, n = from+n, 2*n
		case n == 1:
			g.outcomes[from].err = err
			from++
		case located && failure.Row < n:
			n = max(failure.Row, 1)
		default:
			n /= 2
		}
	}
}

func (s *subject) kernel(out *column.Vector, arguments []*column.Vector, n int) (err error) {
	defer column.Recover(&err)
	out.Reset()
	if err := s.call.Overload().Kernel(out, arguments, n); err != nil {
		return err
	}
	if out.Len() != n {
		panic(fmt.Sprintf("the kernel gave %d rows for %d", out.Len(), n))
	}
	return nil
}

// rows lists the rows that do not fail and that keep accepts.
func (g *grid) rows(keep func(row int) bool) []int {
	rows := make([]int, 0, len(g.outcomes))
	for row, o := range g.outcomes {
		if o.err == nil && keep(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// alongLines calls check on each ascending run of rows that differ only in one argument, without
// those that fail or that keep rejects, until it finds a breach.
func (g *grid) alongLines(argument int, keep func(row int) bool, check func(line []int) *breach) *breach {
	var line []int
	for first := 0; first < len(g.outcomes) && len(g.axes[argument]) > 1; first++ {
		if g.position(first, argument) != 0 {
			continue
		}
		line = line[:0]
		for i := range g.axes[argument] {
			if row := first + i*g.strides[argument]; g.outcomes[row].err == nil && keep(row) {
				line = append(line, row)
			}
		}
		if b := check(line); b != nil {
			return b
		}
	}
	return nil
}

// showInput writes the arguments of a row that are not literals.
func (g *grid) showInput(row int) string {
	var texts []string
	for i, a := range g.call.Arguments() {
		if _, literal := a.(*expr.Literal); !literal {
			texts = append(texts, show(a.Type(), g.input(row, i)))
		}
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func (g *grid) showOutcome(o outcome) string {
	if o.err != nil {
		return fmt.Sprintf("the error %q", o.err)
	}
	return show(g.call.Type(), o.value)
}

// breach is one row or two that break a law.
type breach struct {
	rows []int
	// remark follows the rows in the message.
	remark string
}

func breachIn(rows ...int) *breach { return &breach{rows: rows} }

func (g *grid) describe(b *breach) string {
	first, last := b.rows[0], b.rows[len(b.rows)-1]
	x, y := g.showOutcome(g.outcomes[first]), g.showOutcome(g.outcomes[last])
	switch {
	case first == last:
		return fmt.Sprintf("%s gives %s%s", g.showInput(first), x, b.remark)
	case x == y:
		return fmt.Sprintf("%s and %s both give %s%s", g.showInput(first), g.showInput(last), x, b.remark)
	}
	return fmt.Sprintf("%s gives %s and %s gives %s%s", g.showInput(first), x, g.showInput(last), y, b.remark)
}
