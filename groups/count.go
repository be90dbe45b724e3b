package groups

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

var countFunction = &Function{
	Name: "count",
	Doc:  "The number of rows, or of values that are not null.",
	Bind: bindCount(arrow.PrimitiveTypes.Int64),
}

func bindCount(result arrow.DataType) func(expr.Binding) (Overload, error) {
	return func(b expr.Binding) (Overload, error) {
		if len(b.Arguments) > 1 {
			return Overload{}, expr.ErrNoOverload
		}
		o := Overload{Result: result, Properties: Properties{IgnoresOrder: true, Counts: true}, Shares: "count"}
		return o.withState(func() reversible { return &counts{} }), nil
	}
}

type counts struct{ of []int64 }

func (c *counts) Grow(n int) { c.of = grown(c.of, n, 0) }
func (c *counts) Reset()     { c.of = c.of[:0] }
func (c *counts) Size() int  { return sizeOf(c.of) }

func (c *counts) Add(groups []int32, _ []*column.Vector)       { c.step(groups, 1) }
func (c *counts) Insert(groups, _ []int32, _ []*column.Vector) { c.step(groups, 1) }
func (c *counts) Remove(groups, _ []int32, _ []*column.Vector) { c.step(groups, -1) }

func (c *counts) step(groups []int32, by int64) {
	of := c.of
	for _, group := range groups {
		of[group] += by
	}
}

func (c *counts) AddRange(group int32, _ []*column.Vector, from, to int) {
	c.of[group] += int64(to - from)
}

func (c *counts) Merge(into []int32, other Accumulator, from []int32) {
	theirs := other.(*counts).of
	for i, group := range into {
		c.of[group] += theirs[from[i]]
	}
}

func (c *counts) Emit(out *column.Vector, groups []int32, _ int) error {
	results := column.Extend[int64](out, len(groups))
	for i, group := range groups {
		results[i] = c.of[group]
	}
	return nil
}
