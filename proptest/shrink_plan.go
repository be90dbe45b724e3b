package proptest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// planFailure is a case, and what went wrong with it.
type planFailure struct {
	planCase
	err error
}

func (f *planFailure) Unwrap() error { return f.err }

func (f *planFailure) Error() string {
	text := fmt.Sprintf("%v\nthe plan as drawn, in the time zone %s:\n%s", f.err, f.semantics.Location(), plan.Explanation{Plan: f.root})
	plan.Walk(f.root, func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Scan:
			text += fmt.Sprintf("table %s:\n  %s\n", n.Request.Table, strings.ReplaceAll(n.Snapshot.(*Data).String(), "\n", "\n  "))
		case *plan.Values:
			text += fmt.Sprintf("values of %s: %v\n", expr.Join(n.Outputs), n.Rows)
		}
	})
	return text
}

// smallest takes operators, keys and rows out of the case for as long as it is valid and fails.
func (f *planFailure) smallest(ctx context.Context, options *PlanOptions) *planFailure {
	for tries, before := 0, (*planFailure)(nil); before != f; {
		before = f
		for root := range smallerPlans(f.root) {
			if tries++; tries > 10*shrinkTries || ctx.Err() != nil {
				return f
			}
			if (&plan.Knowledge{Semantics: f.semantics}).Validate(root) != nil {
				continue
			}
			err := planCase{root, f.semantics, f.seed}.check(newInterpreter(ctx), options, nil)
			if smaller, ok := errors.AsType[*planFailure](err); ok && sameStage(err, f) && ctx.Err() == nil {
				f = smaller
				break
			}
		}
	}
	return f
}

// smallerPlans gives plans that lack one part of n. Some are not valid.
func smallerPlans(n plan.Node) iter.Seq[plan.Node] {
	return func(yield func(plan.Node) bool) {
		inputs := n.Inputs()
		for _, smaller := range slices.Concat(inputs, smallerNodes(n)) {
			if !yield(smaller) {
				return
			}
		}
		for i, input := range inputs {
			for smaller := range smallerPlans(input) {
				if !yield(n.WithInputs(slices.Replace(slices.Clone(inputs), i, i+1, smaller))) {
					return
				}
			}
		}
	}
}

func without[T any](items []T, from, count int) []T {
	return slices.Concat(items[:from], items[min(from+count, len(items)):])
}

func smallerNodes(node plan.Node) (nodes []plan.Node) {
	switch n := node.(type) {
	case *plan.Scan:
		for _, data := range n.Snapshot.(*Data).withFewerRows() {
			nodes = append(nodes, &plan.Scan{Snapshot: data, All: n.All, Request: n.Request})
		}
		for i := range n.Request.Fields {
			scan := *n
			scan.Request.Fields = without(n.Request.Fields, i, 1)
			nodes = append(nodes, &scan)
		}
	case *plan.Values:
		for i := range n.Rows {
			nodes = append(nodes, &plan.Values{Outputs: n.Outputs, Rows: without(n.Rows, i, 1)})
		}
	case *plan.Filter:
		for i := 0; i < len(n.Conditions) && len(n.Conditions) > 1; i++ {
			nodes = append(nodes, &plan.Filter{Input: n.Input, Conditions: without(n.Conditions, i, 1)})
		}
	case *plan.Project:
		for i := range n.Exprs {
			nodes = append(nodes, &plan.Project{Input: n.Input, Outputs: without(n.Outputs, i, 1), Exprs: without(n.Exprs, i, 1)})
		}
	case *plan.Sort:
		for i := 0; i < len(n.Keys) && len(n.Keys) > 1 && !n.Enforcer; i++ {
			nodes = append(nodes, &plan.Sort{Input: n.Input, Keys: without(n.Keys, i, 1)})
		}
	case *plan.Union:
		for i := 0; i < len(n.Branches) && len(n.Branches) > 1; i++ {
			nodes = append(nodes, &plan.Union{Branches: without(n.Branches, i, 1), Outputs: n.Outputs, Sources: without(n.Sources, i, 1)})
		}
	case *plan.Aggregate:
		for i := range n.Calls {
			a := *n
			a.Calls, a.Outputs = without(n.Calls, i, 1), without(n.Outputs, len(n.Keys)+i, 1)
			nodes = append(nodes, &a)
		}
	case *plan.Window:
		for i := 0; i < len(n.Calls) && len(n.Calls) > 1; i++ {
			w := *n
			w.Calls, w.Outputs = without(n.Calls, i, 1), without(n.Outputs, i, 1)
			nodes = append(nodes, &w)
		}
	}
	return nodes
}

// withFewerRows gives tables that lack a partition or some rows, and so have the same facts.
func (d *Data) withFewerRows() (tables []*Data) {
	add := func(partitions [][]Row) {
		smaller := *d
		smaller.partitions = partitions
		tables = append(tables, &smaller)
	}
	for p, rows := range d.partitions {
		if len(d.partitions) > 1 {
			add(without(d.partitions, p, 1))
		}
		for count := len(rows); count > len(rows)/32; count /= 2 {
			for from := 0; from < len(rows); from += count {
				add(slices.Replace(slices.Clone(d.partitions), p, p+1, without(rows, from, count)))
			}
		}
	}
	return tables
}
