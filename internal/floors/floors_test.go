// Package floors_test holds the packages to their layers, as docs/architecture.md draws them.
package floors_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/sortless/sortless"

// floors gives the floor of each package; one that is not listed has its parent's.
var floors = map[string]int{
	"internal": 0, "column": 0,
	"expr":      1,
	"sortprops": 2, "expr/builtin": 2,
	"groups": 3,
	"plan":   4,
	"rules":  5, "exec": 5, "livetable": 5, "source": 5, "internal/sql": 5,
	"":         6,
	"proptest": 7, "adapters": 7,
	"cmd": 8, "examples": 8,
}

// unit gives the listed package that a package is, or lies in.
func unit(t *testing.T, path string) string {
	for p := path; ; p = p[:strings.LastIndex(p, "/")] {
		if _, ok := floors[p]; ok {
			return p
		}
		if !strings.Contains(p, "/") {
			t.Fatalf("package %s has no floor", path)
		}
	}
}

func relative(path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, module)
	return strings.TrimPrefix(rest, "/"), ok
}

// list gives a field of `go list` for each package of the module.
func list(t *testing.T, field string) map[string][]string {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		name, _ := relative(words[0])
		packages[name] = words[1:]
	}
	return packages
}

func TestImportsGoDown(t *testing.T) {
	for name, imports := range list(t, "Imports") {
		from := unit(t, name)
		for _, path := range imports {
			imported, ours := relative(path)
			if !ours {
				continue
			}
			if to := unit(t, imported); to != from && floors[to] >= floors[from] && floors[to] > 0 {
				t.Errorf("%q (floor %d) imports %q (floor %d)", name, floors[from], imported, floors[to])
			}
		}
	}
}

func TestHeavyDependenciesStayWhereTheyAreUsed(t *testing.T) {
	parquet := []string{"/parquet", "google.golang.org/grpc"}
	engine := append([]string{module + "/exec", module + "/internal/sql", "oliphant", "protobuf"}, parquet...)
	dependencies := list(t, "Deps")
	for name, barred := range map[string][]string{
		"expr": engine, "expr/builtin": engine, "sortprops": engine, "plan": engine, "rules": engine,
		"": parquet, "exec": parquet, "source": parquet, "livetable": parquet,
	} {
		for _, dependency := range dependencies[name] {
			if slices.ContainsFunc(barred, func(part string) bool { return strings.Contains(dependency, part) }) {
				t.Errorf("%q links %s", name, dependency)
			}
		}
	}
}
