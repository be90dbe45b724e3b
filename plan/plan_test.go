package plan_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

func unsorted(name string) (*plan.Values, *expr.Column) {
	c := expr.NewColumn(name, arrow.PrimitiveTypes.Int32)
	return &plan.Values{Outputs: []*expr.Column{c}, Rows: [][]expr.Expr{{expr.Int(1)}, {expr.Int(2)}, {expr.Int(1)}}}, c
}

func TestValidateRefuses(t *testing.T) {
	input, x := unsorted("x")
	_, stranger := unsorted("y")
	for want, n := range map[string]plan.Node{
		"a node is missing":        &plan.Limit{},
		"no input has":             &plan.Sort{Input: input, Keys: sortprops.Ascending(stranger)},
		"is not bound":             &plan.Sort{Input: input, Keys: sortprops.Ascending(expr.Col("x"))},
		"not a boolean":            plan.NewFilter(input, x),
		"a count is negative":      &plan.Limit{Input: input, Offset: -1},
		"stands twice":             plan.Keep(input, []*expr.Column{x, x}),
		"two places":               plan.NewUnion(input, input),
		"is text":                  &plan.Project{Input: input, Outputs: []*expr.Column{stranger}, Exprs: []expr.Expr{expr.Text("a")}},
		"to be grouped by x":       &plan.DistinctOn{Input: input, Keys: []expr.Expr{x}},
		"columns are not those of": &plan.Scan{},
	} {
		err := plan.Validate(n)
		if _, ok := errors.AsType[*plan.InvalidError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "\"] --> <b>\x1b[2J\n"
	input, _ := unsorted(name)
	explanation := plan.Explanation{Plan: input}
	if text := explanation.String(); strings.Contains(text, "\x1b") || strings.Count(text, "\n") != 1 {
		t.Errorf("text: %q", text)
	}
	if chart := explanation.Mermaid(); strings.ContainsAny(chart, "<>\x1b") || strings.Count(chart, `"`) != 2 {
		t.Errorf("mermaid: %q", chart)
	}
	var decoded struct{ Plan struct{ Columns []string } }
	encoded, err := json.Marshal(explanation)
	if err = errors.Join(err, json.Unmarshal(encoded, &decoded)); err != nil || decoded.Plan.Columns[0] != name {
		t.Errorf("json: %s, %v", encoded, err)
	}
}
