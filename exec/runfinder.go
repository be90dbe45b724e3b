package exec

import (
	"math"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// longRun is the mean length from which it pays to evaluate the keys on a sample of the rows.
const longRun = 48

// A runFinder finds where runs of equal keys start, in consecutive batches. Equal keys must be
// adjacent, so two rows that are equal enclose only their like. When runs are long, it compares rows
// a stride apart, and then only the rows between those that differ.
type runFinder struct {
	evaluator *expr.Evaluator
	read      narrowing // the columns that the keys read
	whole     column.Batch
	sample    column.Batch

	last    []*column.Vector // the keys of the row before
	started bool
	length  int     // of recent runs
	unique  bool    // each row of the last batch was a run
	every   []int32 // 0, 1, 2, ...

	marks               []bool
	probes, rows, found []int32
}

func newRunFinder(keys []expr.Expr, columns []*expr.Column) (_ *runFinder, err error) {
	f := &runFinder{length: longRun, read: only(keys...).narrow(columns)}
	f.sample = *newBatch(f.read.columns)
	for _, key := range keys {
		f.last = append(f.last, column.New(key.Type()))
	}
	f.evaluator, err = expr.NewEvaluator(keys, f.read.columns)
	return f, err
}

// reset makes the next row start a run.
func (f *runFinder) reset() { f.started = false }

// starts gives the rows of a batch, which is not empty, that start a run. They are valid until the
// next call. A call that fails changes nothing.
func (f *runFinder) starts(batch *column.Batch) ([]int32, error) {
	f.read.pick(&f.whole, batch)
	var rows []int32
	if f.length >= longRun && batch.Len >= longRun {
		rows = f.suspects(batch.Len)
	}
	if f.unique {
		if starts := f.allStart(); starts != nil {
			return starts, nil
		}
	}
	keys, err := f.compare(rows)
	if err != nil && rows != nil {
		// The failure must name a row of the batch.
		rows = nil
		keys, err = f.compare(nil)
	}
	if err != nil {
		return nil, err
	}
	f.marks[0] = f.follow(keys)
	f.found = column.Selection(f.found, f.marks)
	if rows != nil {
		for i, position := range f.found {
			f.found[i] = rows[position]
		}
	}
	f.length, f.unique = batch.Len/max(len(f.found), 1), len(f.found) >= batch.Len-1
	return f.found, nil
}

// follow reports whether the first row of the keys starts a run, and remembers the last.
func (f *runFinder) follow(keys []*column.Vector) bool {
	starts := !f.started
	for i, key := range keys {
		starts = starts || column.CompareRows(f.last[i], 0, key, 0) != 0
		f.last[i].Reset()
		f.last[i].Append(key, key.Len()-1, key.Len())
	}
	f.started = true
	return starts
}

// allStart is starts if the last key, an Int64, differs in every row from the one before, or else nil.
func (f *runFinder) allStart() []int32 {
	if len(f.last) == 0 || f.last[len(f.last)-1].Kind() != column.Int64 {
		return nil
	}
	keys, err := f.evaluator.Evaluate(&f.whole)
	if err != nil || keys[len(keys)-1].Nulls() != nil || repeats(column.Values[int64](keys[len(keys)-1])) {
		return nil
	}
	f.every = countedTo(f.every, f.whole.Len)
	if f.follow(keys) {
		return f.every[:f.whole.Len]
	}
	return f.every[1:f.whole.Len]
}

// countedTo lengthens 0, 1, 2, ... to at least n numbers.
func countedTo(rows []int32, n int) []int32 {
	for len(rows) < n {
		rows = append(rows, int32(len(rows)))
	}
	return rows
}

// repeats reports whether any value equals the one before it.
func repeats(v []int64) bool {
	for ; len(v) > 8; v = v[8:] {
		if v[0] == v[1] || v[1] == v[2] || v[2] == v[3] || v[3] == v[4] || v[4] == v[5] || v[5] == v[6] || v[6] == v[7] || v[7] == v[8] {
			return true
		}
	}
	for i := 1; i < len(v); i++ {
		if v[i-1] == v[i] {
			return true
		}
	}
	return false
}

// suspects gives the first and last rows, and each row that may start a run with the one before it,
// or nil for all rows.
func (f *runFinder) suspects(n int) []int32 {
	stride := int(math.Sqrt(float64(f.length)))
	f.probes = f.probes[:0]
	for row := 0; row < n-1; row += stride {
		f.probes = append(f.probes, int32(row))
	}
	f.probes = append(f.probes, int32(n-1))
	if _, err := f.compare(f.probes); err != nil {
		return nil
	}
	f.found = column.Selection(f.found, f.marks)
	if 2*len(f.found) > len(f.probes) {
		return nil
	}
	rows := append(f.rows[:0], 0)
	for _, i := range f.found {
		for row := max(f.probes[i-1], rows[len(rows)-1]+1); row <= f.probes[i]; row++ {
			rows = append(rows, row)
		}
	}
	if int(rows[len(rows)-1]) != n-1 {
		rows = append(rows, int32(n-1))
	}
	f.rows = rows
	return rows
}

// compare evaluates the keys on some rows, or all if that is nil, and marks each that differs from
// the one before it among those.
func (f *runFinder) compare(rows []int32) ([]*column.Vector, error) {
	batch := &f.whole
	if rows != nil {
		batch = &f.sample
		batch.Take(&f.whole, rows)
	}
	keys, err := f.evaluator.Evaluate(batch)
	if err != nil {
		return nil, err
	}
	f.marks = sized(f.marks, batch.Len)
	clear(f.marks)
	for _, key := range keys {
		markChanges(f.marks, key)
	}
	return keys, nil
}

// markChanges sets the mark of each row of v that differs from the row before, and leaves the others.
func markChanges(marks []bool, v *column.Vector) {
	if _, constant := v.Constant(); constant || v.Len() < 2 {
		return
	}
	kind := v.Kind()
	if column.Count(v.Nulls()) > 0 {
		kind = column.Opaque
	}
	switch kind {
	case column.Bool, column.Int8, column.Uint8:
		markUnequal(marks, column.Values[uint8](v))
	case column.Int16, column.Uint16:
		markUnequal(marks, column.Values[uint16](v))
	case column.Int32, column.Uint32:
		markUnequal(marks, column.Values[uint32](v))
	case column.Int64, column.Uint64:
		markUnequal(marks, column.Values[uint64](v))
	case column.Float64:
		values := column.Values[float64](v)
		for i := 1; i < len(values); i++ {
			marks[i] = marks[i] || column.CompareFloats(values[i-1], values[i]) != 0
		}
	case column.Bytes:
		texts := v.Strings()
		for i := 1; i < v.Len(); i++ {
			marks[i] = marks[i] || texts.At(i-1) != texts.At(i)
		}
	default:
		for i := 1; i < v.Len(); i++ {
			marks[i] = marks[i] || column.CompareRows(v, i-1, v, i) != 0
		}
	}
}

func markUnequal[T column.Unsigned](marks []bool, values []T) {
	previous := values[0]
	marks = marks[:len(values)]
	for i, value := range values {
		marked := marks[i]
		if value != previous {
			marked = true
		}
		marks[i], previous = marked, value
	}
}
