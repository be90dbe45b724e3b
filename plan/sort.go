package plan

import (
	"fmt"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Sort orders all rows by keys, which may be any expressions. The order among ties is not promised.
type Sort struct {
	Input Node
	Keys  sortprops.Ordering
	// Enforcer says that the sort is there only to meet what its parent [Requirer] needs, so the
	// rules may choose any keys that do.
	Enforcer bool
}

// Enforce gives input in an order that meets a requirement, without using any fact.
func Enforce(input Node, r sortprops.Requirement) Node {
	if r.IsZero() {
		return input
	}
	return &Sort{Input: input, Keys: r.Ordering(), Enforcer: true}
}

func (*Sort) Op() string                 { return "Sort" }
func (s *Sort) Detail() string           { return s.Keys.String() }
func (s *Sort) Columns() []*expr.Column  { return s.Input.Columns() }
func (s *Sort) Inputs() []Node           { return []Node{s.Input} }
func (s *Sort) Expressions() []expr.Expr { return s.Keys.Exprs() }

func (s *Sort) WithInputs(inputs []Node) Node {
	return edited(s, func(s *Sort) { s.Input = inputs[0] })
}

// TopK gives the first Count rows, at least one, that a [Sort] would.
type TopK struct {
	Input Node
	Keys  sortprops.Ordering
	Count int64
}

func (*TopK) Op() string                 { return "TopK" }
func (t *TopK) Detail() string           { return fmt.Sprintf("%s; first %d", t.Keys, t.Count) }
func (t *TopK) Columns() []*expr.Column  { return t.Input.Columns() }
func (t *TopK) Inputs() []Node           { return []Node{t.Input} }
func (t *TopK) Expressions() []expr.Expr { return t.Keys.Exprs() }

func (t *TopK) WithInputs(inputs []Node) Node {
	return edited(t, func(t *TopK) { t.Input = inputs[0] })
}

// PartialSort sorts each run of rows that are equal on Runs, and leaves the runs in their sequence.
// Equal rows must be adjacent in its input.
type PartialSort struct {
	Input Node
	Runs  []expr.Expr
	Keys  sortprops.Ordering
	// Count, if positive, ends the output after that many rows.
	Count int64
}

func (*PartialSort) Op() string                 { return "PartialSort" }
func (p *PartialSort) Columns() []*expr.Column  { return p.Input.Columns() }
func (p *PartialSort) Inputs() []Node           { return []Node{p.Input} }
func (p *PartialSort) Expressions() []expr.Expr { return append(p.Keys.Exprs(), p.Runs...) }

func (p *PartialSort) WithInputs(inputs []Node) Node {
	return edited(p, func(p *PartialSort) { p.Input = inputs[0] })
}

// Requires implements [Requirer].
func (p *PartialSort) Requires(int) sortprops.Requirement {
	return sortprops.Requirement{Grouped: p.Runs}
}

func (p *PartialSort) Detail() string {
	detail := fmt.Sprintf("%s within each run of %s", p.Keys, expr.Join(p.Runs))
	if p.Count > 0 {
		detail += fmt.Sprint("; first ", p.Count)
	}
	return detail
}
