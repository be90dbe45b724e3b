package expr

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// Name refers to a column that [Binder.Bind] will look up.
type Name struct {
	text  string
	exact bool
}

// Col refers to the column of that name or, failing that, the only one that differs in letter case.
func Col(name string) *Name { return &Name{text: name} }

// QuotedCol refers to the column of exactly that name.
func QuotedCol(name string) *Name { return &Name{text: name, exact: true} }

// Text is the name.
func (n *Name) Text() string { return n.text }

// Type is nil.
func (*Name) Type() arrow.DataType { return nil }

// Hash implements [Expr].
func (n *Name) Hash() uint64 { return column.StringValue(n.text).Hash() }

// Resolve finds the column that n refers to.
func (n *Name) Resolve(columns []*Column) (*Column, error) {
	var exact, folded []*Column
	for _, c := range columns {
		if c.name == n.text {
			exact = append(exact, c)
		} else if !n.exact && strings.EqualFold(c.name, n.text) {
			folded = append(folded, c)
		}
	}
	if len(exact) == 0 {
		exact = folded
	}
	if len(exact) != 1 {
		return nil, &NameError{Name: n.text, Ambiguous: len(exact) > 1}
	}
	return exact[0], nil
}

// NameError reports a name that matches no column, or several.
type NameError struct {
	Name      string
	Ambiguous bool
}

func (e *NameError) Error() string {
	if e.Ambiguous {
		return fmt.Sprintf("column name %q is ambiguous", e.Name)
	}
	return fmt.Sprintf("column %q does not exist", e.Name)
}

// NamedCall is a call whose function [Binder.Bind] will look up.
type NamedCall struct {
	name      string
	target    arrow.DataType
	arguments []Expr
}

// Fn calls a function or an operator, such as "floor" or "+", by name.
func Fn(name string, arguments ...Expr) *NamedCall {
	return &NamedCall{name: name, arguments: arguments}
}

// CastTo converts e to the type t.
func CastTo(e Expr, t arrow.DataType) *NamedCall {
	return &NamedCall{name: CastName, target: t, arguments: []Expr{e}}
}

// Type is nil.
func (*NamedCall) Type() arrow.DataType { return nil }

// Hash implements [Expr].
func (n *NamedCall) Hash() uint64 {
	h := column.StringValue(n.name).Hash()
	for _, a := range n.arguments {
		h = mix(h, a.Hash())
	}
	return h
}
