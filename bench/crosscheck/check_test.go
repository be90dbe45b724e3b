//go:build duckdb_arrow

package main

import (
	"testing"
	"time"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
)

// check runs queries from the first on, until a difference or the count, and gives their tally.
func check(t *testing.T, count uint64, options ...sortless.Option) tally {
	c, err := newChecker(t.Context(), options...)
	if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	for number := range count {
		query, err := c.query(t.Context(), number)
		if err != nil {
			t.Fatal(err)
		}
		if err := c.check(t.Context(), query); err != nil {
			t.Logf("query %d: %v\n%s", number, err, query.Ours)
			break
		}
	}
	return c.tally
}

func TestRandomSQLAgreesWithDuckDB(t *testing.T) {
	t.Parallel()
	const count = 800
	if got := check(t, count); got.faults > 0 || got.agreed < count*0.98 || got.empty > count/3 {
		t.Error(got)
	}
}

func TestPlantedFaultsAreFound(t *testing.T) {
	t.Parallel()
	planted := func(visit func(plan.Node) plan.Node) sortless.Option {
		return sortless.WithRules(rules.Rule{Name: "planted", Visit: func(_ *rules.Context, n plan.Node) plan.Node { return visit(n) }})
	}
	for name, fault := range map[string]sortless.Option{
		"another time zone": sortless.WithTimeZone(time.FixedZone("", 3600)),
		"a lost sort key": planted(func(n plan.Node) plan.Node {
			if sort, ok := n.(*plan.Sort); ok && !sort.Enforcer && len(sort.Keys) > 1 {
				return &plan.Sort{Input: sort.Input, Keys: sort.Keys[:1]}
			}
			return n
		}),
		"a lost offset": planted(func(n plan.Node) plan.Node {
			if limit, ok := n.(*plan.Limit); ok && limit.Offset > 0 {
				return &plan.Limit{Input: limit.Input, Count: limit.Count}
			}
			return n
		}),
	} {
		if got := check(t, 200, fault); got.faults == 0 {
			t.Errorf("%s: %v", name, got)
		}
	}
}
