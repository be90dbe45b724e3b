// Package groups defines aggregates, once for queries, windows and live tables, and the groups
// that a live table keeps current.
//
// A [Spec] says which groups to keep:
//
//	groups.NewSpec().GroupBy("region").GroupByKey(groups.TimeBucket("ts", time.Minute)).
//		Aggregate(groups.Count(), groups.Mean("ms"), groups.Quantile("ms", 0.99).As("p99"))
//
// An aggregate is a [Function] in a [Catalog]. Its [Overload] makes an [Accumulator] for rows that
// only arrive and, if it can, a [Retractable] for rows that also leave. [Define] makes both from a
// few small functions. An [Aggregator] or a [Retractor] runs several calls over batches, with their
// FILTER and DISTINCT.
//
// No result of a built-in aggregate, string_agg and array_agg aside, depends on the order of the
// rows, on how they were split among threads, or on rows that have left: sums, means and variances
// are exact, and are rounded once.
package groups
