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
	end := 0
	for at := 0; ; {
		quote := bytes.IndexByte(data[at:], '"')
		if quote < 0 {
			quote = len(data) - at
		}
		if n := lastLineEnd(data[at:min(at+quote+1, len(data))]); n > 0 {
			end = at + n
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

// fieldEnd finds the next delimiter or line end, a word at a time.
func (d *dialect) fieldEnd(data []byte, at int) int {
	delimiters := uint64(d.delimiter) * lowBits
	for {
		word := binary.LittleEndian.Uint64(data[at:])
		same := word ^ delimiters
		found := ((same-lowBits)&^same | (word-('\r'+1)*lowBits)&^word) & highBits
		if found == 0 {
			at += 8
			continue
		}
		if at += bits.TrailingZeros64(found) / 8; d.endsField(data[at]) {
			return at
		}
		at++
	}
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
	for at := 0; at < g.size; at = afterLineEnd(data, at) {
		start, fields := at, 0
		for ; ; at++ {
			var cell span
			end := d.fieldEnd(data, at)
			if data[at] > '"' && end > at && data[end-1] != ' ' {
				cell = span{int32(at), int32(end)}
			} else {
				var problem *flaw
				if cell, end, problem = d.field(g, at); problem != nil {
					return problem
				}
				if fields == 0 && cell == (span{}) && data[end] != d.delimiter && len(columns) > 1 {
					at = end
					break
				}
			}
			if fields < len(columns) {
				columns[fields].spans = append(columns[fields].spans, cell)
			} else if cell.from != cell.to {
				return flawAt(start, "the row has more fields than the %d of the first; quote text that holds %q, or see --delimiter and --skip-lines", len(columns), d.delimiter)
			}
			if at, fields = end, fields+1; data[at] != d.delimiter {
				break
			}
		}
		if fields == 0 {
			continue
		}
		for i := fields; i < len(columns); i++ {
			if !unnamed(columns[i].name, i) {
				return flawAt(start, "the row has only %d of %d fields; the file may be cut off", fields, len(columns))
			}
			columns[i].spans = append(columns[i].spans, span{})
		}
		g.starts = append(g.starts, int32(start))
	}
	d.markNulls(g)
	return nil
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
