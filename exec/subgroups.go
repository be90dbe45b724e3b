package exec

import (
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/hashtable"
)

// rememberedKeys is the most keys that are kept from one batch of groups to the next.
const rememberedKeys = 1 << 14

// subgroups numbers the groups that keys form within runs, in order of appearance. The keys are hashed
// without regard to their run, since runs mostly repeat them.
type subgroups struct {
	evaluator *expr.Evaluator
	table     *hashtable.Table
	// latest is the last group of each key in the table, or -1.
	latest []int32
	// keyOf and runOf describe each group.
	keyOf, runOf []int32
	ids          []int32
}

func newSubgroups(keys []expr.Expr, columns []*expr.Column) (*subgroups, error) {
	evaluator, err := expr.NewEvaluator(keys, columns)
	return &subgroups{evaluator: evaluator, table: hashtable.New(keyTypes(keys)...)}, err
}

// firstOf gives the number that a run's first group has, or will have.
func (s *subgroups) firstOf(run int32) int {
	first, _ := slices.BinarySearch(s.runOf, run)
	return first
}

// number gives the group of each row. The rows before ends[0] are of the given run, and so on.
func (s *subgroups) number(rows *column.Batch, run int32, ends []int32) ([]int32, error) {
	keys, err := s.evaluator.Evaluate(rows)
	if err != nil {
		return nil, err
	}
	s.ids = sized(s.ids, rows.Len)
	for s.table.Insert(keys, s.ids); len(s.latest) < s.table.Len(); {
		s.latest = append(s.latest, -1)
	}
	first, next, most := int32(s.firstOf(run)), int32(len(s.keyOf)), len(s.keyOf)+rows.Len
	keyOf, runOf := slices.Grow(s.keyOf, rows.Len)[:most], slices.Grow(s.runOf, rows.Len)[:most]
	ids, latest, row := s.ids, s.latest, int32(0)
	for _, end := range ends {
		for ; row < end; row++ {
			key := ids[row]
			group := latest[key]
			// All ones if the key is new to the run; a branch on that would often be mispredicted.
			fresh := (group - first) >> 31
			group += (next - group) & fresh
			ids[row], latest[key], keyOf[next], runOf[next] = group, group, key, run
			next -= fresh
		}
		first, run = next, run+1
	}
	s.keyOf, s.runOf = keyOf[:next], runOf[:next]
	return ids, nil
}

// truncate forgets all but the first n groups.
func (s *subgroups) truncate(n int) {
	for _, key := range s.keyOf[n:] {
		s.latest[key] = -1
	}
	s.keyOf, s.runOf = s.keyOf[:n], s.runOf[:n]
	for group, key := range s.keyOf {
		s.latest[key] = int32(group)
	}
}

func (s *subgroups) reset() {
	if s.truncate(0); s.table.Len() > rememberedKeys || s.table.Size() > heldGroupBytes/2 {
		s.table.Reset()
		s.latest = s.latest[:0]
	}
}

func (s *subgroups) size() int { return s.table.Size() + 4*(cap(s.latest)+cap(s.keyOf)+cap(s.runOf)) }
