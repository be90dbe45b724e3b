package exec

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/hashtable"
	"github.com/sortless/sortless/internal/pages"
	"github.com/sortless/sortless/plan"
)

// parallelBuildRows is the size of a right input from which its columns are put together in parallel.
const parallelBuildRows = 1 << 15

// hashJoin holds the right input, and has the splits of the left one. A nested-loop join is the case
// of no keys, in which every right row is a candidate.
type hashJoin struct {
	*joining
	left  stream
	built func() error

	right   *column.Batch
	index   *joinIndex
	loose   *joinIndex // without the last key, for the logic of IN
	matched rowSet
	// finished counts left splits. Whoever finishes the last gives the right rows that had no match.
	finished atomic.Int64
}

func (j *joining) hashed() (stream, error) {
	left, err := j.leftInput(j.op)
	if err != nil {
		return nil, err
	}
	right, err := j.rightInput(j.op)
	h := &hashJoin{joining: j, left: left}
	h.built = sync.OnceValue(func() error { return h.build(right) })
	return h, err
}

func (h *hashJoin) has(split int) (bool, error) {
	if err := h.built(); err != nil {
		return false, err
	}
	ok, err := h.left.has(split)
	return ok || err == nil && split == 0 && h.Kind.PadsLeft(), err
}

func (h *hashJoin) build(right stream) error {
	pieces, err := h.op.pileUp(right)
	defer pieces.release(h.op)
	if err != nil {
		return err
	}
	h.right = newBatch(h.held.columns)
	for _, p := range pieces {
		h.right.Len += p.Len
	}
	if h.right.Len >= math.MaxInt32 {
		return column.ErrTooLarge
	}
	if h.Kind.PadsLeft() {
		h.matched = newRowSet(h.right.Len)
	}
	tasks := 1 + len(h.right.Columns)
	do := func(_, task int) error {
		if task == 0 {
			return h.buildIndexes(pieces)
		}
		return h.buildColumn(task-1, pieces)
	}
	if h.right.Len >= h.op.large(parallelBuildRows) {
		return h.op.parallel(tasks, do)
	}
	for task := 0; task < tasks && err == nil; task++ {
		err = do(0, task)
	}
	return err
}

func (h *hashJoin) buildColumn(i int, pieces pile) error {
	v := h.right.Columns[i]
	v.Reserve(h.right.Len)
	memory := h.op.reserve()
	for _, p := range pieces {
		v.Append(p.Columns[i], 0, p.Len)
		if err := memory.resize(v.Size()); err != nil {
			return err
		}
	}
	return nil
}

func (h *hashJoin) buildIndexes(pieces pile) (err error) {
	h.index, err = h.newIndex(pieces, len(h.RightKeys))
	if err == nil && h.Kind == plan.MarkJoin && h.NullAware && len(h.RightKeys) > 0 {
		h.loose, err = h.newIndex(pieces, len(h.RightKeys)-1)
	}
	return err
}

// joinIndex finds the right rows that have given keys, among which null equals null.
type joinIndex struct {
	table *hashtable.Table // nil without keys
	count int32            // of right rows
	// The rows with key number k are rows[starts[k]:starts[k+1]]. Both are nil if the number serves as
	// the row: each row has a key of its own, or nothing is read of a match.
	starts, rows []int32
}

// newIndex indexes the first n keys.
func (h *hashJoin) newIndex(pieces pile, n int) (*joinIndex, error) {
	x := &joinIndex{count: int32(h.right.Len)}
	if n == 0 {
		return x, nil
	}
	memory := h.op.reserve()
	if err := memory.resize(4 * h.right.Len); err != nil {
		return nil, err
	}
	x.table = hashtable.New(keyTypes(h.RightKeys[:n])...)
	x.table.Expect(h.right.Len)
	ids, done := pages.Make[int32](h.right.Len), 0
	for _, p := range pieces {
		x.table.Insert(p.Columns[len(h.held.columns):][:n], ids[done:][:p.Len])
		done += p.Len
		if err := memory.resize(4*len(ids) + x.table.Size()); err != nil {
			return nil, err
		}
		if err := h.op.ctx.Err(); err != nil {
			return nil, err
		}
	}
	if x.table.Len() < len(ids) && (h.Kind.KeepsRight() || len(h.Conditions) > 0) {
		if err := memory.resize(8*len(ids) + 4*x.table.Len() + x.table.Size()); err != nil {
			return nil, err
		}
		x.listRows(ids)
	}
	return x, memory.resize(4*len(x.starts) + 4*len(x.rows) + x.table.Size())
}

func (x *joinIndex) listRows(ids []int32) {
	starts, rows := pages.Make[int32](x.table.Len()+2), pages.Make[int32](len(ids))
	for _, id := range ids {
		starts[id+2]++
	}
	for id := 2; id < len(starts); id++ {
		starts[id] += starts[id-1]
	}
	for row, id := range ids {
		rows[starts[id+1]] = int32(row)
		starts[id+1]++
	}
	x.starts, x.rows = starts, rows
}

// A prober looks left rows up in an index, for one worker.
type prober struct {
	index  *joinIndex
	finder *hashtable.Finder
	candidates
}

func (x *joinIndex) newProber() *prober {
	p := &prober{index: x, candidates: candidates{rows: x.rows, single: x.table != nil && x.rows == nil}}
	if x.table != nil {
		p.finder = x.table.NewFinder()
	}
	return p
}

// find sets the candidates of n rows.
func (p *prober) find(keys []*column.Vector, n int) {
	p.from, p.to = sized(p.from, n), sized(p.to, n)
	from, to, starts := p.from, p.to[:n], p.index.starts
	if p.finder == nil {
		first, end := int32(0), p.index.count
		if end == 0 {
			first, end = -1, -1
		}
		for row := range from {
			from[row], to[row] = first, end
		}
		return
	}
	if p.finder.Find(keys, from); starts == nil {
		for row, id := range from {
			to[row] = id + 1 + id>>31
		}
		return
	}
	for row, id := range from {
		none, at := id>>31, max(id, 0)
		from[row], to[row] = starts[at]|none, starts[at+1]|none
	}
}

type hashJoinCursor struct {
	join    *hashJoin
	in      cursor // nil if the left input has no split
	pairer  *pairer
	prober  *prober
	sieve   *sieve // nil unless it serves
	keys    []*column.Vector
	reading bool
	// The right rows from unmatched on are still to be given, if they had no match.
	unmatched int32
}

func (h *hashJoin) newCursor() (_ cursor, err error) {
	c := &hashJoinCursor{join: h, prober: h.index.newProber(), unmatched: int32(h.right.Len)}
	if c.pairer, err = h.newPairer(); err != nil {
		return nil, err
	}
	c.pairer.right, c.pairer.matched = h.right, h.matched
	if len(h.LeftKeys) == 0 && len(h.Conditions) > 0 && h.right.Len <= sieveRows {
		c.sieve = newSieve(c.pairer)
	}
	if h.loose != nil {
		if c.pairer.unknown, err = c.newUnknown(); err != nil {
			return nil, err
		}
	}
	ok, err := h.left.has(0)
	if ok {
		c.in, err = h.left.newCursor()
	}
	return c, err
}

func (c *hashJoinCursor) open(split int) error {
	if c.reading = c.in != nil; !c.reading {
		c.unmatched = 0
		return nil
	}
	return c.in.open(split)
}

func (c *hashJoinCursor) next() (*column.Batch, error) {
	for c.reading {
		if out, err := c.pairer.next(); out != nil || err != nil {
			return out, err
		}
		batch, err := c.in.next()
		if err != nil {
			return nil, err
		}
		if batch == nil {
			c.finishSplit()
		} else {
			c.probe(batch)
		}
	}
	if end := int32(c.join.right.Len); c.unmatched < end {
		return c.pairer.giveUnmatched(&c.unmatched, end), nil
	}
	return nil, nil
}

func (c *hashJoinCursor) probe(batch *column.Batch) {
	if c.sieve != nil && batch.Len > c.join.right.Len && batch.Len <= 16*defaultBatchSize {
		if matches, ok := c.sieve.find(batch); ok {
			c.pairer.start(batch, matches)
			return
		}
	}
	c.keys = batch.Columns[len(c.join.leftAll):]
	c.prober.find(c.keys, batch.Len)
	c.prober.dropNulls(c.keys, 0)
	c.pairer.start(batch, c.prober.candidates)
}

func (c *hashJoinCursor) finishSplit() {
	if c.reading = false; !c.join.Kind.PadsLeft() {
		return
	}
	// A failure here belongs to a later split, whose reader meets it too.
	if more, err := c.join.left.has(int(c.join.finished.Add(1))); !more && err == nil {
		c.unmatched = 0
	}
}

// newUnknown gives the [pairer]'s test for rows that would match but for a null in the last key. A row
// that has the null is tried with all right rows that have its other keys, and any other row with those
// among them that have the null.
func (c *hashJoinCursor) newUnknown() (func([]int32, []bool) (int, error), error) {
	h, last := c.join, len(c.join.LeftKeys)-1
	p, err := h.newPairer()
	if err != nil {
		return nil, err
	}
	p.right = h.right
	withNull, withAny, null := h.index.newProber(), h.loose.newProber(), column.New(h.LeftKeys[last].Type())
	return func(matches []int32, unknown []bool) (n int, failure error) {
		n = len(matches)
		null.Fill(column.Value{}, n)
		withNull.find(append(c.keys[:last:last], null), n)
		withAny.find(c.keys[:last], n)
		for _, try := range []*prober{withNull, withAny} {
			try.from, try.to = try.from[:n], try.to[:n]
			try.dropNulls(c.keys[:last], 0)
			for row := range n {
				if matches[row] >= 0 || c.keys[last].IsNull(row) != (try == withAny) {
					try.from[row], try.to[row] = -1, -1
				}
			}
			p.start(c.pairer.left, try.candidates)
			found, err := p.firstMatches()
			if n = len(found); err != nil {
				failure = err
			}
			for row, match := range found {
				unknown[row] = unknown[row] || match >= 0
			}
		}
		return n, failure
	}, nil
}
