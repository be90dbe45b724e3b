package proptest

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

const (
	denseRun           = 2048
	denseRunsEachRound = 64
)

// searchAdjacentFloats looks for the rare pairs of adjacent floats on which a library's rounding
// turns a function of one float64 against its direction. It gives such a pair, or nil.
func (s *subject) searchAdjacentFloats(c *choices, runs int) []column.Value {
	if len(s.domains) != 1 || s.typeOf(0).ID() != arrow.FLOAT64 || s.call.Type().ID() != arrow.FLOAT64 {
		return nil
	}
	d := s.claimed.Direction(0)
	if d == expr.Unordered {
		return nil
	}
	in, out := column.New(s.call.Type()), column.New(s.call.Type())
	for range runs {
		first := math.Float64bits(math.Ldexp(1, int(c.signed(pick[int64](c, 2, 2, 2, 12)))-1)) | c.bits()>>12 | c.upTo(1)<<63
		in.Reset()
		x := column.Resize[float64](in, denseRun)
		for i := range x {
			x[i] = math.Float64frombits(first + uint64(i))
		}
		if x[0] < 0 {
			slices.Reverse(x)
		}
		if !s.applyToFloats(out, in) {
			continue
		}
		y := column.Values[float64](out)
		for i := 1; i < len(y); i++ {
			if y[i] < y[i-1] && d != expr.Decreasing || y[i] > y[i-1] && d != expr.Increasing {
				return []column.Value{in.Value(i - 1), in.Value(i)}
			}
		}
	}
	return nil
}

// applyToFloats reports whether every row gave a value.
func (s *subject) applyToFloats(out, in *column.Vector) bool {
	if s.options.Evaluate == nil {
		return s.kernel(out, []*column.Vector{in}, in.Len()) == nil && !slices.Contains(out.Nulls(), true)
	}
	out.Reset()
	argument := make([]column.Value, 1)
	for row := range in.Len() {
		argument[0] = in.Value(row)
		o := s.apply(argument)
		if o.err != nil || o.value.IsNull() {
			return false
		}
		out.AppendValue(o.value)
	}
	return true
}
