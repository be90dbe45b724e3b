package sortkey

import (
	"math/bits"
	"slices"
)

const (
	// fewWords is the most words that are sorted by comparing each with all the others.
	fewWords = 20
	// maxDigit is the width of the widest radix digit, whose counters still fit the first cache.
	maxDigit = 11
	// spareBits is how many more bits than it takes to number the words are sorted by radix. The
	// few words that tie on all of them are put right afterwards.
	spareBits = 7
)

type counters [1 << maxDigit]uint32

// radix sorts distinct words. Words that agree from bit low upward already stand in order.
type radix struct {
	counts [3]counters
	low    int
}

// sort sorts words, with spare, which is as long, as scratch.
func (r *radix) sort(words, spare []uint64) {
	n := len(words)
	if slices.IsSorted(words) {
		return
	}
	if n <= fewWords {
		sortFew(words, spare)
		return
	}
	high, size := varyingBits(words), bits.Len(uint(n))
	digit := min(size, maxDigit)
	passes := min((min(high-r.low, size+spareBits)+digit-1)/digit, len(r.counts))
	digit = min(digit, (high-r.low+passes-1)/passes, (size+2*spareBits)/passes)
	shift := max(high-passes*digit, r.low)
	r.count(words, shift, digit, passes)
	from, to := words, spare[:n]
	for pass := range passes {
		scatter(to, from, &r.counts[pass], shift+pass*digit, digit)
		from, to = to, from
	}
	if passes%2 == 1 {
		copy(words, from)
	}
	if shift > r.low {
		r.finish(words, spare, shift)
	}
}

// finish sorts each group of words that agree from bit shift upward.
func (r *radix) finish(words, spare []uint64, shift int) {
	limit := uint64(1) << shift
	for i := 1; i < len(words); i++ {
		word := words[i]
		if word >= words[i-1] {
			continue
		}
		from, to := i-1, i+1
		for from > 0 && words[from-1]^word < limit {
			from--
		}
		for to < len(words) && words[to]^word < limit {
			to++
		}
		if to-from == 2 {
			words[from], words[i] = word, words[from]
		} else {
			r.sort(words[from:to], spare)
		}
		i = to
	}
}

// varyingBits is the number of low bits outside which all words agree.
func varyingBits(words []uint64) int {
	var varying uint64
	first := words[0]
	for _, word := range words {
		varying |= word ^ first
	}
	return bits.Len64(varying)
}

// count fills the counters of each pass in one reading.
func (r *radix) count(words []uint64, shift, digit, passes int) {
	for pass := range passes {
		clear(r.counts[pass][:1<<digit])
	}
	mask := uint64(1<<digit-1) & (1<<maxDigit - 1)
	a, b, c := &r.counts[0], &r.counts[1], &r.counts[2]
	switch passes {
	case 1:
		for _, word := range words {
			a[word>>(shift&63)&mask]++
		}
	case 2:
		for _, word := range words {
			word >>= shift & 63
			a[word&mask]++
			b[word>>(digit&63)&mask]++
		}
	default:
		for _, word := range words {
			word >>= shift & 63
			a[word&mask]++
			word >>= digit & 63
			b[word&mask]++
			c[word>>(digit&63)&mask]++
		}
	}
}

func scatter(to, from []uint64, counts *counters, shift, digit int) {
	var start uint32
	for i, count := range counts[:1<<digit] {
		counts[i], start = start, start+count
	}
	mask := uint64(1<<digit-1) & (1<<maxDigit - 1)
	// Four places are claimed before any is written, so that no load waits for a store's address.
	for ; len(from) >= 4; from = from[4:] {
		w0, w1, w2, w3 := from[0], from[1], from[2], from[3]
		a := claim(&counts[w0>>(shift&63)&mask])
		b := claim(&counts[w1>>(shift&63)&mask])
		c := claim(&counts[w2>>(shift&63)&mask])
		d := claim(&counts[w3>>(shift&63)&mask])
		to[a], to[b], to[c], to[d] = w0, w1, w2, w3
	}
	for _, word := range from {
		to[claim(&counts[word>>(shift&63)&mask])] = word
	}
}

func claim(next *uint32) uint32 {
	at := *next
	*next = at + 1
	return at
}

// sortFew places each word by counting the smaller ones, which has no branch to mispredict.
func sortFew(words, spare []uint64) {
	spare = spare[:len(words)]
	copy(spare, words)
	for i := 0; i < len(spare); i += 2 {
		a, b := spare[i], spare[min(i+1, len(spare)-1)]
		var belowA, belowB uint64
		for _, other := range spare {
			_, borrow := bits.Sub64(other, a, 0)
			belowA, _ = bits.Add64(belowA, 0, borrow)
			_, borrow = bits.Sub64(other, b, 0)
			belowB, _ = bits.Add64(belowB, 0, borrow)
		}
		words[belowA], words[belowB] = a, b
	}
}

// smallest moves at least n of the smallest words to the front, keeping their sequence, and returns
// them. It never parts words that agree from bit low upward. The other words are lost.
func (r *radix) smallest(words []uint64, n int) []uint64 {
	shift := max(varyingBits(words)-maxDigit, r.low)
	r.count(words, shift, maxDigit, 1)
	last := uint64(0)
	for seen := int(r.counts[0][0]); seen < n; seen += int(r.counts[0][last]) {
		last++
	}
	kept := words[:0]
	for _, word := range words {
		if word>>(shift&63)&(1<<maxDigit-1) <= last {
			kept = append(kept, word)
		}
	}
	return kept
}
