package gms

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

// Options adjust the rule. The zero value suits most servers.
type Options struct {
	// IgnoreCost changes to an index whenever its order is proved, even where that is likely to be
	// slower than sorting: with no small limit, or under a filter that the index does not answer.
	IgnoreCost bool
	// Report, if not nil, is told of each sort that the rule considers. Sessions call it concurrently.
	Report func(*sql.Context, Decision)
}

// Decision is what the rule did with one sort, and why.
type Decision struct {
	// Keys are the sort's keys, as the engine writes them.
	Keys string
	// Index names the index that replaced the sort. It is empty if the sort stays.
	Index string
	// Reasons are the steps of the proof, or what stood in the way.
	Reasons []string
}

func (d Decision) String() string {
	verdict := "kept the sort by " + d.Keys
	if d.Index != "" {
		verdict = fmt.Sprintf("index %s replaces the sort by %s", d.Index, d.Keys)
	}
	return strings.Join(append([]string{verdict}, d.Reasons...), "\n  - ")
}

// RuleID identifies the rule among the analyzer's. It is far from the engine's own numbers.
const RuleID analyzer.RuleId = 0x50f7

// ErrNoPlace says that the analyzer lacks the engine's own rule for sorts, which ours must follow.
var ErrNoPlace = errors.New("the analyzer has no replaceIdxSort rule for the sortless rule to follow")

// Install adds the rule to an analyzer, in place of any that it added before. Call it before the
// engine serves queries.
func Install(a *analyzer.Analyzer, options Options) error {
	for _, batch := range a.Batches {
		// Analyzers share the backing array of their rules.
		rules := slices.DeleteFunc(slices.Clone(batch.Rules), func(r analyzer.Rule) bool { return r.Id == RuleID })
		if at := slices.IndexFunc(rules, func(r analyzer.Rule) bool { return r.Id.String() == "replaceIdxSort" }); at >= 0 {
			batch.Rules = slices.Insert(rules, at+1, analyzer.Rule{Id: RuleID, Apply: options.apply})
			return nil
		}
	}
	return ErrNoPlace
}

func (o Options) apply(ctx *sql.Context, _ *analyzer.Analyzer, root sql.Node, _ *plan.Scope, _ analyzer.RuleSelector,
	flags *sql.QueryFlags) (sql.Node, transform.TreeIdentity, error) {
	// In a statement that writes, a sort also keeps the scan from meeting the new rows.
	if flags.DmlIsSet() {
		return root, transform.SameTree, nil
	}
	return o.rewrite(ctx, root, demand{})
}

// rewrite replaces the sorts under node. The engine analyzes each subquery by itself.
func (o Options) rewrite(ctx *sql.Context, node sql.Node, wanted demand) (sql.Node, transform.TreeIdentity, error) {
	if opaque, ok := node.(sql.OpaqueNode); ok && opaque.Opaque() {
		return node, transform.SameTree, nil
	}
	if sort, ok := node.(*plan.Sort); ok {
		replacement, decision, err := o.replace(ctx, sort, wanted)
		if err != nil {
			return nil, transform.SameTree, err
		}
		if o.Report != nil {
			decision.Keys = describeKeys(sort.SortConditions)
			o.Report(ctx, decision)
		}
		if replacement == nil {
			return node, transform.SameTree, nil
		}
		return replacement, transform.NewTree, nil
	}
	children, identity := slices.Clone(node.Children()), transform.SameTree
	for i, child := range children {
		rewritten, same, err := o.rewrite(ctx, child, wanted.below(ctx, node))
		if err != nil {
			return nil, transform.SameTree, err
		}
		children[i], identity = rewritten, identity && same
	}
	if identity == transform.SameTree {
		return node, identity, nil
	}
	node, err := node.WithChildren(ctx, children...)
	return node, identity, err
}

// replace gives the sort's input read in index order, or nil.
func (o Options) replace(ctx *sql.Context, sort *plan.Sort, wanted demand) (sql.Node, Decision, error) {
	input, ok := scanUnder(ctx, sort)
	if !ok {
		return nil, Decision{Reasons: []string{"its input is not a scan of one table with indexes"}}, nil
	}
	paths, err := input.paths(ctx)
	if err != nil {
		return nil, Decision{}, err
	}
	t := newTranslator(ctx, input)
	required, reasons := t.ordering(sort.SortConditions), []string(nil)
	// An index helps only through a column that the keys mention.
	paths = slices.DeleteFunc(paths, func(p path) bool { return !slices.ContainsFunc(columnsOf(p.index), t.mentions) })
	if len(paths) == 0 {
		reasons = append(reasons, "no index on these columns gives the rows that WHERE selects in its order")
	}
	for _, p := range paths {
		facts := t.facts(p.index)
		proof := facts.Prove(required)
		if !proof.Holds() && p.reversible {
			if backwards := facts.Reversed().Prove(required); backwards.Satisfied > proof.Satisfied {
				proof, p.backwards = backwards, true
			}
		}
		if !proof.Holds() {
			if o.Report != nil {
				reasons = append(reasons, fmt.Sprintf("index %s: %s", p.index.ID(), proof.Missing()))
			}
			continue
		}
		if !p.chosen && !o.IgnoreCost {
			objection, err := wanted.objection(ctx, input, p)
			if err != nil {
				return nil, Decision{}, err
			}
			if objection != "" {
				reasons = append(reasons, fmt.Sprintf("index %s has the order, but %s", p.index.ID(), objection))
				continue
			}
		}
		rows, err := input.along(ctx, p)
		if err != nil {
			return nil, Decision{}, err
		}
		decision := Decision{Index: p.index.ID()}
		if o.Report != nil {
			decision.Reasons = proof.Derivation()
		}
		return &inIndexOrder{plan.UnaryNode{Child: rows}, describeKeys(sort.SortConditions)}, decision, nil
	}
	return nil, Decision{Reasons: append(t.unknown, reasons...)}, nil
}

func describeKeys(conditions sql.SortConditions) string {
	keys := make([]string, len(conditions))
	for i, c := range conditions {
		keys[i] = c.String()
	}
	return strings.Join(keys, ", ")
}
