package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sortless/sortless/column"
)

// tolerance is the error allowed in an inexact column: relative, and absolute below 1.
const tolerance = 1e-9

// Shape says what a query promises of its result.
type Shape struct {
	// Keys are the columns of the reference by which it is ordered. They may be extra columns, after
	// those of the query. Rows that tie on them, which with no keys is all rows, come in any sequence.
	Keys []int
	// Inexact are the columns of numbers that depend on an engine's rounding.
	Inexact []int
	// Cut, if set, is a LIMIT and OFFSET that the query has and the reference lacks. Where it falls
	// among tied rows, any of them will do.
	Cut *Cut
}

// Cut is a LIMIT and an OFFSET.
type Cut struct{ Limit, Offset int }

// Agree reports the first way in which got is not a right result, given the reference's.
func (s Shape) Agree(reference, got Rows) error { return s.Expect(reference).Agree(got) }

// Expectation is a reference to which several results of one query are held.
type Expectation struct {
	shape     Shape
	reference Rows
	keys      []uint64
	digests   map[int]*digest // by the number of leading columns
}

// Expect prepares a reference.
func (s Shape) Expect(reference Rows) *Expectation {
	return &Expectation{s, reference, hashRows(reference, s.Keys), map[int]*digest{}}
}

// Agree is [Shape.Agree].
func (e *Expectation) Agree(got Rows) error {
	s, reference, keys := e.shape, e.reference, e.keys
	from, to := 0, reference.Len
	if s.Cut != nil {
		from, to = min(s.Cut.Offset, to), min(s.Cut.Offset+s.Cut.Limit, to)
	}
	width := len(got.Columns)
	for i := range max(width, len(reference.Columns)) {
		if i >= len(reference.Columns) || i >= width && !slices.Contains(s.Keys, i) {
			return fmt.Errorf("%d columns, but the reference has %d", width, len(reference.Columns))
		}
	}
	if got.Len != to-from {
		return fmt.Errorf("%d rows, want %d", got.Len, to-from)
	}
	if e.digests[width] == nil {
		e.digests[width] = s.digest(reference, width)
	}
	want, have := e.digests[width], s.digest(got, width)
	for start, end := 0, 0; start < to; start = end {
		for end = start + 1; end < len(keys) && keys[end] == keys[start]; end++ {
		}
		if end <= from {
			continue
		}
		first, last := max(start, from)-from, min(end, to)-from
		if end-start == last-first && len(s.Inexact) == 0 && sum(want.hashes[start:end]) == sum(have.hashes[first:last]) {
			continue
		}
		if row, near := unmatched(want, start, end, have, first, last); row >= 0 {
			return fmt.Errorf("row %d is %s, which is not among the reference's rows %d to %d, such as %s",
				row+1, got.Row(row), start+1, end, reference.Row(near))
		}
	}
	return nil
}

// digest is a result as it is compared: a hash of each row's exact cells, and the other numbers.
type digest struct {
	hashes  []uint64
	numbers []func(row int) float64
	scratch []entry
}

type entry struct {
	hash uint64
	row  int
}

func (s Shape) digest(rows Rows, width int) *digest {
	d := &digest{}
	var exact []int
	for i, v := range rows.Columns[:width] {
		if !slices.Contains(s.Inexact, i) {
			exact = append(exact, i)
		} else if number := asFloat(v); v.Nulls() == nil {
			d.numbers = append(d.numbers, number)
		} else {
			d.numbers = append(d.numbers, func(row int) float64 {
				if v.IsNull(row) {
					return 0
				}
				return number(row)
			})
		}
	}
	d.hashes = hashRows(rows, exact)
	for _, i := range s.Inexact {
		for row, null := range rows.Columns[i].Nulls() {
			if null {
				d.hashes[row] = mix(d.hashes[row], uint64(i))
			}
		}
	}
	return d
}

func hashRows(rows Rows, columns []int) []uint64 {
	hashes := make([]uint64, rows.Len)
	for _, i := range columns {
		cell := cellHash(rows.Columns[i])
		for row := range hashes {
			hashes[row] = mix(hashes[row], cell(row))
		}
	}
	return hashes
}

func sum(hashes []uint64) (total uint64) {
	for _, hash := range hashes {
		total += hash
	}
	return total
}

// unmatched pairs each of have's rows with another of want's. It gives one that has no partner, or
// -1, and a row of want that is left over.
func unmatched(want *digest, start, end int, have *digest, first, last int) (row, near int) {
	free := want.sorted(start, end)
	passed, lost := -1, -1
	for _, e := range have.sorted(first, last) {
		for len(free) > 0 && free[0].hash < e.hash {
			passed, free = free[0].row, free[1:]
		}
		i := 0
		for i < len(free) && free[i].hash == e.hash && !want.close(free[i].row, have, e.row) {
			i++
		}
		if i < len(free) && free[i].hash == e.hash {
			copy(free[1:], free[:i])
			free = free[1:]
			continue
		}
		if i > 0 {
			return e.row, free[0].row
		}
		if lost < 0 {
			lost = e.row
		}
	}
	if len(free) > 0 {
		passed = free[0].row
	}
	return lost, passed
}

func (d *digest) sorted(from, to int) []entry {
	d.scratch = d.scratch[:0]
	for row := from; row < to; row++ {
		d.scratch = append(d.scratch, entry{d.hashes[row], row})
	}
	slices.SortFunc(d.scratch, func(a, b entry) int {
		order := cmp.Compare(a.hash, b.hash)
		for i := 0; order == 0 && i < len(d.numbers); i++ {
			order = column.CompareFloats(d.numbers[i](a.row), d.numbers[i](b.row))
		}
		return order
	})
	return d.scratch
}

func (d *digest) close(row int, other *digest, otherRow int) bool {
	for i, number := range d.numbers {
		a, b := number(row), other.numbers[i](otherRow)
		if column.CompareFloats(a, b) != 0 && !(math.Abs(a-b) <= tolerance*max(1, min(math.Abs(a), math.Abs(b)))) {
			return false
		}
	}
	return true
}
