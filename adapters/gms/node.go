package gms

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
)

// inIndexOrder stands where a sort was, and passes its rows on. The engine's own rule for sorts
// does not look through it. Otherwise an outer ORDER BY could reverse the scan of a subquery,
// beneath that subquery's limit.
type inIndexOrder struct {
	plan.UnaryNode
	keys string
}

var _ sql.ExecBuilderNode = (*inIndexOrder)(nil)

func (n *inIndexOrder) BuildRowIter(ctx *sql.Context, b sql.NodeExecBuilder, row sql.Row) (sql.RowIter, error) {
	return b.Build(ctx, n.Child, row)
}

func (n *inIndexOrder) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	if len(children) != 1 {
		return nil, sql.ErrInvalidChildrenNumber.New(n, len(children), 1)
	}
	return &inIndexOrder{plan.UnaryNode{Child: children[0]}, n.keys}, nil
}

func (n *inIndexOrder) IsReadOnly() bool { return n.Child.IsReadOnly() }

func (n *inIndexOrder) String() string { return n.over(n.Child.String()) }

func (n *inIndexOrder) Describe(ctx *sql.Context, options sql.DescribeOptions) string {
	return n.over(sql.Describe(ctx, n.Child, options))
}

func (n *inIndexOrder) over(child string) string {
	// The printer fails only if it is given two nodes, or children first.
	printer := sql.NewTreePrinter()
	_ = printer.WriteNode("InIndexOrder(%s)", n.keys)
	_ = printer.WriteChildren(child)
	return printer.String()
}
