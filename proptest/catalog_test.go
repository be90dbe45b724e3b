package proptest_test

import (
	"fmt"
	"testing"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/proptest"
)

func TestBuiltinFunctions(t *testing.T) {
	for _, engine := range []struct {
		semantics expr.Semantics
		rounds    int
	}{
		{expr.Semantics{}, 40},
		{expr.Semantics{Zone: zone(t, "America/St_Johns"), Overflow: expr.OverflowWraps, NaN: expr.NaNLeast}, 15},
		{expr.Semantics{Zone: zone(t, "Pacific/Apia"), Overflow: expr.OverflowGivesNull}, 15},
	} {
		t.Run(fmt.Sprint(engine.semantics.Location()), func(t *testing.T) {
			t.Parallel()
			report, err := proptest.CheckCatalog(builtin.Catalog(), proptest.FunctionOptions{
				Seed: *seed, Rounds: engine.rounds * *effort, Semantics: engine.semantics,
			})
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("%d calls, %d rows, %d missed claims", report.Calls, report.Rows, len(report.Missed))
			for _, missed := range report.Missed {
				if *listMissed {
					t.Log(missed)
				}
			}
		})
	}
}
