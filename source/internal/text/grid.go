package text

import (
	"bytes"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// syntax is a way to write records.
type syntax interface {
	// cut gives the length of the whole records at the start of data.
	cut(data []byte) int
	// split finds the cells of the records in g.
	split(g *grid) *flaw
}

// span locates a cell in its grid's data. The zero span is null.
type span struct{ from, to int32 }

// grid is a block of records, split into cells.
type grid struct {
	// data is the block's size bytes, then padding, then the cells that had escapes.
	data    []byte
	size    int
	starts  []int32 // of each row
	columns []cells
}

// cells are one column of a grid.
type cells struct {
	name  string
	spans []span
	// strings says that the syntax marks some cell as text, which no number or boolean is.
	strings bool
}

// padding lets a scan read whole words, and ends the last line.
var padding = bytes.Repeat([]byte{'\n'}, 72)

// fill makes room for a block of the given size, for the caller to copy it there.
func (g *grid) fill(size int) []byte {
	g.data = slices.Grow(g.data[:0], size+len(padding))[:size]
	return g.data
}

// split takes the first size bytes of data as the block.
func (g *grid) split(s syntax, size int) *flaw {
	g.data, g.size, g.starts, g.columns = append(g.data[:size], padding...), size, g.starts[:0], g.columns[:0]
	if !utf8.Valid(g.data) {
		at := 0
		for r, n := utf8.DecodeRune(g.data); r != utf8.RuneError || n > 1; r, n = utf8.DecodeRune(g.data[at:]) {
			at += n
		}
		return flawAt(at, "byte %#x is not UTF-8; name the file's encoding, as in --encoding windows-1252", g.data[at])
	}
	problem := s.split(g)
	g.data = slices.Grow(g.data, len(padding))
	return problem
}

func (g *grid) addColumn(name string) {
	g.columns = slices.Grow(g.columns, 1)[:len(g.columns)+1]
	c := &g.columns[len(g.columns)-1]
	*c = cells{name: name, spans: c.spans[:0]}
}

// text gives a cell without copying it.
func (g *grid) text(s span) string {
	b := g.data[s.from:s.to]
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// countLines counts line ends of the kind that data uses.
func countLines(data []byte) int {
	if n := bytes.Count(data, []byte{'\n'}); n > 0 {
		return n
	}
	return bytes.Count(data, []byte{'\r'})
}

// lastLineEnd gives the length of the whole lines in data.
func lastLineEnd(data []byte) int {
	if at := bytes.LastIndexByte(data, '\n'); at >= 0 {
		return at + 1
	}
	// A final carriage return may be half of a line end.
	return bytes.LastIndexByte(data[:max(len(data)-1, 0)], '\r') + 1
}
