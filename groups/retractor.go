package groups

import (
	"fmt"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
)

// Retractor is [Aggregator] for rows that also leave, as in a live table or a sliding window.
// Rows have identities, as for a [Retractable], and the calls' expressions must give the same
// values each time.
type Retractor struct {
	results
	retractables   []Retractable
	groupsOf, rows []int32
}

// NewRetractor prepares calls for batches that have the given columns. It starts with no groups,
// and refuses a call whose overload has no NewRetractable.
func NewRetractor(calls []Call, columns []*expr.Column) (*Retractor, error) {
	in, err := newInputs(calls, columns)
	if err != nil {
		return nil, err
	}
	r := &Retractor{results: results{calls: calls, inputs: in}}
	for _, s := range in.states {
		if s.call.Overload.NewRetractable == nil {
			return nil, fmt.Errorf("%s cannot be kept current as rows leave", s.call)
		}
		state := s.call.Overload.NewRetractable()
		if s.call.Distinct {
			state = newCounted(state, s.types())
		}
		r.retractables, r.states = append(r.retractables, state), append(r.states, state)
	}
	return r, nil
}

// Insert adds row i of the batch, whose identity is rows[i], to groups[i], which must exist.
// After an error nothing has changed.
func (r *Retractor) Insert(batch *column.Batch, groups, rows []int32) error {
	return r.change(batch, groups, rows, Retractable.Insert)
}

// Remove takes out rows that were inserted with the same values, groups and identities.
func (r *Retractor) Remove(batch *column.Batch, groups, rows []int32) error {
	return r.change(batch, groups, rows, Retractable.Remove)
}

// operation is [Retractable.Insert] or [Retractable.Remove].
type operation func(state Retractable, groups, rows []int32, arguments []*column.Vector)

func (r *Retractor) change(batch *column.Batch, groups, rows []int32, op operation) error {
	if err := r.inputs.load(batch); err != nil {
		return err
	}
	for _, f := range r.inputs.feeds {
		groups, rows := f.narrow(groups[:batch.Len], &r.groupsOf), f.narrow(rows[:batch.Len], &r.rows)
		for i, s := range r.inputs.states {
			if s.feed == f && len(groups) > 0 {
				op(r.retractables[i], groups, rows, f.arguments)
			}
		}
	}
	return nil
}
