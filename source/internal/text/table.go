package text

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/source/internal/segment"
)

// Table is text files with their types settled.
type Table struct {
	Schema *arrow.Schema
	// Files has the segments of each file, with their summaries.
	Files [][]*segment.Segment
	// Notes tell of rows that were left out, and of choices that the user may want otherwise.
	Notes []string
}

// A block is large enough that the summaries of its columns are a small part of it.
const blockSize, bytesPerColumn = 512 << 10, 16 << 10

// loader reads the files of one table.
type loader struct {
	options  *Options
	inputs   []*input
	readings []reading
	// room is the number of bytes of values that may still be kept in memory.
	room atomic.Int64

	mutex  sync.Mutex
	fields map[string]*field
}

// Load reads files once, or the blocks whose columns turn out to have a wider type twice. It keeps
// about room bytes of values, and the segments read the others from the files when they are wanted.
func Load(files []File, options *Options, room int64) (*Table, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	l := &loader{options: options, fields: map[string]*field{}}
	l.room.Store(room)
	for _, f := range files {
		in, err := newInput(f, options)
		if err != nil {
			return nil, err
		}
		l.inputs = append(l.inputs, in)
	}
	l.readings = readingsFor(options, l.delimiter())
	if err := l.readAll(); err != nil {
		return nil, err
	}
	fields, err := l.listFields()
	if err == nil {
		err = l.settle(fields)
	}
	if err != nil {
		return nil, err
	}
	return l.table(fields), nil
}

func (o *Options) validate() error {
	switch {
	case o.Delimiter != 0 && !validDelimiter(o.Delimiter):
		return fmt.Errorf("%q cannot be the delimiter: it is a tab, or a visible ASCII character other than the quote", o.Delimiter)
	case o.DecimalMark != 0 && o.DecimalMark != '.' && o.DecimalMark != ',':
		return fmt.Errorf("the decimal mark is '.' or ',', not %q", o.DecimalMark)
	case o.DateOrder != "" && o.DateOrder != "dmy" && o.DateOrder != "mdy":
		return fmt.Errorf("the date order is dmy or mdy, not %q", o.DateOrder)
	case o.Header && o.NoHeader:
		return errors.New("a file cannot both have a header and have none")
	}
	return nil
}

// delimiter gives a delimiter other than the comma if any file has one.
func (l *loader) delimiter() byte {
	for _, in := range l.inputs {
		if d, ok := in.syntax.(*dialect); ok && d.delimiter != ',' {
			return d.delimiter
		}
	}
	return ','
}

func (l *loader) blocks() (blocks []*block) {
	for _, in := range l.inputs {
		blocks = append(blocks, in.blocks...)
	}
	return blocks
}

func (l *loader) readAll() error {
	c := &cutter{inputs: l.inputs}
	err := segment.Parallel(runtime.GOMAXPROCS(0), func(int) error {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		defer c.stop()
		for width := 0; ; width = len(s.columns) {
			b, err := c.next(&s.grid, max(blockSize, width*bytesPerColumn))
			if b == nil {
				return nil
			}
			if err == nil {
				err = l.read(b, s)
			}
			if b.err = err; err != nil {
				return err
			}
		}
	})
	// The first flaw of a file may be the cause of later ones.
	for _, b := range l.blocks() {
		if b.err != nil {
			return b.err
		}
	}
	return err
}

func (l *loader) read(b *block, s *scratch) error {
	if err := b.split(&s.grid); err != nil {
		return err
	}
	b.rows, b.parts = len(s.starts), make([]part, len(s.columns))
	l.mutex.Lock()
	for i, c := range s.columns {
		b.parts[i] = part{field: l.field(c.name), reading: -1}
	}
	width := len(l.fields)
	l.mutex.Unlock()
	if width > maxColumns {
		return &Error{b.path, b.line, fmt.Sprintf("the table has more than %d columns", maxColumns)}
	}
	b.kept = l.room.Add(-int64(b.size/2+6*b.rows*len(b.parts))) >= 0
	return b.convert(s)
}

func (l *loader) field(name string) *field {
	f := l.fields[name]
	if f == nil {
		f = &field{name: name, position: -1, readings: l.readings, misfits: map[int]misfit{}}
		if slices.ContainsFunc(l.options.TextColumns, func(text string) bool { return strings.EqualFold(text, name) }) {
			f.advance(len(l.readings) - 1)
		}
		l.fields[name] = f
	}
	return f
}

// listFields puts the fields in the order of their first mention, and leaves out those of CSV
// that come last and have neither a name nor a value.
func (l *loader) listFields() (fields []*field, err error) {
	add := func(f *field) {
		if f.position < 0 {
			f.position, fields = len(fields), append(fields, f)
		}
	}
	for _, b := range l.blocks() {
		for _, p := range b.parts {
			p.field.hasValue = p.field.hasValue || b.rows > 0 && !(p.summary.Domain.NoOrdinary && p.summary.Domain.NotNaN)
		}
	}
	var first []string
	for i, in := range l.inputs {
		d, ok := in.syntax.(*dialect)
		if !ok {
			for _, b := range in.blocks {
				for _, p := range b.parts {
					add(p.field)
				}
			}
			continue
		}
		names := d.names
		for n := len(names) - 1; n > 0 && !l.options.NoHeader && unnamed(names[n], n) && !l.field(names[n]).hasValue; n-- {
			names = names[:n]
		}
		if i == 0 {
			first = names
		} else if _, err := segment.MatchNames(l.inputs[0].path, first, in.path, names); err != nil {
			return nil, err
		}
		for _, name := range names {
			add(l.field(name))
		}
	}
	if len(fields) == 0 {
		return nil, &Error{l.inputs[0].path, 1, "there is no column: the file is empty, or its objects are"}
	}
	return fields, nil
}

func (l *loader) table(fields []*field) *Table {
	t, schema := &Table{}, make([]arrow.Field, len(fields))
	for i, f := range fields {
		schema[i] = arrow.Field{Name: f.name, Type: f.settled().typ, Nullable: true}
	}
	t.Schema = arrow.NewSchema(schema, nil)
	for _, in := range l.inputs {
		var segments []*segment.Segment
		start := int64(0)
		for _, b := range in.blocks {
			if b.rows > 0 {
				segments, start = append(segments, b.segment(fields, start)), start+int64(b.rows)
			}
		}
		if in.blankRows > 0 {
			in.note(in.firstLine, "the rows from here on have no values and are left out; --keep-blank-rows reads them as nulls")
		}
		if in.total > 0 {
			in.note(in.total, "the last row looks like a total, and is read like any other row")
		}
		t.Files, t.Notes = append(t.Files, segments), append(t.Notes, in.notes...)
	}
	return t
}
