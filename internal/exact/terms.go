package exact

import (
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/reduce"
)

// Sign says whether terms come or go. Only a term that came may go.
type Sign int64

// The signs.
const (
	Add    Sign = 1
	Remove Sign = -1
)

// Integers adds values[i] to groups[i], or removes it. A group that takes integers or decimals
// this way takes no floats or products.
func Integers[T column.Integer](s *Sums, sign Sign, groups []int32, values []T) {
	sums := s.sums
	values = values[:len(groups)]
	if sign == Remove {
		for i, group := range groups {
			sums[group].addInteger(fromInteger(values[i]).negatedIf(true), -1)
		}
		return
	}
	for i, group := range groups {
		a, value := &sums[group], values[i]
		var extension uint64
		if value < 0 {
			extension = math.MaxUint64
		}
		low, carry := bits.Add64(a.low, uint64(value), 0)
		middle, carry := bits.Add64(a.middle, extension, carry)
		high, _ := bits.Add64(a.high, extension, carry)
		a.low, a.middle, a.high, a.state = low, middle, high, (a.state+oneTerm)|bias
	}
}

func fromInteger[T column.Integer](i T) int192 {
	var sign uint64
	if i < 0 {
		sign = math.MaxUint64
	}
	return int192{uint64(i), sign, sign}
}

// upperHalf is an integer of up to 64 bits, divided by 2^32 and rounded down.
func (a int192) upperHalf() int64 { return int64(a.middle<<32 | a.low>>32) }

func (a *sum) addInteger(term int192, count int64) {
	a.int192, a.state = a.plus(term), (a.state+count*oneTerm)|bias
}

// IntegerRange adds fewer than 2^31 values to one group.
func IntegerRange[T column.Integer](s *Sums, group int32, values []T) {
	var high int64
	var low uint64
	if words, ok := any(values).([]int64); ok {
		high, low = reduce.Sum(words)
	} else {
		for _, v := range values {
			high, low = high+fromInteger(v).upperHalf(), low+uint64(uint32(v))
		}
	}
	s.sums[group].addInteger(fromInt64(high).left(32).plus(int192{low: low}), int64(len(values)))
}

// Decimals is [Integers] for unscaled decimals.
func (s *Sums) Decimals(sign Sign, groups []int32, values []decimal128.Num) {
	for i, group := range groups {
		s.sums[group].addInteger(fromDecimal(values[i]).negatedIf(sign == Remove), int64(sign))
	}
}

// DecimalRange adds unscaled decimals to one group.
func (s *Sums) DecimalRange(group int32, values []decimal128.Num) {
	var total int192
	for _, d := range values {
		total = total.plus(fromDecimal(d))
	}
	s.sums[group].addInteger(total, int64(len(values)))
}

func fromDecimal(d decimal128.Num) int192 {
	return int192{d.LowBits(), uint64(d.HighBits()), uint64(d.HighBits() >> 63)}
}

// Floats adds values[i] to groups[i], or removes it.
func (s *Sums) Floats(sign Sign, groups []int32, values []float64) {
	for i := 0; i < len(groups); i++ {
		if sign == Add {
			i += addFloats(s.sums, groups[i:], values[i:])
		} else {
			i += nearFloats(s.sums, int64(sign), groups[i:], values[i:])
		}
		if i < len(groups) {
			s.Term(sign, groups[i], FloatTerm(values[i]))
		}
	}
}

// nearFloats handles values while each is zero, or is normal and lies within 63 bits above its
// sum's lowest, and gives their number.
func nearFloats(sums []sum, sign int64, groups []int32, values []float64) int {
	values = values[:len(groups)]
	step := sign * oneTerm
	for i, group := range groups {
		a, word := &sums[group], int64(math.Float64bits(values[i]))
		field := word >> 52 & 0x7ff
		state := a.state + step
		if uint64(field-1) >= 0x7fe || state < oneTerm {
			if word<<1 != 0 || state < oneTerm {
				return i
			}
			a.state = state
			continue
		}
		exponent := field + (bias - 1075)
		if started := state | (exponent - slack); state&exponentMask == 0 {
			state = started
		}
		shift := uint64(exponent - state&exponentMask)
		if shift > 63 {
			return i
		}
		negative := (word ^ step) >> 63
		mantissa := (word&(1<<52-1) | 1<<52) ^ negative - negative
		a.int192 = a.plus(int192{uint64(mantissa) << shift, uint64(mantissa >> 1 >> (^shift & 63)), uint64(negative)})
		a.state = state
	}
	return len(groups)
}

// FloatRange adds values to one group.
func (s *Sums) FloatRange(group int32, values []float64) {
	for len(values) > 0 {
		some := values[:min(len(values), 1024)]
		if values = values[len(some):]; !s.splitFloats(group, some) {
			s.eachFloat(group, some)
		}
	}
}

func (s *Sums) eachFloat(group int32, values []float64) {
	var groups [32]int32
	for i := range groups {
		groups[i] = group
	}
	for from := 0; from < len(values); from += len(groups) {
		s.Floats(Add, groups[:min(len(groups), len(values)-from)], values[from:])
	}
}

// splitFloats adds up to 4,096 values if all their bits lie within 101 of the highest.
func (s *Sums) splitFloats(group int32, values []float64) bool {
	least, greatest, ordered := reduce.Bounds(values)
	top := int(math.Float64bits(max(-least, greatest))>>52&0x7ff) - 1022
	if !ordered || top < -900 || top > 1000 {
		return false
	}
	magic := func(exponent int) float64 { return math.Float64frombits(uint64(exponent+1023)<<52 | 1<<51) }
	high, low, exact := reduce.Split(values, magic(top+2), magic(top-49))
	if exact {
		s.sums[group].state += int64(len(values)) * oneTerm
		s.add(group, fromInt64(high).left(51).plus(fromInt64(low)), top-101)
	}
	return exact
}

// Term is a number or a product of two, held exactly.
type Term struct {
	low, high uint64
	exponent  int
	flags     uint8
}

const (
	negative = 1 << iota
	infinite
	notANumber
)

// IntTerm makes a term of an integer.
func IntTerm[T column.Integer](i T) Term {
	if i < 0 {
		return Term{low: -uint64(i), flags: negative}
	}
	return Term{low: uint64(i)}
}

// FloatTerm makes a term of a float.
func FloatTerm(f float64) Term {
	word := math.Float64bits(f)
	field := int(word >> 52 & 0x7ff)
	t := Term{low: word & (1<<52 - 1), exponent: max(field, 1) - 1075, flags: uint8(word >> 63)}
	switch {
	case f != f:
		t.flags = notANumber
	case field == 0x7ff:
		t.flags, t.low = t.flags|infinite, 1
	case field != 0:
		t.low |= 1 << 52
	}
	return t
}

// Times multiplies two terms that are not products themselves.
func (t Term) Times(u Term) Term {
	product := Term{exponent: t.exponent + u.exponent, flags: t.flags&^negative | u.flags ^ t.flags&negative}
	if product.high, product.low = bits.Mul64(t.low, u.low); product.flags&infinite != 0 && product.low == 0 {
		product.flags |= notANumber
	}
	return product
}

// Term adds one term to a group, or removes it.
func (s *Sums) Term(sign Sign, group int32, t Term) {
	if t.flags > negative {
		s.oddTerm(sign, group, t)
		return
	}
	a := &s.sums[group]
	if a.state&exponentMask == 0 && t.low|t.high != 0 {
		a.setExponent(t.exponent - slack)
	}
	minus := -uint64(t.flags) ^ uint64(sign>>1)
	term := int192{t.low ^ minus, t.high ^ minus, minus}.plus(int192{low: minus & 1})
	if shift := uint(t.exponent - a.exponent()); shift < 64 && t.high>>(room-128-8) == 0 && a.high+1<<(room-128) < 2<<(room-128) {
		a.int192 = a.plus(int192{term.low << shift, term.middle<<shift | term.low>>1>>(63-shift), term.high<<shift | term.middle>>1>>(63-shift)})
	} else {
		s.add(group, term, t.exponent)
	}
	s.counted(group, sign)
}

func (s *Sums) oddTerm(sign Sign, group int32, t Term) {
	e := s.excessOf(group)
	switch {
	case t.flags&notANumber != 0:
		e.nans += int64(sign)
	case t.flags&negative != 0:
		e.negativeInfinities += int64(sign)
	default:
		e.positiveInfinities += int64(sign)
	}
	s.dropIfEmpty(group, e)
	s.counted(group, sign)
}
