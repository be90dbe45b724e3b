package text

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// reading is one way to take a column's cells as values.
type reading struct {
	typ arrow.DataType
	// convert fills out, and gives the first row that does not fit, or -1.
	convert func(out *column.Vector, g *grid, c *cells) int
	// mark is the decimal mark that cells of this reading go by, if any.
	mark byte
	// doubt, if set, says that the cells have a second reading too.
	doubt doubt
	// plain is then the position of a reading that only doubtful cells do not fit.
	plain int
}

type doubt uint8

const (
	certain          doubt = iota
	pointOrThousands       // 1.234
	commaOrThousands       // 1,234
	groupsOrText           // 192.168.100.200
	dayOrMonth             // 03/04/2024
)

// readingsFor lists the readings in the order of preference. The last, text, fits any cell.
func readingsFor(options *Options, delimiter byte) []reading {
	readings := numberReadings(options.DecimalMark, delimiter)
	readings = appendTimeReadings(readings, options.DateOrder)
	return append(readings, reading{typ: arrow.BinaryTypes.String, convert: copyText})
}

// markMissing makes a row null, and reports true, if its cell stands for null among typed ones.
func markMissing(out *column.Vector, g *grid, c *cells, row int) bool {
	switch g.text(c.spans[row]) {
	case "", "NA", "N/A", "n/a", "#N/A", "NULL", "null", `\N`:
		if c.spans[row] == (span{}) || !c.strings {
			out.WritableNulls()[row] = true
			return true
		}
	}
	return false
}

// typed makes the reading that applies a parser to each cell.
func typed[T column.Fixed](t arrow.DataType, read func(string) (T, bool)) reading {
	temporal := t.ID() == arrow.DATE32 || t.ID() == arrow.TIMESTAMP || t.ID() == arrow.TIME64
	return reading{typ: t, convert: func(out *column.Vector, g *grid, c *cells) int {
		if c.strings && !temporal {
			return 0
		}
		values := column.Resize[T](out, len(c.spans))
		for row, cell := range c.spans {
			var ok bool
			if values[row], ok = read(g.text(cell)); !ok && !markMissing(out, g, c, row) {
				return row
			}
		}
		return -1
	}}
}

// convertNulls fits a column without a value, which queries may then use as any type.
func convertNulls(out *column.Vector, _ *grid, c *cells) int {
	row := slices.IndexFunc(c.spans, func(cell span) bool { return cell != span{} })
	if out.Reset(); row < 0 {
		out.AppendNulls(len(c.spans))
	}
	return row
}

func copyText(out *column.Vector, g *grid, c *cells) int {
	size := 0
	for _, cell := range c.spans {
		size += int(cell.to - cell.from)
	}
	out.Reset()
	texts, at := out.ExtendStrings(len(c.spans), size), 0
	for row, cell := range c.spans {
		from, n := int(cell.from), int(cell.to-cell.from)
		switch {
		case cell == span{}:
			out.WritableNulls()[row] = true
		case n <= 16 && from+16 <= len(g.data) && at+16 <= size:
			*(*[16]byte)(texts.Data[at:]) = [16]byte(g.data[from:])
		default:
			copy(texts.Data[at:], g.data[from:from+n])
		}
		at += n
		texts.Offsets[row+1] = int32(at)
	}
	return -1
}
