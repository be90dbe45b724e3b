package hashtable

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
)

// chunk is how many rows pass through each stage of a look-up together.
const chunk = 1024

const (
	oneWordText = 7
	twoWordText = 15
	// longText marks a word that holds the number of a text, in place of its length and bytes.
	longText = 0xff << 56
)

var zeros [chunk]uint64

// multipliers seed the hash, one for each position of a word in a key.
var multipliers = func() (m [64]uint64) {
	for i := range m {
		m[i] = rand.Uint64() | 1<<63 | 1
	}
	return m
}()

// fold hashes a word. Zero gives zero, so words that no key uses can be left out of a hash.
func fold(word, multiplier uint64) uint64 {
	high, low := bits.Mul64(word, multiplier)
	high, low = bits.Mul64(high^low, 0x9e3779b97f4a7c15)
	return high ^ low
}

// numbering gives each text that is too long for two words a number below 2^56.
type numbering interface {
	number(texts []string, numbers []uint64)
}

// encoder turns a chunk of keys into words that are equal exactly where the keys are.
type encoder struct {
	// words holds a slice for each position, or nil where that word is zero in every row. The
	// last positions hold a bit for each column's nulls.
	words   [][]uint64
	buffers [][]uint64
	n       int

	long    []string
	rows    []int32
	numbers []uint64
	bytes   []byte
}

func wordsOf(kind column.Kind) int {
	if kind == column.Bytes || kind.Width() > 8 {
		return 2
	}
	return 1
}

func newEncoder(types []arrow.DataType) encoder {
	width := (len(types) + 63) / 64
	for _, t := range types {
		width += wordsOf(column.KindOf(t))
	}
	return encoder{words: make([][]uint64, width), buffers: make([][]uint64, width)}
}

// buffer gives the word at a position memory of its own, with arbitrary contents.
func (e *encoder) buffer(position int) []uint64 {
	if len(e.buffers[position]) < e.n {
		e.buffers[position] = make([]uint64, min(2*e.n, chunk))
	}
	e.words[position] = e.buffers[position][:e.n]
	return e.words[position]
}

func (e *encoder) encode(keys []*column.Vector, from, to int, long numbering) {
	clear(e.words)
	e.n = to - from
	position := 0
	for c, key := range keys {
		e.encodeValues(position, key, from, to, long)
		end := position + wordsOf(key.Kind())
		if nulls := key.Nulls(); nulls != nil && column.Count(nulls[from:to]) > 0 {
			e.encodeNulls(position, end, c, nulls[from:to])
		}
		position = end
	}
}

func (e *encoder) encodeValues(position int, key *column.Vector, from, to int, long numbering) {
	switch key.Kind() {
	case column.Int64, column.Uint64:
		e.words[position] = column.Values[uint64](key)[from:to]
	case column.Int32, column.Uint32:
		widen(e.buffer(position), column.Values[int32](key)[from:to])
	case column.Int16, column.Uint16:
		widen(e.buffer(position), column.Values[int16](key)[from:to])
	case column.Int8, column.Uint8, column.Bool:
		widen(e.buffer(position), column.Values[int8](key)[from:to])
	case column.Float32:
		floatWords(e.buffer(position), column.Values[float32](key)[from:to])
	case column.Float64:
		floatWords(e.buffer(position), column.Values[float64](key)[from:to])
	case column.Decimal:
		low, high := e.buffer(position), e.buffer(position+1)
		for i, d := range column.Values[decimal128.Num](key)[from:to] {
			low[i], high[i] = d.LowBits(), uint64(d.HighBits())
		}
	case column.Interval:
		low, high := e.buffer(position), e.buffer(position+1)
		for i, interval := range column.Values[arrow.MonthDayNanoInterval](key)[from:to] {
			days, nanoseconds := column.IntervalSpan(interval)
			low[i], high[i] = uint64(days), uint64(nanoseconds)
		}
	case column.Bytes:
		texts := key.Strings()
		texts.Offsets = texts.Offsets[from : to+1]
		e.encodeTexts(position, texts, long)
	case column.List:
		e.long, e.bytes = e.long[:0], e.bytes[:0]
		for row := from; row < to; row++ {
			start := len(e.bytes)
			e.bytes = appendCanonical(e.bytes, key, row)
			e.long = append(e.long, unsafe.String(&e.bytes[start], len(e.bytes)-start))
		}
		long.number(e.long, e.buffer(position))
	}
}

func (e *encoder) encodeNulls(position, end, c int, nulls []bool) {
	for ; position < end; position++ {
		if words := e.words[position]; words != nil {
			out := e.buffer(position)
			for i, null := range nulls {
				out[i] = words[i] & (bit(null) - 1)
			}
		}
	}
	position = len(e.words) - 1 - c/64
	if e.words[position] == nil {
		clear(e.buffer(position))
	}
	marks := e.words[position]
	for i, null := range nulls {
		marks[i] |= bit(null) << (c & 63)
	}
}

func widen[T column.Signed](out []uint64, values []T) {
	for i, v := range values {
		out[i] = uint64(v)
	}
}

func floatWords[T column.Float](out []uint64, values []T) {
	for i, v := range values {
		out[i] = math.Float64bits(column.CanonicalFloat(float64(v)))
	}
}

// masks keeps the bytes of a text of each length in its first word and in its second.
var masks = func() (m [twoWordText + 1][2]uint64) {
	for length := range m {
		m[length] = [2]uint64{1<<(8*min(length, oneWordText)) - 1, 1<<(8*max(length-oneWordText, 0)) - 1}
	}
	return m
}()

func wordAt(base unsafe.Pointer, offset int32) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, offset))[:])
}

// encodeTexts gives each text its length and first seven bytes in one word, and up to eight more in
// the next.
func (e *encoder) encodeTexts(position int, texts column.Strings, long numbering) {
	first := e.buffer(position)
	lengths := textWords(first, texts, 0)
	if lengths > oneWordText {
		textWords(e.buffer(position+1), texts, 1)
	}
	if lengths <= twoWordText {
		return
	}
	e.long, e.rows = e.long[:0], e.rows[:0]
	for i := range first {
		if text := texts.At(i); len(text) > twoWordText {
			e.long, e.rows = append(e.long, text), append(e.rows, int32(i))
		}
	}
	e.numbers = append(e.numbers[:0], zeros[:len(e.long)]...)
	long.number(e.long, e.numbers)
	for i, row := range e.rows {
		first[row], e.words[position+1][row] = longText|e.numbers[i], 0
	}
	clear(e.long)
}

// textWords writes the first or the second word of each text, and gives the OR of the lengths.
func textWords(out []uint64, texts column.Strings, which int32) (lengths int32) {
	starts, ends := texts.Offsets[:len(out)], texts.Offsets[1:][:len(out)]
	skip, lengthMask := oneWordText*which, uint64(which-1)
	base, lastWord := unsafe.Pointer(unsafe.SliceData(texts.Data)), int64(len(texts.Data))-8-int64(skip)
	i := 0
	for ; i < len(out) && int64(uint32(starts[i])) <= lastWord; i++ {
		length := ends[i] - starts[i]
		out[i] = wordAt(base, starts[i]+skip)&masks[length&twoWordText][which&1] | uint64(length)<<56&lengthMask
		lengths |= length
	}
	for ; i < len(out); i++ {
		var padded [twoWordText]byte
		length := ends[i] - starts[i]
		copy(padded[:], texts.At(i))
		out[i] = binary.LittleEndian.Uint64(padded[skip:])&masks[length&twoWordText][which&1] | uint64(length)<<56&lengthMask
		lengths |= length
	}
	return lengths
}

// appendCanonical appends bytes that are the same exactly for equal values.
func appendCanonical(out []byte, v *column.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(out, 0)
	}
	out = append(out, 1)
	switch kind := v.Kind(); kind {
	case column.Float32, column.Float64:
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(column.CanonicalFloat(v.Value(row).Float())))
	case column.Interval:
		days, nanoseconds := column.IntervalSpan(v.Value(row).Interval())
		return binary.AppendVarint(binary.AppendVarint(out, days), nanoseconds)
	case column.Bytes:
		text := v.Strings().At(row)
		return append(binary.AppendUvarint(out, uint64(len(text))), text...)
	case column.List:
		offsets, elements := v.Lists()
		out = binary.AppendUvarint(out, uint64(offsets[row+1]-offsets[row]))
		for i := offsets[row]; i < offsets[row+1]; i++ {
			out = appendCanonical(out, elements, int(i))
		}
		return out
	default:
		return append(out, v.Raw()[row*kind.Width():][:kind.Width()]...)
	}
}

// hashWords writes the hash of rows from from on.
func hashWords(out []uint64, words [][]uint64, from int) {
	clear(out)
	for position, word := range words {
		if word == nil {
			continue
		}
		multiplier := multipliers[position%len(multipliers)] + uint64(position&^63)
		for i, w := range word[from:][:len(out)] {
			out[i] += fold(w, multiplier)
		}
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
