package exec

import (
	"math"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/sortkey"
)

const (
	// leastRunRows is the size of the runs of a small sort.
	leastRunRows = 1 << 15
	// runBytes bounds a run of wide rows.
	runBytes = 32 << 20
	// samplesPerRun is how many rows of a full run help to choose where the splits end.
	samplesPerRun = 256
)

// runRows is the size of the runs in a sort of so many rows. It grows as their number does, so that a
// split takes some hundred rows from each.
func (q *query) runRows(total int) int {
	if q.Eager {
		return 16
	}
	return max(leastRunRows, 20*int(math.Sqrt(float64(total))))
}

// sortedRuns is a sort half done. Its rows are in runs, each sorted within the cache. A split is
// the rows between two splitters, which lie together in each run, and its reader merges them. So no
// step reads memory at random, and a run is only ever read from front to back.
type sortedRuns struct {
	op    *operator
	shape *sortShape
	// few is all the rows, unsorted, if they make only one run.
	few  pile
	runs []*column.Batch
	// cuts gives, for the start of each split and the end of the last, a position in each run.
	cuts   []func() []int32
	unread atomic.Int64
	bytes  atomic.Int64
}

// sortPile takes over a pile, which it releases as it goes.
func (op *operator) sortPile(shape *sortShape, all pile) (*sortedRuns, error) {
	s := &sortedRuns{op: op, shape: shape}
	total := 0
	for _, held := range all {
		total += held.Len
	}
	groups := all.divide(op.runRows(total), op.mostRunBytes())
	if len(groups) < 2 {
		s.few = all
		s.unread.Store(int64(s.splits()))
		return s, nil
	}
	s.runs = make([]*column.Batch, len(groups))
	mergers := make([]*merger, op.Threads)
	err := op.parallel(len(groups), func(worker, run int) error {
		if mergers[worker] == nil {
			mergers[worker] = op.newMerger(shape)
		}
		return s.makeRun(mergers[worker], run, groups[run])
	})
	for _, m := range mergers {
		if m != nil {
			m.free()
		}
	}
	if err != nil {
		return nil, err
	}
	s.chooseCuts(total / len(groups))
	s.unread.Store(int64(s.splits()))
	return s, nil
}

// mostRunBytes leaves most of the memory limit to the rows themselves.
func (q *query) mostRunBytes() int {
	if q.MemoryLimit > 0 {
		return int(min(runBytes, max(q.MemoryLimit/int64(16*q.Threads), 1<<16)))
	}
	return runBytes
}

// divide cuts a pile into neighbours of about so many rows, or fewer if they take so many bytes.
func (p pile) divide(rows, bytes int) (groups []pile) {
	for len(p) > 0 {
		n := 0
		for r, b := 0, 0; n < len(p) && r < rows && b < bytes; n++ {
			r, b = r+p[n].Len, b+p[n].bytes
		}
		groups, p = append(groups, p[:n]), p[n:]
	}
	return groups
}

func (s *sortedRuns) makeRun(m *merger, run int, group pile) error {
	sorted := &column.Batch{}
	rows, err := m.sortColumns(group.spans(), len(s.shape.exprs), func(i int, unsorted *column.Vector) *column.Vector {
		sorted.Columns = append(sorted.Columns, takeRunVector(unsorted))
		return sorted.Columns[i]
	})
	if err != nil {
		return err
	}
	group.release(s.op)
	sorted.Len, s.runs[run] = rows, sorted
	bytes := s.runs[run].Size()
	s.bytes.Add(int64(bytes))
	return s.op.charge(bytes)
}

// chooseCuts picks splitters, about half a run apart, from a sample. Ties are ordered by their run and
// their place in it, so splits are even however few distinct keys there are.
func (s *sortedRuns) chooseCuts(runRows int) {
	step := max(runRows/samplesPerRun, 2)
	type place struct{ run, row int32 }
	var places []place
	var rows []int32
	var keys []*column.Vector
	for _, at := range s.shape.keyAt {
		keys = append(keys, column.New(s.shape.exprs[at].Type()))
	}
	for r, run := range s.runs {
		rows = rows[:0]
		// The runs start their samples at different places, or those of similar runs would cluster.
		for row := r * 61 % step; row < run.Len; row += step {
			rows, places = append(rows, int32(row)), append(places, place{int32(r), int32(row)})
		}
		for k, key := range keys {
			key.AppendRows(run.Columns[s.shape.keyAt[k]], rows)
		}
	}
	sorter := sortkey.NewSorter()
	defer sorter.Release()
	// passed is, for each run, the row after the last of its samples that precede the splitter.
	passed, ends := make([]int32, len(s.runs)), make([]int32, len(s.runs))
	s.cuts = append(s.cuts, func() []int32 { return make([]int32, len(s.runs)) })
	perSplit := max(runRows/step/2, 1)
	for i, sample := range sorter.Sort(s.shape.orders, keys, len(places)) {
		at := places[sample]
		if (i+1)%perSplit == 0 {
			from := append([]int32(nil), passed...)
			s.cuts = append(s.cuts, sync.OnceValue(func() []int32 { return s.cutAt(int(at.run), int(at.row), from, step) }))
		}
		passed[at.run] = at.row + 1
	}
	for r, run := range s.runs {
		ends[r] = int32(run.Len)
	}
	s.cuts = append(s.cuts, func() []int32 { return ends })
}

// cutAt moves the position in each run, by less than step, to the first row that does not precede
// the splitter.
func (s *sortedRuns) cutAt(splitterRun, splitterRow int, positions []int32, step int) []int32 {
	for r, run := range s.runs {
		from := int(positions[r])
		positions[r] += int32(sort.Search(min(step, run.Len-from), func(i int) bool {
			c := s.shape.compare(run, from+i, s.runs[splitterRun], splitterRow)
			return c > 0 || c == 0 && (r > splitterRun || r == splitterRun && from+i >= splitterRow)
		}))
	}
	return positions
}

func (s *sortedRuns) splits() int {
	if s.runs == nil {
		return min(len(s.few), 1)
	}
	return len(s.cuts) - 1
}

func (s *sortedRuns) newCursor() (cursor, error) {
	return &sortedCursor{sorted: s, merger: s.op.newMerger(s.shape)}, nil
}

// A sortedCursor gives payloads.
type sortedCursor struct {
	sorted *sortedRuns
	*merger
	spans []span
}

func (c *sortedCursor) open(split int) error {
	s := c.sorted
	if s.runs == nil {
		return c.sort(s.few.spans())
	}
	c.spans = c.spans[:0]
	from, to := s.cuts[split](), s.cuts[split+1]()
	for r, run := range s.runs {
		if from[r] < to[r] {
			c.spans = append(c.spans, span{run, int(from[r]), int(to[r])})
		}
	}
	return c.merge(c.spans)
}

func (c *sortedCursor) next() (*column.Batch, error) {
	batch := c.merger.next()
	if s := c.sorted; batch == nil && s.unread.Add(-1) == 0 {
		s.few.release(s.op)
		for _, run := range s.runs {
			recycleRun(run)
		}
		clear(s.runs)
		_ = s.op.charge(-int(s.bytes.Load()))
		c.free()
	}
	return batch, nil
}

// inSequence gives a function that reads all splits as one. It merges one with each merger at a time.
func (s *sortedRuns) inSequence(mergers []*merger) func() (*column.Batch, error) {
	var opened []sortedCursor
	split := 0
	return func() (*column.Batch, error) {
		for len(opened) > 0 || split < s.splits() {
			if len(opened) == 0 {
				opened = make([]sortedCursor, min(len(mergers), s.splits()-split))
				err := s.op.parallel(len(opened), func(_, i int) error {
					opened[i] = sortedCursor{sorted: s, merger: mergers[i]}
					return opened[i].open(split + i)
				})
				if split += len(opened); err != nil {
					return nil, err
				}
			}
			if batch, err := opened[0].next(); batch != nil || err != nil {
				return batch, err
			}
			opened = opened[1:]
		}
		return nil, nil
	}
}
