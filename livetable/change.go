package livetable

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/groups"
)

// Counts says what a change did, as if its rows had come one at a time and the window had moved last.
type Counts struct {
	// Inserted and Updated count the rows of an upsert whose key was new, and those whose key was not.
	Inserted, Updated int
	// Deleted counts the keys of a deletion that were present.
	Deleted int
	// Expired counts the rows that the window removed, those that came too late included.
	Expired int
}

// chunkRows is the most rows in one delta: enough for their cache misses to overlap, and few enough
// to stay in the cache until every follower has seen them.
const chunkRows = 512

// writer is the memory that changes reuse.
type writer struct {
	arrays   []arrow.Array // by column
	incoming *column.Batch // a view of some rows of the arrays
	keys     []*column.Vector
	// rewritten lists the columns that an upsert writes: not those that finding the key has settled.
	rewritten []int

	chosen, retracted *column.Batch
	seen              bitmap

	slots, rows, arriving, leaving, late []int32
}

func newWriter(types []arrow.DataType, key []int) writer {
	w := writer{
		arrays:   make([]arrow.Array, len(types)),
		incoming: column.NewBatch(types...), chosen: column.NewBatch(types...), retracted: column.NewBatch(types...),
	}
	w.keys = pick(w.incoming.Columns, key)
	for position, t := range types {
		if !slices.Contains(key, position) || !column.EqualMeansIdentical(t) {
			w.rewritten = append(w.rewritten, position)
		}
	}
	return w
}

func (w *writer) view(from, to int) {
	for position, array := range w.arrays {
		if array != nil {
			w.incoming.Columns[position].ViewArrow(array, from, to)
			w.incoming.Columns[position].Load()
		}
	}
	w.incoming.Len, w.slots = to-from, slices.Grow(w.slots[:0], to-from)[:to-from]
}

// letGo drops every reference to the caller's batch.
func (w *writer) letGo() {
	clear(w.arrays)
	w.incoming.Reset()
}

// Upsert inserts each row, or replaces the row that has its key; among rows of one key, the last
// wins. The batch has the table's columns, by name, in any order and any layout of their types.
// The table keeps no reference to it. After an [*Error], nothing has changed.
func (t *Table) Upsert(batch arrow.RecordBatch) (counts Counts, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.letGo()
	if err := t.admit(batch, false); err != nil {
		return Counts{}, err
	}
	n := int(batch.NumRows())
	if t.index.Len() >= math.MaxInt32-n {
		return Counts{}, &Error{Row: -1, Err: errors.New("overflow: a table holds fewer than 2^31 rows")}
	}
	if t.window != nil {
		if err := t.window.admit(t.arrays[t.window.position]); err != nil {
			return Counts{}, err
		}
	}
	t.eachChunk(n, func() { t.upsertChunk(&counts) })
	counts.Expired += t.dropLate() + t.expire()
	return counts, nil
}

// Delete removes the rows that have the given keys, and skips keys that are absent. The batch has
// the key's columns, by name, and may have others of the table. After an [*Error], nothing has changed.
func (t *Table) Delete(keys arrow.RecordBatch) (counts Counts, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.letGo()
	if err := t.admit(keys, true); err != nil {
		return Counts{}, err
	}
	counts.Expired = t.tick()
	t.eachChunk(int(keys.NumRows()), func() {
		t.index.Find(t.keys, t.slots)
		t.leaving = t.leaving[:0]
		for _, slot := range t.slots {
			if slot >= 0 && t.present.has(slot) {
				t.present.remove(slot)
				t.leaving = append(t.leaving, slot)
			}
		}
		t.remove(t.leaving)
		counts.Deleted += len(t.leaving)
	})
	return counts, nil
}

// admit finds every reason to refuse a batch before any row of it is applied, so that a change
// never has to be undone.
func (t *Table) admit(batch arrow.RecordBatch, onlyKey bool) (err error) {
	if err := t.match(batch, onlyKey); err != nil {
		return err
	}
	defer func() {
		if err == column.ErrTooLarge {
			err = &Error{Row: -1, Err: err}
		}
	}()
	defer column.Recover(&err)
	for from, n := 0, int(batch.NumRows()); from < n; from += chunkRows {
		t.view(from, min(from+chunkRows, n))
		for i, key := range t.keys {
			if row := slices.Index(key.Nulls(), true); row >= 0 {
				return &Error{Column: t.columns[t.key[i]].Name(), Row: from + row, Err: ErrNullKey}
			}
		}
		if onlyKey {
			continue
		}
		for _, f := range t.followers {
			if err := f.check(t.incoming); err != nil {
				return evaluationError(err, from)
			}
		}
	}
	return nil
}

// eachChunk views the admitted rows some at a time, never across the edge of a chunk that admit saw.
func (t *Table) eachChunk(n int, apply func()) {
	for from, to := 0, 0; from < n; from = to {
		if to = min(from+t.store.Step(chunkRows-from%chunkRows), n); to-from != n || t.incoming.Len != n {
			t.view(from, to)
		}
		apply()
	}
}

func (t *Table) upsertChunk(counts *Counts) {
	inserted := len(t.index.Insert(t.keys, t.slots))
	t.present.grow(t.index.Slots())
	t.seen.grow(t.index.Slots())
	t.choose()
	rows := t.incoming
	if len(t.rows) < rows.Len {
		t.chosen.Take(rows, t.rows)
		rows = t.chosen
	}
	retracted := t.retract(t.leaving)
	for _, position := range t.rewritten {
		t.store.Write(position, t.arriving, rows.Columns[position], 0)
	}
	t.publish(groups.Delta{Retracted: retracted, Inserted: groups.Rows{Batch: rows, IDs: t.arriving}})
	counts.Inserted += inserted
	counts.Updated += t.incoming.Len - inserted
}

// dropLate frees the keys whose last row came too late. It waits for the end of an upsert, so that
// a key which comes again in a later chunk counts as updated.
func (t *Table) dropLate() int {
	slices.Sort(t.late)
	late := slices.DeleteFunc(slices.Compact(t.late), t.present.has)
	t.index.Delete(late)
	t.late = late[:0]
	return len(late)
}

// choose sorts out the last row of each key. It sets rows and arriving to the positions and slots
// of those that stay and leaving to the slots that held a row, and adds to late the slots of those
// that the window has passed.
func (t *Table) choose() {
	rows, arriving, leaving, late := t.rows[:0], t.arriving[:0], t.leaving[:0], t.late
	for row, slot := range slices.Backward(t.slots) {
		if t.seen.has(slot) {
			continue
		}
		if t.seen.add(slot); t.present.has(slot) {
			leaving = append(leaving, slot)
		}
		if t.window != nil && t.window.passed(t.incoming.Columns[t.window.position].Value(row)) {
			t.present.remove(slot)
			late = append(late, slot)
		} else {
			t.present.add(slot)
			rows, arriving = append(rows, int32(row)), append(arriving, slot)
		}
	}
	for _, slot := range t.slots {
		t.seen.remove(slot)
	}
	slices.Reverse(rows)
	slices.Reverse(arriving)
	t.rows, t.arriving, t.leaving, t.late = rows, arriving, leaving, late
}

// retract reads what snapshots and followers need of rows that are about to go.
func (t *Table) retract(slots []int32) groups.Rows {
	t.snapshots.save(t.store, slots)
	for _, position := range t.read {
		t.retracted.Columns[position].Reset()
		t.store.Read(position, slots, t.retracted.Columns[position])
	}
	t.retracted.Len = len(slots)
	return groups.Rows{Batch: t.retracted, IDs: slots}
}

func (t *Table) publish(d groups.Delta) {
	if t.window != nil {
		t.window.follow(d)
	}
	for _, f := range t.followers {
		f.follow(d)
	}
}

// remove frees slots that were taken out of present.
func (t *Table) remove(slots []int32) {
	t.store.Warm(slots)
	t.publish(groups.Delta{Retracted: t.retract(slots)})
	t.index.Delete(slots)
}
