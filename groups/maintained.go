package groups

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/paged"
	"github.com/sortless/sortless/internal/rowstore"
)

// Delta is one step of a change to some rows: those that leave, and then those that arrive. A row
// that is replaced is in both.
type Delta struct{ Retracted, Inserted Rows }

// Rows is a batch with an identity for each row, as for a [Retractable]. With no identities, the
// batch is not read.
type Rows struct {
	Batch *column.Batch
	IDs   []int32
}

// Maintained keeps the groups of a [Definition] current as rows come and go. A live table drives
// it; most programs want that. Several goroutines may read it while none calls Check or Apply.
type Maintained struct {
	definition Definition
	canFail    bool
	// stage gives, of the rows that count, the keys and then the columns that the calls read.
	stage     stage
	read      []int
	arguments column.Batch
	leaving   *column.Batch
	retractor *Retractor

	index   *rowstore.Index
	sizes   []int32            // by group
	groupOf paged.Slice[int32] // by row: its group plus one, or 0 if it does not count
	display *display

	revision      uint64
	before, after *column.Batch

	from, to, fromIDs, toIDs, counted, watched, emptied []int32
}

// NewMaintained starts, without rows, the groups of a definition that was bound among the columns.
func NewMaintained(d Definition, columns []*expr.Column) (*Maintained, error) {
	var exprs []expr.Expr
	var results []arrow.DataType
	for _, call := range d.Calls {
		if exprs, results = append(exprs, call.Inputs()...), append(results, call.Type()); call.Filter != nil {
			exprs = append(exprs, call.Filter)
		}
	}
	m := &Maintained{
		definition: d, stage: stage{filter: d.Filter, exprs: slices.Clone(d.Keys)}, read: mentioned(columns, exprs...),
		before: column.NewBatch(results...), after: column.NewBatch(results...),
	}
	var read []*expr.Column
	for _, position := range m.read {
		read, m.stage.exprs = append(read, columns[position]), append(m.stage.exprs, columns[position])
	}
	m.leaving = column.NewBatch(typesOf(m.stage.exprs[len(d.Keys):])...)
	m.canFail = slices.ContainsFunc(slices.Concat(exprs, d.Keys, []expr.Expr{d.Filter}), func(e expr.Expr) bool {
		return e != nil && !expr.Analyze(e, nil).CannotFail
	})
	err := m.stage.prepare(columns)
	if err != nil {
		return nil, err
	}
	if m.retractor, err = NewRetractor(d.Calls, read); err != nil {
		return nil, err
	}
	var keys *rowstore.Store
	keys, m.index = rowstore.NewSet(typesOf(d.Keys)...)
	m.display = newDisplay(keys, typesOf(d.Keys), m.retractor, results)
	if len(d.Keys) == 0 {
		// The one group counts a row that never leaves.
		m.place(1)
	}
	return m, nil
}

// Definition is what the groups answer. The caller must not change its slices.
func (m *Maintained) Definition() Definition { return m.definition }

// Reads gives the positions of the only columns that retracted rows need.
func (m *Maintained) Reads() []int { return m.read }

// Len is the number of groups.
func (m *Maintained) Len() int { return m.index.Len() }

// Revision rises with each delta that changes a result. A delta of more than 128 rows, any of which
// count, is taken to change one.
func (m *Maintained) Revision() uint64 { return m.revision }

const bulk = 128

// ToBatch gives a row for each group, in the order of their keys. The caller releases it.
func (m *Maintained) ToBatch(mem memory.Allocator) (arrow.RecordBatch, error) {
	return m.display.toRecord(mem, m.definition.Schema)
}

// CanFail reports whether some row could fail [Maintained.Check].
func (m *Maintained) CanFail() bool { return m.canFail }

// Check reports an [*expr.EvaluationError] if an expression fails on one of the rows. It changes
// no group.
func (m *Maintained) Check(batch *column.Batch) error {
	if err := m.evaluate(batch); err != nil {
		return err
	}
	return m.stage.locate(m.retractor.inputs.load(&m.arguments))
}

func (m *Maintained) evaluate(batch *column.Batch) error {
	if err := m.stage.run(batch); err != nil {
		return err
	}
	if m.arguments = (column.Batch{Columns: m.stage.values[len(m.definition.Keys):], Len: batch.Len}); !m.stage.whole {
		m.arguments.Len = len(m.stage.rows)
	}
	return nil
}

// Apply takes one step. It fails only on rows that fail Check, and the groups are then of no more use.
func (m *Maintained) Apply(d Delta) (err error) {
	defer column.Recover(&err)
	groups := m.index.Len()
	m.findLeaving(d.Retracted)
	ids, err := m.findArriving(d.Inserted)
	if err != nil || len(m.from)+len(m.to) == 0 {
		return err
	}
	changed := m.index.Len() != groups || max(len(m.from), len(m.to)) > bulk || m.watch() != nil
	if err := m.retract(d.Retracted.Batch); err != nil {
		return err
	}
	if len(ids) > 0 {
		if err := m.retractor.Insert(&m.arguments, m.to, ids); err != nil {
			return err
		}
	}
	m.display.touch(m.from)
	m.display.touch(m.to)
	if changed || len(m.emptied) > 0 || m.watchedChanged() {
		m.revision++
	}
	m.display.drop(m.emptied)
	m.index.Delete(m.emptied)
	return nil
}

// findLeaving sets counted, from and fromIDs to the position, group and identity of each row that counted.
func (m *Maintained) findLeaving(rows Rows) {
	m.from, m.fromIDs, m.counted = resized(m.from, len(rows.IDs)), resized(m.fromIDs, len(rows.IDs)), resized(m.counted, len(rows.IDs))
	m.groupOf.Warm(rows.IDs)
	for i, id := range rows.IDs {
		group := m.groupOf.At(id)
		m.from[i], *group = *group-1, 0
	}
	n := 0
	for i, group := range m.from {
		if m.from[n], m.fromIDs[n], m.counted[n] = group, rows.IDs[i], int32(i); group >= 0 {
			n++
		}
	}
	m.from, m.fromIDs, m.counted = m.from[:n], m.fromIDs[:n], m.counted[:n]
}

// findArriving sets to and arguments for the rows that count, and gives their identities.
func (m *Maintained) findArriving(rows Rows) ([]int32, error) {
	ids := rows.IDs
	if m.to = m.to[:0]; len(ids) == 0 {
		return nil, nil
	}
	if err := m.evaluate(rows.Batch); err != nil {
		return nil, err
	}
	if m.groupOf.Grow(int(slices.Max(ids)) + 1); !m.stage.whole {
		ids = gather(&m.toIDs, ids, m.stage.rows)
	}
	m.place(len(ids))
	for i, id := range ids {
		*m.groupOf.At(id) = m.to[i] + 1
	}
	return ids, nil
}

// place counts the stage's first n rows in their groups, which it makes if need be.
func (m *Maintained) place(n int) {
	m.to = resized(m.to, n)
	fresh := m.index.Insert(m.stage.values[:len(m.definition.Keys)], m.to)
	m.sizes = grown(m.sizes, m.index.Slots(), 0)
	m.retractor.Grow(m.index.Slots())
	for _, row := range fresh {
		m.display.add(m.to[row])
	}
	for _, group := range m.to {
		m.sizes[group]++
	}
}

func (m *Maintained) retract(batch *column.Batch) error {
	if m.emptied = m.emptied[:0]; len(m.from) == 0 {
		return nil
	}
	for _, group := range m.from {
		if m.sizes[group]--; m.sizes[group] == 0 {
			m.emptied = append(m.emptied, group)
		}
	}
	for i, position := range m.read {
		if len(m.from) == batch.Len {
			m.leaving.Columns[i].View(batch.Columns[position], 0, batch.Len)
		} else {
			m.leaving.Columns[i].Take(batch.Columns[position], m.counted)
		}
	}
	m.leaving.Len = len(m.from)
	return m.retractor.Remove(m.leaving, m.from, m.fromIDs)
}

// watch notes the results of the groups that are about to be touched.
func (m *Maintained) watch() error {
	m.watched = append(append(m.watched[:0], m.from...), m.to...)
	m.before.Reset()
	return m.retractor.Emit(m.before.Columns, m.watched)
}

func (m *Maintained) watchedChanged() bool {
	if m.after.Reset(); m.retractor.Emit(m.after.Columns, m.watched) != nil {
		return true
	}
	for i, before := range m.before.Columns {
		for row := range m.watched {
			if !identicalRows(before, m.after.Columns[i], row) {
				return true
			}
		}
	}
	return false
}

func identicalRows(a, b *column.Vector, row int) bool {
	if a.Kind() == column.Bytes {
		return column.CompareRows(a, row, b, row) == 0
	}
	return a.Value(row).Identical(b.Value(row))
}
