package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// InvalidError reports a node that cannot run as it stands.
type InvalidError struct {
	Node Node
	Err  error
}

func (e *InvalidError) Error() string {
	if e.Node == nil {
		return fmt.Sprintf("invalid plan: %v", e.Err)
	}
	return fmt.Sprintf("invalid plan at %s: %v", e.Node.Op(), e.Err)
}

func (e *InvalidError) Unwrap() error { return e.Err }

// Validate checks that a plan is well formed under the default semantics: see [Knowledge.Validate].
func Validate(root Node) error { return new(Knowledge).Validate(root) }

// Validate checks that each node reads only bound expressions over its inputs' columns, that types
// and counts agree, and that every order that a node requires is proved.
func (k *Knowledge) Validate(root Node) error {
	return k.validate(root, map[Node]bool{})
}

func (k *Knowledge) validate(n Node, seen map[Node]bool) error {
	if n == nil {
		return &InvalidError{Err: errors.New("a node is missing")}
	}
	if seen[n] {
		return &InvalidError{n, errors.New("the node stands in two places; build it anew for each")}
	}
	seen[n] = true
	available := ColumnSet{}
	for _, input := range n.Inputs() {
		if err := k.validate(input, seen); err != nil {
			return err
		}
		for _, c := range input.Columns() {
			available[c] = true
		}
	}
	err := checkSettings(n)
	if err == nil {
		err = checkColumns(n, available)
	}
	if err == nil {
		if i := k.unmet(n); i >= 0 {
			err = fmt.Errorf("input %d is not proved to be %s", i+1, n.(Requirer).Requires(i))
		}
	}
	if err != nil {
		return &InvalidError{n, err}
	}
	return nil
}

func checkColumns(n Node, available ColumnSet) error {
	for _, e := range n.Expressions() {
		if !available.Covers(e) {
			return fmt.Errorf("%s reads a column that no input has", e)
		}
	}
	if columns := n.Columns(); slices.Contains(columns, nil) || len(SetOf(columns)) != len(columns) {
		return errors.New("an output column is missing, or stands twice")
	}
	return nil
}

func checkSettings(n Node) error {
	for _, e := range n.Expressions() {
		if e == nil || e == (*expr.Column)(nil) || e.Type() == nil {
			return fmt.Errorf("the expression %v is not bound", e)
		}
	}
	switch n := n.(type) {
	case *Scan:
		return n.check()
	case *Values:
		for _, row := range n.Rows {
			if err := checkTypes(row, Exprs(n.Outputs)); err != nil {
				return err
			}
		}
	case *Project:
		return checkTypes(n.Exprs, Exprs(n.Outputs))
	case *Filter:
		return checkConditions(n.Conditions)
	case *Limit:
		return require(n.Offset >= 0 && n.Count >= NoLimit, "a count is negative")
	case *TopK:
		return require(n.Count > 0, "the count is not positive")
	case *Union:
		return n.check()
	case *Aggregate:
		return n.check()
	case *Window:
		return require(len(n.Calls) == len(n.Outputs), "calls and outputs differ in number")
	case *Join:
		return errors.Join(checkTypes(n.LeftKeys, n.RightKeys), checkConditions(n.Conditions), require(len(n.Order) == 0 ||
			slices.EqualFunc(n.Order, n.LeftKeys, func(k sortprops.Key, e expr.Expr) bool { return expr.Equal(k.Expr, e) }),
			"the order is not on the left keys"))
	}
	return nil
}

func require(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

func checkTypes(a, b []expr.Expr) error {
	if len(a) != len(b) {
		return fmt.Errorf("%d expressions stand for %d", len(a), len(b))
	}
	for i := range a {
		if !column.SameType(a[i].Type(), b[i].Type()) {
			return fmt.Errorf("%s is %s, and %s is %s", a[i], expr.TypeName(a[i].Type()), b[i], expr.TypeName(b[i].Type()))
		}
	}
	return nil
}

func checkConditions(conditions []expr.Expr) error {
	for _, c := range conditions {
		if id := c.Type().ID(); id != arrow.BOOL && id != arrow.NULL {
			return fmt.Errorf("the condition %s is not a boolean", c)
		}
	}
	return nil
}

func (s *Scan) check() error {
	if s.Snapshot == nil || len(s.All) != s.Snapshot.Schema().NumFields() {
		return errors.New("the columns are not those of a snapshot")
	}
	previous := -1
	for _, field := range s.Request.Fields {
		if field <= previous || field >= len(s.All) {
			return errors.New("the fields do not ascend within the schema")
		}
		previous = field
	}
	return require(!s.Request.Backwards || s.Snapshot.Shape().Backwards, "the table cannot be read backwards")
}

func (u *Union) check() error {
	if len(u.Branches) == 0 || len(u.Sources) != len(u.Branches) {
		return errors.New("it needs branches, and sources for each")
	}
	for _, sources := range u.Sources {
		if err := checkTypes(Exprs(sources), Exprs(u.Outputs)); err != nil {
			return err
		}
	}
	outputs := SetOf(u.Outputs)
	return require(!slices.ContainsFunc(u.Order, func(k sortprops.Key) bool { return !outputs.Covers(k.Expr) }),
		"the order reads a column that is no output")
}

func (a *Aggregate) check() error {
	if len(a.Outputs) != len(a.Keys)+len(a.Calls) || slices.ContainsFunc(a.Runs, func(i int) bool { return i < 0 || i >= len(a.Keys) }) {
		return errors.New("the outputs or runs do not match the keys and calls")
	}
	return checkTypes(a.Keys, Exprs(a.Outputs[:len(a.Keys)]))
}
