package proptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
)

// PlanOptions adjust [CheckPlans]. The zero value checks this project's rules and executor.
type PlanOptions struct {
	Seed uint64
	// Plans is the number of random plans, and First the number of the first. Zero plans means 5,000.
	Plans, First int
	// Rules are checked in place of [rules.Default], if they are not nil.
	Rules []rules.Rule
	// Functions join the built-in ones in the plans' expressions.
	Functions []*expr.Function
	// Table, if not nil, stores random data in a table of the caller's kind, which the plans then
	// read. It may state the data's facts or find its own. A table with a Release method is released.
	Table func(*Data) (plan.Table, error)
	// Run, if not nil, takes the place of [exec.Run].
	Run func(context.Context, plan.Node, exec.Options) (array.RecordReader, error)
}

// PlanReport is what [CheckPlans] covered.
type PlanReport struct {
	// Plans counts all, and Compared those whose rows were compared. The others meet an error, or
	// depend on chance or on a sequence that is not promised; their facts are still checked.
	Plans, Compared int
	// Fired counts the plans that each rule changed, and Operators the optimized plans that hold each operator.
	Fired, Operators map[string]int
}

func (r PlanReport) String() string {
	text := fmt.Sprintf("%d plans, %d with their rows compared\n", r.Plans, r.Compared)
	for _, counts := range []map[string]int{r.Fired, r.Operators} {
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			text += fmt.Sprintf("%10d  %s\n", counts[name], name)
		}
	}
	return text
}

func (r *PlanReport) count(optimized plan.Node, fired []rules.Rule) {
	for _, rule := range fired {
		r.Fired[rule.Name]++
	}
	operators := map[string]bool{}
	plan.Walk(optimized, func(n plan.Node) { operators[n.Op()] = true })
	for name := range operators {
		r.Operators[name]++
	}
}

// CheckPlans draws random tables and plans over all operators. It rewrites each with all the
// rules, and most also with one alone or a random part of the list. Every plan must be valid after each
// change, give what the definition of the original allows, add no error, and claim only facts that
// hold of its rows: under [Interpret], and in the executor with random batch sizes and threads.
// A failure is a [*CaseError].
func CheckPlans(ctx context.Context, options PlanOptions) (PlanReport, error) {
	if options.Run == nil {
		options.Run = exec.Run
	}
	if options.Rules == nil {
		options.Rules = rules.Default()
	}
	newReport := func() *PlanReport { return &PlanReport{Fired: map[string]int{}, Operators: map[string]int{}} }
	report, world := newReport(), newWorld(options.Functions)
	for _, rule := range options.Rules {
		report.Fired[rule.Name] = 0
	}
	for number := range cmp.Or(options.Plans, 5000) {
		err := search(ctx, options.Seed, options.First+number, func(c *choices, first bool) error {
			trial := &trial{generator: world.generator(ctx, c), options: &options, report: report, thorough: !first}
			if !first {
				trial.report = newReport()
			}
			return trial.run()
		})
		if err != nil {
			return *report, err
		}
	}
	return *report, nil
}

// trial is the check of one random plan.
type trial struct {
	*generator
	options *PlanOptions
	report  *PlanReport

	// settings makes the choices that are no part of the plan, so that they stay as the plan shrinks.
	settings  *choices
	knowledge *plan.Knowledge
	original  plan.Node
	want      *relation
	audited   map[plan.Node]bool
	// thorough audits every node, and not only some.
	thorough bool
}

func (t *trial) run() (err error) {
	t.settings, t.audited = seeded(t.bits(), 0), map[plan.Node]bool{}
	t.knowledge = &plan.Knowledge{Semantics: t.binder.Semantics}
	var releases []func()
	defer func() {
		for _, release := range slices.Backward(releases) {
			release()
		}
	}()
	if t.options.Table != nil {
		t.open = func(data *Data) plan.Snapshot {
			snapshot, problem := t.store(data, &releases)
			if problem != nil {
				err = cmp.Or(err, fmt.Errorf("%w\n\n%s", problem, data))
				return data
			}
			return snapshot
		}
	}
	if t.original = t.query(); err != nil {
		return err
	}
	t.want = t.interpreter.run(t.original)
	if t.report.Plans++; !t.want.open && t.want.failure == nil {
		t.report.Compared++
	}
	if err := t.check(); err != nil {
		return fmt.Errorf("%w\nthe plan as drawn, in the time zone %s:\n%s%s", err, t.zone, plan.Explanation{Plan: t.original}, t.describeTables())
	}
	return nil
}

func (t *trial) store(data *Data, releases *[]func()) (plan.Snapshot, error) {
	table, err := t.options.Table(data)
	if err != nil {
		return nil, err
	}
	if table, ok := table.(interface{ Release() }); ok {
		*releases = append(*releases, table.Release)
	}
	snapshot, err := table.Snapshot(t.interpreter.ctx)
	if err != nil {
		return nil, err
	}
	*releases = append(*releases, snapshot.Release)
	rows, err := readScan(t.interpreter.ctx, snapshot, plan.NewScan("table", snapshot).Request)
	stored := &relation{columns: data.columns, rows: slices.Concat(data.partitions...)}
	stored.ties = make([]int, len(stored.rows))
	if err = cmp.Or(err, stored.accepts(rows)); err != nil {
		return nil, fmt.Errorf("the table as stored: %w", err)
	}
	return snapshot, checkSnapshot(t.interpreter.ctx, snapshot, t.settings, 4)
}

func (t *trial) describeTables() (text string) {
	plan.Walk(t.original, func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			text += fmt.Sprintf("table %s:\n  %s\n", scan.Request.Table, strings.ReplaceAll(t.tables[scan.Request.Table].String(), "\n", "\n  "))
		}
		if values, ok := n.(*plan.Values); ok {
			text += fmt.Sprintf("values of %s: %v\n", expr.Join(values.Outputs), values.Rows)
		}
	})
	return text
}

func (t *trial) check() (err error) {
	defer recovered(&err)
	if err := cmp.Or(t.interpreter.fault, t.interpreted(t.original)); err != nil {
		return err
	}
	if t.settings.percent(25) {
		if err := t.executed(t.original, t.settings.percent(20)); err != nil {
			return err
		}
	}
	all := t.options.Rules
	optimized, fired, err := t.rewritten(all, func(root plan.Node) error {
		return cmp.Or(t.executed(root, false), t.sometimesExecuted(root, true))
	})
	if err != nil {
		return t.blame(all, err)
	}
	t.report.count(optimized, fired)
	var list []rules.Rule
	switch n := t.settings.below(100); {
	case len(fired) == 0 || len(all) == 1 || n < 30:
		return nil
	case n < 70:
		list = []rules.Rule{pick(t.settings, pick(t.settings, fired, fired, all)...)}
	default:
		list = slices.DeleteFunc(slices.Clone(all), func(rules.Rule) bool { return t.settings.percent(35) })
	}
	if _, _, err := t.rewritten(list, func(root plan.Node) error { return t.sometimesExecuted(root, false) }); err != nil {
		return t.blame(list, err)
	}
	return nil
}

func (t *trial) sometimesExecuted(root plan.Node, observed bool) error {
	if t.settings.percent(15) {
		return t.executed(root, observed)
	}
	return nil
}

// rewritten checks what rules make of the plan, and lists those that changed it.
func (t *trial) rewritten(list []rules.Rule, execute func(plan.Node) error) (_ plan.Node, fired []rules.Rule, _ error) {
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
		return rules.Rule{Name: rule.Name, Plan: watch(rule.Plan), Visit: watch(rule.Visit)}
	})
	result, err := rules.Optimize(t.original, rules.Options{Rules: watched, Semantics: t.binder.Semantics, Validate: true})
	if err != nil {
		return nil, nil, err
	}
	if err = t.interpreted(result.Plan); err == nil {
		err = execute(result.Plan)
	}
	if err != nil || t.settings.percent(5) {
		// Writing the explanation is part of the check: it must not panic.
		if text := (plan.Explanation{Plan: result.Plan, Decisions: result.Decisions}).String(); err != nil {
			return nil, nil, fmt.Errorf("%w\nthe rewritten plan:\n%s", err, text)
		}
	}
	return result.Plan, fired, nil
}

// blame names the first rule of a list after which the plan is wrong, if the interpreter can tell.
func (t *trial) blame(list []rules.Rule, failure error) error {
	for i, rule := range list {
		t.audited, t.thorough = map[plan.Node]bool{}, true
		if _, _, err := t.rewritten(list[:i+1], func(plan.Node) error { return nil }); err != nil {
			return fmt.Errorf("after the rule %s: %w", rule.Name, err)
		}
	}
	return failure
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
	if rows := rowsOf(n); rows != nil && rows.failure == nil && (t.thorough || t.settings.percent(30)) {
		read = slices.DeleteFunc(slices.Clone(read), func(e expr.Expr) bool { _, call := e.(*expr.Call); return !call })
		if err := t.interpreter.audit(t.knowledge.Of(n), rows).all(t.settings, read); err != nil {
			return fmt.Errorf("a false fact of %s %s: %w", n.Op(), n.Detail(), err)
		}
	}
	return nil
}

var errStuck = errors.New("the query does not end")

const patience = time.Minute

// executed runs a plan with random settings. If observed, it audits the batches of every node.
func (t *trial) executed(root plan.Node, observed bool) error {
	memory, seen := &watchedAllocator{}, map[plan.Node]*relation{}
	options := exec.Options{
		Allocator: memory, BatchSize: pick(t.settings, 0, 1, 2, 3, 5, 64), Threads: t.settings.between(1, 4), Eager: t.settings.percent(70),
	}
	if observed {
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
