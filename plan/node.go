package plan

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Node is an operator with its inputs. It is a pointer to a struct that must not change once it is
// in a plan, and it stands in one place of that plan. A host adds a kind of node by implementing
// Node and, to take part in order reasoning, [Deriver] and [Requirer].
type Node interface {
	// Op is the operator's name.
	Op() string
	// Detail describes the node's own settings, on one line.
	Detail() string
	// Columns are the outputs. Only at the root does their sequence mean anything.
	Columns() []*expr.Column
	Inputs() []Node
	// WithInputs gives a copy of the node on other inputs, which have every column that it reads.
	WithInputs(inputs []Node) Node
	// Expressions are all that the node computes or reads from its inputs, beyond passing columns on.
	Expressions() []expr.Expr
}

// Deriver is a node that states what holds of its output. Of any other, nothing is known.
type Deriver interface {
	// Derive gives the facts of the output from those of the inputs.
	Derive(inputs []*sortprops.Facts) *sortprops.Facts
}

// Requirer is a node that is right only if its inputs come in some order.
type Requirer interface {
	Requires(input int) sortprops.Requirement
}

// Schema gives the Arrow schema of a node's output. Every field is nullable, so that no rewrite
// changes it.
func Schema(n Node) *arrow.Schema {
	columns := n.Columns()
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.Name(), Type: c.Layout(), Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// Walk calls visit on each node, parents first.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range n.Inputs() {
		Walk(input, visit)
	}
}

// MapInputs gives n with f applied to each input, or n itself if none changes.
func MapInputs(n Node, f func(i int, input Node) Node) Node {
	inputs := n.Inputs()
	mapped, changed := make([]Node, len(inputs)), false
	for i, input := range inputs {
		mapped[i] = f(i, input)
		changed = changed || mapped[i] != input
	}
	if !changed {
		return n
	}
	return n.WithInputs(mapped)
}

// Exprs lists columns as expressions.
func Exprs(columns []*expr.Column) []expr.Expr {
	exprs := make([]expr.Expr, len(columns))
	for i, c := range columns {
		exprs[i] = c
	}
	return exprs
}

// edited gives a changed copy of a node.
func edited[N any](n *N, change func(*N)) *N {
	c := *n
	change(&c)
	return &c
}

// named writes an expression with the name of its output column, unless that adds nothing.
func named(text string, output *expr.Column) string {
	if text == output.String() || text == output.Name() {
		return text
	}
	return text + " AS " + output.String()
}
