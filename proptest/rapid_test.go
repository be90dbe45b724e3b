package proptest_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/proptest"
)

func TestValuesReachTheEdges(t *testing.T) {
	values, seen := proptest.Values(arrow.PrimitiveTypes.Float64, nil), map[string]bool{}
	for seed := range 3000 {
		seen[string(column.AppendText(nil, arrow.PrimitiveTypes.Float64, values.Example(seed), nil))] = true
	}
	for _, want := range []string{"NULL", "NaN", "0", "-0", "Infinity", "-Infinity", "5e-324", "9.007199254740992e+15"} {
		if !seen[want] {
			t.Errorf("%s is never drawn", want)
		}
	}
}

func TestDrawnTablesHaveTheirFacts(t *testing.T) {
	tables := proptest.Tables()
	for seed := range 200 {
		data := tables.Example(seed)
		if err := proptest.CheckTable(t.Context(), data, proptest.TableOptions{Requests: 10}); err != nil {
			t.Fatalf("%v\n%s", err, data)
		}
	}
}

func TestDrawnQueriesAreValid(t *testing.T) {
	queries := proptest.Queries()
	for seed := range 200 {
		query := queries.Example(seed)
		if err := (&plan.Knowledge{Semantics: query.Semantics}).Validate(query.Plan); err != nil {
			t.Fatal(err)
		}
	}
}

func TestInterpretReportsAnUnmetRequirement(t *testing.T) {
	input := integers(1, 2, 1)
	_, err := proptest.Interpret(t.Context(), &plan.DistinctOn{Input: input, Keys: []expr.Expr{input.Columns()[0]}})
	const want = "DistinctOn requires its input grouped by x, but rows 1 and 3 both have (1), with others between"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
