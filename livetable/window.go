package livetable

import (
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/internal/rowheap"
	"github.com/sortless/sortless/internal/rowstore"
	"github.com/sortless/sortless/internal/sortkey"
)

// Span is a distance along a column: a duration for a timestamp, date, time or duration, and a
// plain number for a number.
type Span interface {
	time.Duration | int | int64 | float64
}

// WithClockWindow deletes the rows whose timestamp or date is more than a span behind a clock, such
// as [time.Now], which is read at each change and each read, from any goroutine.
//
// In every window, a row that is exactly a span old stays, a null or NaN never expires, and "now"
// never moves back.
func WithClockWindow(column string, span time.Duration, clock func() time.Time) Option {
	if clock == nil {
		clock = time.Now
	}
	return windowSpec{column: column, span: span, clock: clock}.option
}

// WithWatermarkWindow deletes the rows whose value in a column is more than a span behind a "now"
// that only [Table.AdvanceTime] and its siblings move. Until they do, no row expires.
func WithWatermarkWindow[S Span](column string, span S) Option {
	return windowSpec{column: column, span: span}.option
}

// WithNewestRowWindow deletes the rows whose value in a column is more than a span behind the
// greatest so far. A row more than a leap ahead of that refuses its batch with [ErrLeap], so that
// one mistyped year cannot empty the table. The first batch is measured from its median. After a
// real gap, move "now" with [Table.AdvanceTime] or a sibling.
func WithNewestRowWindow[S Span](column string, span, leap S) Option {
	return windowSpec{column: column, span: span, leap: leap}.option
}

type windowSpec struct {
	column     string
	span, leap any // each a Span; leap is nil unless rows move "now"
	clock      func() time.Time
}

func (w windowSpec) option(s *settings) { s.windows = append(s.windows, w) }

// AdvanceTime moves the "now" of a window on a timestamp or date, unless that would move it back,
// and deletes the rows that it passes.
func (t *Table) AdvanceTime(now time.Time) (Counts, error) { return t.advance(now) }

// AdvanceDuration is [Table.AdvanceTime] for a window on a duration or a time of day.
func (t *Table) AdvanceDuration(now time.Duration) (Counts, error) { return t.advance(now) }

// AdvanceInt is [Table.AdvanceTime] for a window on a number.
func (t *Table) AdvanceInt(now int64) (Counts, error) { return t.advance(now) }

// AdvanceFloat is [Table.AdvanceTime] for a window on a number.
func (t *Table) AdvanceFloat(now float64) (Counts, error) { return t.advance(now) }

func (t *Table) advance(now any) (Counts, error) {
	if t.window == nil {
		return Counts{}, columnError("", ErrWindow, "the table has none")
	}
	point, ok := t.window.axis.point(now)
	if !ok {
		return Counts{}, columnError(t.window.column, ErrWindow, "the %T %[1]v is no point of %s", now, t.window.axis)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.window.moveTo(point)
	return Counts{Expired: t.tick()}, nil
}

// Expire deletes the rows that a window's clock has passed. Every change and read does so too; call
// it to free the memory of a table that is left alone.
func (t *Table) Expire() Counts {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Counts{Expired: t.tick()}
}

// tick reads the clock, if there is one, and then expires.
func (t *Table) tick() int {
	if t.window != nil {
		t.window.readClock()
	}
	return t.expire()
}

// expire deletes the rows that "now" has passed, and counts them.
func (t *Table) expire() (expired int) {
	for w := t.window; w != nil && w.due(w.cutoff); expired += len(t.leaving) {
		t.leaving = t.leaving[:0]
		for most := t.store.Step(chunkRows); len(t.leaving) < most && w.due(w.cutoff); {
			slot := w.ages.Top(0).Row
			w.ages.Remove(0, slot)
			t.present.remove(slot)
			t.leaving = append(t.leaving, slot)
		}
		t.remove(t.leaving)
	}
	return expired
}

// window knows which rows are too old.
type window struct {
	column     string
	position   int
	axis       axis
	span, leap *big.Rat
	clock      func() time.Time

	now *big.Rat // nil until something sets it
	// cutoff is the least value that stays, or null while all do.
	cutoff cutoff

	store *rowstore.Store
	ages  rowheap.Heaps
	view  *column.Vector
	pairs []sortkey.Pair
}

func newWindow(spec windowSpec, schema *arrow.Schema, store *rowstore.Store) (*window, error) {
	positions := schema.FieldIndices(spec.column)
	if len(positions) == 0 {
		return nil, columnError(spec.column, ErrWindow, "the table has no such column")
	}
	t := column.Canonical(schema.Field(positions[0]).Type)
	w := &window{column: spec.column, position: positions[0], axis: axis{t}, clock: spec.clock, store: store, view: column.New(t)}
	if _, ok := w.axis.point(time.Time{}); !ok && spec.clock != nil {
		return nil, columnError(spec.column, ErrWindow, "a clock needs a timestamp or a date, not %s", w.axis)
	}
	var err error
	if w.span, err = w.distance(spec.span); err == nil && spec.leap != nil {
		w.leap, err = w.distance(spec.leap)
	}
	if w.ages.Grow(1); column.KindOf(t) == column.Decimal {
		w.ages.Before = func(a, b int32) bool { return store.Compare(w.position, a, b) < 0 }
	}
	return w, err
}

func (w *window) distance(span any) (*big.Rat, error) {
	distance, ok := w.axis.distance(span)
	if !ok || distance.Sign() < 0 {
		return nil, columnError(w.column, ErrWindow, "the %T %[1]v is no distance along %s", span, w.axis)
	}
	return distance, nil
}

func (w *window) cutoffAt(now *big.Rat) cutoff { return w.axis.cutoffAt(new(big.Rat).Sub(now, w.span)) }

func (w *window) moveTo(now *big.Rat) {
	if w.now == nil || now.Cmp(w.now) > 0 {
		w.now, w.cutoff = now, w.cutoffAt(now)
	}
}

func (w *window) readClock() {
	if w.clock != nil {
		now, _ := w.axis.point(w.clock())
		w.moveTo(now)
	}
}

func (w *window) passed(value column.Value) bool { return w.cutoff.excludes(value) }

// due reports whether a cutoff excludes the oldest row.
func (w *window) due(c cutoff) bool {
	return w.ages.Len(0) > 0 && c.excludes(w.store.Value(w.position, w.ages.Top(0).Row))
}

// overdue reports whether the clock has passed a row. It changes nothing.
func (w *window) overdue() bool {
	if w.clock == nil {
		return false
	}
	now, _ := w.axis.point(w.clock())
	return w.due(w.cutoffAt(now))
}

// admit moves "now" for a batch with these times, unless it refuses them.
func (w *window) admit(times arrow.Array) error {
	if w.readClock(); w.leap == nil {
		return nil
	}
	var newest column.Value
	var newestRow int
	var all []column.Value
	defer w.view.Reset()
	for row := range times.Len() {
		if row%chunkRows == 0 {
			w.view.ViewArrow(times, row, min(row+chunkRows, times.Len()))
		}
		value := w.view.Value(row % chunkRows)
		if value.IsNull() || value.IsNaN() {
			continue
		}
		if newest.IsNull() || column.Compare(value, newest) > 0 {
			newest, newestRow = value, row
		}
		if w.now == nil && w.axis.pointOf(value) != nil {
			all = append(all, value)
		}
	}
	now, from := w.axis.pointOf(newest), w.now
	if newest.IsNull() || now == nil && newest.Float() < 0 {
		return nil
	}
	if len(all) > 0 {
		slices.SortFunc(all, column.Compare)
		from = w.axis.pointOf(all[(len(all)-1)/2])
	}
	if now == nil || new(big.Rat).Sub(now, from).Cmp(w.leap) > 0 {
		return &Error{Column: w.column, Row: newestRow, Err: fmt.Errorf(
			"%w: %s is too far ahead of the other rows; if it is right, advance the table to it first",
			ErrLeap, column.AppendText(nil, w.axis.typ, newest, nil))}
	}
	w.moveTo(now)
	return nil
}

func (w *window) follow(d groups.Delta) {
	for _, slot := range d.Retracted.IDs {
		if w.ages.Has(slot) {
			w.ages.Remove(0, slot)
		}
	}
	if len(d.Inserted.IDs) == 0 {
		return
	}
	times := d.Inserted.Batch.Columns[w.position]
	w.pairs = sortkey.Order{}.AppendPairs(w.pairs[:0], times, 0, len(d.Inserted.IDs))
	for row, slot := range d.Inserted.IDs {
		e := rowheap.Entry{Row: slot}
		if times.Kind() != column.Decimal {
			e.Rank = int64(w.pairs[row].Low - 1<<63)
		}
		if !times.IsNull(row) {
			w.ages.Push(0, e)
		}
	}
}
