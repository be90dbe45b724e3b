package proptest_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/proptest"
	"github.com/sortless/sortless/rules"
	"github.com/sortless/sortless/sortprops"
)

// caught demands that the default budget finds a fault, and reports it in words that match.
func caught(t *testing.T, name, words string, options proptest.PlanOptions) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		options.Seed = *seed
		_, err := proptest.CheckPlans(t.Context(), options)
		failure, ok := errors.AsType[*proptest.CaseError](err)
		if !ok || !regexp.MustCompile(words).MatchString(failure.Error()) || strings.Contains(failure.Error(), "panic") {
			t.Fatalf("got %v, want a failure with %q", err, words)
		}
		t.Log(failure)
	})
}

// rewrite makes a rule of a function that gives nil where it does not apply.
func rewrite[N plan.Node](f func(*rules.Context, N) plan.Node) proptest.PlanOptions {
	return proptest.PlanOptions{Rules: []rules.Rule{{Name: "planted", Visit: func(c *rules.Context, n plan.Node) plan.Node {
		if typed, ok := n.(N); ok {
			if changed := f(c, typed); changed != nil {
				return changed
			}
		}
		return n
	}}}}
}

// believing makes a rule that removes or shortens sorts, with false facts for one kind of node.
func believing[N plan.Node](falsely func(*rules.Context, N) *sortprops.Facts) proptest.PlanOptions {
	var derive func(*rules.Context, plan.Node) *sortprops.Facts
	derive = func(c *rules.Context, n plan.Node) *sortprops.Facts {
		if typed, ok := n.(N); ok {
			return falsely(c, typed)
		}
		var inputs []*sortprops.Facts
		for _, input := range n.Inputs() {
			inputs = append(inputs, derive(c, input))
		}
		return n.(plan.Deriver).Derive(inputs).WithSemantics(c.Facts(n).Semantics())
	}
	return rewrite(func(c *rules.Context, s *plan.Sort) plan.Node {
		if s.Enforcer {
			return nil
		}
		facts := derive(c, s.Input)
		if facts.Prove(s.Keys).Holds() {
			return s.Input
		}
		return &plan.Sort{Input: s.Input, Keys: facts.Reduce(nil, s.Keys)}
	})
}

func TestPlantedRuleFaults(t *testing.T) {
	for name, options := range map[string]proptest.PlanOptions{
		"a removed sort loses its limit": rewrite(func(c *rules.Context, l *plan.Limit) plan.Node {
			if s, ok := l.Input.(*plan.Sort); ok && c.Facts(s.Input).Prove(s.Keys).Holds() {
				return s.Input
			}
			return nil
		}),
		"a top-k forgets the offset": rewrite(func(_ *rules.Context, l *plan.Limit) plan.Node {
			if s, ok := l.Input.(*plan.Sort); ok && l.Count > 0 {
				return &plan.Limit{Input: &plan.TopK{Input: s.Input, Keys: s.Keys, Count: l.Count}, Offset: l.Offset, Count: l.Count}
			}
			return nil
		}),
		"a sort under an inner offset is unobserved": rewrite(func(_ *rules.Context, l *plan.Limit) plan.Node {
			if s, ok := l.Input.(*plan.Sort); ok && l.Count == plan.NoLimit {
				return l.WithInputs(s.Inputs())
			}
			return nil
		}),
		"a sort under array_agg is unobserved": rewrite(func(_ *rules.Context, a *plan.Aggregate) plan.Node {
			if s, ok := a.Input.(*plan.Sort); ok && !s.Enforcer {
				return a.WithInputs(s.Inputs())
			}
			return nil
		}),
		"a limit stops inside a tied run": rewrite(func(c *rules.Context, l *plan.Limit) plan.Node {
			if s, ok := l.Input.(*plan.Sort); ok && l.Offset == 0 && c.Facts(s.Input).Prove(s.Keys).Satisfied > 0 {
				return s.WithInputs([]plan.Node{l.WithInputs(s.Inputs())})
			}
			return nil
		}),
		"a sort is stable": rewrite(func(c *rules.Context, s *plan.Sort) plan.Node {
			if !s.Enforcer && len(s.Keys) > 1 && c.Facts(s.Input).Prove(s.Keys[1:]).Holds() {
				return &plan.Sort{Input: s.Input, Keys: s.Keys[:1]}
			}
			return nil
		}),
		"nulls may be at either end": rewrite(func(c *rules.Context, s *plan.Sort) plan.Node {
			keys := slices.Clone(s.Keys)
			if keys[0].NullsFirst = !keys[0].NullsFirst; c.Facts(s.Input).Prove(keys).Holds() {
				return s.Input
			}
			return nil
		}),
		"a later condition runs before its guard": rewrite(func(_ *rules.Context, f *plan.Filter) plan.Node {
			conditions := slices.Clone(f.Conditions)
			slices.Reverse(conditions)
			return &plan.Filter{Input: f.Input, Conditions: conditions}
		}),
		"a filter moves below a limit": rewrite(func(_ *rules.Context, f *plan.Filter) plan.Node {
			if l, ok := f.Input.(*plan.Limit); ok {
				return l.WithInputs([]plan.Node{f.WithInputs(l.Inputs())})
			}
			return nil
		}),
		"a filter on any function makes a constant": believing(func(c *rules.Context, f *plan.Filter) *sortprops.Facts {
			facts := c.Facts(f)
			for _, condition := range f.Conditions {
				if expr.CallWithRole(condition, expr.RoleEqual) != nil {
					expr.EachColumn(condition, func(c *expr.Column) { facts = facts.WithConstant(c) })
				}
			}
			return facts
		}),
		"a literal in each branch is a constant": believing(func(c *rules.Context, u *plan.Union) *sortprops.Facts {
			facts := c.Facts(u)
			for i, output := range u.Outputs {
				constant := true
				for b, branch := range u.Branches {
					constant = constant && c.Facts(branch).Determines(nil, u.Sources[b][i])
				}
				if constant {
					facts = facts.WithConstant(output)
				}
			}
			return facts
		}),
		"the padded side keeps its order and constants": believing(func(c *rules.Context, j *plan.Join) *sortprops.Facts {
			padded := map[*expr.Column]expr.Expr{}
			for input, output := range j.Padded {
				padded[output] = input
			}
			if !j.Kind.PadsRight() {
				return c.Facts(j)
			}
			return c.Facts(j.Right).WithDefinitions(padded).And(c.Facts(j.Left))
		}),
		"the build side's order follows the probe side's": believing(func(c *rules.Context, j *plan.Join) *sortprops.Facts {
			facts := c.Facts(j)
			for _, left := range c.Facts(j.Left).Orderings() {
				for _, right := range c.Facts(j.Right).Orderings() {
					facts = facts.WithOrdering(slices.Concat(left, right))
				}
			}
			return facts
		}),
		"a key survives a join": believing(func(c *rules.Context, j *plan.Join) *sortprops.Facts {
			return c.Facts(j).And(c.Facts(j.Left).Unordered())
		}),
		"a reversed window keeps its frame": rewrite(func(_ *rules.Context, w *plan.Window) plan.Node {
			if slices.ContainsFunc(w.Calls, func(call plan.WindowCall) bool { return call.Function != plan.WindowAggregate }) {
				return nil
			}
			return plan.NewWindow(w.Input, w.Partition, w.Order.Reverse(), w.Calls, w.Outputs)
		}),
		"an aggregate streams on any input": rewrite(func(_ *rules.Context, a *plan.Aggregate) plan.Node {
			if len(a.Keys) == 0 {
				return nil
			}
			return &plan.Aggregate{Input: a.Input, Keys: a.Keys, Calls: a.Calls, Outputs: a.Outputs, Within: a.Within, Runs: []int{0}}
		}),
	} {
		caught(t, name, "the rewritten plan|after the rule planted", options)
	}
}

// flawed is a table that misstates its facts or shape, or misreads a request.
type flawed struct {
	*proptest.Data
	facts   func(*sortprops.Facts, []*expr.Column) *sortprops.Facts
	request func(*plan.ScanRequest)
	whole   bool
}

func (f flawed) Snapshot(context.Context) (plan.Snapshot, error) { return f, nil }

func (f flawed) Shape() plan.Shape {
	shape := f.Data.Shape()
	if f.whole {
		shape.Partitions = 1
	}
	return shape
}

func (f flawed) Facts(columns []*expr.Column) *sortprops.Facts {
	if f.facts == nil {
		return f.Data.Facts(columns)
	}
	return f.facts(f.Data.Facts(columns), columns)
}

func (f flawed) Scan(ctx context.Context, request plan.ScanRequest) ([]plan.Split, error) {
	if f.request != nil {
		request.Ranges = slices.Clone(request.Ranges)
		f.request(&request)
	}
	return f.Data.Scan(ctx, request)
}

func TestPlantedTableFaults(t *testing.T) {
	for _, fault := range []struct {
		name, words string
		table       flawed
	}{
		{"the order of each partition is global", "said to be", flawed{whole: true, request: func(r *plan.ScanRequest) { r.Partitions = nil }}},
		{"statistics rule out NaN", "not NaN", flawed{facts: func(f *sortprops.Facts, c []*expr.Column) *sortprops.Facts {
			return f.WithDomain(c[0], expr.Domain{NotNaN: true})
		}}},
		{"the first column of a key is a key", "said to be", flawed{facts: func(f *sortprops.Facts, _ []*expr.Column) *sortprops.Facts {
			for _, key := range f.Keys() {
				f = f.WithKey(key[0])
			}
			return f
		}}},
		{"backwards is ignored", "backwards", flawed{request: func(r *plan.ScanRequest) { r.Backwards = false }}},
		{"a range drops NaN", "is missing", flawed{request: func(r *plan.ScanRequest) {
			for i := range r.Ranges {
				r.Ranges[i].Domain.NotNaN = true
			}
		}}},
		{"a limit stops a row early", "is missing", flawed{request: func(r *plan.ScanRequest) { r.Limit = max(0, r.Limit-1) }}},
		{"a scan leaks", "not released", flawed{request: func(r *plan.ScanRequest) {
			if r.Allocator != nil && r.Backwards {
				r.Allocator.Allocate(64)
			}
		}}},
	} {
		caught(t, fault.name, fault.words, proptest.PlanOptions{Table: func(data *proptest.Data) (plan.Table, error) {
			table := fault.table
			table.Data = data
			return table, nil
		}})
	}
}

func TestPlantedNullableKey(t *testing.T) {
	caught(t, "a nullable unique column is a key", "said to be", proptest.PlanOptions{Table: func(data *proptest.Data) (plan.Table, error) {
		rows, err := proptest.Interpret(t.Context(), plan.NewScan("t", data))
		for i, row := range rows {
			if !row[0].IsNull() && slices.ContainsFunc(rows[:i], func(other proptest.Row) bool { return column.Compare(row[0], other[0]) == 0 }) {
				return data, err
			}
		}
		return flawed{Data: data, facts: func(f *sortprops.Facts, c []*expr.Column) *sortprops.Facts { return f.WithKey(c[0]) }}, err
	}})
}

// running makes an executor that runs another node in place of each of one kind.
func running[N plan.Node](f func(N, exec.Options) plan.Node) proptest.PlanOptions {
	return proptest.PlanOptions{Run: func(ctx context.Context, root plan.Node, options exec.Options) (array.RecordReader, error) {
		var replace func(int, plan.Node) plan.Node
		replace = func(_ int, n plan.Node) plan.Node {
			n = plan.MapInputs(n, replace)
			if typed, ok := n.(N); ok {
				return f(typed, options)
			}
			return n
		}
		return exec.Run(ctx, replace(0, root), options)
	}}
}

// roundingSums adds floats one at a time.
type roundingSums struct{ sums []column.Value }

func (s *roundingSums) Grow(n int) {
	s.sums = append(s.sums, make([]column.Value, max(0, n-len(s.sums)))...)
}
func (s *roundingSums) Reset()    { s.sums = nil }
func (s *roundingSums) Size() int { return 0 }

func (s *roundingSums) add(group int32, v column.Value) {
	if !v.IsNull() {
		s.sums[group] = column.FloatValue(s.sums[group].Float() + v.Float())
	}
}

func (s *roundingSums) Add(groups []int32, arguments []*column.Vector) {
	for row, group := range groups {
		s.add(group, arguments[0].Value(row))
	}
}

func (s *roundingSums) AddRange(group int32, arguments []*column.Vector, from, to int) {
	for row := from; row < to; row++ {
		s.add(group, arguments[0].Value(row))
	}
}

func (s *roundingSums) Merge(into []int32, other groups.Accumulator, from []int32) {
	for i, group := range into {
		s.add(group, other.(*roundingSums).sums[from[i]])
	}
}

func (s *roundingSums) Emit(out *column.Vector, groups []int32, _ int) error {
	for _, group := range groups {
		out.AppendValue(s.sums[group])
	}
	return nil
}

func TestPlantedExecutorFaults(t *testing.T) {
	for name, options := range map[string]proptest.PlanOptions{
		"a null never beats the top-k threshold": running(func(k *plan.TopK, _ exec.Options) plan.Node {
			keys := slices.Clone(k.Keys)
			keys[0].NullsFirst = false
			return &plan.TopK{Input: k.Input, Keys: keys, Count: k.Count}
		}),
		"a run ends at a batch edge": running(func(p *plan.PartialSort, options exec.Options) plan.Node {
			if options.BatchSize == 1 {
				return p.Input
			}
			return p
		}),
		"workers do not deliver in sequence": running(func(u *plan.Union, options exec.Options) plan.Node {
			if options.Threads > 1 {
				return &plan.Union{Branches: u.Branches, Outputs: u.Outputs, Sources: u.Sources}
			}
			return u
		}),
		"a float sum rounds at each step": running(func(a *plan.Aggregate, _ exec.Options) plan.Node {
			rounding := *a
			rounding.Calls = slices.Clone(a.Calls)
			for i, call := range a.Calls {
				if call.Overload.Sums && call.Type().ID() == arrow.FLOAT64 {
					rounding.Calls[i].Overload = &groups.Overload{Result: call.Type(), New: func() groups.Accumulator { return &roundingSums{} }}
				}
			}
			return &rounding
		}),
	} {
		caught(t, name, "run with BatchSize", options)
	}
}
