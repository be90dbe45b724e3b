package plan

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Join pairs rows whose keys are equal and not null, and that pass the conditions. It is the
// operator MergeJoin if it has an Order, NestedLoopJoin if it has no keys, and HashJoin otherwise.
//
// The left input is streamed, and the right is held (by a merge join, one run at a time). Every
// kind but RightJoin and FullJoin gives its rows in the left input's sequence, and the matches of
// one left row in the right input's sequence. Those two promise no sequence.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	// LeftKeys[i] and RightKeys[i] have one type.
	LeftKeys, RightKeys []expr.Expr
	// Conditions read the columns of both inputs, and are evaluated as by a [Filter], only on pairs
	// whose keys match.
	Conditions []expr.Expr
	// Order has a key for each of LeftKeys, in that sequence, by which both inputs are ordered.
	Order sortprops.Ordering
	// Padded gives the output identity of each column of a side that the join pads with nulls.
	Padded map[*expr.Column]*expr.Column
	// Mark is the boolean output of a MarkJoin.
	Mark *expr.Column
	// NullAware gives a MarkJoin the logic of IN, on its last pair of keys: the mark of a row without
	// a match is null if a pair would match but for a null in that key, on either side.
	NullAware bool
}

// JoinKind is which rows a join gives.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin   // the left rows that have a match
	AntiJoin   // the left rows that have none
	MarkJoin   // each left row, and whether it has a match
	SingleJoin // a LeftJoin in which a second match is an error: a scalar subquery
)

func (k JoinKind) String() string {
	return [...]string{"inner", "left", "right", "full", "semi", "anti", "mark", "single"}[k]
}

// PadsLeft reports whether the left columns may be filled with nulls.
func (k JoinKind) PadsLeft() bool { return k == RightJoin || k == FullJoin }

// PadsRight reports whether the right columns may be filled with nulls.
func (k JoinKind) PadsRight() bool { return k == LeftJoin || k == FullJoin || k == SingleJoin }

// KeepsRight reports whether the right columns are in the output.
func (k JoinKind) KeepsRight() bool { return k != SemiJoin && k != AntiJoin && k != MarkJoin }

// NewJoin joins on conditions, of which it takes as keys the equalities between the two sides.
func NewJoin(kind JoinKind, left, right Node, conditions ...expr.Expr) *Join {
	j := &Join{Kind: kind, Left: left, Right: right, Padded: map[*expr.Column]*expr.Column{}}
	pad := func(side Node) {
		for _, c := range side.Columns() {
			j.Padded[c] = expr.ColumnFor(c.Name(), c)
		}
	}
	if kind.PadsLeft() {
		pad(left)
	}
	if kind.PadsRight() {
		pad(right)
	}
	if kind == MarkJoin {
		j.Mark = expr.NewColumn("matched", arrow.FixedWidthTypes.Boolean)
	}
	return j.On(conditions...)
}

// On gives the join, which is no merge join, with more conditions. An equality becomes a key unless
// it could fail and an earlier condition guards it.
func (j *Join) On(conditions ...expr.Expr) *Join {
	left, right := SetOf(j.Left.Columns()), SetOf(j.Right.Columns())
	return edited(j, func(j *Join) {
		j.LeftKeys, j.RightKeys, j.Conditions = slices.Clip(j.LeftKeys), slices.Clip(j.RightKeys), slices.Clip(j.Conditions)
		for _, whole := range conditions {
			for _, c := range expr.Conjuncts(whole) {
				l, r := sides(c, left, right)
				if l == nil || j.NullAware || len(j.Conditions)+len(j.LeftKeys) > 0 && !expr.Analyze(c, nil).CannotFail {
					j.Conditions = append(j.Conditions, c)
				} else {
					j.LeftKeys, j.RightKeys = append(j.LeftKeys, l), append(j.RightKeys, r)
				}
			}
		}
	})
}

// sides splits an equality whose operands each read one input.
func sides(condition expr.Expr, left, right ColumnSet) (l, r expr.Expr) {
	equal := expr.CallWithRole(condition, expr.RoleEqual)
	if equal == nil || expr.VolatilityOf(equal) == expr.Volatile {
		return nil, nil
	}
	l, r = equal.Arguments()[0], equal.Arguments()[1]
	if !left.Covers(l) {
		l, r = r, l
	}
	if left.Covers(l) && right.Covers(r) && !right.Covers(l) && !left.Covers(r) {
		return l, r
	}
	return nil, nil
}

func (j *Join) Op() string {
	switch {
	case len(j.Order) > 0:
		return "MergeJoin"
	case len(j.LeftKeys) == 0:
		return "NestedLoopJoin"
	}
	return "HashJoin"
}

// Output gives the identity that an input's column has in the output.
func (j *Join) Output(c *expr.Column) *expr.Column {
	if padded, ok := j.Padded[c]; ok {
		return padded
	}
	return c
}

// Columns are the left input's, then the right input's or the mark, each as [Join.Output] gives it.
func (j *Join) Columns() []*expr.Column {
	columns := slices.Clone(j.Left.Columns())
	if j.Kind.KeepsRight() {
		columns = append(columns, j.Right.Columns()...)
	}
	for i, c := range columns {
		columns[i] = j.Output(c)
	}
	if j.Kind == MarkJoin {
		columns = append(columns, j.Mark)
	}
	return columns
}

func (j *Join) Inputs() []Node { return []Node{j.Left, j.Right} }

func (j *Join) Expressions() []expr.Expr { return slices.Concat(j.LeftKeys, j.RightKeys, j.Conditions) }

func (j *Join) WithInputs(inputs []Node) Node {
	return edited(j, func(j *Join) { j.Left, j.Right = inputs[0], inputs[1] })
}

// Requires implements [Requirer].
func (j *Join) Requires(input int) sortprops.Requirement {
	order := slices.Clone(j.Order)
	if input == 1 {
		for i, k := range order {
			order[i] = k.On(j.RightKeys[i])
		}
	}
	return sortprops.Requirement{Ordered: order}
}

func (j *Join) Detail() string {
	detail, separator := j.Kind.String(), " on "
	for i, key := range j.LeftKeys {
		detail, separator = detail+separator+expr.Operand(key)+" = "+expr.Operand(j.RightKeys[i]), " AND "
	}
	if len(j.Conditions) > 0 {
		detail += "; where " + conjunction(j.Conditions)
	}
	return detail
}
