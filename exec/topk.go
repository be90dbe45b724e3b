package exec

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/sortkey"
	"github.com/sortless/sortless/plan"
)

// mostLeaders is the count above which it is faster to sort all rows than to keep the first.
const mostLeaders = 1 << 19

// topK gives the same rows as a sort and a limit do, ties included.
func (op *operator) topK(n *plan.TopK) (stream, error) {
	if n.Count < 1 {
		return nil, fmt.Errorf("TopK needs a count of at least 1, not %d", n.Count)
	}
	if n.Count > mostLeaders {
		return op.firstRows(n.Count, func(scope *operator) (stream, error) { return scope.sort(n.Input, n.Keys) })
	}
	shape, in, err := op.keyedInput(n.Input, n.Keys)
	if err != nil {
		return nil, err
	}
	var all *leaders
	return shape.restore(blocking(func() (int, error) {
		workers := make([]*leaders, op.Threads)
		err := op.drain(in, func(worker int) (sink, error) {
			workers[worker] = op.newLeaders(shape, int(n.Count))
			return workers[worker].add, nil
		})
		workers = slices.DeleteFunc(workers, func(l *leaders) bool { return l == nil })
		if err != nil || len(workers) == 0 {
			return 0, err
		}
		all = workers[0]
		for _, other := range workers[1:] {
			if err := all.absorb(other); err != nil {
				return 0, err
			}
		}
		return 1, all.prune()
	}, func() (cursor, error) {
		m := op.newMerger(shape)
		return serial(func() (*column.Batch, error) { return m.next(), nil }), m.merge([]span{{all.rows, 0, all.rows.Len}})
	})), nil
}

// firstRows gives the first rows of the stream that build makes.
func (op *operator) firstRows(count int64, build func(scope *operator) (stream, error)) (stream, error) {
	in, err := newSequence(op, &batchKeeper{}, build)
	return limited(in, 0, count), err
}

// leaders keeps the keyed rows that may be among the first count. A row's split is its last key.
type leaders struct {
	shape       *sortShape
	count       int
	orders      []sortkey.Order
	memory      reservation
	rows, spare *column.Batch
	// bounded says that rows starts with count rows in order, so none after the last of them can lead.
	bounded    bool
	sorted     bool
	keys       []*column.Vector
	candidates []int32
}

func (op *operator) newLeaders(shape *sortShape, count int) *leaders {
	l := &leaders{shape: shape, count: count, memory: op.reserve(), rows: shape.newKeyed()}
	l.orders = append(slices.Clone(shape.orders), sortkey.Order{})
	l.rows.Columns = append(l.rows.Columns, column.New(arrow.PrimitiveTypes.Int64))
	l.spare = batchLike(l.rows)
	return l
}

func (l *leaders) splits() *column.Vector { return l.rows.Columns[len(l.shape.exprs)] }

func (l *leaders) add(split int, batch *column.Batch) error {
	rows := l.candidates[:0]
	if l.bounded && len(l.shape.keyAt) > 0 {
		first := l.shape.keyAt[0]
		rows = l.orders[0].NotAfter(rows, batch.Columns[first], l.rows.Columns[first], l.count-1)
	} else {
		for row := range int32(batch.Len) {
			rows = append(rows, row)
		}
	}
	if l.candidates = rows; len(rows) == 0 {
		return nil
	}
	if len(rows) > 2*l.count {
		sorter := sortkey.NewSorter()
		defer sorter.Release()
		l.keys = l.shape.keys(l.keys[:0], batch)
		rows = sorter.Top(l.shape.orders, l.keys, rows, l.count)
	}
	for i, v := range batch.Columns {
		l.rows.Columns[i].AppendRows(v, rows)
	}
	splits := column.Extend[int64](l.splits(), len(rows))
	for i := range splits {
		splits[i] = int64(split)
	}
	l.rows.Len, l.sorted = l.rows.Len+len(rows), false
	if l.rows.Len >= 2*l.count+64 || !l.bounded && l.rows.Len >= l.count {
		return l.prune()
	}
	return l.charge()
}

func (l *leaders) absorb(other *leaders) error {
	l.rows.Append(other.rows, 0, other.rows.Len)
	l.sorted = false
	other.memory.free()
	return l.prune()
}

// prune leaves only the first count rows, in order.
func (l *leaders) prune() error {
	if l.sorted {
		return nil
	}
	if err := l.charge(); err != nil {
		return err
	}
	sorter := sortkey.NewSorter()
	defer sorter.Release()
	l.keys = append(l.shape.keys(l.keys[:0], l.rows), l.splits())
	l.spare.Reset()
	l.spare.AppendRows(l.rows, sorter.SortRuns(l.orders, l.keys, []int32{int32(l.rows.Len)}, l.count))
	l.rows, l.spare = l.spare, l.rows
	l.bounded, l.sorted = l.rows.Len == l.count, true
	return l.charge()
}

func (l *leaders) charge() error {
	return l.memory.resize(l.rows.Size() + l.spare.Size() + l.rows.Len*sortkey.ScratchPerRow)
}

// reset forgets the rows.
func (l *leaders) reset() {
	l.rows.Reset()
	l.bounded, l.sorted = false, false
}
