package plan

import (
	"fmt"
	"slices"

	"github.com/sortless/sortless/expr"
)

// Values gives rows of expressions that read no column, in the sequence written. A SELECT without
// FROM reads one row of no columns.
type Values struct {
	Outputs []*expr.Column
	Rows    [][]expr.Expr
}

func (*Values) Op() string                 { return "Values" }
func (v *Values) Columns() []*expr.Column  { return v.Outputs }
func (*Values) Inputs() []Node             { return nil }
func (v *Values) WithInputs([]Node) Node   { return v }
func (v *Values) Expressions() []expr.Expr { return slices.Concat(v.Rows...) }

func (v *Values) Detail() string {
	return fmt.Sprintf("(%s); rows: %d", expr.Join(v.Outputs), len(v.Rows))
}
