package proptest

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"pgregory.net/rapid"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
)

// fromRapid takes each choice from rapid, evenly, so that rapid can shrink and replay them.
func fromRapid(t *rapid.T) *choices {
	return &choices{next: func(most uint64) uint64 {
		for {
			var choice uint64
			for span := most; span > 0; span >>= 1 {
				if choice <<= 1; rapid.Bool().Draw(t, "bit") {
					choice |= 1
				}
			}
			if choice <= most {
				return choice
			}
		}
	}}
}

// Values draws values of a sortable type for a property of the caller's own: null, NaN, both
// zeros, the ends of the type, and times near the ends of months and the clock changes of zone.
func Values(t arrow.DataType, zone *time.Location) *rapid.Generator[column.Value] {
	return rapid.Custom(func(source *rapid.T) column.Value {
		return sampler{fromRapid(source), expr.Semantics{Zone: zone}.Location()}.value(column.Canonical(t))
	})
}

// Tables draws the tables that [CheckPlans] uses.
func Tables() *rapid.Generator[*Data] {
	world := newWorld(nil)
	return rapid.Custom(func(t *rapid.T) *Data {
		g := world.generator(t.Context(), fromRapid(t))
		return g.table(g.design(nil))
	})
}

// Query is a plan whose scans read [Data], and the semantics under which its calls are bound.
type Query struct {
	Plan      plan.Node
	Semantics expr.Semantics
}

// Queries draws the plans that [CheckPlans] uses. They use no order fact, and a few of them fail.
func Queries() *rapid.Generator[Query] {
	world := newWorld(nil)
	return rapid.Custom(func(t *rapid.T) Query {
		g := world.generator(t.Context(), fromRapid(t))
		return Query{g.query(), g.binder.Semantics}
	})
}
