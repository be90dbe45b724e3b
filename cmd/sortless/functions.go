package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

type functionsCommand struct {
	Name   string `arg:"" optional:"" help:"A function or operator, to see the properties of each kind of call."`
	Format string `enum:"text,markdown" default:"text" help:"The form of the whole list: text or markdown."`
}

func (f *functionsCommand) Run(c *console) error {
	if f.Name != "" {
		return describeFunction(c.stdout, strings.ToLower(f.Name))
	}
	var out strings.Builder
	write := writeFunction
	if f.Format == "markdown" {
		out.WriteString(functionsPreface)
		write = writeFunctionRow
	}
	for _, function := range builtin.Catalog().Functions() {
		write(&out, function)
	}
	_, err := io.WriteString(c.stdout, out.String())
	return err
}

const functionsPreface = `# Functions

These are the scalar functions and operators. They follow PostgreSQL, on Arrow's types.
` + "`sortless functions --format markdown` writes this page, and `sortless functions NAME`" + ` shows what
holds of each kind of call.

| word | meaning |
|---|---|
| increasing, decreasing, monotonic | The result follows the order of an argument, or its reverse; ties may appear. |
| strict | Increasing and one-to-one, so later sort keys stay in order too. |
| one-to-one | Different arguments give different results, so groups stay together. |
| lex-preserving | The result never falls while the arguments advance as sort keys do. |

The ranges that these conditions speak of come from types, filters and statistics.

| function | result | order |
|---|---|---|
`

func writeFunction(out *strings.Builder, f *expr.Function) {
	fmt.Fprintf(out, "%s\n    %s\n", f.Name, f.Doc)
	if order := orderOf(f); order != "" {
		fmt.Fprintf(out, "    Order: %s\n", order)
	}
}

func writeFunctionRow(out *strings.Builder, f *expr.Function) {
	escape := strings.NewReplacer("|", `\|`, "*", `\*`, `\`, `\\`, "~", `\~`).Replace
	fmt.Fprintf(out, "| `%s` | %s | %s |\n", strings.ReplaceAll(f.Name, "|", `\|`), escape(f.Doc), escape(orderOf(f)))
}

func orderOf(f *expr.Function) string {
	return strings.TrimSpace([...]string{expr.Volatile: "Volatile. ", expr.Stable: "Constant within a query. ", expr.Immutable: ""}[f.Volatility] + f.Conditions)
}

// describeFunction lists what holds of each example when nothing is known but its types.
func describeFunction(stdout io.Writer, name string) error {
	functions := builtin.Catalog().Lookup(name)
	if len(functions) == 0 {
		return fmt.Errorf("there is no scalar function %q; sortless functions lists them", name)
	}
	var out strings.Builder
	f := functions[0]
	writeFunction(&out, f)
	out.WriteByte('\n')
	table := newTextTable(&out, []string{"arguments", "result", "for any values"}, make([]bool, 3))
	for _, example := range f.Examples() {
		call, err := expr.Binder{Catalog: builtin.Catalog()}.Resolve(f, example)
		if err != nil {
			return err
		}
		arguments := make([]string, len(example.Arguments))
		for i, a := range example.Arguments {
			if arguments[i] = a.String(); !isConstant(a) {
				arguments[i] = expr.TypeName(a.Type())
			}
		}
		table.add([]string{strings.Join(arguments, ", "), expr.TypeName(call.Type()), strings.Join(propertyWords(call), ", ")})
	}
	if err := table.close(); err != nil {
		return err
	}
	_, err := io.WriteString(stdout, out.String())
	return err
}

func isConstant(e expr.Expr) bool {
	_, ok := e.(*expr.Literal)
	return ok
}

func propertyWords(call *expr.Call) (words []string) {
	p := expr.Analyze(call, nil)
	varying := len(slices.DeleteFunc(slices.Clone(call.Arguments()), isConstant))
	note := func(holds bool, word string) {
		if holds {
			words = append(words, word)
		}
	}
	note(p.StrictlyOrderPreserving, "strict")
	for i, a := range call.Arguments() {
		word := p.Direction(i).String()
		if varying > 1 {
			word += fmt.Sprintf(" in argument %d", i+1)
		}
		note(!p.StrictlyOrderPreserving && !isConstant(a) && p.Direction(i) != expr.Unordered, word)
	}
	note(p.PreservesLexOrdering && varying > 1, "lex-preserving")
	note(p.Injective && (!p.StrictlyOrderPreserving || varying > 1), "one-to-one")
	note(p.Cycle.Kind != expr.NoGrain, "increasing within a cycle")
	note(p.Nulls.Has(expr.NeverNull), "never null")
	note(!p.CannotFail, "may fail")
	return words
}
