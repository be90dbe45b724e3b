package text

import (
	"encoding/binary"
	"regexp"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/parse"
)

// numeric matches what a person would call a number, with any sign, currency or unit.
var numeric = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+(−]?\p{Sc}?-?\d+([.,'\x{a0}\x{202f} ]\d{3})*([.,]\d+)?([eE][-+]?\d+)?( ?[%\p{Sc}])?[-)]?$`)
})

// integerReading is the position of plain integers among the readings.
const integerReading = 2

func numberReadings(mark, delimiter byte) []reading {
	integers, floats := arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64
	readings := []reading{
		{typ: arrow.Null, convert: convertNulls},
		typed(arrow.FixedWidthTypes.Boolean, readBool),
		{typ: integers, convert: convertIntegers},
		typed(&arrow.Decimal128Type{Precision: 38}, readWideInt),
	}
	add := func(r reading, mark byte, d doubt) {
		r.mark, r.doubt, r.plain = mark, d, integerReading
		readings = append(readings, r)
	}
	commas := mark == ',' || mark == 0 && delimiter != ','
	if mark == 0 && commas {
		add(typed(floats, onlyDoubtful('.', readFloat)), 0, pointOrThousands)
	}
	if mark != ',' {
		add(typed(floats, readFloat), '.', certain)
		if mark == 0 {
			add(typed(integers, onlyDoubtful(',', ungrouped('.', readInt))), 0, commaOrThousands)
		}
		add(typed(integers, ungrouped('.', readInt)), '.', certain)
		add(typed(floats, ungrouped('.', readFloat)), '.', certain)
	}
	if commas {
		if mark == 0 {
			add(typed(integers, ungrouped(',', readInt)), 0, groupsOrText)
		}
		add(typed(integers, ungrouped(',', readInt)), ',', certain)
		add(typed(floats, ungrouped(',', readFloat)), ',', certain)
	}
	return readings
}

func readBool(s string) (value, ok bool) {
	value = strings.EqualFold(s, "true")
	return value, value || strings.EqualFold(s, "false")
}

// isCode reports whether digits would lose something as a number: 00501, or +4930123456.
func isCode(s string) bool {
	if len(s) < 2 || s[0] > '0' {
		return false
	}
	if s[0] == '+' && len(s) > 8 && !strings.Contains(s, ".") {
		return true
	}
	if s[0] != '0' {
		s = s[1:]
	}
	return len(s) > 1 && s[0] == '0' && s[1]-'0' <= 9
}

func readInt(s string) (int64, bool) {
	n, ok := parse.Int(s)
	return n, ok && !isCode(s)
}

// convertIntegers is the reading of [readInt], with up to eight plain digits read as one word.
func convertIntegers(out *column.Vector, g *grid, c *cells) int {
	if c.strings {
		return 0
	}
	values := column.Resize[int64](out, len(c.spans))
	for row, cell := range c.spans {
		size := uint(cell.to - cell.from)
		word := binary.LittleEndian.Uint64(g.data[cell.from:cell.from+8]) ^ '0'*lowBits
		digits := word << ((64 - 8*size) & 63)
		if size-1 < 8 && (digits|(digits+0x76*lowBits))&highBits == 0 && (byte(word) != 0 || size == 1) {
			digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
			digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
			values[row] = int64(digits * (10000<<32 + 1) >> 32)
			continue
		}
		var ok bool
		if values[row], ok = readInt(g.text(cell)); !ok && !markMissing(out, g, c, row) {
			return row
		}
	}
	return -1
}

func readWideInt(s string) (decimal128.Num, bool) {
	if isCode(s) || strings.ContainsAny(s, ".eE") {
		return decimal128.Num{}, false
	}
	return parse.Decimal(s, 38, 0)
}

func readFloat(s string) (float64, bool) {
	f, ok := parse.Float(s)
	return f, ok && !isCode(s) && (len(s) <= 38 || strings.ContainsAny(s, ".eE"))
}

// onlyDoubtful accepts integers, and numbers in which the sign could be a decimal mark or could
// separate thousands.
func onlyDoubtful[T any](sign byte, read func(string) (T, bool)) func(string) (T, bool) {
	return func(s string) (value T, ok bool) {
		digits := strings.TrimPrefix(s, "-")
		if at := strings.IndexByte(digits, sign); at < 0 {
			_, ok = parse.Int(s)
		} else {
			ok = at >= 1 && at <= 3 && len(digits) == at+4 && digits[0] != '0'
		}
		if !ok {
			return value, false
		}
		return read(s)
	}
}

// ungrouped accepts numbers with the given decimal mark, and thousands separated by the other
// mark, an apostrophe or a no-break space. The minus sign may be the typographer's.
func ungrouped[T any](mark byte, read func(string) (T, bool)) func(string) (T, bool) {
	other := ","
	if mark == ',' {
		other = "."
	}
	return func(s string) (value T, ok bool) {
		whole, fraction, hasFraction := strings.Cut(strings.Replace(s, "\u2212", "-", 1), string(mark))
		for _, separator := range [...]string{other, "\u00a0", "\u202f", "'"} {
			first, rest, found := strings.Cut(whole, separator)
			if !found {
				continue
			}
			if digits := strings.TrimLeft(first, "+-"); digits == "" || len(digits) > 3 {
				return value, false
			}
			for group := range strings.SplitSeq(rest, separator) {
				if len(group) != 3 {
					return value, false
				}
			}
			whole = strings.ReplaceAll(whole, separator, "")
			break
		}
		if hasFraction {
			whole += "." + fraction
		}
		return read(whole)
	}
}
