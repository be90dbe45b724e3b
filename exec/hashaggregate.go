package exec

import (
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/internal/hashtable"
)

const (
	// ownGroups and ownBytes are the most that a worker keeps to itself.
	ownGroups, ownBytes = 1 << 17, 32 << 20
	// denseKeys replaces those bounds for close integers that have no results.
	denseKeys = 1 << 21
	// partitionBits makes the partitions of a million groups fit a core's cache.
	partitionBits = 7
	// worthOwning is the mean size of group from which a worker goes on grouping by itself first.
	worthOwning = 4
	// A worker collects rows for a partition before it adds them, since only many rows repay fetching
	// its groups. These are the most bytes that wait, for each worker and in all.
	waitingPerWorker, waitingInAll = 64 << 20, 512 << 20
	// fewWaiting is the number of rows after which a partition's buffer gets its whole size.
	fewWaiting = 1024
	// groupsPerSplit divides the output.
	groupsPerSplit = 1 << 15
)

// hashAggregate groups rows in any order. Each worker starts with a table of its own. If that fills,
// its groups move to partitions that all workers share, and so do its later rows, unless grouping them
// first has paid. A group is then held once, however many workers there are.
type hashAggregate struct {
	*aggregation
	types []arrow.DataType
	// ordered says that one worker sees all rows, and that their sequence matters.
	ordered bool
	workers []*grouper

	sharing    sync.Once
	partitions []sharedGroups
	splits     []groupRange
}

type sharedGroups struct {
	sync.Mutex
	*groupTable
}

type groupRange struct {
	table    *groupTable
	from, to int
}

// hashed groups a stream of the arguments' columns and then the keys.
func (a *aggregation) hashed(in stream, ordered bool) stream {
	h := &hashAggregate{aggregation: a, types: keyTypes(a.Keys), ordered: ordered}
	return blocking(func() (int, error) {
		tables, err := h.group(in)
		step := a.op.large(groupsPerSplit)
		for _, t := range tables {
			for from, n := 0, t.results.Len(); from < n; from += step {
				h.splits = append(h.splits, groupRange{t, from, min(from+step, n)})
			}
		}
		return len(h.splits), err
	}, func() (cursor, error) { return &groupCursor{aggregate: h, out: newBatch(a.Outputs)}, nil })
}

// group gives tables that have no key in common.
func (h *hashAggregate) group(in stream) ([]*groupTable, error) {
	h.workers = make([]*grouper, h.op.Threads)
	err := h.op.drain(in, func(worker int) (_ sink, err error) {
		h.workers[worker], err = h.newGrouper(worker)
		return h.workers[worker].add, err
	})
	if err != nil {
		return nil, err
	}
	h.workers = slices.DeleteFunc(h.workers, func(g *grouper) bool { return g == nil })
	defer func() { h.workers = nil }()
	if len(h.workers) == 0 {
		empty, err := h.newTable()
		if err != nil {
			return nil, err
		}
		return []*groupTable{empty}, nil
	}
	others := 0
	for _, g := range h.workers[1:] {
		if g.own != nil && (len(h.Calls) > 0 || len(h.Keys) == 0 || !g.own.cheap()) {
			others += g.own.results.Len()
		}
	}
	if h.partitions != nil || len(h.Keys) > 0 && others > h.op.large(ownGroups/4) {
		return h.finishShared()
	}
	whole := h.workers[0].own
	for _, g := range h.workers[1:] {
		all := make([]int32, g.own.results.Len())
		for i := range all {
			all[i] = int32(i)
		}
		if err := whole.merge(g.own, all); err != nil {
			return nil, err
		}
		g.own.memory.free()
	}
	return []*groupTable{whole}, nil
}

func (h *hashAggregate) finishShared() (tables []*groupTable, err error) {
	if err := h.op.parallel(len(h.workers), func(_, worker int) error { return h.workers[worker].finish() }); err != nil {
		return nil, err
	}
	for i := range h.partitions {
		if t := h.partitions[i].groupTable; t != nil {
			tables = append(tables, t)
		}
	}
	return tables, nil
}

// update changes a partition.
func (h *hashAggregate) update(partition int, change func(*groupTable) error) (err error) {
	p := &h.partitions[partition]
	h.op.waitFor(p.Lock)
	defer p.Unlock()
	if p.groupTable == nil {
		if p.groupTable, err = h.newTable(); err != nil {
			return err
		}
	}
	return change(p.groupTable)
}

// groupTable is keys and the results of their groups. Without keys it has one group from the start.
type groupTable struct {
	keys    *hashtable.Table
	results *groups.Aggregator
	memory  reservation
	ids     []int32
	taken   *column.Batch
}

func (h *hashAggregate) newTable() (_ *groupTable, err error) {
	t := &groupTable{memory: h.op.reserve()}
	if t.results, err = groups.NewAggregator(h.Calls, h.arguments.columns); err != nil {
		return nil, err
	}
	if len(h.Keys) == 0 {
		t.results.Grow(1)
	} else {
		t.keys = hashtable.New(h.types...)
	}
	return t, nil
}

// cheap reports whether looking keys up costs less than partitioning them would.
func (t *groupTable) cheap() bool { return t.keys.Dense() && t.keys.Len() < denseKeys }

// number gives the group of each of n keys.
func (t *groupTable) number(keys []*column.Vector, n int) []int32 {
	t.ids = sized(t.ids, n)
	t.keys.Insert(keys, t.ids)
	t.results.Grow(t.keys.Len())
	return t.ids
}

// add takes rows whose columns are the arguments, and then the keys.
func (t *groupTable) add(rows *column.Batch) (err error) {
	if t.keys == nil {
		err = t.results.AddAll(rows, 0)
	} else {
		err = t.results.Add(rows, t.number(rows.Columns[len(rows.Columns)-len(t.keys.Keys()):], rows.Len))
	}
	return t.charge(err)
}

// merge adds some groups of another table.
func (t *groupTable) merge(other *groupTable, from []int32) error {
	if t.keys == nil {
		return t.charge(t.results.Merge(from, other.results, from))
	}
	keys := &column.Batch{Columns: other.keys.Keys()}
	if t.taken == nil {
		t.taken = batchLike(keys)
	}
	t.taken.Take(keys, from)
	return t.charge(t.results.Merge(t.number(t.taken.Columns, len(from)), other.results, from))
}

func (t *groupTable) charge(err error) error {
	if err != nil {
		return err
	}
	size := t.results.Size()
	if t.keys != nil {
		size += t.keys.Size()
	}
	return t.memory.resize(size)
}

// grouper is one worker of a hash aggregate.
type grouper struct {
	*hashAggregate
	worker int
	own    *groupTable // nil once rows go straight to the partitions
	owned  int         // rows in own

	partitioner *partitioner
	waiting     []*column.Batch // by partition
	part        *column.Batch
	enough      int // rows to add at a time
	memory      reservation
}

func (h *hashAggregate) newGrouper(worker int) (_ *grouper, err error) {
	g := &grouper{hashAggregate: h, worker: worker, memory: h.op.reserve()}
	g.own, err = h.newTable()
	return g, err
}

func (g *grouper) add(_ int, batch *column.Batch) error {
	if g.own == nil {
		return g.scatter(batch)
	}
	g.owned += batch.Len
	if err := g.own.add(batch); err != nil || !g.full() {
		return err
	}
	if err := g.share(); err != nil {
		return err
	}
	if n := g.own.results.Len(); n >= g.op.large(ownGroups) && g.owned >= worthOwning*n {
		g.own.keys.Reset()
		g.own.results.Reset()
		g.owned = 0
		return nil
	}
	g.own.memory.free()
	g.own, g.waiting = nil, make([]*column.Batch, len(g.partitions))
	for i := range g.waiting {
		g.waiting[i] = batchLike(batch)
	}
	g.part = batchLike(batch)
	budget := min(waitingPerWorker, waitingInAll/g.op.Threads)
	if limit := g.op.MemoryLimit; limit > 0 {
		budget = int(min(int64(budget), limit/16/int64(g.op.Threads)))
	}
	g.enough = g.op.large(budget / len(g.waiting) / max(footprint(batch)/batch.Len, 4))
	return nil
}

// full reports whether the worker's own groups are too many, or too large, to be held once for each worker.
func (g *grouper) full() bool {
	n := g.own.results.Len()
	if len(g.Calls) == 0 && len(g.Keys) > 0 && (n < g.op.large(2*ownGroups) || g.own.cheap()) {
		return false
	}
	return !g.ordered && (n >= g.op.large(ownGroups) || n >= g.op.Threads*8 && g.own.memory.bytes > ownBytes)
}

// inTurn calls f on each partition. Workers start at different ones, so that they seldom wait.
func (g *grouper) inTurn(f func(partition int) error) error {
	for i := range g.partitions {
		if err := f((i + g.worker*len(g.partitions)/g.op.Threads) % len(g.partitions)); err != nil {
			return err
		}
	}
	return nil
}

// share moves the worker's own groups to the partitions.
func (g *grouper) share() error {
	g.sharing.Do(func() { g.partitions = make([]sharedGroups, 1<<g.op.large(partitionBits)) })
	if g.partitioner == nil {
		g.partitioner = newPartitioner(g.types, len(g.partitions))
	}
	g.partitioner.divide(g.own.keys.Keys(), g.own.keys.Len())
	return g.inTurn(func(partition int) error {
		from := g.partitioner.rowsOf(partition)
		if len(from) == 0 {
			return nil
		}
		return g.update(partition, func(t *groupTable) error { return t.merge(g.own, from) })
	})
}

func (g *grouper) scatter(batch *column.Batch) error {
	g.partitioner.divide(batch.Columns[len(g.arguments.columns):], batch.Len)
	size := 0
	for partition, waiting := range g.waiting {
		rows := g.partitioner.rowsOf(partition)
		if waiting.Len+len(rows) > g.enough {
			if err := g.flush(partition); err != nil {
				return err
			}
		}
		if waiting.Len < fewWaiting && waiting.Len+len(rows) >= fewWaiting {
			for _, v := range waiting.Columns {
				v.Reserve(max(g.enough-waiting.Len, 0))
			}
		}
		if len(rows) > 0 {
			waiting.AppendRows(batch, rows)
		}
		size += waiting.Size()
	}
	return g.memory.resize(size)
}

func (g *grouper) flush(partition int) error {
	waiting := g.waiting[partition]
	if waiting.Len == 0 {
		return nil
	}
	defer waiting.Reset()
	return g.update(partition, func(t *groupTable) (err error) {
		for from := 0; from < waiting.Len && err == nil; from += defaultBatchSize {
			g.part.View(waiting, from, min(from+defaultBatchSize, waiting.Len))
			err = t.add(g.part)
		}
		return err
	})
}

// finish hands the partitions all that the worker still has.
func (g *grouper) finish() error {
	if g.own == nil {
		defer g.memory.free()
		return g.inTurn(g.flush)
	}
	defer g.own.memory.free()
	return g.share()
}

type groupCursor struct {
	aggregate *hashAggregate
	left      groupRange
	out       *column.Batch
	failure   error
}

func (c *groupCursor) open(split int) error {
	c.left = c.aggregate.splits[split]
	return nil
}

func (c *groupCursor) next() (*column.Batch, error) {
	table, from, keys := c.left.table, c.left.from, len(c.aggregate.Keys)
	if from == c.left.to || c.failure != nil {
		return nil, c.failure
	}
	c.out.Len, c.failure = emitResults(c.out.Columns[keys:], table.results, from, min(from+c.aggregate.op.BatchSize, c.left.to))
	c.left.from += c.out.Len
	for i, v := range c.out.Columns[:keys] {
		v.View(table.keys.Keys()[i], from, c.left.from)
	}
	return c.out, nil
}
