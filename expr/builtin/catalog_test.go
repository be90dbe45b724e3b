package builtin_test

import (
	"testing"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
)

func TestEveryExampleBinds(t *testing.T) {
	binder := expr.Binder{Catalog: builtin.Catalog()}
	for _, f := range builtin.Catalog().Functions() {
		if f.Doc == "" || len(f.Examples()) == 0 {
			t.Errorf("%s lacks its doc or examples", f.Name)
		}
		for _, example := range f.Examples() {
			call, err := binder.Resolve(f, example)
			if err != nil {
				t.Errorf("%s(%s): %v", f.Name, expr.Join(example.Arguments), err)
			} else if expr.Analyze(call, nil).Result.Empty() {
				t.Errorf("%s has no values", call)
			}
		}
	}
}

func bind(t testing.TB, e expr.Expr) expr.Expr {
	t.Helper()
	bound, err := expr.Binder{Catalog: builtin.Catalog()}.Bind(e, nil)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}
