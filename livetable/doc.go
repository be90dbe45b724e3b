// Package livetable is a keyed table that changes in place, and keeps grouped results current as
// it does.
//
// After any history of changes, every result equals, in every bit, the same query run afresh on
// the present rows. A change costs time in proportion to its own rows, and is all or nothing.
//
//	table, err := livetable.New(schema, []string{"host"})
//	byRegion, err := table.AddGroups(groups.NewSpec().GroupBy("region").Aggregate(groups.Count(), groups.Mean("ms")))
//	counts, err := table.Upsert(batch)
//	result, err := byRegion.ToBatch()
//
// A [Table] is also a [plan.Table], so a session can query it with SQL while it changes.
package livetable
