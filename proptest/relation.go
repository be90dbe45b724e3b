package proptest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Row has a value for each column.
type Row []column.Value

func sameRow(a, b Row) bool { return slices.EqualFunc(a, b, identical) }

func compareTuples(a, b Row) int { return slices.CompareFunc(a, b, column.Compare) }

// compareByKeys orders two rows that hold the values of the keys.
func compareByKeys(keys sortprops.Ordering, a, b Row) int {
	for i, k := range keys {
		c := column.Compare(a[i], b[i])
		if null := a[i].IsNull() || b[i].IsNull(); null && k.NullsFirst || !null && k.Descending {
			c = -c
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

// relation is one right result of a plan, and how far another may differ from it.
type relation struct {
	columns []*expr.Column
	rows    []Row
	// ties has a number for each row, and never falls. Rows with one number may come in any sequence.
	ties []int
	// spare holds the rows that a limit cut from a tie, any of which may replace one that it kept.
	spare map[int][]Row
	// open says that the values themselves depend on a sequence that is not promised, or on chance.
	open bool
	// failure is the error of an expression on a row that reaches it.
	failure error
}

func (r *relation) add(row Row, tie int) { r.rows, r.ties = append(r.rows, row), append(r.ties, tie) }

// settled reports whether all right results are the same multiset.
func (r *relation) settled() bool { return !r.open && len(r.spare) == 0 && r.failure == nil }

// varies reports whether two of the given rows, in ascending positions, tie and differ in values.
func (r *relation) varies(positions []int, values []Row) bool {
	for i := 1; i < len(positions); i++ {
		if a, b := positions[i-1], positions[i]; r.ties[a] == r.ties[b] && !sameRow(values[a], values[b]) {
			return true
		}
	}
	return false
}

// accepts explains why rows are no right result, or gives nil.
func (r *relation) accepts(rows []Row) error {
	if r.open || r.failure != nil {
		return nil
	}
	right := len(rows) == len(r.rows)
	for _, tie := range runs(len(r.rows), func(a, b int) bool { return r.ties[a] == r.ties[b] }) {
		if from, to := tie[0], tie[0]+len(tie); right {
			right = contains(slices.Concat(r.rows[from:to], r.spare[r.ties[from]]), rows[from:to])
		}
	}
	if right {
		return nil
	}
	return fmt.Errorf("wrong rows (-want +got; rows that tie are sorted):\n%s", gocmp.Diff(r.lines(r.rows), r.lines(rows), wholeLines))
}

var wholeLines = gocmp.Comparer(func(a, b string) bool { return a == b })

// lines writes rows, sorted within each of the relation's ties, so that a diff shows what matters.
func (r *relation) lines(rows []Row) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = showRow(r.columns, row)
	}
	for _, tie := range runs(min(len(rows), len(r.rows)), func(a, b int) bool { return r.ties[a] == r.ties[b] }) {
		slices.Sort(lines[tie[0] : tie[0]+len(tie)])
	}
	return lines
}

func showRow[E expr.Expr](exprs []E, row Row) string {
	texts := make([]string, len(row))
	for i, v := range row {
		texts[i] = show(exprs[i].Type(), v)
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// contains reports whether the multiset whole has every row of part.
func contains(whole, part []Row) bool {
	left := map[uint64][]Row{}
	for _, row := range whole {
		h := hashRow(row)
		left[h] = append(left[h], row)
	}
	for _, row := range part {
		h := hashRow(row)
		i := slices.IndexFunc(left[h], func(other Row) bool { return sameRow(row, other) })
		if i < 0 {
			return false
		}
		left[h][i] = left[h][0]
		left[h] = left[h][1:]
	}
	return true
}

func hashRow(row Row) (h uint64) {
	for _, v := range row {
		if !v.IsNaN() {
			h = (h ^ v.Hash()) * 0x9e3779b97f4a7c15
		}
	}
	return h
}

func upTo(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// split cuts positions wherever two neighbours do not belong together.
func split(positions []int, together func(a, b int) bool) (parts [][]int) {
	for from, to := 0, 1; from < len(positions); to++ {
		if to == len(positions) || !together(positions[to-1], positions[to]) {
			parts, from = append(parts, positions[from:to:to]), to
		}
	}
	return parts
}

func runs(n int, together func(a, b int) bool) [][]int { return split(upTo(n), together) }

func equalIn(tuples []Row) func(a, b int) bool {
	return func(a, b int) bool { return compareTuples(tuples[a], tuples[b]) == 0 }
}

// groupsOf gathers the positions whose tuples are equal. Each group keeps its sequence.
func groupsOf(positions []int, tuples []Row) [][]int {
	positions = slices.Clone(positions)
	slices.SortFunc(positions, func(a, b int) int { return cmp.Or(compareTuples(tuples[a], tuples[b]), a-b) })
	return split(positions, equalIn(tuples))
}

// scrambled gives items in a sequence that neither keeps nor reverses theirs, to stand for one that
// is not promised.
func scrambled[T any](items []T) []T {
	out := make([]T, 0, len(items))
	for i := 1; i < len(items); i += 2 {
		out = append(out, items[i])
	}
	for i := (len(items)+1)/2*2 - 2; i >= 0; i -= 2 {
		out = append(out, items[i])
	}
	return out
}

func rowsOf(batch *column.Batch) []Row {
	rows := make([]Row, batch.Len)
	for i := range rows {
		rows[i] = make(Row, len(batch.Columns))
		for j, v := range batch.Columns {
			rows[i][j] = v.Value(i)
		}
	}
	return rows
}
