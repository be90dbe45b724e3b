package proptest

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// choices is the source of every random decision. It records them, so that a case can be replayed
// from an edited record. Generators give their simplest case when every choice is zero.
type choices struct {
	// next gives a fresh choice from 0 to most. When it is nil, the choices come from replay.
	next   func(most uint64) uint64
	replay []uint64
	made   []uint64
	parts  []part
}

// part is the run of choices that made one row, operator or expression.
type part struct{ from, to int }

func seeded(seed, stream uint64) *choices {
	random := rand.New(rand.NewPCG(seed*0x9e3779b97f4a7c15+1, stream*0xd6e8feb86659fd93+1))
	return &choices{next: func(most uint64) uint64 {
		if most+1 == 0 {
			return random.Uint64()
		}
		return random.Uint64N(most + 1)
	}}
}

func (c *choices) upTo(most uint64) (choice uint64) {
	if c.next != nil {
		choice = c.next(most)
	} else if len(c.made) < len(c.replay) {
		choice = min(c.replay[len(c.made)], most)
	}
	c.made = append(c.made, choice)
	return choice
}

func (c *choices) below(n int) int           { return int(c.upTo(uint64(n - 1))) }
func (c *choices) between(low, high int) int { return low + c.below(high-low+1) }
func (c *choices) percent(p int) bool        { return c.below(100) >= 100-p }
func (c *choices) bits() uint64              { return c.upTo(1<<64 - 1) }

// signed gives a number from -most to most.
func (c *choices) signed(most int64) int64 {
	u := c.upTo(2 * uint64(most))
	if u%2 == 1 {
		return int64(u/2 + 1)
	}
	return -int64(u / 2)
}

// begin starts a part, which the function that it returns ends.
func (c *choices) begin() func() {
	from := len(c.made)
	return func() { c.parts = append(c.parts, part{from, len(c.made)}) }
}

// repeat calls f up to most times, going on each time with the given chance.
func (c *choices) repeat(percent, most int, f func()) {
	for range most {
		end := c.begin()
		if !c.percent(percent) {
			return
		}
		f()
		end()
	}
	c.upTo(0) // stands for the choice to stop, so that a part can be cut from the record
}

func pick[T any](c *choices, items ...T) T { return items[c.below(len(items))] }

// shuffled gives a copy of items in a random sequence.
func shuffled[T any](c *choices, items []T) []T {
	items = slices.Clone(items)
	for i := range len(items) - 1 {
		j := c.between(i, len(items)-1)
		items[i], items[j] = items[j], items[i]
	}
	return items
}

// sameStage reports whether err starts with the same word as failure, so that shrinking does not
// wander off to another fault.
func sameStage(err, failure error) bool {
	if err == nil {
		return false
	}
	stage, _, _ := strings.Cut(failure.Error(), " ")
	return strings.HasPrefix(err.Error(), stage)
}

// shrink edits the choices of a failing case for as long as it gets simpler and still fails.
func shrink(best *choices, tries int, failure error, check func(*choices) error) error {
	try := func(record []uint64) bool {
		if tries--; tries < 0 {
			return false
		}
		c := &choices{replay: record}
		err := check(c)
		simpler := sameStage(err, failure) && (len(c.made) < len(best.made) ||
			len(c.made) == len(best.made) && slices.Compare(c.made, best.made) < 0)
		if simpler {
			best, failure = c, err
		}
		return simpler
	}
	for before := (*choices)(nil); before != best && tries > 0; {
		before = best
		for i := len(best.parts) - 1; i >= 0; i = min(i, len(best.parts)) - 1 {
			p := best.parts[i]
			_ = try(slices.Concat(best.made[:p.from], best.made[p.to:])) ||
				try(slices.Concat(best.made[:p.from], make([]uint64, p.to-p.from), best.made[p.to:]))
		}
		for i := 0; i < len(best.made); i++ {
			for _, smaller := range []uint64{0, best.made[i] / 2} {
				if record := slices.Clone(best.made); smaller < record[i] {
					if record[i] = smaller; try(record) {
						break
					}
				}
			}
		}
	}
	return failure
}
