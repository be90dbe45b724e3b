package plan

import (
	"fmt"

	"github.com/sortless/sortless/expr"
)

// NoLimit is the Count of a [Limit] that only skips.
const NoLimit = -1

// Limit skips Offset rows, passes Count rows, and stops its input.
type Limit struct {
	Input         Node
	Offset, Count int64
}

func (*Limit) Op() string                { return "Limit" }
func (l *Limit) Columns() []*expr.Column { return l.Input.Columns() }
func (l *Limit) Inputs() []Node          { return []Node{l.Input} }
func (*Limit) Expressions() []expr.Expr  { return nil }

func (l *Limit) WithInputs(inputs []Node) Node {
	return edited(l, func(l *Limit) { l.Input = inputs[0] })
}

func (l *Limit) Detail() string {
	switch {
	case l.Count == NoLimit:
		return fmt.Sprint("offset ", l.Offset)
	case l.Offset == 0:
		return fmt.Sprint(l.Count)
	}
	return fmt.Sprint(l.Count, " offset ", l.Offset)
}
