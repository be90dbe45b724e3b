package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestFromAnotherModule builds the program as a stranger would, and holds the guide to it.
func TestFromAnotherModule(t *testing.T) {
	root, dir := must(filepath.Abs("../..")), t.TempDir()
	program := must(os.ReadFile("main.go"))
	for name, content := range map[string][]byte{"main.go": program, "go.mod": []byte("module example.com/engine\n\ngo 1.26.0\n")} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(arguments ...string) string {
		command := exec.Command("go", arguments...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOWORK="+filepath.Join(dir, "go.work"))
		var complaints strings.Builder
		command.Stderr = &complaints
		out, err := command.Output()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", arguments, err, &complaints)
		}
		return string(out)
	}
	run("work", "init", ".", root)

	output := run("run", ".")
	if !strings.HasPrefix(output, "Scan orders") {
		t.Errorf("the sort is still there:\n%s", output)
	}
	if heavy := regexp.MustCompile(`sortless/exec|oliphant|parquet|protobuf|grpc`).FindString(run("list", "-deps", ".")); heavy != "" {
		t.Errorf("the program links %s", heavy)
	}
	guide := string(must(os.ReadFile(filepath.Join(root, "docs", "embedding.md"))))
	if !strings.Contains(guide, string(program)) || !strings.Contains(guide, output) {
		t.Errorf("docs/embedding.md lacks the program, or its output:\n%s", output)
	}
}
