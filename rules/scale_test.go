package rules_test

import (
	"fmt"
	"testing"

	"github.com/sortless/sortless/rules"
)

func BenchmarkOptimize(b *testing.B) {
	chain := "SELECT CAST(x AS bigint) x, CAST(y AS bigint) y FROM t"
	for range 200 {
		chain = fmt.Sprintf("SELECT x + 1 x, y + 1 y FROM (%s) q", chain)
	}
	for name, query := range map[string]string{
		"limit":     "SELECT * FROM ticks ORDER BY ts + INTERVAL '1 hour' LIMIT 100",
		"backwards": "SELECT * FROM ticks ORDER BY ts DESC LIMIT 100",
		"preimage":  "SELECT y FROM t WHERE x / 10 = 7 ORDER BY x",
		"chain":     chain + " ORDER BY x, y",
	} {
		b.Run(name, func(b *testing.B) {
			root := bind(b, query)
			for b.Loop() {
				must(rules.Optimize(root, rules.Options{Rules: rules.Default()}))
			}
		})
	}
}

func TestAChainOfCasesIsPlanned(t *testing.T) {
	query := "SELECT x FROM t"
	for i := range 24 {
		query = fmt.Sprintf("SELECT CASE WHEN x < %d THEN x ELSE x + 1 END x FROM (%s) s", i, query)
	}
	if _, err := rules.Optimize(bind(t, query+" ORDER BY x, -x"), rules.Options{Rules: rules.Default(), Validate: true}); err != nil {
		t.Fatal(err)
	}
}
