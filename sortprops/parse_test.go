package sortprops_test

import (
	"errors"
	"testing"

	"github.com/sortless/sortless/sortprops"
)

var orderings = map[string]string{
	"a":                            "a",
	" a ASC ,b\tdesc Nulls Last":   "a, b DESC NULLS LAST",
	"desc desc, nulls nulls first": "desc DESC, nulls NULLS FIRST",
	`"Cost ""Total"" $", Größe`:    `"Cost ""Total"" $", "Größe"`,
	"":                             "",
	"a,":                           "",
	"a asc desc":                   "",
	"a nulls":                      "",
	"Flight Date":                  "",
	`"a`:                           "",
	"a + 1":                        "",
}

func TestParseOrdering(t *testing.T) {
	for text, want := range orderings {
		got, err := sortprops.ParseOrdering(text)
		if _, refused := errors.AsType[*sortprops.SyntaxError](err); got.String() != want || refused != (want == "") {
			t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
		}
	}
	if _, err := sortprops.ParseColumns("a desc"); err == nil {
		t.Error("a key took a direction")
	}
}

func FuzzParseOrdering(f *testing.F) {
	for text := range orderings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := sortprops.ParseOrdering(text)
		if err != nil {
			_ = err.Error()
			return
		}
		if second, err := sortprops.ParseOrdering(first.String()); err != nil || second.String() != first.String() {
			t.Errorf("%q is written as %q, which reads as %q, %v", text, first, second, err)
		}
	})
}
