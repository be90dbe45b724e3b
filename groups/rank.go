package groups

import (
	"math"

	"github.com/sortless/sortless/column"
)

// A rank is an int64 that stands for a value of up to 64 bits, and sorts as the value does.

func ranked(kind column.Kind) bool { return kind.Width() != 0 && kind.Width() <= 8 }

func floatRank(f float64) int64 {
	word := int64(math.Float64bits(column.CanonicalFloat(f)))
	return word ^ int64(uint64(word>>63)>>1)
}

func rankedFloat(rank int64) float64 {
	return math.Float64frombits(uint64(rank) ^ uint64(rank>>63)>>1)
}

// ranker keeps the memory for the ranks of a batch.
type ranker struct{ buffer []int64 }

// ranks gives the ranks of rows from to to. They are valid until the next call.
func (r *ranker) ranks(v *column.Vector, from, to int) []int64 {
	if v.Kind() == column.Int64 {
		return column.Values[int64](v)[from:to]
	}
	r.buffer = resized(r.buffer, to-from)
	switch out := r.buffer; v.Kind() {
	case column.Float64:
		rankFloats(out, column.Values[float64](v)[from:to])
	case column.Float32:
		rankFloats(out, column.Values[float32](v)[from:to])
	case column.Uint64:
		for i, word := range column.Values[int64](v)[from:to] {
			out[i] = word ^ math.MinInt64
		}
	case column.Int32:
		convert(out, column.Values[int32](v)[from:to])
	case column.Uint32:
		convert(out, column.Values[uint32](v)[from:to])
	case column.Int16:
		convert(out, column.Values[int16](v)[from:to])
	case column.Uint16:
		convert(out, column.Values[uint16](v)[from:to])
	case column.Int8:
		convert(out, column.Values[int8](v)[from:to])
	default:
		convert(out, column.Values[uint8](v)[from:to])
	}
	return r.buffer
}

func rankFloats[T column.Float](out []int64, values []T) {
	out = out[:len(values)]
	for i, f := range values {
		out[i] = floatRank(float64(f))
	}
}

func convert[To, From column.Integer](out []To, values []From) {
	out = out[:len(values)]
	for i, v := range values {
		out[i] = To(v)
	}
}

// emitRanks appends, for each group, the value of the rank that pick gives, or a null.
func emitRanks(out *column.Vector, groups []int32, pick func(group int32) (int64, bool)) {
	var ranks [256]int64
	var nulls [256]bool
	for len(groups) > 0 {
		n := min(len(groups), len(ranks))
		for i, group := range groups[:n] {
			rank, ok := pick(group)
			if ranks[i], nulls[i] = rank, !ok; !ok {
				ranks[i] = 0
			}
		}
		if appendRanked(out, ranks[:n]); column.Count(nulls[:n]) > 0 {
			copy(out.WritableNulls()[out.Len()-n:], nulls[:n])
		}
		groups = groups[n:]
	}
}

func appendRanked(out *column.Vector, ranks []int64) {
	switch kind, n := out.Kind(), len(ranks); {
	case kind == column.Float64:
		unrankFloats(column.Extend[float64](out, n), ranks)
	case kind == column.Float32:
		unrankFloats(column.Extend[float32](out, n), ranks)
	case kind == column.Uint64:
		words := column.Extend[int64](out, n)
		for i, rank := range ranks {
			words[i] = rank ^ math.MinInt64
		}
	case kind.Width() == 8:
		copy(column.Extend[int64](out, n), ranks)
	case kind.Width() == 4:
		convert(column.Extend[int32](out, n), ranks)
	case kind.Width() == 2:
		convert(column.Extend[int16](out, n), ranks)
	default:
		convert(column.Extend[int8](out, n), ranks)
	}
}

func unrankFloats[T column.Float](out []T, ranks []int64) {
	for i, rank := range ranks {
		out[i] = T(rankedFloat(rank))
	}
}
