package plan

import (
	"strings"

	"github.com/sortless/sortless/expr"
)

// Project computes an expression for each output. An output is either a new identity, or the input
// column that is its own expression.
type Project struct {
	Input   Node
	Outputs []*expr.Column
	Exprs   []expr.Expr
}

// NewProject computes the expressions as new columns with the given names.
func NewProject(input Node, names []string, exprs []expr.Expr) *Project {
	outputs := make([]*expr.Column, len(exprs))
	for i, e := range exprs {
		outputs[i] = expr.ColumnFor(names[i], e)
	}
	return &Project{Input: input, Outputs: outputs, Exprs: exprs}
}

// Keep passes on only the given columns.
func Keep(input Node, columns []*expr.Column) *Project {
	return &Project{Input: input, Outputs: columns, Exprs: Exprs(columns)}
}

func (*Project) Op() string                 { return "Project" }
func (p *Project) Columns() []*expr.Column  { return p.Outputs }
func (p *Project) Inputs() []Node           { return []Node{p.Input} }
func (p *Project) Expressions() []expr.Expr { return p.Exprs }
func (p *Project) Detail() string           { return namedList(p.Exprs, p.Outputs) }

func (p *Project) WithInputs(inputs []Node) Node {
	return edited(p, func(p *Project) { p.Input = inputs[0] })
}

// Definitions maps each new column to its expression.
func (p *Project) Definitions() map[*expr.Column]expr.Expr {
	definitions := make(map[*expr.Column]expr.Expr, len(p.Outputs))
	for i, c := range p.Outputs {
		if p.Exprs[i] != c {
			definitions[c] = p.Exprs[i]
		}
	}
	return definitions
}

func namedList[T interface{ String() string }](items []T, outputs []*expr.Column) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = named(item.String(), outputs[i])
	}
	return strings.Join(texts, ", ")
}
