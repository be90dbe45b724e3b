package text

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sortless/sortless/source/internal/segment"
)

// field is a column of the table.
type field struct {
	name     string
	position int
	readings []reading
	hasValue bool

	mutex sync.Mutex
	// reading is the first that no block has refuted. It only grows.
	reading int
	// misfits has a cell that refutes each earlier reading.
	misfits map[int]misfit
	// stray is a cell that made text of a column whose other cells look like numbers or dates.
	stray misfit
}

// misfit is a cell that a reading does not fit.
type misfit struct {
	in    *input
	line  int
	value string
}

// advance raises the field's reading to at least the given one, and gives it.
func (f *field) advance(reading int) int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.reading = max(f.reading, reading)
	return f.reading
}

func (f *field) settled() *reading { return &f.readings[f.reading] }

// convert reads each part of the block that is not yet read as its field now is.
func (b *block) convert(s *scratch) error {
	if b.rows == 0 {
		return nil
	}
	for i := range b.parts {
		p, c := &b.parts[i], &s.columns[i]
		f := p.field
		start := f.advance(0)
		if p.reading == start {
			continue
		}
		furthest := 0
		for p.reading = start; ; p.reading++ {
			r := &f.readings[p.reading]
			row := r.convert(s.vector(r.typ), &s.grid, c)
			if row < 0 {
				break
			}
			if furthest = max(furthest, row); slices.ContainsFunc(f.readings, func(r reading) bool { return r.doubt != certain && r.plain == p.reading }) {
				f.mutex.Lock()
				f.misfits[p.reading] = b.misfit(&s.grid, c, row)
				f.mutex.Unlock()
			}
		}
		if f.advance(p.reading); start < p.reading && p.reading == len(f.readings)-1 {
			b.findStray(&s.grid, c, f, furthest)
		}
		v := s.vector(f.readings[p.reading].typ)
		if p.summary = segment.Summarize(v); b.kept {
			var err error
			if p.array, err = toArray(v); err != nil {
				return err
			}
		}
	}
	b.findTotal(&s.grid)
	return nil
}

func (b *block) misfit(g *grid, c *cells, row int) misfit {
	return misfit{b.input, b.lineAt(g, int(g.starts[row])), fmt.Sprintf("%.60q", g.text(c.spans[row]))}
}

// findStray records the cell at which the best reading failed, if most cells look typed.
func (b *block) findStray(g *grid, c *cells, f *field, row int) {
	if c.strings || isCode(g.text(c.spans[row])) {
		return
	}
	balance := 0
	for _, cell := range c.spans[:min(len(c.spans), 32)] {
		if s := g.text(cell); len(s) < 64 && looksTyped(s) {
			balance++
		} else if s != "" {
			balance--
		}
	}
	if balance > 0 {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.stray = b.misfit(g, c, row)
	}
}

func (b *block) findTotal(g *grid) {
	if _, csv := b.syntax.(*dialect); !csv || b.offset+int64(b.size) < b.to {
		return
	}
	switch strings.ToLower(strings.TrimSuffix(g.text(g.columns[0].spans[b.rows-1]), ":")) {
	case "total", "totals", "grand total":
		b.total = b.lineAt(g, int(g.starts[b.rows-1]))
	}
}

// settle reads blocks again until all agree on each field's reading, and none is in doubt.
func (l *loader) settle(fields []*field) error {
	for _, f := range fields {
		// Such a column has only words like NA, which are then no markers.
		if !f.hasValue && f.reading > 0 {
			f.advance(len(l.readings) - 1)
		}
	}
	for again := true; again; again = l.resolveMarks(fields) {
		if err := l.agree(); err != nil {
			return err
		}
	}
	for _, f := range fields {
		r := f.settled()
		switch m := f.misfits[r.plain]; {
		case r.doubt == dayOrMonth:
			return &Error{m.in.path, m.line, fmt.Sprintf("%s in column %q may have the day or the month first; "+
				"say which with --date-order dmy or --date-order mdy", m.value, f.name)}
		case r.doubt == commaOrThousands:
			return &Error{m.in.path, m.line, fmt.Sprintf("the comma of %s in column %q may be a decimal mark or separate thousands; "+
				"name the decimal mark with --decimal-mark comma or --decimal-mark point, or use --text-column", m.value, f.name)}
		case r.doubt == pointOrThousands && l.delimiter() == ';' && l.marks(fields) != ".":
			m.in.note(m.line, "the point of %s in column %q is read as a decimal mark; if it separates thousands, use --decimal-mark comma", m.value, f.name)
		case f.stray.in != nil:
			f.stray.in.note(f.stray.line, "column %q is text because of %s; see --null, --decimal-mark, --date-order and --skip-lines, "+
				"or say so with --text-column", f.name, f.stray.value)
		}
	}
	return nil
}

func (l *loader) agree() error {
	for {
		stale := slices.DeleteFunc(l.blocks(), func(b *block) bool {
			return b.rows == 0 || !slices.ContainsFunc(b.parts, func(p part) bool { return p.reading != p.field.reading })
		})
		if len(stale) == 0 {
			return nil
		}
		err := segment.Parallel(len(stale), func(i int) error {
			s := scratches.Get().(*scratch)
			defer scratches.Put(s)
			if err := stale[i].reread(&s.grid); err != nil {
				return err
			}
			return stale[i].convert(s)
		})
		if err != nil {
			return err
		}
	}
}

// marks lists the decimal marks that some field has beyond doubt.
func (l *loader) marks(fields []*field) (marks string) {
	for _, mark := range []byte(".,") {
		if slices.ContainsFunc(fields, func(f *field) bool { return f.settled().mark == mark }) {
			marks += string(mark)
		}
	}
	return marks
}

// resolveMarks has the numbers that are in doubt follow the decimal mark of the other fields, and
// reports whether any field changed.
func (l *loader) resolveMarks(fields []*field) (changed bool) {
	marks := l.marks(fields)
	for _, f := range fields {
		switch d := f.settled().doubt; {
		case d == groupsOrText && marks != ",":
			f.reading, changed = len(l.readings)-1, true
		case d == certain, d == dayOrMonth, len(marks) != 1, d == pointOrThousands && marks == ".":
		default:
			f.reading += slices.IndexFunc(l.readings[f.reading:], func(r reading) bool { return r.mark == marks[0] })
			changed = true
		}
	}
	return changed
}
