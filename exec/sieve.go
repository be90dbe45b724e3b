package exec

import (
	"github.com/sortless/sortless/column"
)

// sieveRows is the most right rows for which a nested loop has them outside.
const sieveRows = 128

// A sieve is the nested loop for few right rows. It tests a whole left batch against each of them, as
// constants, so that no pair is copied before it has passed.
type sieve struct {
	*pairer
	tested    column.Batch
	constants *column.Batch
	passed    []int32
	ends      []int
	found     candidates
}

func newSieve(p *pairer) *sieve {
	return &sieve{pairer: p, constants: newBatch(p.rightTested.columns), found: candidates{passed: true}}
}

// find gives the matches of each left row. It reports false if a condition fails: only trying the pairs
// in sequence tells whether, and after which rows, that failure counts.
func (s *sieve) find(left *column.Batch) (_ candidates, ok bool) {
	f := &s.found
	s.passed, s.ends, f.from, f.to = s.passed[:0], s.ends[:0], sized(f.from, left.Len), sized(f.to, left.Len)
	for right := range s.right.Len {
		for i, v := range s.constants.Columns {
			v.Fill(s.right.Columns[s.rightTested.places[i]].Value(right), left.Len)
		}
		s.leftTested.pick(&s.tested, left)
		s.tested.Columns = append(s.tested.Columns, s.constants.Columns...)
		rows, err := s.selector.Select(&s.tested)
		if err != nil {
			return candidates{}, false
		}
		s.passed = append(s.passed, rows...)
		s.ends = append(s.ends, len(s.passed))
	}
	from, to := f.from, f.to[:len(f.from)]
	clear(to)
	for _, row := range s.passed {
		to[row]++
	}
	var start int32
	for row, count := range to {
		none := (count - 1) >> 31
		from[row], to[row], start = start|none, start|none, start+count
	}
	f.rows = sized(f.rows, max(len(s.passed), 1))
	first := 0
	for right, end := range s.ends {
		for _, row := range s.passed[first:end] {
			f.rows[to[row]] = int32(right)
			to[row]++
		}
		first = end
	}
	return *f, true
}
