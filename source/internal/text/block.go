package text

import (
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/source/internal/segment"
)

// block is a run of whole records of an input.
type block struct {
	*input
	offset     int64
	size, line int

	rows int
	// parts has an entry for each column that the block mentions.
	parts []part
	// kept says that the parts have their arrays.
	kept bool
	err  error
}

// part is one column of a block, as it was last read.
type part struct {
	field   *field
	reading int
	summary segment.Summary
	array   arrow.Array
}

// reread fills g with the block's cells.
func (b *block) reread(g *grid) error {
	if _, err := b.content.ReadAt(g.fill(b.size), b.offset); err != nil {
		return err
	}
	if err := b.split(g); err != nil {
		return err
	}
	if len(g.starts) != b.rows || len(g.columns) != len(b.parts) {
		return b.changed()
	}
	return nil
}

func (b *block) changed() error { return fmt.Errorf("%s changed while it was read", b.path) }

func (b *block) split(g *grid) error {
	if problem := g.split(b.syntax, b.size); problem != nil {
		return &Error{b.path, b.lineAt(g, problem.at), problem.problem}
	}
	return nil
}

func (b *block) lineAt(g *grid, at int) int { return b.line + countLines(g.data[:min(at, g.size)]) }

// scratch is the memory with which one goroutine reads blocks.
type scratch struct {
	grid
	vectors map[arrow.DataType]*column.Vector
}

var scratches = sync.Pool{New: func() any { return &scratch{vectors: map[arrow.DataType]*column.Vector{}} }}

func (s *scratch) vector(t arrow.DataType) *column.Vector {
	if s.vectors[t] == nil {
		if len(s.vectors) > 64 {
			clear(s.vectors)
		}
		s.vectors[t] = column.New(t)
	}
	return s.vectors[t]
}

func toArray(v *column.Vector) (arrow.Array, error) {
	return v.ToArrow(memory.NewGoAllocator(), v.Type())
}

// load converts some fields of the block again, by their settled readings.
func (b *block) load(fields []*field) ([]arrow.Array, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	if !b.kept && len(fields) > 0 {
		if err := b.reread(&s.grid); err != nil {
			return nil, err
		}
	}
	arrays := make([]arrow.Array, len(fields))
	for i, f := range fields {
		r := f.settled()
		v, at := s.vector(r.typ), b.partOf(f)
		switch {
		case at < 0:
			v.Fill(column.Value{}, b.rows)
		case b.kept:
			arrays[i] = b.parts[at].array
			continue
		case r.convert(v, &s.grid, &s.columns[at]) >= 0:
			return nil, b.changed()
		}
		var err error
		if arrays[i], err = toArray(v); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

func (b *block) partOf(f *field) int {
	if f.position < len(b.parts) && b.parts[f.position].field == f {
		return f.position
	}
	return slices.IndexFunc(b.parts, func(p part) bool { return p.field == f })
}

func (b *block) segment(fields []*field, start int64) *segment.Segment {
	s := &segment.Segment{File: b.path, Start: start, Rows: b.rows, Summaries: make([]segment.Summary, len(fields))}
	for i, f := range fields {
		if at := b.partOf(f); at >= 0 {
			s.Summaries[i] = b.parts[at].summary
		} else {
			s.Summaries[i] = segment.AllNull()
		}
	}
	s.Load = func(wanted []int) ([]arrow.Array, error) { return b.load(segment.Pick(fields, wanted)) }
	return s
}
