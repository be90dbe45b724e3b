package sortkey

import (
	"math"
	"slices"

	"github.com/sortless/sortless/column"
)

// Pair is the whole key of one value of fixed width, or of a null. Two values of up to 64 bits have
// the same High, and two such integers lie as far apart as their Lows.
type Pair struct{ High, Low uint64 }

// Less reports whether p sorts before q.
func (p Pair) Less(q Pair) bool { return p.High < q.High || p.High == q.High && p.Low < q.Low }

// AppendPairs appends the keys of the rows from to to of a fixed-width vector.
func (o Order) AppendPairs(out []Pair, v *column.Vector, from, to int) []Pair {
	var rows [256]int32
	var high, low [len(rows)]uint64
	words, start := wordCount(v.Kind()), len(out)
	out = slices.Grow(out, to-from)
	for first := from; first < to; first += len(rows) {
		chunk := rows[:min(len(rows), to-first)]
		for i := range chunk {
			chunk[i], high[i] = int32(first+i), signBit
		}
		if loadWords(low[:], v, words-1, chunk, o.flip()); words == 2 {
			loadWords(high[:], v, 0, chunk, o.flip())
		}
		for i := range chunk {
			out = append(out, Pair{high[i], low[i]})
		}
	}
	if nulls := v.Nulls(); nulls != nil {
		null := Pair{math.MaxUint64, math.MaxUint64}
		if o.NullsFirst {
			null = Pair{}
		}
		for i, isNull := range nulls[from:to] {
			if isNull {
				out[start+i] = null
			}
		}
	}
	return out
}
