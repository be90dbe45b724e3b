package segment

import (
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// A stream can only go forwards, so a segment is read backwards in windows, which grow from the
// first size to the last.
const firstWindow, lastWindow = 1 << 13, 1 << 20

// checkedStream reads one streamed segment of a scan, and holds each batch to all that is claimed
// of it, whichever columns the query wants.
type checkedStream struct {
	*split
	index   int
	segment *Segment
	// fields are those of the request, then those that only the checks need.
	fields []int
	// checkers has one for each claim of the table, then perhaps one for the segment's own.
	checkers []*checker
	vectors  []*column.Vector // of the fields whose statistics are checked

	// fits says, by field, whether the dictionary is within the statistics, once that is known.
	fits map[int]bool

	stream Stream
	row    int
	// Backwards, rows before unread are still to be read, and waiting have been.
	unread, window int
	waiting        []stretch
}

func newCheckedStream(p *split, index int) (*checkedStream, error) {
	segment := p.segments[index]
	s := &checkedStream{split: p, index: index, segment: segment, fields: slices.Clone(p.request.Fields), fits: map[int]bool{}, unread: segment.Rows, window: firstWindow}
	claims := slices.Clip(p.claims)
	if own := p.claimOf(segment.Sorted...); len(own.ordering) > 0 && !p.covered(own) {
		claims = append(claims, own)
	}
	var keys []expr.Expr
	for _, c := range claims {
		keys = append(keys, c.ordering.Exprs()...)
	}
	ordered := p.fieldsOf(keys)
	for _, field := range ordered {
		if !slices.Contains(s.fields, field) {
			s.fields = append(s.fields, field)
		}
	}
	for _, c := range claims {
		checker, err := p.newChecker(c, s.fields)
		if err != nil {
			return nil, err
		}
		s.checkers = append(s.checkers, checker)
	}
	s.vectors = make([]*column.Vector, len(s.fields))
	for i, field := range s.fields {
		if t := p.columns[field].Type(); expr.Sortable(t) && column.KindOf(t) != column.List {
			s.vectors[i] = column.New(t)
		}
	}
	if p.request.Backwards {
		return s, nil
	}
	return s, s.open(0, segment.Rows)
}

func (s *checkedStream) open(from, to int) (err error) {
	for _, c := range s.checkers {
		c.first, c.last = mark{}, mark{}
	}
	s.row = from
	s.stream, err = s.segment.Stream(s.fields, from, to, max(s.request.BatchSize, defaultBatch), s.request.Allocator)
	return err
}

func (s *checkedStream) close() {
	if s.stream != nil {
		s.stream.Close()
		s.stream = nil
	}
	for i := range s.waiting {
		s.waiting[i].release()
	}
	s.waiting = nil
}

// next gives the next stretch in the scan's direction, or an empty one at the end.
func (s *checkedStream) next() (stretch, error) {
	if !s.request.Backwards {
		return s.read()
	}
	if len(s.waiting) == 0 && s.unread > 0 {
		if err := s.readWindow(); err != nil {
			return stretch{}, err
		}
	}
	if len(s.waiting) == 0 {
		return stretch{}, nil
	}
	last := s.waiting[len(s.waiting)-1]
	s.waiting = s.waiting[:len(s.waiting)-1]
	return last, nil
}

// readWindow reads the last unread rows, and one row more, to check the seam with the window after.
func (s *checkedStream) readWindow() error {
	s.close()
	if s.request.Limit <= 0 {
		s.window = lastWindow
	}
	from, to := max(s.unread-s.window, 0), s.unread
	s.unread, s.window = from, lastWindow
	if err := s.open(from, min(to+1, s.segment.Rows)); err != nil {
		return err
	}
	for {
		rows, err := s.read()
		if err != nil || rows.to == 0 {
			return err
		}
		if rows.to = min(rows.to, to-rows.row); rows.to == 0 {
			rows.release()
			return nil
		}
		s.waiting = append(s.waiting, rows)
	}
}

func (s *checkedStream) read() (stretch, error) {
	arrays, n, err := s.stream.Next()
	if err != nil || n == 0 {
		return stretch{}, err
	}
	rows := stretch{arrays: arrays, to: n, row: s.row, owned: true}
	s.row += n
	if err = s.check(rows); err != nil {
		rows.release()
	}
	return rows, err
}

func (s *checkedStream) check(rows stretch) error {
	for _, c := range s.checkers {
		if err := c.check(s.segment, rows); err != nil {
			return err
		}
	}
	for i, v := range s.vectors {
		if v != nil && !s.dictionaryFits(i, rows.arrays[i].NullN()) {
			v.ViewArrow(rows.arrays[i], 0, rows.to)
			if err := s.checkDomain(s.fields[i], v, rows.row); err != nil {
				return err
			}
		}
	}
	if rows.row > 0 && s.row < s.segment.Rows {
		return nil
	}
	return s.checkSeams(rows.row == 0, s.row == s.segment.Rows)
}

// dictionaryFits reports whether the values of an array are within the statistics because its
// whole dictionary is.
func (s *checkedStream) dictionaryFits(i, nulls int) bool {
	dictionary, claimed := s.stream.Dictionary(i), s.segment.domain(s.fields[i])
	if dictionary == nil || nulls > 0 && claimed.NotNull {
		return false
	}
	fits, known := s.fits[i]
	if !known {
		fits = within(DomainOf(dictionary), claimed)
		s.fits[i] = fits
	}
	return fits
}

func within(found, claimed expr.Domain) bool {
	return (found.NotNull || !claimed.NotNull) && (found.NotNaN || !claimed.NotNaN) &&
		(found.NoOrdinary || claimed.Contains(found.Min) && claimed.Contains(found.Max))
}

func (s *checkedStream) checkDomain(field int, v *column.Vector, start int) error {
	claimed := s.segment.domain(field)
	if claimed == (expr.Domain{NotNaN: !v.Kind().IsFloat()}) || within(DomainOf(v), claimed) {
		return nil
	}
	row := 0
	for claimed.Contains(v.Value(row)) {
		row++
	}
	c := s.columns[field]
	return &ClaimError{
		Claim: fmt.Sprintf("the file's statistics (%s %s), from which order is proved", c, claimed.Describe(c.Type())),
		Rows:  []Row{markOf(s.segment, start+row, []*column.Vector{v}, row).describe([]expr.Expr{c})},
	}
}

// checkSeams records the segment's first or last row. Of two neighbours, which different
// goroutines may read, the one that comes second compares them.
func (s *checkedStream) checkSeams(first, last bool) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.edges[s.index] == nil {
		s.edges[s.index] = make([]edges, len(s.claims))
	}
	for k, c := range s.claims {
		own := &s.edges[s.index][k]
		if first {
			own.first = s.checkers[k].first
		}
		if last {
			own.last = s.checkers[k].last
		}
		for i := max(s.index, 1); i <= min(s.index+1, len(s.edges)-1); i++ {
			if s.edges[i-1] == nil || s.edges[i] == nil {
				continue
			}
			if err := c.follow(s.edges[i-1][k].last, s.edges[i][k].first); err != nil {
				return err
			}
		}
	}
	return nil
}
