package sortkey

import (
	"encoding/binary"
	"strings"

	"github.com/sortless/sortless/column"
)

// The byte that starts a value. A list ends with a byte below all of them.
const (
	listEnd byte = iota
	firstNull
	present
	lastNull
)

// Encode makes out, a binary vector, the keys of the first n rows, as [Append] writes them.
func Encode(out *column.Vector, orders []Order, keys []*column.Vector, n int) {
	out.Reset()
	for row := range n {
		out.EndString(Append(out.Buffer(), orders, keys, row))
	}
}

// Append appends the key of one row. Keys compare bytewise as their rows [Compare], and none is a
// prefix of another.
func Append(out []byte, orders []Order, keys []*column.Vector, row int) []byte {
	for k, order := range orders {
		out = order.append(out, keys[k], row)
	}
	return out
}

func (o Order) append(out []byte, v *column.Vector, row int) []byte {
	switch {
	case v.IsNull(row) && o.NullsFirst:
		return append(out, firstNull)
	case v.IsNull(row):
		return append(out, lastNull)
	}
	start := len(out) + 1
	out = appendValue(append(out, present), v, row)
	if o.Descending {
		for i := start; i < len(out); i++ {
			out[i] = ^out[i]
		}
	}
	return out
}

func appendValue(out []byte, v *column.Vector, row int) []byte {
	switch v.Kind() {
	case column.Bytes:
		// A zero byte is followed by 1 inside the text, and by 0 at its end.
		for rest, more := v.Strings().At(row), true; more; {
			var piece string
			piece, rest, more = strings.Cut(rest, "\x00")
			out = append(append(out, piece...), 0, 1)
		}
		out[len(out)-1] = 0
		return out
	case column.List:
		offsets, elements := v.Lists()
		for i := offsets[row]; i < offsets[row+1]; i++ {
			out = Order{}.append(out, elements, int(i))
		}
		return append(out, listEnd)
	}
	width := min(v.Kind().Width(), 8)
	for word := range wordCount(v.Kind()) {
		var loaded [1]uint64
		loadWords(loaded[:], v, word, []int32{int32(row)}, 0)
		out = binary.BigEndian.AppendUint64(out, loaded[0]<<(64-8*width))[:len(out)+width]
	}
	return out
}
