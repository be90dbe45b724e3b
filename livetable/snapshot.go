package livetable

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/rowstore"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// stretchSlots is how many slots a reader copies while it holds the table's lock.
const stretchSlots = 4096

// version is the rows of a table at one moment. It shares those that have not changed since, and
// the writer saves each of the others for it first. It is guarded by the table's lock.
type version struct {
	rows   int
	shared bitmap
	saved  *rowstore.Store
	used   int32
	// savedIn lists, for each stretch of the table's slots, the slots of saved that came from it.
	savedIn map[int][]int32
}

// snapshots is the versions that are being read.
type snapshots struct {
	mu   sync.Mutex
	open []*version

	rows     *column.Batch
	from, to []int32
}

// save keeps, for each version that shares them, rows that are about to change.
func (s *snapshots) save(store *rowstore.Store, slots []int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range s.open {
		s.from, s.to = s.from[:0], s.to[:0]
		for _, slot := range slots {
			if v.shared.has(slot) {
				stretch := int(slot / stretchSlots)
				v.shared.remove(slot)
				s.from, s.to, v.savedIn[stretch] = append(s.from, slot), append(s.to, v.used), append(v.savedIn[stretch], v.used)
				v.used++
			}
		}
		s.rows.Reset()
		store.ReadRows(s.from, s.rows)
		v.saved.Grow(int(v.used))
		v.saved.WriteRows(s.to, s.rows.Columns)
	}
}

func (s *snapshots) add(v *version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = append(s.open, v)
}

func (s *snapshots) drop(v *version) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = slices.DeleteFunc(s.open, func(open *version) bool { return open == v })
}

// Snapshot implements [plan.Table]. It copies one bit for each row; until its release, each change
// also copies the rows that it is the first to replace. For the rows themselves, see [Table.Rows].
func (t *Table) Snapshot(ctx context.Context) (plan.Snapshot, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return t.snapshot(), nil
}

func (t *Table) snapshot() *snapshot {
	t.lockForReading()
	defer t.mu.RUnlock()
	v := &version{rows: t.index.Len(), shared: slices.Clone(t.present), saved: rowstore.New(t.types()...), savedIn: map[int][]int32{}}
	t.snapshots.add(v)
	s := &snapshot{table: t, version: v}
	// A snapshot that is dropped without a release must not burden the writer for ever.
	s.cleanup = runtime.AddCleanup(s, t.snapshots.drop, v)
	return s
}

type snapshot struct {
	table    *Table
	version  *version
	cleanup  runtime.Cleanup
	released atomic.Bool
}

func (s *snapshot) Schema() *arrow.Schema { return s.table.schema }
func (s *snapshot) Shape() plan.Shape     { return plan.Shape{Rows: int64(s.version.rows)} }

func (s *snapshot) Facts(columns []*expr.Column) (facts *sortprops.Facts) {
	var key []expr.Expr
	for _, c := range pick(columns, s.table.key) {
		key, facts = append(key, c), facts.WithDomain(c, expr.Domain{NotNull: true})
	}
	return facts.WithKey(key...)
}

func (s *snapshot) Release() {
	if !s.released.Swap(true) {
		s.cleanup.Stop()
		s.table.snapshots.drop(s.version)
	}
}

func (s *snapshot) stretches() int {
	return (64*len(s.version.shared) + stretchSlots - 1) / stretchSlots
}

func (s *snapshot) Scan(_ context.Context, request plan.ScanRequest) (splits []plan.Split, err error) {
	const stretchesPerSplit = 8
	if request.Backwards {
		return nil, errors.New("a live table has no order to read backwards")
	}
	for from := 0; from < s.stretches(); from += stretchesPerSplit {
		splits = append(splits, split{s, request, from, min(from+stretchesPerSplit, s.stretches())})
	}
	return splits, nil
}
