package substrait_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/sortless/sortless/adapters/substrait"
	"github.com/sortless/sortless/sortprops"
)

func TestGeneratedQueriesOnDataFusion(t *testing.T) {
	python := os.Getenv("SORTLESS_PYTHON")
	if python == "" {
		t.Skip("set SORTLESS_PYTHON to a Python that has datafusion and pyarrow")
	}
	folder := t.TempDir()
	host := func(command string) {
		output, err := exec.CommandContext(t.Context(), python, "testdata/host.py", command, folder).CombinedOutput()
		if t.Logf("%s: %s", command, output); err != nil {
			t.Fatal(err)
		}
	}
	host("produce")
	var manifest struct {
		Orders map[string]string
		Cases  []struct{ SQL string }
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "cases.json"))), &manifest); err != nil {
		t.Fatal(err)
	}
	rewriter := substrait.Rewriter{Orders: map[string][]sortprops.Ordering{}}
	for table, keys := range manifest.Orders {
		rewriter.Orders[table] = []sortprops.Ordering{must(sortprops.ParseOrdering(keys))}
	}
	changed := 0
	for i, c := range manifest.Cases {
		path := filepath.Join(folder, fmt.Sprint(i))
		original := load(path + ".pb")
		result, err := rewriter.Rewrite(original)
		if err != nil {
			t.Fatalf("%s: %v", c.SQL, err)
		}
		if !proto.Equal(original, result.Plan) {
			changed++
		}
		if err := os.WriteFile(path+".out", must(proto.Marshal(result.Plan)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if t.Logf("changed %d of %d", changed, len(manifest.Cases)); changed < len(manifest.Cases)/5 {
		t.Error("too few plans changed for the comparison to mean much")
	}
	host("check")
}
