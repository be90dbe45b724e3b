package rules_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/cockroachdb/datadriven"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/internal/sql"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/rules"
	"github.com/sortless/sortless/sortprops"
)

var schema = arrow.NewSchema([]arrow.Field{
	{Name: "x", Type: arrow.PrimitiveTypes.Int32}, {Name: "y", Type: arrow.PrimitiveTypes.Int32},
	{Name: "z", Type: arrow.PrimitiveTypes.Int32}, {Name: "n", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
	{Name: "f", Type: arrow.PrimitiveTypes.Float64}, {Name: "s", Type: arrow.BinaryTypes.String},
	{Name: "ts", Type: &arrow.TimestampType{Unit: arrow.Microsecond}},
}, nil)

func declared(shape plan.Shape, order, key string) *plan.Declared {
	d := plan.Declaration{Schema: schema, Shape: shape}
	if order != "" {
		d.Orderings = append(d.Orderings, must(sortprops.ParseOrdering(order)))
	}
	if key != "" {
		d.Keys = append(d.Keys, must(sortprops.ParseColumns(key)))
	}
	return must(plan.Declare(d))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var tables = map[string]plan.Table{
	"t":        declared(plan.Shape{Rows: 1e6, Backwards: true}, "x, y", ""),
	"forward":  declared(plan.Shape{Rows: 1e6}, "x, y", ""),
	"parts":    declared(plan.Shape{Rows: 1e6, Backwards: true, Partitions: 2}, "x, y", ""),
	"nullable": declared(plan.Shape{Rows: 1e6, Backwards: true}, "n, y", ""),
	"floats":   declared(plan.Shape{Rows: 1e6}, "f, y", ""),
	"ticks":    declared(plan.Shape{Rows: 1e6, Backwards: true}, "ts", ""),
	"dim":      declared(plan.Shape{Rows: 100, Backwards: true}, "x", "x"),
	"heap":     declared(plan.Shape{Rows: 100}, "", ""),
	"hugeheap": declared(plan.Shape{Rows: 1e9}, "", ""),
}

func bind(t testing.TB, query string) plan.Node {
	t.Helper()
	bound, err := sql.Bind(t.Context(), query, sql.Environment{
		Binder: expr.Binder{Catalog: builtin.Catalog()}, Aggregates: groups.Builtins(), Tables: tables,
	})
	if err != nil {
		t.Fatal(err)
	}
	return bound.Plan
}

// TestScripts runs testdata. "plan" prints the optimized plan and "explain" adds the decisions;
// fires= and spares= name rules that must, and must not, change it.
func TestScripts(t *testing.T) {
	fired, spared := map[string]bool{}, map[string]bool{}
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			result, err := rules.Optimize(bind(t, d.Input), rules.Options{Rules: rules.Default(), Validate: true})
			if err != nil {
				d.Fatalf(t, "%v", err)
			}
			for _, argument := range d.CmdArgs {
				for _, rule := range argument.Vals {
					changed := slices.ContainsFunc(result.Decisions, func(d plan.Decision) bool { return d.Rule == rule && d.Changed })
					if changed != (argument.Key == "fires") {
						t.Errorf("%s: want that it %s %s", d.Pos, argument.Key, rule)
					}
					fired[rule], spared[rule] = fired[rule] || changed, spared[rule] || !changed
				}
			}
			explanation := plan.Explanation{Plan: result.Plan}
			if d.Cmd == "explain" {
				explanation.Decisions = slices.DeleteFunc(result.Decisions, func(d plan.Decision) bool {
					return d.Rule == rules.PruneColumns.Name || d.Rule == rules.NarrowRows.Name || d.Rule == rules.MergeProjections.Name
				})
			}
			return strings.ReplaceAll(explanation.String(), "\n\n", "\n")
		})
	})
	for _, rule := range rules.Default() {
		if !fired[rule.Name] || !spared[rule.Name] {
			t.Errorf("%s needs a case where it fires and one where it must not", rule.Name)
		}
	}
}

func TestABrokenRuleIsNamed(t *testing.T) {
	dropsEnforcers := rules.Rule{Name: "careless", Visit: func(_ *rules.Context, n plan.Node) plan.Node {
		if w, ok := n.(*plan.Window); ok {
			return w.WithInputs(w.Input.Inputs())
		}
		return n
	}}
	_, err := rules.Optimize(bind(t, "SELECT rank() OVER (ORDER BY z) FROM t"), rules.Options{Rules: []rules.Rule{dropsEnforcers}, Validate: true})
	if _, invalid := errors.AsType[*plan.InvalidError](err); !invalid || !strings.Contains(err.Error(), "careless") {
		t.Errorf("got %v", err)
	}
}

// Each projection doubles the expression that the filter and the sort would read if it were expanded.
func TestDoublingDefinitionsAreNotExpanded(t *testing.T) {
	query := "SELECT f, y FROM floats"
	for range 60 {
		query = fmt.Sprintf("SELECT greatest(f, f) f, y FROM (%s) q", query)
	}
	result := must(rules.Optimize(bind(t, query+" WHERE f > 0 ORDER BY f DESC"), rules.Options{Rules: rules.Default()}))
	if text := (plan.Explanation{Plan: result.Plan, Decisions: result.Decisions}).String(); len(text) > 1<<17 {
		t.Errorf("the explanation has %d bytes", len(text))
	}
}

func TestTheManualListsTheRules(t *testing.T) {
	var table strings.Builder
	for _, rule := range rules.Default() {
		fmt.Fprintf(&table, "| `%s` | %s |\n", rule.Name, rule.Doc)
	}
	if !strings.Contains(string(must(os.ReadFile("../docs/rules.md"))), table.String()) {
		t.Errorf("docs/rules.md lacks this table:\n%s", &table)
	}
}
