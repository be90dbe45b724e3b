package builtin

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/calendar"
)

// stage maps counts of days or of a unit of time; out may be in. It gives the position of the first
// value whose result overflows, or none.
type stage func(out, in []int64) int

const none = -1

// pipeline computes a temporal function of one argument, both for its kernel and for its
// properties. Nil stages do nothing.
type pipeline []stage

func (p pipeline) run(out, in []int64) int {
	for _, s := range p {
		if s == nil {
			continue
		}
		if failed := s(out, in); failed != none {
			return failed
		}
		in = out
	}
	if &in[0] != &out[0] {
		copy(out, in)
	}
	return none
}

func (p pipeline) at(x int64) (int64, bool) {
	values := []int64{x}
	ok := p.run(values, values) == none
	return values[0], ok
}

// kernel reads 32 or 64 bits from one argument, and writes them, or a float that is the result
// over the denominator. No other argument may be null.
func (p pipeline) kernel(argument int, denominator float64) expr.Kernel {
	return func(out *column.Vector, arguments []*column.Vector, n int) error {
		source := arguments[argument]
		if column.Count(source.Nulls()) == n {
			out.AppendNulls(n)
			return nil
		}
		var results []int64
		if out.Kind() == column.Int32 {
			scratch := tickPool.get(n)
			defer tickPool.put(scratch)
			results = *scratch
		} else {
			results = column.Extend[int64](out, n)
		}
		failed := p.run(results, loadTicks(results, source))
		if failed == none && out.Kind() == column.Int32 {
			failed = narrowTicks(column.Extend[int32](out, n), results)
		}
		if failed != none {
			for source.IsNull(failed) {
				failed++
			}
			return failure(failed, outOfRange(out.Type()))
		}
		if out.Kind() == column.Float64 {
			floats := column.Values[float64](out)
			for i, x := range results {
				floats[i] = float64(x) / denominator
			}
		}
		out.PropagateNulls(source)
		return nil
	}
}

// loadTicks puts a neighbouring value under each null, which so fails only if a real row does.
func loadTicks(scratch []int64, v *column.Vector) []int64 {
	nulls := v.Nulls()
	if v.Kind() == column.Int32 {
		for i, x := range column.Values[int32](v) {
			scratch[i] = int64(x)
		}
	} else if nulls == nil {
		return column.Values[int64](v)
	} else {
		copy(scratch, column.Values[int64](v))
	}
	if nulls != nil {
		last := scratch[slices.Index(nulls, false)]
		for i, x := range scratch {
			if !nulls[i] {
				last = x
			}
			scratch[i] = last
		}
	}
	return scratch
}

func narrowTicks(out []int32, in []int64) int {
	out = out[:len(in)]
	for i, x := range in {
		if out[i] = int32(x); int64(int32(x)) != x {
			return i
		}
	}
	return none
}

// image gives the results at the ends of a range, and whether both exist. A missing one is the end
// of the result's type.
func (p pipeline) image(low, high int64, t arrow.DataType) (result span, ok bool) {
	least, greatest := int64(math.MinInt64), int64(math.MaxInt64)
	if column.KindOf(t) == column.Int32 {
		least, greatest = math.MinInt32, math.MaxInt32
	}
	first, firstOK := p.at(low)
	last, lastOK := p.at(high)
	if firstOK = firstOK && least <= first && first <= greatest; !firstOK {
		first = least
	}
	if lastOK = lastOK && least <= last && last <= greatest; !lastOK {
		last = greatest
	}
	return between(first, last), firstOK && lastOK
}

// following starts the properties of a call that has a direction in one argument.
func following(argument int, direction expr.Direction, oneToOne bool) expr.Properties {
	p := plain(make([]expr.Direction, argument+1)...)
	p.Monotonic[argument] = direction
	if oneToOne {
		p.InjectiveIn = make([]bool, argument+1)
		p.InjectiveIn[argument] = true
	}
	return p
}

// rising declares a pipeline that never falls, and whose results are a multiple of step apart.
func (p pipeline) rising(s expr.Site, argument int, strict bool, step uint64) expr.Properties {
	low, high := spanOf(s, argument).ints()
	result, ok := p.image(low, high, s.Call.Type())
	properties := following(argument, expr.Increasing, strict)
	result.step = step
	properties.Result = result.domain()
	return overflowing(s, ok, properties)
}

// wavering declares a pipeline that would never fall but for disorder among values that are
// less than the margin apart, as a zone's transitions cause.
func (p pipeline) wavering(s expr.Site, argument int, margin int64, hint string) expr.Properties {
	properties, ok := plain(), false
	if wider := spanOf(s, argument).add(between(-margin, margin)); wider.within(spanOfType(int64Type)) {
		var result span
		low, high := wider.ints()
		result, ok = p.image(low, high, s.Call.Type())
		properties.Result = result.domain()
	}
	properties.Hint = hint
	return overflowing(s, ok, properties)
}

func addTicks(a, b int64) (int64, bool) { return a + b, (a+b < a) == (b < 0) }

func plus(ticks int64) stage {
	if ticks == 0 {
		return nil
	}
	return func(out, in []int64) int {
		least, greatest := math.MinInt64-min(ticks, 0), math.MaxInt64-max(ticks, 0)
		out = out[:len(in)]
		for i, x := range in {
			if x < least || x > greatest {
				return i
			}
			out[i] = x + ticks
		}
		return none
	}
}

// times multiplies by a positive factor.
func times(factor int64) stage {
	if factor == 1 {
		return nil
	}
	least, greatest := math.MinInt64/factor, math.MaxInt64/factor
	return func(out, in []int64) int {
		for i, x := range in {
			if x < least || x > greatest {
				return i
			}
			out[i] = x * factor
		}
		return none
	}
}

// over divides by a positive width, rounding down.
func over(width int64) stage {
	if width == 1 {
		return nil
	}
	d, least, greatest := newDivisor(width), math.MinInt64/width, math.MaxInt64/width
	return func(out, in []int64) int {
		out = out[:len(in)]
		for i := 0; i < len(in); {
			quotient := d.floor(in[i])
			out[i] = quotient
			if i++; i < len(in) && quotient > least && quotient < greatest {
				i += fillRun(out[i:], in[i:], quotient*width, width, quotient)
			}
		}
		return none
	}
}

// fillRun gives the same result to the leading values that lie in one cell, as ordered times do,
// and counts them. The cell must end within int64.
func fillRun(out, in []int64, start, width, result int64) int {
	out = out[:len(in)]
	for i, x := range in {
		if uint64(x-start) >= uint64(width) {
			return i
		}
		out[i] = result
	}
	return len(in)
}

// nearest divides by a positive width, rounding halves up.
func nearest(width int64) stage {
	return memoized(func(x int64) int64 {
		return calendar.FloorDiv(x, width) + int64(bit(calendar.FloorMod(x, width)*2 >= width))
	})
}

// modulo gives the remainder of [over].
func modulo(width int64) stage {
	d := newDivisor(width)
	return func(out, in []int64) int {
		out = out[:len(in)]
		for i, x := range in {
			out[i] = x - d.floor(x)*width
		}
		return none
	}
}

// downTo rounds down to the start of a cell of a positive width, one of which starts at origin.
func downTo(width, origin int64) stage {
	d, phase := newDivisor(width), calendar.FloorMod(origin, width)
	return func(out, in []int64) int {
		out = out[:len(in)]
		for i := 0; i < len(in); {
			x := in[i]
			past := x - d.floor(x)*width - phase
			start := x - (past + past>>63&width)
			if out[i] = start; start > x {
				return i
			}
			if i++; start <= math.MaxInt64-width {
				i += fillRun(out[i:], in[i:], start, width, start)
			}
		}
		return none
	}
}

// memoized calls f once for each run of equal values.
func memoized(f func(int64) int64) stage {
	return func(out, in []int64) int {
		last, result := in[0], f(in[0])
		for i, x := range in {
			if x != last {
				last, result = x, f(x)
			}
			out[i] = result
		}
		return none
	}
}
