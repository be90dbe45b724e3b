package groups

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/rowheap"
	"github.com/sortless/sortless/internal/rowstore"
)

// roughRanks gives the first n rows ranks that never fall as the values rise. Only those of a
// ranked kind also tell every two values apart.
func (r *ranker) roughRanks(v *column.Vector, n int) []int64 {
	if ranked(v.Kind()) {
		return r.ranks(v, 0, n)
	}
	r.buffer = resized(r.buffer, n)
	switch out := r.buffer; v.Kind() {
	case column.Bytes:
		texts := v.Strings()
		for i := range out {
			var head [8]byte
			copy(head[:], texts.At(i))
			out[i] = int64(binary.BigEndian.Uint64(head[:])) ^ math.MinInt64
		}
	case column.Decimal:
		for i, d := range column.Values[decimal128.Num](v)[:n] {
			if out[i] = int64(d.LowBits()); d.HighBits() != out[i]>>63 {
				out[i] = math.MaxInt64 ^ d.HighBits()>>63
			}
		}
	default:
		clear(out)
	}
	return r.buffer
}

// keptRows holds the arguments of rows by their identities, for heaps to compare.
type keptRows struct {
	ranker
	types []arrow.DataType
	store *rowstore.Store
}

func newKeptRows(types []arrow.DataType) keptRows {
	return keptRows{types: types, store: rowstore.New(types...)}
}

func (k *keptRows) keep(rows []int32, arguments []*column.Vector) {
	k.store.Grow(int(slices.Max(rows)) + 1)
	k.store.WriteRows(rows, arguments)
}

// rankings is the retractable twin of [choices]: a heap of each group's rows, the best on top.
type rankings struct {
	keptRows
	direction int
	heaps     rowheap.Heaps
}

func newRankings(types []arrow.DataType, direction int) *rankings {
	c := &rankings{keptRows: newKeptRows(types), direction: direction}
	c.heaps.Before = c.beats
	return c
}

func (c *rankings) beats(a, b int32) bool {
	for k := 1; k < len(c.types); k++ {
		if order := c.store.Compare(k, a, b); order != 0 {
			return order == c.direction
		}
	}
	order := c.store.Compare(0, a, b)
	if order == 0 && column.KindOf(c.types[0]).IsFloat() {
		return positiveFirst(c.store.Value(0, a), c.store.Value(0, b))
	}
	return order == c.direction
}

func (c *rankings) Grow(n int) { c.heaps.Grow(n) }
func (c *rankings) Size() int  { return c.heaps.Size() + c.store.Size() }

func (c *rankings) Reset() {
	c.heaps.Reset()
	c.keptRows = newKeptRows(c.types)
}

func (c *rankings) Insert(groups, rows []int32, arguments []*column.Vector) {
	c.keep(rows, arguments)
	for i, rank := range c.roughRanks(arguments[min(1, len(arguments)-1)], len(groups)) {
		if c.direction > 0 {
			rank = ^rank
		}
		c.heaps.Push(groups[i], rowheap.Entry{Rank: rank, Row: rows[i]})
	}
}

func (c *rankings) Remove(groups, rows []int32, _ []*column.Vector) {
	for i, group := range groups {
		c.heaps.Remove(group, rows[i])
	}
	c.store.Clear(rows)
}

func (c *rankings) Emit(out *column.Vector, groups []int32, _ int) error {
	start := out.Len()
	if c.emitTops(out, groups, &c.heaps); len(c.types) == 1 {
		out.CanonicalizeFloats(start)
	}
	return nil
}

func (k *keptRows) emitTops(out *column.Vector, groups []int32, heaps *rowheap.Heaps) {
	for _, group := range groups {
		if heaps.Len(group) == 0 {
			out.AppendNulls(1)
		} else {
			k.store.Read(0, []int32{heaps.Top(group).Row}, out)
		}
	}
}

// halves is the retractable state of a quantile. The values of a group up to the quantile's place
// are in one heap, the greatest on top, and the others in a second.
type halves struct {
	keptRows     // without a store if ranks say all
	quantile     quantile
	lower, upper rowheap.Heaps
}

func newHalves(t arrow.DataType, q quantile) *halves {
	h := &halves{quantile: q}
	if !ranked(column.KindOf(t)) {
		h.keptRows = newKeptRows([]arrow.DataType{t})
		h.lower.Before = func(a, b int32) bool { return h.store.Compare(0, a, b) > 0 }
		h.upper.Before = func(a, b int32) bool { return h.store.Compare(0, a, b) < 0 }
	}
	return h
}

func (h *halves) Grow(n int) {
	h.lower.Grow(n)
	h.upper.Grow(n)
}

func (h *halves) Reset() {
	h.lower.Reset()
	if h.upper.Reset(); h.store != nil {
		h.keptRows = newKeptRows(h.types)
	}
}

func (h *halves) Size() int {
	size := h.lower.Size() + h.upper.Size()
	if h.store != nil {
		size += h.store.Size()
	}
	return size
}

// crossed gives an entry of one half as it stands in the other.
func crossed(e rowheap.Entry) rowheap.Entry { return rowheap.Entry{Rank: ^e.Rank, Row: e.Row} }

func (h *halves) Insert(groups, rows []int32, arguments []*column.Vector) {
	if h.store != nil {
		h.keep(rows, arguments)
	}
	for i, rank := range h.roughRanks(arguments[0], len(groups)) {
		group, e := groups[i], rowheap.Entry{Rank: rank, Row: rows[i]}
		if h.lower.Len(group) > 0 && h.upper.Less(crossed(h.lower.Top(group)), e) {
			h.upper.Push(group, e)
		} else {
			h.lower.Push(group, crossed(e))
		}
		h.balance(group)
	}
}

func (h *halves) Remove(groups, rows []int32, _ []*column.Vector) {
	for i, group := range groups {
		if h.lower.Has(rows[i]) {
			h.lower.Remove(group, rows[i])
		} else {
			h.upper.Remove(group, rows[i])
		}
		h.balance(group)
	}
	if h.store != nil {
		h.store.Clear(rows)
	}
}

func (h *halves) balance(group int32) {
	n := h.lower.Len(group) + h.upper.Len(group)
	if n == 0 {
		return
	}
	for place, _ := h.quantile.place(n); h.lower.Len(group) != place+1; {
		from, to := &h.lower, &h.upper
		if h.lower.Len(group) <= place {
			from, to = to, from
		}
		e := from.Top(group)
		from.Remove(group, e.Row)
		to.Push(group, crossed(e))
	}
}

func (h *halves) Emit(out *column.Vector, groups []int32, _ int) error {
	if start := out.Len(); h.store != nil {
		h.emitTops(out, groups, &h.lower)
		out.CanonicalizeFloats(start)
		return nil
	}
	emitRanks(out, groups, func(group int32) (int64, bool) {
		if h.lower.Len(group) == 0 {
			return 0, false
		}
		rank := ^h.lower.Top(group).Rank
		if _, beyond := h.quantile.place(h.lower.Len(group) + h.upper.Len(group)); beyond > 0 {
			rank = interpolate(rank, h.upper.Top(group).Rank, beyond)
		}
		return rank, true
	})
	return nil
}
