package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// dialect is the syntax of one CSV file.
type dialect struct {
	delimiter byte
	names     []string
	nulls     []string
	// quotesAll says that the file quotes every field, so that "" is its only way to write null.
	quotesAll bool
}

func (d *dialect) cut(data []byte) int {
	if end := d.cutAfter(data, len(data)-4096); end > 0 {
		return end
	}
	return d.cutAfter(data, 0)
}

// cutAfter goes from quote to quote, and looks for line ends only between those past a position.
func (d *dialect) cutAfter(data []byte, position int) (end int) {
	for at := 0; ; {
		quote := bytes.IndexByte(data[at:], '"')
		if quote < 0 {
			quote = len(data) - at
		}
		if at+quote >= position {
			if n := lastLineEnd(data[at:min(at+quote+1, len(data))]); n > 0 {
				end = at + n
			}
		}
		if at += quote; at == len(data) {
			return end
		}
		before := at
		for before > 0 && data[before-1] == ' ' {
			before--
		}
		if at++; before == 0 || d.endsField(data[before-1]) {
			closing, _ := closingQuote(data, at)
			if closing < 0 {
				return end
			}
			at = closing + 1
		}
	}
}

func (d *dialect) endsField(b byte) bool { return b == d.delimiter || b == '\n' || b == '\r' }

// closingQuote finds the end of a quoted field whose text starts at from, or gives -1.
func closingQuote(data []byte, from int) (at int, escapes bool) {
	for {
		n := bytes.IndexByte(data[from:], '"')
		if n < 0 {
			return -1, false
		}
		if at = from + n; at+1 == len(data) || data[at+1] != '"' {
			return at, escapes
		}
		from, escapes = at+2, true
	}
}

const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// stops has a bit for each of the 64 bytes at the start of data that may end a field: delimiters,
// line ends and a few others.
func (d *dialect) stops(data []byte) (mask uint64) {
	chunk, delimiters := (*[64]byte)(data), uint64(d.delimiter)*lowBits
	for i := 0; i < 64; i += 8 {
		word := binary.LittleEndian.Uint64(chunk[i:])
		found := (((word ^ delimiters) - lowBits) | (word - ('\r'+1)*lowBits)) &^ word & highBits
		mask = mask>>8 | found*0x0002040810204081&(0xff<<56)
	}
	return mask
}

func (d *dialect) fieldEnd(data []byte, at int) int {
	for !d.endsField(data[at]) {
		at++
	}
	return at
}

// field reads the field at a position, and gives the position of the byte that ends it.
func (d *dialect) field(g *grid, at int) (cell span, end int, problem *flaw) {
	data := g.data[:g.size+len(padding)]
	for data[at] == ' ' {
		at++
	}
	if data[at] != '"' {
		end = d.fieldEnd(data, at)
		to := end
		for to > at && data[to-1] == ' ' {
			to--
		}
		if to == at {
			return span{}, end, nil
		}
		return span{int32(at), int32(to)}, end, nil
	}
	closing, escapes := closingQuote(data, at+1)
	if closing < 0 {
		return cell, 0, flawAt(at, "a quote opens a field and nothing closes it; the file may be cut off")
	}
	for end = closing + 1; data[end] == ' '; {
		end++
	}
	cell = span{int32(at + 1), int32(closing)}
	switch {
	case !d.endsField(data[end]):
		return cell, 0, flawAt(at, "text follows the quote that closes a field; a quote inside quotes is written twice")
	case escapes:
		cell.from = int32(len(g.data))
		for i := at + 1; i < closing; i++ {
			if g.data = append(g.data, data[i]); data[i] == '"' {
				i++
			}
		}
		cell.to = int32(len(g.data))
	case d.quotesAll && cell.from == cell.to:
		cell = span{}
	}
	return cell, end, nil
}

func afterLineEnd(data []byte, at int) int {
	if data[at] == '\r' && data[at+1] == '\n' {
		return at + 2
	}
	return at + 1
}

func (d *dialect) split(g *grid) *flaw {
	for _, name := range d.names {
		g.addColumn(name)
	}
	data, columns := g.data, g.columns
	// The next field is number n of its row, and starts at from. Its end is among the stops, whose
	// first bit stands for the byte at base.
	from, n, rowStart := 0, 0, 0
	for base, stops := 0, d.stops(data); from < g.size || n > 0; {
		for stops == 0 {
			base += 64
			stops = d.stops(data[base:])
		}
		end := base + bits.TrailingZeros64(stops)
		stops &= stops - 1
		if end < from || !d.endsField(data[end]) {
			continue
		}
		cell := span{int32(from), int32(end)}
		if data[from] <= '"' || end == from || data[end-1] == ' ' {
			var problem *flaw
			if cell, end, problem = d.field(g, from); problem != nil {
				return problem
			}
			if n == 0 && cell == (span{}) && data[end] != d.delimiter && len(columns) > 1 {
				from = afterLineEnd(data, end)
				rowStart = from
				continue
			}
		}
		if n < len(columns) {
			columns[n].spans = append(columns[n].spans, cell)
		} else if cell.from != cell.to {
			return flawAt(rowStart, "the row has more fields than the %d of the first; quote text that holds %q, or see --delimiter and --skip-lines", len(columns), d.delimiter)
		}
		if from, n = end+1, n+1; data[end] == d.delimiter {
			continue
		}
		if n < len(columns) && !g.padRow(n) {
			return flawAt(rowStart, "the row has only %d of %d fields; the file may be cut off", n, len(columns))
		}
		g.starts = append(g.starts, int32(rowStart))
		from, n = afterLineEnd(data, end), 0
		rowStart = from
	}
	d.markNulls(g)
	return nil
}

// padRow completes a row of n fields, if it lacks only some that the header does not name.
func (g *grid) padRow(n int) bool {
	for ; n < len(g.columns) && unnamed(g.columns[n].name, n); n++ {
		g.columns[n].spans = append(g.columns[n].spans, span{})
	}
	return n == len(g.columns)
}

func (d *dialect) markNulls(g *grid) {
	if len(d.nulls) == 0 {
		return
	}
	for _, c := range g.columns {
		for row, cell := range c.spans {
			if slices.Contains(d.nulls, g.text(cell)) {
				c.spans[row] = span{}
			}
		}
	}
}
