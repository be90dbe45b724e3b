package exec

import (
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/plan"
)

// ranking is a function of a row's place in its partition.
type ranking struct {
	*windowArguments
	function plan.WindowFunction
	dense    int64 // the dense rank of the row before
	buckets  int   // of the partition of the row before, or 0 for null
}

func (r *ranking) ready(w *windowRows) int {
	if r.function <= plan.DenseRank {
		return w.end
	}
	return 0
}

func (r *ranking) emit(out *column.Vector, w *windowRows) (oldest int, err error) {
	starts := w.partitionStarts()
	switch n := len(starts); r.function {
	case plan.RowNumber:
		for i, numbers := 0, column.Extend[int64](out, n); i < n; i++ {
			numbers[i] = int64(w.from + i - starts[i] + 1)
		}
	case plan.Rank:
		ranks := column.Extend[int64](out, n)
		for i, peer := range w.peerStarts() {
			ranks[i] = int64(peer - starts[i] + 1)
		}
	case plan.DenseRank:
		r.denseRanks(column.Extend[int64](out, n), w)
	case plan.PercentRank:
		shares, ends := column.Extend[float64](out, n), w.partitionEnds()
		for i, peer := range w.peerStarts() {
			shares[i] = float64(peer-starts[i]) / float64(max(ends[i]-starts[i]-1, 1))
		}
	case plan.CumeDist:
		shares, ends := column.Extend[float64](out, n), w.partitionEnds()
		for i, peerEnd := range w.peerEnds() {
			shares[i] = float64(peerEnd-starts[i]) / float64(ends[i]-starts[i])
		}
	default:
		err = r.tiles(out, w)
	}
	r.Forget(w.to)
	return w.to, err
}

func (r *ranking) denseRanks(ranks []int64, w *windowRows) {
	dense, starts := r.dense, w.partitionStarts()
	for i, peer := range w.peerStarts() {
		if peer == w.from+i {
			dense++
		}
		if starts[i] == w.from+i {
			dense = 1
		}
		ranks[i] = dense
	}
	r.dense = dense
}

// tiles deals each partition into as many buckets as its first row says, the larger ones first.
func (r *ranking) tiles(out *column.Vector, w *windowRows) error {
	starts, ends := w.partitionStarts(), w.partitionEnds()
	tiles := column.Extend[int64](out, len(starts))
	for i := 0; i < len(tiles); {
		place := w.from + i - starts[i]
		if place == 0 {
			buckets, ok := r.integer(0, w.from+i)
			if r.buckets = 0; ok && buckets < 1 {
				return fmt.Errorf("the argument of ntile must be greater than zero, not %d", buckets)
			} else if ok {
				r.buckets = buckets
			}
		}
		if r.buckets == 0 {
			out.WritableNulls()[i] = true
			i++
			continue
		}
		rows := ends[i] - starts[i]
		size, larger := rows/r.buckets, rows%r.buckets
		tile := place / (size + 1)
		if tile >= larger {
			tile = (place - larger) / size
		}
		for end := min(starts[i]+(tile+1)*size+min(tile+1, larger)-w.from, len(tiles)); i < end; i++ {
			tiles[i] = int64(tile + 1)
		}
	}
	return nil
}
