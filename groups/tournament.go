package groups

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/paged"
	"github.com/sortless/sortless/internal/pages"
)

// tournaments is the retractable state of min and max of ranked values.
//
// A group's ranks lie in no order in leaves of 32, under a binary tree of bounds. Most rows
// are neither extreme of their leaf, and come and go by one bit; the others cost one pass over the
// leaf and at most one path of the tree.
type tournaments struct {
	ranker
	groups []tournament
	roots  []bounds // by group
	leaves paged.Slice[leaf]
	seats  paged.Slice[[leafSeats]int64] // by leaf
	seatOf paged.Slice[uint32]           // by row: its leaf times leafSeats, plus its seat
	free   int32                         // the first unused leaf

	taken []uint32
	stale []staleLeaf
}

const (
	leafSeats = 32
	noLeaf    = 0 // leaf 0 is never used
)

type tournament struct {
	// open is the first of the leaves that have a free seat.
	open   int32
	leaves []int32
	// tree has its root at 1, and the bounds of leaves[i] at half its length plus i.
	tree []bounds
}

// leaf takes 32 bytes, and so never straddles a cache line.
type leaf struct {
	bounds
	previous, next int32 // among the open or the unused leaves
	place          int32 // in the group's leaves
	used           uint32
}

type staleLeaf struct{ group, number int32 }

func (t *tournaments) Grow(n int) {
	t.groups, t.roots = grown(t.groups, n, tournament{}), grown(t.roots, n, noBounds)
	t.leaves.Grow(1)
	t.seats.Grow(1)
}

func (t *tournaments) Reset() { *t = tournaments{} }

func (t *tournaments) Size() int {
	return sizeOf(t.groups) + sizeOf(t.roots) + 2*t.leaves.Size() + t.seats.Size() + t.seatOf.Size()
}

func (t *tournaments) Emit(out *column.Vector, groups []int32, output int) error {
	emitRanks(out, groups, func(group int32) (int64, bool) { return t.roots[group].pick(output) })
	return nil
}

func (t *tournaments) Insert(groups, rows []int32, arguments []*column.Vector) {
	var touches pages.Touches
	for _, group := range groups {
		touches.Add(unsafe.Pointer(t.leaves.At(t.groups[group].open)))
	}
	touches.Flush()
	t.seatOf.Grow(int(slices.Max(rows)) + 1)
	t.taken = resized(t.taken, len(rows))
	ranks := t.ranks(arguments[0], 0, len(groups))
	for i, rank := range ranks {
		g := &t.groups[groups[i]]
		if g.open == noLeaf {
			t.addLeaf(groups[i])
		}
		number := g.open
		l := t.leaves.At(number)
		seat := bits.TrailingZeros32(^l.used) % leafSeats
		t.taken[i] = uint32(number)*leafSeats + uint32(seat)
		if l.used |= 1 << seat; l.used == math.MaxUint32 {
			t.unlink(g, l)
		}
		if b := l.with(bounds{rank, rank}); b != l.bounds {
			l.bounds = b
			t.replay(groups[i], l.place, b)
		}
	}
	for _, seat := range t.taken {
		touches.Add(t.seatAddress(seat))
	}
	touches.Flush()
	for i, seat := range t.taken {
		*(*int64)(t.seatAddress(seat)), *t.seatOf.At(rows[i]) = ranks[i], seat
	}
}

// seatAddress does not read the leaf, as indexing through a pointer to it would.
func (t *tournaments) seatAddress(seat uint32) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(t.seats.At(int32(seat/leafSeats))), 8*(seat%leafSeats))
}

// Remove works in passes, so that the cache misses of each pass overlap.
func (t *tournaments) Remove(groups, rows []int32, arguments []*column.Vector) {
	t.taken, t.stale = resized(t.taken, len(rows)), t.stale[:0]
	t.seatOf.Warm(rows)
	for i, row := range rows {
		t.taken[i] = *t.seatOf.At(row)
	}
	var touches pages.Touches
	for i, seat := range t.taken {
		touches.Add(unsafe.Pointer(t.leaves.At(int32(seat / leafSeats))))
		touches.Add(unsafe.Pointer(&t.groups[groups[i]]))
	}
	touches.Flush()
	for i, rank := range t.ranks(arguments[0], 0, len(groups)) {
		number := int32(t.taken[i] / leafSeats)
		l := t.leaves.At(number)
		if l.used == math.MaxUint32 {
			t.link(&t.groups[groups[i]], number)
		}
		if l.used &^= 1 << (t.taken[i] % leafSeats); rank == l.least || rank == l.greatest {
			t.stale = append(t.stale, staleLeaf{groups[i], number})
		}
	}
	for _, s := range t.stale {
		l, tree := t.leaves.At(s.number), t.groups[s.group].tree
		touches.Add(unsafe.Pointer(&tree[len(tree)/2+int(l.place)]))
		for seat := uint32(0); seat < leafSeats; seat += 8 {
			touches.Add(t.seatAddress(uint32(s.number)*leafSeats + seat))
		}
	}
	touches.Flush()
	for _, s := range t.stale {
		// A leaf may be listed again after it was dropped.
		if t.leaves.At(s.number).bounds != noBounds {
			t.rescan(s.group, s.number)
		}
	}
}

func (t *tournaments) rescan(group, number int32) {
	l, seats, b := t.leaves.At(number), t.seats.At(number), noBounds
	for rest := l.used; rest != 0; rest &= rest - 1 {
		rank := seats[bits.TrailingZeros32(rest)%leafSeats]
		b = b.with(bounds{rank, rank})
	}
	l.bounds = b
	if t.replay(group, l.place, b); l.used == 0 {
		t.dropLeaf(group, number)
	}
}

// replay sets the bounds at a place among a group's leaves, and those above them that change.
func (t *tournaments) replay(group, place int32, b bounds) {
	tree := t.groups[group].tree
	for node := len(tree)/2 + int(place); tree[node] != b; node /= 2 {
		if tree[node] = b; node == 1 {
			t.roots[group] = b
			return
		}
		b = b.with(tree[node^1])
	}
}

func (t *tournaments) link(g *tournament, number int32) {
	l := t.leaves.At(number)
	l.previous, l.next = noLeaf, g.open
	t.leaves.At(g.open).previous, g.open = number, number
}

func (t *tournaments) unlink(g *tournament, l *leaf) {
	if t.leaves.At(l.next).previous = l.previous; l.previous == noLeaf {
		g.open = l.next
	} else {
		t.leaves.At(l.previous).next = l.next
	}
}

func (t *tournaments) addLeaf(group int32) {
	g, number := &t.groups[group], t.free
	if number == noLeaf {
		number = int32(t.leaves.Len())
		t.leaves.Grow(int(number) + 1)
		t.seats.Grow(int(number) + 1)
	}
	t.free = t.leaves.At(number).next
	*t.leaves.At(number) = leaf{bounds: noBounds, place: int32(len(g.leaves))}
	if len(g.leaves) == len(g.tree)/2 {
		g.resize(max(1, len(g.tree)))
	}
	g.leaves = append(g.leaves, number)
	t.link(g, number)
}

// dropLeaf frees an empty leaf, and moves its group's last leaf to its place.
func (t *tournaments) dropLeaf(group, number int32) {
	l := t.leaves.At(number)
	g := &t.groups[group]
	t.unlink(g, l)
	l.next, t.free = t.free, number
	end := int32(len(g.leaves) - 1)
	last := t.leaves.At(g.leaves[end])
	g.leaves[l.place], last.place = g.leaves[end], l.place
	t.replay(group, l.place, last.bounds)
	t.replay(group, end, noBounds)
	if g.leaves = g.leaves[:end]; len(g.tree) > 16 && len(g.leaves) < len(g.tree)/8 {
		g.resize(len(g.tree) / 4)
	}
}

// resize makes room for a power of two of leaves.
func (g *tournament) resize(places int) {
	tree := make([]bounds, 2*places)
	fill(tree, noBounds)
	copy(tree[places:], g.tree[len(g.tree)/2:])
	for node := places - 1; node > 0; node-- {
		tree[node] = tree[2*node].with(tree[2*node+1])
	}
	g.tree, g.leaves = tree, append(make([]int32, 0, places), g.leaves...)
}
