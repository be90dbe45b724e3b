package rules

import (
	"fmt"
	"slices"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// Rule is a named rewrite. It has either Plan or Visit. Both return their argument if they change
// nothing, and otherwise a node with the same columns, in any sequence, and the same rows.
type Rule struct {
	Name, Doc string
	// Needs is what the host must have for the rule to run at all.
	Needs Feature
	// Plan rewrites a whole plan.
	Plan func(*Context, plan.Node) plan.Node
	// Visit rewrites one node, whose inputs have been visited. Such rules that stand together in a
	// list share one pass, so that each sees what all of them made of the nodes below.
	Visit func(*Context, plan.Node) plan.Node
}

// Default lists the built-in rules in the order in which they run. Any part of the list is safe.
func Default() []Rule {
	return []Rule{
		FoldConstants, PushFilters, PruneColumns, DropUnobservedSorts, ChooseHeldSide,
		NarrowScans, MergeJoins, StreamAggregates, ReadExtremes, ReuseOrder, RemoveSorts, DropSortKeys, WeakenSorts,
		PushLimits, NarrowRows, MergeProjections,
	}
}

// Options say how to optimize.
type Options struct {
	// Rules run in sequence. With none, the plan is only validated.
	Rules     []Rule
	Semantics expr.Semantics
	// Parameters bound the values of parameters, by number. Of any other nothing is known.
	Parameters map[int]expr.Domain
	// Lacks is what the engine that will run the plan does not have.
	Lacks Feature
	// Validate checks the plan after each change, and not only before the first.
	Validate bool

	reusable bool
}

// Result is an optimized plan, with the root's columns in their original sequence.
type Result struct {
	Plan      plan.Node
	Decisions []plan.Decision
}

// Context is what a rule may ask and tell.
type Context struct {
	knowledge plan.Knowledge
	options   Options
	rule      string
	decisions []plan.Decision
	err       error
}

// Facts gives what holds of a node's output.
func (c *Context) Facts(n plan.Node) *sortprops.Facts { return c.knowledge.Of(n) }

// Met reports whether each input of n is proved to be as n requires.
func (c *Context) Met(n plan.Node) bool { return c.knowledge.Met(n) }

// Changed records that the running rule changed the plan. words runs only for an explanation.
func (c *Context) Changed(words func() (summary string, reasons []string)) {
	c.decisions = append(c.decisions, plan.Decision{Rule: c.rule, Changed: true, Words: words})
}

// Declined records why the running rule left something as it was.
func (c *Context) Declined(words func() (summary string, reasons []string)) {
	c.decisions = append(c.decisions, plan.Decision{Rule: c.rule, Words: words})
}

// note records a change that needs no reasons.
func (c *Context) note(format string, arguments ...any) {
	c.Changed(func() (string, []string) { return fmt.Sprintf(format, arguments...), nil })
}

// list writes items when it is printed, and not before.
type list[T fmt.Stringer] []T

func (l list[T]) String() string { return expr.Join(l) }

// Optimize applies the rules to a valid plan.
func Optimize(root plan.Node, options Options) (Result, error) {
	c := &Context{knowledge: plan.Knowledge{Semantics: options.Semantics, Parameters: options.Parameters}, options: options}
	if err := c.knowledge.Validate(root); err != nil {
		return Result{}, err
	}
	columns := root.Columns()
	usable := slices.DeleteFunc(slices.Clone(options.Rules), func(r Rule) bool { return !c.Has(r.Needs) })
	for rest := usable; len(rest) > 0 && c.err == nil; {
		together := 0
		for together < len(rest) && rest[together].Visit != nil {
			together++
		}
		if together > 0 {
			root = c.pass(root, rest[:together])
		} else {
			root = c.apply(rest[0].Name, rest[0].Plan, root)
		}
		rest = rest[max(together, 1):]
	}
	if c.err != nil {
		return Result{}, c.err
	}
	return Result{withColumns(root, columns), c.decisions}, nil
}

// withColumns gives n with exactly the given columns, in their sequence.
func withColumns(n plan.Node, columns []*expr.Column) plan.Node {
	if slices.Equal(n.Columns(), columns) {
		return n
	}
	return plan.Keep(n, columns)
}

func (c *Context) pass(n plan.Node, rules []Rule) plan.Node {
	decided := len(c.decisions)
	rebuilt := plan.MapInputs(n, func(_ int, input plan.Node) plan.Node { return c.pass(input, rules) })
	if rebuilt != n && !c.Met(rebuilt) {
		// The changes below kept the order that n needs, but not the proof of it.
		rebuilt, c.decisions = n, c.decisions[:decided]
	}
	for _, rule := range rules {
		rebuilt = c.apply(rule.Name, rule.Visit, rebuilt)
	}
	return rebuilt
}

func (c *Context) apply(name string, rewrite func(*Context, plan.Node) plan.Node, n plan.Node) plan.Node {
	if c.err != nil {
		return n
	}
	if rewrite == nil {
		c.err = fmt.Errorf("rule %s has neither Plan nor Visit", name)
		return n
	}
	c.rule = name
	rewritten := rewrite(c, n)
	if rewritten == nil || rewritten != n && c.options.Validate {
		if err := c.knowledge.Validate(rewritten); err != nil {
			c.err = fmt.Errorf("after rule %s: %w", name, err)
			return n
		}
	}
	return rewritten
}

// bottomUp makes a Plan rule of a rewrite that needs a pass to itself.
func bottomUp(visit func(*Context, plan.Node) plan.Node) func(*Context, plan.Node) plan.Node {
	return func(c *Context, root plan.Node) plan.Node {
		return c.pass(root, []Rule{{Name: c.rule, Visit: visit}})
	}
}

// on gives a node with one input on another.
func on(n, input plan.Node) plan.Node {
	if n.Inputs()[0] == input {
		return n
	}
	return n.WithInputs([]plan.Node{input})
}

func volatile(e expr.Expr) bool { return expr.VolatilityOf(e) == expr.Volatile }
