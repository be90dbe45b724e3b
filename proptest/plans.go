package proptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/exec"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
)

// PlanOptions adjust [CheckPlans]. The zero value checks this project's rules and executor.
type PlanOptions struct {
	Seed uint64
	// Plans is the number of random plans, and First the number of the first. Zero plans means 10,000.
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

// Add adds the counts of another report of [CheckPlans].
func (r *PlanReport) Add(other PlanReport) {
	r.Plans, r.Compared = r.Plans+other.Plans, r.Compared+other.Compared
	for name, count := range other.Fired {
		r.Fired[name] += count
	}
	for name, count := range other.Operators {
		r.Operators[name] += count
	}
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

func (r *PlanReport) count(want *relation, optimized plan.Node, fired []rules.Rule) {
	if r.Plans++; !want.open && want.failure == nil {
		r.Compared++
	}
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
// rules, and most also with one alone, with part of the list, or for an engine that lacks features.
// Every plan must be valid after each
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
	report, world := newPlanReport(options.Rules), newWorld(options.Functions)
	for number := range cmp.Or(options.Plans, 10_000) {
		err := search(ctx, options.Seed, options.First+number, func(c *choices, first bool) error {
			g := world.generator(ctx, c)
			drawn := planCase{seed: g.bits(), semantics: g.binder.Semantics, root: g.query()}
			if first {
				return drawn.check(g.interpreter, &options, &report)
			}
			return drawn.check(g.interpreter, &options, nil)
		})
		if failure, ok := errors.AsType[*planFailure](err); ok && !errors.Is(err, errStuck) {
			*failure = *failure.smallest(ctx, &options)
		}
		if err != nil {
			return report, err
		}
	}
	return report, nil
}

func newPlanReport(list []rules.Rule) PlanReport {
	report := PlanReport{Fired: map[string]int{}, Operators: map[string]int{}}
	for _, rule := range list {
		report.Fired[rule.Name] = 0
	}
	return report
}
