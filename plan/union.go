package plan

import (
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Union gives the rows of all its branches: one branch after another or, as the operator Merge,
// interleaved so that an order which each branch has is kept.
type Union struct {
	Branches []Node
	// Outputs are new identities.
	Outputs []*expr.Column
	// Sources[b][i] is the column of branch b that becomes Outputs[i], and has its canonical type.
	Sources [][]*expr.Column
	// Order, over Outputs, makes the node a Merge.
	Order sortprops.Ordering
}

// NewUnion joins branches whose columns agree in number and canonical type. The first names them.
func NewUnion(branches ...Node) *Union {
	u := &Union{Branches: branches}
	for _, b := range branches {
		u.Sources = append(u.Sources, b.Columns())
	}
	for _, c := range u.Sources[0] {
		u.Outputs = append(u.Outputs, expr.NewColumn(c.Name(), c.Type()))
	}
	return u
}

func (u *Union) Op() string {
	if len(u.Order) > 0 {
		return "Merge"
	}
	return "Union"
}

func (u *Union) Detail() string           { return u.Order.String() }
func (u *Union) Columns() []*expr.Column  { return u.Outputs }
func (u *Union) Inputs() []Node           { return u.Branches }
func (u *Union) Expressions() []expr.Expr { return Exprs(slices.Concat(u.Sources...)) }

func (u *Union) WithInputs(inputs []Node) Node {
	return edited(u, func(u *Union) { u.Branches = inputs })
}

// InBranch gives a function that rewrites an expression over Outputs for one branch.
func (u *Union) InBranch(branch int) func(expr.Expr) expr.Expr {
	sources := make(map[*expr.Column]expr.Expr, len(u.Outputs))
	for i, c := range u.Outputs {
		sources[c] = u.Sources[branch][i]
	}
	return func(e expr.Expr) expr.Expr { return expr.Substitute(e, sources) }
}

// Requires implements [Requirer].
func (u *Union) Requires(branch int) sortprops.Requirement {
	if len(u.Order) == 0 {
		return sortprops.Requirement{}
	}
	return sortprops.Requirement{Ordered: u.Order.Map(u.InBranch(branch))}
}
