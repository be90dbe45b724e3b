package exec

import (
	"slices"

	"github.com/sortless/sortless/internal/tape"
)

// windowRows is where partitions and groups of peers start among the rows that a window has read. The
// current rows, whose results are being computed, are those from from up to to.
type windowRows struct {
	partitions, peers runStarts
	from, to, end     int
}

func newWindowRows() windowRows {
	return windowRows{partitions: runStarts{rows: []int{0}}, peers: runStarts{rows: []int{0}}}
}

func (w *windowRows) add(n int, partitions, peers []int32) {
	w.partitions.add(partitions, n)
	w.peers.add(peers, n)
	w.end += n
}

// advance makes the next n rows current.
func (w *windowRows) advance(n int) { w.from, w.to = w.to, w.to+n }

func (w *windowRows) forget(oldest int) {
	w.partitions.forget(w.to - 1)
	w.peers.forget(oldest)
}

func (w *windowRows) size() int { return 8 * (cap(w.partitions.rows) + cap(w.peers.rows)) }

// partitionStarts and partitionEnds give the bounds of each current row's partition. The last partition
// ends, for now, with the rows.
func (w *windowRows) partitionStarts() []int { return w.partitions.around(w, 0) }
func (w *windowRows) partitionEnds() []int   { return w.partitions.around(w, 1) }
func (w *windowRows) peerStarts() []int      { return w.peers.around(w, 0) }
func (w *windowRows) peerEnds() []int        { return w.peers.around(w, 1) }

// clip gives each of some ascending positions, one for each current row, within that row's partition.
// It writes them to the scratch memory if any moves.
func (w *windowRows) clip(positions []int, scratch *[]int) []int {
	starts, ends := w.partitionStarts(), w.partitionEnds()
	if last := len(positions) - 1; starts[last] <= positions[0] && positions[last] <= ends[0] {
		return positions
	}
	out := lengthen(scratch, len(positions))
	for i, position := range positions {
		out[i] = min(max(position, starts[i]), ends[i])
	}
	return out
}

// shifted gives the number of each current row, plus a distance.
func (w *windowRows) shifted(distance int, scratch *[]int) []int {
	return countFrom(lengthen(scratch, w.to-w.from), w.from+distance)
}

func countFrom(out []int, first int) []int {
	rest := out
	for ; len(rest) >= 4; rest, first = rest[4:], first+4 {
		rest[0], rest[1], rest[2], rest[3] = first, first+1, first+2, first+3
	}
	for i := range rest {
		rest[i] = first + i
	}
	return out
}

// lengthen makes the scratch memory n arbitrary elements.
func lengthen[T any](scratch *[]T, n int) []T {
	*scratch = sized(*scratch, n)
	return *scratch
}

// runStarts lists the rows that start a run, and then the end of the rows.
type runStarts struct {
	rows  []int
	known [2]spreadStarts
}

type spreadStarts struct {
	to      int // of the rows for which starts holds
	starts  []int
	scratch []int
}

func (r *runStarts) add(starts []int32, n int) {
	last := len(r.rows) - 1
	base := r.rows[last]
	r.rows = tape.Grow(r.rows, len(starts))[:last+len(starts)+1]
	if added := r.rows[last:][:len(starts)]; len(starts) == n {
		countFrom(added, base)
	} else {
		for i, start := range starts {
			added[i] = base + int(start)
		}
	}
	r.rows[len(r.rows)-1] = base + n
}

// last gives the start of the run that lies so many before the last one, or of the first that is known.
func (r *runStarts) last(back int) int { return r.rows[max(len(r.rows)-2-back, 0)] }

// runOf gives the place in rows of the run that has a row.
func (r *runStarts) runOf(row int) int {
	next, _ := slices.BinarySearch(r.rows, row+1)
	return next - 1
}

func (r *runStarts) forget(oldest int) { r.rows, _ = tape.Drop(r.rows, r.runOf(oldest)) }

// around is spread by 0 or 1 runs, which is computed once for the current rows.
func (r *runStarts) around(w *windowRows, runs int) []int {
	k := &r.known[runs]
	if k.to != w.to {
		k.to, k.starts = w.to, r.spread(w, runs, &k.scratch)
	}
	return k.starts
}

// spread gives, for each current row, the start of the run that lies so many runs after its own. Past
// the runs that are known, it gives their start or end.
func (r *runStarts) spread(w *windowRows, runs int, scratch *[]int) []int {
	first, last, n := r.runOf(w.from), r.runOf(w.to-1), w.to-w.from
	at := func(run int) int { return r.rows[min(max(run+runs, 0), len(r.rows)-1)] }
	if last-first+1 == n && first+runs >= 0 && last+runs < len(r.rows) {
		return r.rows[first+runs:][:n]
	}
	// The scratch memory always ascends, so its ends tell whether it has the one value already.
	if out := *scratch; first == last && len(out) == n && out[0] == at(first) && out[n-1] == at(first) {
		return out
	}
	out, i := lengthen(scratch, n), 0
	for run := first; run <= last; run++ {
		for start, end := at(run), min(r.rows[run+1]-w.from, n); i < end; i++ {
			out[i] = start
		}
	}
	return out
}
