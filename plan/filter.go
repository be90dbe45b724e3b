package plan

import (
	"strings"

	"github.com/sortless/sortless/expr"
)

// Filter keeps, in sequence, the rows for which every condition is true. A condition is evaluated
// only on rows that passed those before it.
type Filter struct {
	Input      Node
	Conditions []expr.Expr
}

// NewFilter keeps the rows for which a condition is true.
func NewFilter(input Node, condition expr.Expr) *Filter {
	return &Filter{Input: input, Conditions: expr.Conjuncts(condition)}
}

func (*Filter) Op() string                 { return "Filter" }
func (f *Filter) Detail() string           { return conjunction(f.Conditions) }
func (f *Filter) Columns() []*expr.Column  { return f.Input.Columns() }
func (f *Filter) Inputs() []Node           { return []Node{f.Input} }
func (f *Filter) Expressions() []expr.Expr { return f.Conditions }

func (f *Filter) WithInputs(inputs []Node) Node {
	return edited(f, func(f *Filter) { f.Input = inputs[0] })
}

func conjunction(conditions []expr.Expr) string {
	texts := make([]string, len(conditions))
	for i, c := range conditions {
		if texts[i] = c.String(); len(conditions) > 1 && expr.CallWithRole(c, expr.RoleOr) != nil {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, " AND ")
}
