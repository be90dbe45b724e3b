package rules_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
	"github.com/sortless/sortless/sortprops"
)

func tree(n plan.Node) string { return plan.Explanation{Plan: n}.String() }

func TestNoRuleUsesWhatTheHostLacks(t *testing.T) {
	for _, c := range []struct {
		feature     rules.Feature
		query, sign string
	}{
		{rules.PartialSort, "SELECT x, z FROM t ORDER BY x, z", "PartialSort"},
		{rules.PartialSort, "SELECT rank() OVER (PARTITION BY x ORDER BY z) FROM t", "PartialSort"},
		{rules.TopK, "SELECT z FROM t ORDER BY z LIMIT 3", "TopK"},
		{rules.Merge, "SELECT x FROM parts ORDER BY x", "Merge"},
		{rules.Merge, "SELECT x FROM t UNION ALL SELECT x FROM dim ORDER BY x", "Merge"},
		{rules.MergeJoin, "SELECT t.x FROM t JOIN dim ON t.x = dim.x", "MergeJoin"},
		{rules.StreamAggregate, "SELECT DISTINCT x FROM t ORDER BY x DESC", "StreamAggregate"},
		{rules.BackwardScan, "SELECT max(x) FROM t", "backwards"},
		{rules.ScanHints, "SELECT x FROM t WHERE x > 3", "range"},
		{rules.ScanHints, "SELECT x FROM t LIMIT 3", "limit"},
		{rules.SwappedJoin, "SELECT count(*) FROM heap LEFT JOIN t ON t.z = heap.z", "right"},
	} {
		root := bind(t, c.query)
		with := must(rules.Optimize(root, rules.Options{Rules: rules.Default()}))
		without := must(rules.Optimize(root, rules.Options{Rules: rules.Default(), Lacks: c.feature, Validate: true}))
		if !strings.Contains(tree(with.Plan), c.sign) || strings.Contains(tree(without.Plan), c.sign) {
			t.Errorf("with %s:\n%swithout:\n%s", c.feature, tree(with.Plan), tree(without.Plan))
		}
	}
}

func TestAlternatives(t *testing.T) {
	var got []string
	for _, a := range must(rules.Alternatives(bind(t, "SELECT x, z FROM t ORDER BY x DESC, z"), rules.Options{Rules: rules.Default()})) {
		got = append(got, fmt.Sprintf("%s: %s", a.Without, a.Plan.Op()))
	}
	if diff := cmp.Diff([]string{": PartialSort", "partial sort: Sort"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAssumptionsAreThoseThatThePlanNeeds(t *testing.T) {
	scan := plan.NewScan("dim", tables["dim"].(*plan.Declared))
	binder := expr.Binder{Catalog: builtin.Catalog()}
	zoned := &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	scaled := expr.Fn("*", expr.Col("x"), expr.NewParameter(1, arrow.PrimitiveTypes.Int32))
	recent := must(binder.Bind(expr.Fn("<", expr.CastTo(expr.Col("ts"), zoned), expr.Fn("now")), scan.All))
	root := &plan.Sort{Input: plan.NewFilter(scan, recent), Keys: must(sortprops.Ascending[expr.Expr](scaled, expr.Col("z")).Bind(binder, scan.All))}

	reusable := must(rules.OptimizeForReuse(root, rules.Options{
		Rules: rules.Default(), Lacks: rules.ScanHints, Parameters: map[int]expr.Domain{1: expr.DomainOfValue(column.IntValue(5))},
	}))
	var got []string
	for _, a := range reusable.Assumptions {
		got = append(got, fmt.Sprintf("%s|%s|%s", a.Table, a.Text, reusable.Decisions[a.Decisions[0]].Rule))
	}
	if diff := cmp.Diff([]string{
		"dim|unique on (x)|remove-sorts", "dim|ordered by x|remove-sorts",
		"|$1 is >= 5|remove-sorts", "|$1 is not null|remove-sorts", "|the time zone is UTC|remove-sorts",
	}, got); diff != "" {
		t.Error(diff)
	}
	filter, ok := reusable.Plan.(*plan.Filter)
	if !ok || !strings.Contains(filter.Detail(), "now()") || filter.Input.(*plan.Scan).Snapshot != scan.Snapshot {
		t.Errorf("want the filter, unfolded, on the host's own snapshot:\n%s", tree(reusable.Plan))
	}
}

func TestOpaqueNodesKeepWhatTheyDeclare(t *testing.T) {
	for keeps, want := range map[plan.Keeps]string{
		0: "Sort x, z", plan.KeepsKeys: "Sort x", plan.KeepsOrder: "Unnest", plan.KeepsOrder | plan.KeepsKeys: "Unnest",
	} {
		scan := plan.NewScan("dim", tables["dim"].(*plan.Declared))
		x, z := scan.All[0], scan.All[2]
		opaque := &plan.Opaque{Name: "Unnest", Children: []plan.Node{scan}, Outputs: []*expr.Column{x, z}, Keeps: keeps}
		result := must(rules.Optimize(&plan.Sort{Input: opaque, Keys: sortprops.Ascending(x, z)}, rules.Options{Rules: rules.Default(), Validate: true}))
		if got, _, _ := strings.Cut(tree(result.Plan), "\n"); got != want {
			t.Errorf("keeping %d: got %s, want %s", keeps, got, want)
		}
	}
}

func TestOnePlanCanBeOptimizedConcurrently(t *testing.T) {
	root := bind(t, "SELECT t.x, count(*) FROM t JOIN dim ON t.x = dim.x WHERE t.x / 2 > 3 GROUP BY 1 ORDER BY 1 DESC")
	options := rules.Options{Rules: rules.Default()}
	shared := must(rules.Optimize(root, options))
	want := plan.Explanation{Plan: shared.Plan, Decisions: shared.Decisions}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			own := must(rules.Optimize(root, options))
			if got := (plan.Explanation{Plan: own.Plan, Decisions: own.Decisions}); got.String() != want.String() {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
	group.Wait()
}
