package plan

import (
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Opaque is an operator of a host engine, of which only what it declares is known. The rules
// rewrite the plans below it, keep their columns and any order that they were asked for, and move
// nothing across it.
type Opaque struct {
	Name     string
	Children []Node
	// Outputs are new identities, or columns of the first child that pass through unchanged.
	Outputs []*expr.Column
	// Keeps says how the output's rows relate to those of the first child.
	Keeps Keeps
	// Needs has a requirement for each child, or for the first few.
	Needs []sortprops.Requirement
	// Delivers is anything else that holds of the output.
	Delivers *sortprops.Facts
	// Host is the host's own node, for the way back.
	Host any
}

// Keeps is a set of promises about an [Opaque] node.
type Keeps uint8

// The promises. A sampler keeps all; an UNNEST keeps the order; a shuffle keeps the keys.
const (
	// KeepsValues: each output row extends a row of the first child.
	KeepsValues Keeps = 1
	// KeepsOrder: and the rows come in the child's sequence.
	KeepsOrder = 2 | KeepsValues
	// KeepsKeys: and no row of the child comes twice.
	KeepsKeys = 4 | KeepsValues
)

func (o *Opaque) Op() string              { return o.Name }
func (*Opaque) Detail() string            { return "" }
func (o *Opaque) Columns() []*expr.Column { return o.Outputs }
func (o *Opaque) Inputs() []Node          { return o.Children }

func (o *Opaque) WithInputs(inputs []Node) Node {
	return edited(o, func(o *Opaque) { o.Children = inputs })
}

func (o *Opaque) Expressions() (exprs []expr.Expr) {
	for _, r := range o.Needs {
		exprs = slices.Concat(exprs, r.Grouped, r.Ordered.Exprs())
	}
	return exprs
}

// Requires implements [Requirer].
func (o *Opaque) Requires(input int) sortprops.Requirement {
	if input < len(o.Needs) {
		return o.Needs[input]
	}
	return sortprops.Requirement{}
}

// Derive implements [Deriver].
func (o *Opaque) Derive(inputs []*sortprops.Facts) *sortprops.Facts {
	if o.Keeps&KeepsValues == 0 || len(inputs) == 0 {
		return o.Delivers
	}
	facts := inputs[0]
	if o.Keeps&KeepsKeys != KeepsKeys {
		facts = matched(o.Children[0], facts, false)
	}
	if o.Keeps&KeepsOrder != KeepsOrder {
		facts = facts.Unordered()
	}
	return facts.And(o.Delivers)
}
