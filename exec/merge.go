package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

const (
	// mostReadAhead is the most branches that each get workers to read ahead.
	mostReadAhead = 4
)

// A mergeStream cuts its branches into rounds: all their rows up to one bounding row. That takes a
// search in each branch and no more. A round is a split, which its reader merges. Ties keep the
// sequence of the branches.
type mergeStream struct {
	op      *operator
	shape   *sortShape
	batches batchKeeper

	cutting  sync.Mutex
	branches []*mergeBranch // those that have rows left
	reach    int            // how far into a branch a bounding row lies
	cut      atomic.Int64
	failure  error

	mu     sync.Mutex
	rounds map[int]round
	held   map[*sharedBatch]bool
}

type mergeBranch struct {
	in      *sequence[*column.Batch]
	rank    int
	batches []*sharedBatch
	from    int // in the first batch
	rows    int
	ended   bool
	failure error // follows the rows
}

// A sharedBatch is kept until its branch and every round that has rows of it are done with it.
type sharedBatch struct {
	*column.Batch
	users atomic.Int32
	bytes int
}

type round struct {
	spans   []span
	batches []*sharedBatch
}

// A mergeRow is a row of a branch.
type mergeRow struct {
	batch     *column.Batch
	row, rank int
}

func (op *operator) merge(n *plan.Union) (stream, error) {
	shape, err := op.newSortShape(n.Order)
	if err != nil {
		return nil, err
	}
	m := &mergeStream{op: op, shape: shape, reach: op.runRows(0) / 16, rounds: map[int]round{}, held: map[*sharedBatch]bool{}}
	op.onClose(func() {
		for b := range m.held {
			b.Release()
		}
	})
	for rank, branch := range n.Branches {
		inBranch, exprs := n.InBranch(rank), make([]expr.Expr, len(shape.exprs))
		for i, e := range shape.exprs {
			exprs[i] = inBranch(e)
		}
		var keys []expr.Expr
		for _, key := range op.need.firstOf {
			keys = append(keys, inBranch(key))
		}
		in, err := newSequence(op, &batchKeeper{}, func(scope *operator) (stream, error) {
			need := only(exprs...).firstOfRuns(branch, keys)
			in, err := scope.input(branch, need)
			if keys != nil {
				in = scope.firstOfRuns(in, branch.Columns(), keys, need)
			}
			return evaluated(in, exprs, branch.Columns()), err
		})
		if err != nil {
			return nil, err
		}
		in.alone = len(n.Branches) > mostReadAhead
		m.branches = append(m.branches, &mergeBranch{in: in, rank: rank})
	}
	return shape.restore(m), nil
}

func (m *mergeStream) has(split int) (bool, error) {
	if int64(split) < m.cut.Load() {
		return true, nil
	}
	m.op.waitFor(m.cutting.Lock)
	defer m.cutting.Unlock()
	if int64(split) == m.cut.Load() && m.failure == nil {
		m.failure = guard(m.cutRound)
	}
	if int64(split) < m.cut.Load() {
		return true, nil
	}
	return false, m.failure
}

func (m *mergeStream) cutRound() error {
	if err := m.fillEmpty(); err != nil || len(m.branches) == 0 {
		return err
	}
	// The branch that starts first goes first, so that those that start much later read no further.
	first := slices.MinFunc(m.branches, func(a, b *mergeBranch) int { return m.compare(a.at(0), b.at(0)) })
	bound := m.tighten(mergeRow{}, first)
	for _, b := range m.branches {
		bound = m.tighten(bound, b)
	}
	var r round
	total, sources := 0, 0
	for _, b := range m.branches {
		if n := m.take(&r, b, bound); n > 0 {
			total, sources = total+n, sources+1
		}
	}
	if wanted := m.op.runRows(0) * max(1, sources/256); total < wanted/2 {
		m.reach = min(2*m.reach, m.op.runRows(0))
	} else if total > 2*wanted {
		m.reach = max(m.reach*wanted/total, 1)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rounds[int(m.cut.Load())] = r
	m.cut.Add(1)
	return nil
}

// fillEmpty leaves only branches with rows.
func (m *mergeStream) fillEmpty() error {
	for _, b := range m.branches {
		if b.rows == 0 {
			m.read(b)
		}
		if b.rows == 0 && b.failure != nil {
			return b.failure
		}
	}
	m.branches = slices.DeleteFunc(m.branches, func(b *mergeBranch) bool { return b.rows == 0 })
	return nil
}

// read adds a batch to a branch, unless it has ended or failed.
func (m *mergeStream) read(b *mergeBranch) {
	if b.ended || b.failure != nil {
		return
	}
	batch, err := b.in.next()
	if batch == nil {
		b.ended, b.failure = err == nil, err
		return
	}
	kept := &sharedBatch{Batch: m.batches.copyOf(batch)}
	kept.users.Store(1)
	m.mu.Lock()
	m.held[kept] = true
	m.mu.Unlock()
	for _, v := range kept.Columns {
		v.Load()
	}
	kept.bytes = footprint(kept.Batch)
	if b.failure = m.op.charge(kept.bytes); b.failure == nil {
		b.batches, b.rows = append(b.batches, kept), b.rows+kept.Len
	}
}

// tighten gives the earlier of a bound, if there is one, and the branch's row at the reach, reading
// only as far as it must to tell.
func (m *mergeStream) tighten(bound mergeRow, b *mergeBranch) mergeRow {
	within := func(r mergeRow) bool { return bound.batch == nil || m.compare(r, bound) < 0 }
	for b.rows < m.reach && !b.ended && b.failure == nil && within(b.at(b.rows-1)) {
		m.read(b)
	}
	if last := b.at(min(m.reach, b.rows) - 1); (!b.ended || b.rows > m.reach) && within(last) {
		return last
	}
	return bound
}

// take moves the rows of a branch that are not after the bound to a round, and counts them.
func (m *mergeStream) take(r *round, b *mergeBranch, bound mergeRow) (total int) {
	for len(b.batches) > 0 {
		first := b.batches[0]
		n := first.Len - b.from
		if bound.batch != nil && bound.rank == b.rank {
			n = min(n, m.reach-total)
		} else if bound.batch != nil {
			n = gallop(n, func(i int) bool { return m.compare(mergeRow{first.Batch, b.from + i, b.rank}, bound) > 0 })
		}
		if n == 0 {
			break
		}
		r.spans, r.batches = append(r.spans, span{first.Batch, b.from, b.from + n}), append(r.batches, first)
		if b.from, b.rows, total = b.from+n, b.rows-n, total+n; b.from < first.Len {
			first.users.Add(1)
			break
		}
		b.batches, b.from = b.batches[1:], 0
	}
	return total
}

func (m *mergeStream) compare(a, b mergeRow) int {
	if c := m.shape.compare(a.batch, a.row, b.batch, b.row); c != 0 {
		return c
	}
	return a.rank - b.rank
}

func (b *mergeBranch) at(row int) mergeRow {
	if last := b.batches[len(b.batches)-1]; row >= b.rows-last.Len {
		return mergeRow{last.Batch, last.Len - (b.rows - row), b.rank}
	}
	i := 0
	for row += b.from; row >= b.batches[i].Len; i++ {
		row -= b.batches[i].Len
	}
	return mergeRow{b.batches[i].Batch, row, b.rank}
}

func (m *mergeStream) newCursor() (cursor, error) {
	return &mergeCursor{stream: m, merger: m.op.newMerger(m.shape)}, nil
}

type mergeCursor struct {
	stream *mergeStream
	merger *merger
	round  round
}

func (c *mergeCursor) open(split int) error {
	m := c.stream
	m.mu.Lock()
	c.round = m.rounds[split]
	delete(m.rounds, split)
	m.mu.Unlock()
	return c.merger.merge(c.round.spans)
}

func (c *mergeCursor) next() (*column.Batch, error) {
	if batch := c.merger.next(); batch != nil {
		return batch, nil
	}
	m := c.stream
	for _, b := range c.round.batches {
		if b.users.Add(-1) == 0 {
			m.mu.Lock()
			delete(m.held, b)
			m.mu.Unlock()
			m.batches.drop(b.Batch)
			_ = m.op.charge(-b.bytes)
		}
	}
	return nil, nil
}
