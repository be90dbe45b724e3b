package proptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
)

// planCase is a plan whose scans read [Data].
type planCase struct {
	root      plan.Node
	semantics expr.Semantics
	// seed makes the choices that are no part of the plan, so that they stay as the plan shrinks.
	seed uint64
}

// trial is the check of one case.
type trial struct {
	planCase
	interpreter *interpreter
	options     *PlanOptions
	chance      *choices
	knowledge   *plan.Knowledge
	original    plan.Node
	want        *relation
	audited     map[plan.Node]bool
	lacks       rules.Feature
	// thorough audits every node, and not only some.
	thorough bool
	releases []func()
}

// check gives nil or a [*planFailure]. Without a report, it is thorough.
func (c planCase) check(in *interpreter, options *PlanOptions, report *PlanReport) error {
	t := &trial{
		planCase: c, interpreter: in, options: options, chance: seeded(c.seed, 0), thorough: report == nil,
		knowledge: &plan.Knowledge{Semantics: c.semantics}, audited: map[plan.Node]bool{},
	}
	err := t.run(report)
	for _, release := range slices.Backward(t.releases) {
		release()
	}
	if err != nil {
		return &planFailure{c, err}
	}
	return nil
}

func (t *trial) run(report *PlanReport) (err error) {
	defer recovered(&err)
	all := t.options.Rules
	plainRuns, optimizedRuns := t.sometimes(25, t.chance.percent(20)), append(t.sometimes(100, false), t.sometimes(15, true)...)
	partRuns, part, alone := t.sometimes(15, false), t.chance.below(100), t.chance.below(1<<20)
	lacks := rules.Feature(t.chance.below(int(pick(t.chance, rules.InputOrder, rules.InputOrder, 2*rules.InputOrder))))
	list := slices.DeleteFunc(slices.Clone(all), func(rules.Rule) bool { return t.chance.percent(35) })
	if t.original, err = t.stored(t.root); err != nil {
		return err
	}
	t.want = t.interpreter.run(t.original)
	if err := cmp.Or(t.interpreter.fault, t.checked(t.original, plainRuns)); err != nil {
		return err
	}
	optimized, fired, err := t.rewritten(all, optimizedRuns)
	if err != nil {
		return t.blame(all, err)
	}
	if report != nil {
		report.count(t.want, optimized, fired)
	}
	switch {
	case len(fired) == 0 || part < 20:
		return nil
	case part < 30 || len(all) == 1:
		list, t.lacks = all, lacks
	case part < 55:
		list = []rules.Rule{fired[alone%len(fired)]}
	case part < 70:
		list = []rules.Rule{all[alone%len(all)]}
	}
	if _, _, err := t.rewritten(list, partRuns); err != nil {
		return t.blame(list, err)
	}
	return nil
}

// stored gives the plan on tables of the caller's kind.
func (t *trial) stored(n plan.Node) (_ plan.Node, err error) {
	if scan, ok := n.(*plan.Scan); ok && t.options.Table != nil {
		moved := *scan
		moved.Snapshot, err = t.store(scan.Snapshot.(*Data))
		return &moved, err
	}
	n = plan.MapInputs(n, func(_ int, input plan.Node) plan.Node {
		moved, problem := t.stored(input)
		err = cmp.Or(err, problem)
		return moved
	})
	return n, err
}

func (t *trial) store(data *Data) (plan.Snapshot, error) {
	ctx := t.interpreter.ctx
	table, err := t.options.Table(data)
	if err != nil {
		return nil, err
	}
	if table, ok := table.(interface{ Release() }); ok {
		t.releases = append(t.releases, table.Release)
	}
	snapshot, err := table.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	t.releases = append(t.releases, snapshot.Release)
	scan := plan.NewScan("table", snapshot)
	if !slices.EqualFunc(scan.All, data.columns, func(a, b *expr.Column) bool { return column.SameType(a.Type(), b.Type()) }) {
		return nil, fmt.Errorf("the table as stored has other types: %s", snapshot.Schema())
	}
	rows, err := readScan(ctx, snapshot, scan.Request)
	want := &relation{columns: data.columns, rows: slices.Concat(data.partitions...)}
	want.ties = make([]int, len(want.rows))
	if err = cmp.Or(err, want.accepts(rows)); err != nil {
		return nil, fmt.Errorf("the table as stored: %w", err)
	}
	return snapshot, checkSnapshot(ctx, snapshot, seeded(t.seed, 1), 4)
}

// rewritten checks what rules make of the plan, and lists those that changed it.
func (t *trial) rewritten(list []rules.Rule, runs []run) (_ plan.Node, fired []rules.Rule, _ error) {
	type rewrite = func(*rules.Context, plan.Node) plan.Node
	watched := mapped(list, func(rule rules.Rule) rules.Rule {
		watch := func(f rewrite) rewrite {
			if f == nil {
				return nil
			}
			return func(c *rules.Context, n plan.Node) plan.Node {
				changed := f(c, n)
				if changed != n && !slices.ContainsFunc(fired, func(r rules.Rule) bool { return r.Name == rule.Name }) {
					fired = append(fired, rule)
				}
				return changed
			}
		}
		watched := rule
		watched.Plan, watched.Visit = watch(rule.Plan), watch(rule.Visit)
		return watched
	})
	result, err := rules.Optimize(t.original, rules.Options{Rules: watched, Semantics: t.semantics, Lacks: t.lacks, Validate: true})
	if err != nil {
		return nil, nil, err
	}
	if err = cmp.Or(t.checked(result.Plan, runs), usesNone(result.Plan, t.lacks)); err != nil || t.chance.percent(15) {
		// Writing the explanation is part of the check: it must not panic.
		if text := (plan.Explanation{Plan: result.Plan, Decisions: result.Decisions}).String(); err != nil {
			return nil, nil, fmt.Errorf("%w\nthe rewritten plan:\n%s", err, text)
		}
	}
	return result.Plan, fired, nil
}

// usesNone checks that a rewritten plan has none of the features that the engine lacks.
func usesNone(root plan.Node, lacks rules.Feature) error {
	var used rules.Feature
	plan.Walk(root, func(n plan.Node) {
		used |= operatorFeatures[n.Op()]
		if a, ok := n.(*plan.Aggregate); ok && len(a.Runs) > 0 && len(a.Within) == 0 {
			used |= rules.StreamAggregate
		}
		if scan, ok := n.(*plan.Scan); ok && scan.Request.Backwards {
			used |= rules.BackwardScan
		}
		if scan, ok := n.(*plan.Scan); ok && (scan.Request.Limit > 0 || len(scan.Request.Ranges) > 0) {
			used |= rules.ScanHints
		}
	})
	if used&lacks != 0 {
		return fmt.Errorf("the plan uses what the engine lacks: %s", used&lacks)
	}
	return nil
}

var operatorFeatures = map[string]rules.Feature{
	"PartialSort": rules.PartialSort, "TopK": rules.TopK, "Merge": rules.Merge, "MergeJoin": rules.MergeJoin,
}

// blame names the first rule of a list after which the plan is wrong, if the interpreter can tell.
func (t *trial) blame(list []rules.Rule, failure error) error {
	for i, rule := range list {
		t.audited, t.thorough = map[plan.Node]bool{}, true
		if _, _, err := t.rewritten(list[:i+1], nil); err != nil {
			return fmt.Errorf("after the rule %s: %w", rule.Name, err)
		}
	}
	return failure
}

func (t *trial) checked(root plan.Node, runs []run) error {
	err := t.interpreted(root)
	for i := 0; err == nil && i < len(runs); i++ {
		err = t.executed(root, runs[i])
	}
	return err
}

// interpreted checks a plan without the executor.
func (t *trial) interpreted(root plan.Node) error {
	if err := t.knowledge.Validate(root); err != nil {
		return err
	}
	same := func(a, b *expr.Column) bool { return a.Name() == b.Name() && column.SameType(a.Layout(), b.Layout()) }
	if !slices.EqualFunc(root.Columns(), t.original.Columns(), same) {
		return fmt.Errorf("the columns have become %s", expr.Join(root.Columns()))
	}
	t.interpreter.fault = nil
	got := t.interpreter.run(root)
	return cmp.Or(t.auditNodes(root, nil, t.interpreter.run, t.audited), t.interpreter.fault, t.judge(got.rows, got.failure))
}

func (t *trial) judge(rows []Row, failure error) error {
	if failure == nil {
		return t.want.accepts(rows)
	}
	if _, expected := errors.AsType[*expr.EvaluationError](failure); t.want.failure != nil || t.want.open {
		if expected || errors.Is(failure, expr.ErrOverflow) || strings.Contains(failure.Error(), "more than one row") {
			return nil
		}
	}
	return fmt.Errorf("an error that the plan as drawn does not have: %w", failure)
}

// auditNodes holds each node's facts against its rows, and asks about what its parent reads.
func (t *trial) auditNodes(n plan.Node, read []expr.Expr, rowsOf func(plan.Node) *relation, done map[plan.Node]bool) error {
	if done[n] {
		return nil
	}
	done[n] = true
	for _, input := range n.Inputs() {
		if err := t.auditNodes(input, n.Expressions(), rowsOf, done); err != nil {
			return err
		}
	}
	if rows := rowsOf(n); rows != nil && rows.failure == nil && (t.thorough || t.chance.percent(30)) {
		read = slices.DeleteFunc(slices.Clone(read), func(e expr.Expr) bool { _, call := e.(*expr.Call); return !call })
		if err := t.interpreter.audit(t.knowledge.Of(n), rows).all(t.chance, read); err != nil {
			return fmt.Errorf("a false fact of %s %s: %w", n.Op(), n.Detail(), err)
		}
	}
	return nil
}

var errStuck = errors.New("the query does not end")

const patience = time.Minute

// run is the settings of one execution. If it is observed, the batches of every node are audited.
type run struct {
	exec.Options
	observed bool
}

// sometimes draws a run, with a chance.
func (t *trial) sometimes(percent int, observed bool) []run {
	c := t.chance
	options := exec.Options{BatchSize: pick(c, 0, 1, 2, 3, 5, 64), Threads: c.between(1, 4), Eager: c.percent(70)}
	if !c.percent(percent) {
		return nil
	}
	return []run{{options, observed}}
}

func (t *trial) executed(root plan.Node, r run) error {
	memory, seen, options := &watchedAllocator{}, map[plan.Node]*relation{}, r.Options
	if options.Allocator = memory; r.observed {
		options.Observe = func(n plan.Node, batch *column.Batch) error {
			if seen[n] == nil {
				seen[n] = &relation{columns: n.Columns()}
			}
			seen[n].rows = append(seen[n].rows, rowsOf(batch)...)
			return nil
		}
	}
	ctx, cancel := context.WithTimeoutCause(t.interpreter.ctx, patience, errStuck)
	defer cancel()
	var rows []Row
	reader, err := t.options.Run(ctx, root, options)
	if err == nil {
		rows, err = drain(reader, plan.Schema(root))
	}
	err = cmp.Or(context.Cause(ctx), t.judge(rows, err), memory.leak(),
		t.auditNodes(root, nil, func(n plan.Node) *relation { return seen[n] }, map[plan.Node]bool{}))
	if err != nil {
		return fmt.Errorf("run with BatchSize %d, Threads %d, Eager %t: %w", options.BatchSize, options.Threads, options.Eager, err)
	}
	return nil
}
