package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/bench/internal/engine"
	"github.com/sortless/sortless/bench/internal/report"
	"github.com/sortless/sortless/bench/internal/workload"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/sortprops"
)

// planning times SQL text to final plan, and single proofs.
func (b *bench) planning(ctx context.Context) {
	for _, p := range workload.Plans() {
		b.record(ctx, report.Record{Suite: "planning", Name: p.Name, Target: p.Target}, func(r *report.Record) error {
			return b.plan(ctx, r, p)
		})
	}
	x, y, z := expr.Col("x"), expr.Col("y"), expr.Col("z")
	b.proof(ctx, "proof-of-3-columns", sortprops.Ascending(x, y, z))
	b.proof(ctx, "proof-of-3-functions", sortprops.Ascending(expr.Fn("+", x, expr.Int(1)), expr.Fn("*", y, expr.Int(2)), expr.Fn("/", z, expr.Int(10))))
}

func (b *bench) plan(ctx context.Context, r *report.Record, p workload.Plan) error {
	if err := load(ctx, p.Table, b.us); err != nil {
		return err
	}
	explanation, err := b.us.Explain(ctx, p.SQL)
	if err != nil {
		return err
	}
	if b.Explain {
		fmt.Println(explanation)
	}
	if sorts(explanation.Plan) {
		return errors.New("the plan still sorts")
	}
	err = b.measure(ctx, r, engine.Us, func() (time.Duration, error) {
		return engine.Timed(func() error {
			_, err := b.us.Explain(ctx, p.SQL)
			return err
		})
	})
	if err != nil || b.datafusion == nil || p.Alone {
		return err
	}
	if err := load(ctx, p.Table, b.datafusion); err != nil {
		return err
	}
	return b.measure(ctx, r, b.datafusion.Name(), func() (time.Duration, error) { return b.datafusion.TimePlan(p.SQL) })
}

func sorts(n plan.Node) bool {
	switch n.(type) {
	case *plan.Sort, *plan.PartialSort, *plan.TopK:
		return true
	}
	return slices.ContainsFunc(n.Inputs(), sorts)
}

// proof times one proof about rows that are in order by x, y and z.
func (b *bench) proof(ctx context.Context, name string, required sortprops.Ordering) {
	b.record(ctx, report.Record{Suite: "planning", Name: name}, func(r *report.Record) error {
		var columns []*expr.Column
		for _, name := range []string{"x", "y", "z"} {
			columns = append(columns, expr.NewColumn(name, arrow.PrimitiveTypes.Int64))
		}
		required, err := required.Bind(b.us.Binder(), columns)
		if err != nil {
			return err
		}
		facts := new(sortprops.Facts).WithOrdering(sortprops.Ascending(columns...))
		const proofs = 1000 // one is too quick for the clock
		return b.measure(ctx, r, engine.Us, func() (time.Duration, error) {
			took, err := engine.Timed(func() error {
				for range proofs {
					if proof := facts.Prove(required); !proof.Holds() {
						return errors.New(proof.Missing())
					}
				}
				return nil
			})
			return took / proofs, err
		})
	})
}
