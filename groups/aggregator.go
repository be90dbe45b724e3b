package groups

import (
	"fmt"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// Aggregator computes calls for numbered groups, over rows that only arrive. It evaluates their
// arguments, applies FILTER and DISTINCT, and lets calls share their states.
//
// One goroutine at a time may change it. While none does, several may emit from it or merge it
// into others.
type Aggregator struct {
	results
	accumulators []Accumulator
	spare        []Accumulator
	ids, scratch []int32
}

// results is what [Aggregator] and [Retractor] have in common.
type results struct {
	calls  []Call
	inputs *inputs
	states []State
	groups int
}

// NewAggregator prepares calls for batches that have the given columns. It starts with no groups.
func NewAggregator(calls []Call, columns []*expr.Column) (*Aggregator, error) {
	in, err := newInputs(calls, columns)
	if err != nil {
		return nil, err
	}
	a := &Aggregator{results: results{calls: calls, inputs: in}}
	for _, s := range in.states {
		if s.call.Overload.New == nil {
			return nil, fmt.Errorf("aggregate %q has no accumulator", s.call.Function.Name)
		}
		accumulator := s.newAccumulator()
		a.accumulators, a.states = append(a.accumulators, accumulator), append(a.states, accumulator)
	}
	return a, nil
}

func (s stateOf) newAccumulator() Accumulator {
	if s.call.Distinct && s.call.Overload.Extreme == 0 {
		return newDistinct(s.call.Overload.New(), s.types())
	}
	return s.call.Overload.New()
}

// Len is the number of groups.
func (r *results) Len() int { return r.groups }

// Grow adds empty groups until there are n. It never drops one.
func (r *results) Grow(n int) {
	if n > r.groups {
		r.groups = n
		for _, s := range r.states {
			s.Grow(n)
		}
	}
}

// Reset drops all groups and keeps their memory.
func (r *results) Reset() {
	r.groups = 0
	for _, s := range r.states {
		s.Reset()
	}
}

// Size is about the number of bytes that the groups hold.
func (r *results) Size() (size int) {
	for _, s := range r.states {
		size += s.Size()
	}
	return size
}

// Emit appends the results of the given groups to out, which has a vector for each call. More
// rows may follow.
func (r *results) Emit(out []*column.Vector, groups []int32) (err error) {
	defer column.Recover(&err)
	for i, call := range r.calls {
		want := out[i].Len() + len(groups)
		if err := r.states[r.inputs.stateFor[i]].Emit(out[i], groups, call.Overload.Output); err != nil {
			return fmt.Errorf("%w, in %s", err, call)
		}
		if out[i].Len() != want {
			return fmt.Errorf("%s did not give one result for each group", call)
		}
	}
	return nil
}

// EmitRange is Emit for the groups from to to.
func (r *results) EmitRange(out []*column.Vector, from, to int) error {
	groups := make([]int32, min(to-from, 1024))
	for ; from < to; from += len(groups) {
		groups = groups[:min(to-from, len(groups))]
		for i := range groups {
			groups[i] = int32(from + i)
		}
		if err := r.Emit(out, groups); err != nil {
			return err
		}
	}
	return nil
}

// Add adds row i of the batch to groups[i], which must exist.
func (a *Aggregator) Add(batch *column.Batch, groups []int32) (err error) {
	defer column.Recover(&err)
	if err := a.inputs.load(batch); err != nil {
		return err
	}
	for _, f := range a.inputs.feeds {
		narrowed := f.narrow(groups[:batch.Len], &a.scratch)
		for i, s := range a.inputs.states {
			if s.feed == f && len(narrowed) > 0 {
				a.accumulators[i].Add(narrowed, f.arguments)
			}
		}
	}
	return nil
}

// AddAll adds every row of the batch to one group, which must exist.
func (a *Aggregator) AddAll(batch *column.Batch, group int32) error {
	return a.AddRuns(batch, group, []int32{int32(batch.Len)})
}

// shortRun is the mean length below which runs are faster row by row.
const shortRun = 24

// AddRuns adds the rows before ends[0] to the group first, those from there to ends[1] to the
// next group, and so on. The last end is the batch's length. It adds the groups that are missing.
func (a *Aggregator) AddRuns(batch *column.Batch, first int32, ends []int32) (err error) {
	if a.Grow(int(first) + len(ends)); batch.Len < shortRun*len(ends) {
		a.ids = resized(a.ids, batch.Len)
		var start int32
		for i, end := range ends {
			fill(a.ids[start:end], first+int32(i))
			start = end
		}
		return a.Add(batch, a.ids)
	}
	defer column.Recover(&err)
	if err := a.inputs.load(batch); err != nil {
		return err
	}
	for i, s := range a.inputs.states {
		from := 0
		for run, end := range ends {
			to := int(end)
			if !s.feed.whole {
				to, _ = slices.BinarySearch(s.feed.rows, end)
			}
			if to > from {
				a.accumulators[i].AddRange(first+int32(run), s.feed.arguments, from, to)
			}
			from = to
		}
	}
	return nil
}

// Merge adds the rows of group from[i] of other to the group into[i], which must exist, as if they
// came after its own. Other is another aggregator of the same calls, and is only read.
func (a *Aggregator) Merge(into []int32, other *Aggregator, from []int32) (err error) {
	defer column.Recover(&err)
	for i, accumulator := range a.accumulators {
		accumulator.Merge(into, other.accumulators[i], from)
	}
	return nil
}

// Keep drops all groups but one, which becomes group 0: the open run of a stream.
func (a *Aggregator) Keep(group int32) {
	if a.groups == 1 {
		return
	}
	for _, s := range a.inputs.states[len(a.spare):] {
		a.spare = append(a.spare, s.newAccumulator())
	}
	a.scratch = append(a.scratch[:0], 0, group)
	for i, kept := range a.spare {
		kept.Grow(1)
		kept.Merge(a.scratch[:1], a.accumulators[i], a.scratch[1:])
		a.accumulators[i].Reset()
		a.states[i] = kept
	}
	a.accumulators, a.spare, a.groups = a.spare, a.accumulators, 1
}
