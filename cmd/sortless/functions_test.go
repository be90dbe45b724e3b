package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func functionsOutput(t *testing.T, wantStatus int, arguments ...string) string {
	t.Helper()
	var out strings.Builder
	if status := run(t.Context(), append([]string{"functions"}, arguments...), nil, &out, &out); status != wantStatus {
		t.Fatalf("exit status %d: %s", status, &out)
	}
	return out.String()
}

func TestFunctionsPageIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../docs/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(page), functionsOutput(t, succeeded, "--format", "markdown")); diff != "" {
		t.Errorf("run: go run ./cmd/sortless functions --format markdown > docs/functions.md\n%s", diff)
	}
}

func TestFunctions(t *testing.T) {
	for _, c := range []struct {
		arguments []string
		status    int
		want      string
	}{
		{nil, succeeded, `(?m)^abs\n.*\n    Order: Monotonic`},
		{[]string{"CAST"}, succeeded, `(?m)^integer +bigint +strict$`},
		{[]string{"-"}, succeeded, `(?m)^integer +integer +decreasing, one-to-one, may fail$`},
		{[]string{"flor"}, failed, `no scalar function "flor"`},
	} {
		if got := functionsOutput(t, c.status, c.arguments...); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("functions %s lacks %s:\n%s", c.arguments, c.want, got)
		}
	}
}
