// Package exact keeps sums of integers, floats and products without rounding, so that neither the
// order of the terms nor their later removal changes a bit of a result.
//
// A sum is a 192-bit integer times a power of two of its own. Only a sum whose terms lie too far
// apart for that, or are not finite, takes more memory.
package exact

import (
	"math/big"
	"unsafe"

	"github.com/sortless/sortless/internal/pages"
)

// Sums holds a sum, and the count of its terms, for each of a number of groups. Methods that give
// results only read, and may run at once. The zero value has no groups.
type Sums struct {
	sums    []sum
	excess  map[int32]*excess
	scratch [2]big.Int
}

type sum struct {
	int192
	// state is the count, above hasExcess, above the exponent of the lowest bit plus bias. That
	// field is zero until a term has set it.
	state int64
}

const (
	exponentMask = 1<<13 - 1
	bias         = 1 << 12
	hasExcess    = 1 << 13
	countShift   = 14
	oneTerm      = 1 << countShift

	// room is the length past which a sum moves to its excess. The loops that do not check it add
	// terms too short to reach the sign from there.
	room = 184
	// slack is how many bits a sum leaves free below its first float.
	slack = 36
)

func (a *sum) exponent() int            { return int(a.state&exponentMask) - bias }
func (a *sum) setExponent(exponent int) { a.state = a.state&^exponentMask | int64(exponent+bias) }

// excess is the part of a sum that 192 bits do not hold.
type excess struct {
	Number
	nans, positiveInfinities, negativeInfinities int64
}

// Grow adds empty groups until there are n.
func (s *Sums) Grow(n int) {
	if more := n - len(s.sums); more > 0 {
		s.sums = append(pages.Grow(s.sums, more), make([]sum, more)...)
	}
}

// Reset drops all groups and keeps their memory.
func (s *Sums) Reset() { s.sums, s.excess = s.sums[:0], nil }

// Size is about the number of bytes that the sums hold.
func (s *Sums) Size() int { return cap(s.sums)*int(unsafe.Sizeof(sum{})) + 400*len(s.excess) }

// Count is the number of terms in a group.
func (s *Sums) Count(group int32) int64 { return s.sums[group].state >> countShift }

// Merge adds the terms of other's group from[i] to the group into[i].
func (s *Sums) Merge(into []int32, other *Sums, from []int32) {
	for i, group := range into {
		a, b := &s.sums[group], &other.sums[from[i]]
		if a.state == 0 && b.state&hasExcess == 0 {
			*a = *b
			continue
		}
		a.state += b.state &^ (oneTerm - 1)
		// A sum of integers must keep its exponent, for the integers that follow.
		if a.exponent() == b.exponent() && a.length() < room && b.length() < room {
			a.int192 = a.plus(b.int192)
		} else {
			s.add(group, b.int192, b.exponent())
		}
		if b.state&hasExcess != 0 {
			ours, theirs := s.excessOf(group), other.excess[from[i]]
			ours.add(&theirs.Mantissa, theirs.Exponent, &s.scratch[0])
			ours.nans += theirs.nans
			ours.positiveInfinities += theirs.positiveInfinities
			ours.negativeInfinities += theirs.negativeInfinities
		}
	}
}

// add adds term times two to the exponent, and leaves the count.
func (s *Sums) add(group int32, term int192, exponent int) {
	a := &s.sums[group]
	if term.isZero() {
		return
	}
	if a.isZero() {
		free := max(0, 53+slack-term.length())
		a.int192 = term.left(free)
		a.setExponent(exponent - free)
		return
	}
	base := a.exponent()
	if shift := exponent - base; shift >= 0 && term.length()+shift < room && a.length() < room {
		a.int192 = a.plus(term.left(shift))
		return
	}
	zeros := term.trailingZeros()
	term, exponent = term.right(zeros), exponent+zeros
	top := max(base+a.length(), exponent+term.length())
	lowest := max(min(base, exponent), top-room)
	if lowest > min(base+a.trailingZeros(), exponent) {
		s.spill(group, term, exponent)
		return
	}
	a.int192 = a.right(max(lowest-base, 0)).left(max(base-lowest, 0)).plus(term.left(exponent - lowest))
	a.setExponent(lowest)
}

// spill moves a sum to its excess and starts again from the term, so that terms like the latest
// stay fast. If the whole is short again, as when an outlier has left, the excess goes instead.
func (s *Sums) spill(group int32, term int192, exponent int) {
	a, e := &s.sums[group], s.excessOf(group)
	operand, scratch := &s.scratch[0], &s.scratch[1]
	e.add(a.toBig(operand), a.exponent(), scratch)
	e.add(term.toBig(operand), exponent, scratch)
	if e.trim(); e.Mantissa.BitLen() < room {
		term, exponent = fromBig(&e.Mantissa), e.Exponent
		e.Mantissa.SetInt64(0)
	} else {
		e.add(term.negatedIf(true).toBig(operand), exponent, scratch)
	}
	a.int192 = int192{}
	s.add(group, term, exponent)
	s.dropIfEmpty(group, e)
}

func (s *Sums) excessOf(group int32) *excess {
	a := &s.sums[group]
	if a.state&hasExcess == 0 {
		if s.excess == nil {
			s.excess = map[int32]*excess{}
		}
		a.state |= hasExcess
		s.excess[group] = &excess{}
	}
	return s.excess[group]
}

func (s *Sums) dropIfEmpty(group int32, e *excess) {
	if e.Mantissa.Sign() == 0 && e.nans|e.positiveInfinities|e.negativeInfinities == 0 {
		delete(s.excess, group)
		s.sums[group].state &^= hasExcess
	}
}

// counted records that a term came or went. A group without terms is as new.
func (s *Sums) counted(group int32, sign Sign) {
	a := &s.sums[group]
	if a.state += int64(sign) * oneTerm; a.state < oneTerm {
		s.empty(group)
	}
}

func (s *Sums) empty(group int32) {
	if s.sums[group].state&hasExcess != 0 {
		delete(s.excess, group)
	}
	s.sums[group] = sum{}
}
