package builtin_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/proptest"
)

func TestLawsHoldUnderACollation(t *testing.T) {
	options := proptest.FunctionOptions{
		Rounds: 4, Catalog: builtin.Catalog(), Semantics: expr.Semantics{Collation: "backwards, in any case"},
		CompareText: func(a, b string) int { return strings.Compare(strings.ToLower(b), strings.ToLower(a)) },
	}
	isText := func(e expr.Expr) bool { return e.Type().ID() == arrow.STRING && !isLiteral(e) }
	binder := expr.Binder{Catalog: options.Catalog, Semantics: options.Semantics}
	for _, f := range builtin.Catalog().Functions() {
		options.Examples = slices.DeleteFunc(f.Examples(), func(example expr.Binding) bool {
			call, err := binder.Resolve(f, example)
			return err != nil || call.Overload().Kernel == nil || !isText(call) && !slices.ContainsFunc(call.Arguments(), isText)
		})
		if len(options.Examples) > 0 {
			if _, err := proptest.CheckFunction(f, options); err != nil {
				t.Error(err)
			}
		}
	}
}
