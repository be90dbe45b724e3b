package plan

import (
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// DistinctOn keeps the first row of each run of rows that are equal on Keys. For SQL's DISTINCT ON,
// its input is a [Sort] by the query's ORDER BY, or an enforcer of its requirement.
type DistinctOn struct {
	Input Node
	Keys  []expr.Expr
	// Within is the order that decides which row of a run is first. The executor need not evaluate it.
	Within sortprops.Ordering
}

func (*DistinctOn) Op() string                 { return "DistinctOn" }
func (d *DistinctOn) Detail() string           { return expr.Join(d.Keys) }
func (d *DistinctOn) Columns() []*expr.Column  { return d.Input.Columns() }
func (d *DistinctOn) Inputs() []Node           { return []Node{d.Input} }
func (d *DistinctOn) Expressions() []expr.Expr { return append(d.Within.Exprs(), d.Keys...) }

func (d *DistinctOn) WithInputs(inputs []Node) Node {
	return edited(d, func(d *DistinctOn) { d.Input = inputs[0] })
}

// Requires implements [Requirer].
func (d *DistinctOn) Requires(int) sortprops.Requirement {
	return sortprops.Requirement{Grouped: d.Keys, Ordered: d.Within}
}
