package groups

import (
	"slices"
	"sort"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/rowstore"
	"github.com/sortless/sortless/internal/sortkey"
)

// display holds the results of maintained groups in the order of their keys. A change only marks
// its groups; the next reader computes those, and sorts only the ones that are new.
type display struct {
	keys    *rowstore.Store
	orders  []sortkey.Order
	results *Retractor
	// patchable says that every result has a fixed width, and so can change in place.
	patchable bool

	reading sync.Mutex
	shown   *column.Batch // the keys, then the results
	order   []int32       // by row of shown: its group, or -1 if that is gone
	rowOf   []int32       // by group: its row of shown, unshown or absent
	marked  []bool        // by group
	stale   []int32       // the marked groups
	// reshaped says that a group came or went.
	reshaped bool

	spare                 *column.Batch
	fresh, rows, newOrder []int32
}

const (
	unshown = -1
	absent  = -2
)

func newDisplay(keys *rowstore.Store, keyTypes []arrow.DataType, results *Retractor, resultTypes []arrow.DataType) *display {
	types := slices.Concat(keyTypes, resultTypes)
	return &display{
		keys: keys, orders: make([]sortkey.Order, len(keyTypes)), results: results,
		patchable: !slices.ContainsFunc(resultTypes, func(t arrow.DataType) bool { return column.KindOf(t).Width() == 0 }),
		shown:     column.NewBatch(types...), spare: column.NewBatch(types...),
	}
}

// add, drop and touch must not run beside a reader.
func (d *display) add(group int32) {
	d.rowOf, d.marked = grown(d.rowOf, int(group)+1, absent), grown(d.marked, int(group)+1, false)
	d.rowOf[group], d.reshaped = unshown, true
	d.touch([]int32{group})
}

func (d *display) drop(groups []int32) {
	for _, group := range groups {
		if row := d.rowOf[group]; row >= 0 {
			d.order[row] = -1
		}
		d.rowOf[group], d.reshaped = absent, true
	}
}

func (d *display) touch(groups []int32) {
	n, marked := len(d.stale), d.marked
	stale := slices.Grow(d.stale, len(groups))[:n+len(groups)]
	for _, group := range groups {
		step := 1
		if marked[group] {
			step = 0
		}
		stale[n], marked[group] = group, true
		n += step
	}
	d.stale = stale[:n]
}

func (d *display) toRecord(mem memory.Allocator, schema *arrow.Schema) (arrow.RecordBatch, error) {
	d.reading.Lock()
	defer d.reading.Unlock()
	// Rows that are about to go may be what passes the limit of a vector, so a failure gets a
	// second try from nothing.
	if err := d.refresh(); err != nil {
		if err := d.refresh(); err != nil {
			return nil, err
		}
	}
	return d.shown.ToRecord(mem, schema)
}

func (d *display) refresh() (err error) {
	done := false
	defer func() {
		if !done {
			d.forget()
		}
	}()
	defer column.Recover(&err)
	switch {
	case len(d.stale) == 0:
	case d.reshaped || !d.patchable:
		err = d.rebuild()
	default:
		err = d.patch()
	}
	for _, group := range d.stale {
		d.marked[group] = false
	}
	d.stale, d.reshaped, done = d.stale[:0], false, err == nil
	return err
}

// forget makes every group new.
func (d *display) forget() {
	d.shown.Reset()
	d.order = d.order[:0]
	for group, row := range d.rowOf {
		if row != absent {
			d.add(int32(group))
		}
	}
}

func (d *display) patch() error {
	all := len(d.stale) > len(d.order)*3/4
	groups, out := d.stale, d.spare.Columns[len(d.orders):]
	if all {
		groups, out = d.order, d.shown.Columns[len(d.orders):]
	}
	for _, v := range out {
		v.Reset()
	}
	if err := d.results.Emit(out, groups); err != nil || all {
		return err
	}
	rows := gather(&d.rows, d.rowOf, groups)
	for i, v := range out {
		scatter(d.shown.Columns[len(d.orders)+i], rows, v)
	}
	return nil
}

// scatter copies row i of a fixed-width vector over rows[i] of another.
func scatter(to *column.Vector, rows []int32, from *column.Vector) {
	if width := from.Kind().Width(); width == 8 {
		words := column.Values[uint64](to)
		for i, word := range column.Values[uint64](from) {
			words[rows[i]] = word
		}
	} else {
		for i, row := range rows {
			copy(to.Raw()[int(row)*width:][:width], from.Raw()[i*width:])
		}
	}
	if to.Nulls() != nil || from.Nulls() != nil {
		nulls := to.WritableNulls()
		for i, row := range rows {
			nulls[row] = from.IsNull(i)
		}
	}
}

// rebuild adds a row for each stale group to shown, the new groups first, and then gathers the
// current rows in order.
func (d *display) rebuild() error {
	d.fresh = d.fresh[:0]
	for _, group := range d.stale {
		if d.rowOf[group] == unshown {
			d.fresh = append(d.fresh, group)
		}
	}
	old, born := d.shown.Len, len(d.fresh)
	for _, group := range d.stale {
		if d.rowOf[group] >= 0 {
			d.fresh = append(d.fresh, group)
		}
	}
	keys, newKeys := d.shown.Columns[:len(d.orders)], d.spare.Columns[:len(d.orders)]
	for position, key := range keys {
		d.keys.Read(position, d.fresh, key)
		key.CanonicalizeFloats(old)
		newKeys[position].View(key, old, old+born)
	}
	if err := d.results.Emit(d.shown.Columns[len(keys):], d.fresh); err != nil {
		return err
	}
	for i, group := range d.fresh {
		d.rowOf[group] = int32(old + i)
	}
	d.merge(keys, newKeys, born)
	d.spare.Take(d.shown, gather(&d.rows, d.rowOf, d.order))
	d.shown, d.spare = d.spare, d.shown
	for row, group := range d.order {
		d.rowOf[group] = int32(row)
	}
	return nil
}

// merge takes the groups that are gone out of order, and puts in the first n of fresh.
func (d *display) merge(keys, newKeys []*column.Vector, n int) {
	sorter := sortkey.NewSorter()
	defer sorter.Release()
	merged, from := d.newOrder[:0], 0
	keep := func(to int) {
		for ; from < to; from++ {
			if group := d.order[from]; group >= 0 {
				merged = append(merged, group)
			}
		}
	}
	for _, i := range sorter.Sort(d.orders, newKeys, n) {
		keep(from + sort.Search(len(d.order)-from, func(row int) bool {
			return sortkey.Compare(d.orders, keys, from+row, newKeys, int(i)) > 0
		}))
		merged = append(merged, d.fresh[i])
	}
	keep(len(d.order))
	d.order, d.newOrder = merged, d.order
}
