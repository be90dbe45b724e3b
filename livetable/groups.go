package livetable

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/groups"
)

// Groups is a handle on groups that a table keeps current. Any number of goroutines may use it,
// or copies of it, while the table changes.
type Groups struct {
	table  *Table
	spec   groups.Spec
	schema *arrow.Schema
	state  *groupsState
}

// groupsState is guarded by the table's lock.
type groupsState struct {
	handle     *Groups
	maintained *groups.Maintained // nil once err is set
	err        error
	revision   uint64 // the last, once err is set
}

// AddGroups starts to keep the groups of a spec, filled from the present rows. A spec that does not
// fit the table is a [*groups.SpecError], and one that fails on a present row an [*Error].
func (t *Table) AddGroups(spec groups.Spec) (*Groups, error) {
	definition, err := spec.Bind(t.binder, t.columns, pick(t.columns, t.key))
	if err != nil {
		return nil, err
	}
	maintained, err := groups.NewMaintained(definition, t.columns)
	if err != nil {
		return nil, err
	}
	g := &Groups{table: t, spec: spec, schema: definition.Schema, state: &groupsState{maintained: maintained}}
	g.state.handle = g
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tick()
	if err := cmp.Or(t.fill(g.state), g.state.err); err != nil {
		return nil, err
	}
	t.setFollowers(append(t.followers, g.state))
	return g, nil
}

// RemoveGroups stops keeping groups and frees their memory. Reading them is then [ErrRemoved].
func (t *Table) RemoveGroups(g *Groups) error {
	if g == nil || g.table != t {
		return errors.New("the groups are not of this table")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.Index(t.followers, follower(g.state))
	if at < 0 {
		return ErrRemoved
	}
	g.state.stop(ErrRemoved)
	t.setFollowers(slices.Delete(t.followers, at, at+1))
	return nil
}

// Groups lists the groups that the table keeps, in the order in which they were added.
func (t *Table) Groups() (all []*Groups) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, f := range t.followers {
		if s, ok := f.(*groupsState); ok {
			all = append(all, s.handle)
		}
	}
	return all
}

func (s *groupsState) stop(err error) {
	if s.err == nil {
		s.revision = s.maintained.Revision() + 1
	}
	s.maintained, s.err = nil, err
}

func (s *groupsState) reads() []int {
	if s.err != nil {
		return nil
	}
	return s.maintained.Reads()
}

func (s *groupsState) check(rows *column.Batch) error {
	if s.err != nil || !s.maintained.CanFail() {
		return nil
	}
	return s.maintained.Check(rows)
}

// follow confines to these groups the damage of a user's function that panics, or that fails after
// it passed the check.
func (s *groupsState) follow(d groups.Delta) {
	if s.err != nil {
		return
	}
	defer func() {
		if r := recover(); r != nil {
			s.stop(fmt.Errorf("the groups are no longer kept, after a panic: %v", r))
		}
	}()
	if err := s.maintained.Apply(d); err != nil {
		s.stop(fmt.Errorf("the groups are no longer kept: %w", err))
	}
}

// Schema is that of [Groups.ToBatch].
func (g Groups) Schema() *arrow.Schema { return g.schema }

// ToBatch gives a row for each group, in the order of their keys, ascending with nulls last: the
// keys, then the aggregates. Later changes leave it alone. The caller releases it.
func (g Groups) ToBatch() (arrow.RecordBatch, error) {
	batch, _, err := g.Read()
	return batch, err
}

// Read is [Groups.ToBatch] and [Groups.Revision] of one state.
func (g Groups) Read() (batch arrow.RecordBatch, revision uint64, err error) {
	g.table.lockForReading()
	defer g.table.mu.RUnlock()
	if g.state.err != nil {
		return nil, g.state.revision, g.state.err
	}
	batch, err = g.state.maintained.ToBatch(g.table.allocator)
	return batch, g.state.maintained.Revision(), err
}

func (g Groups) status() (length int, revision uint64, err error) {
	g.table.lockForReading()
	defer g.table.mu.RUnlock()
	if g.state.err != nil {
		return 0, g.state.revision, g.state.err
	}
	return g.state.maintained.Len(), g.state.maintained.Revision(), nil
}

// Len is the number of rows of [Groups.ToBatch]: always one without keys, and none once removed.
func (g Groups) Len() int {
	length, _, _ := g.status()
	return length
}

// IsEmpty reports whether there is no group: there are keys, and no row counts.
func (g Groups) IsEmpty() bool { return g.Len() == 0 }

// Revision rises whenever the result changes, and once when the groups are removed. After a change
// of more than 128 rows it may rise though the result is the same.
func (g Groups) Revision() uint64 {
	_, revision, _ := g.status()
	return revision
}

// Err is nil while the groups are kept, and then says why they are not.
func (g Groups) Err() error {
	_, _, err := g.status()
	return err
}

func (g Groups) String() string {
	length, revision, err := g.status()
	if err != nil {
		return fmt.Sprintf("%s (%v)", g.spec, err)
	}
	return fmt.Sprintf("%s (groups: %d, revision: %d)", g.spec, length, revision)
}
