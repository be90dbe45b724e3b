// Package sortless runs SQL on Arrow data, and leaves out the sorting and hashing that the order of
// the data makes needless.
//
// Register tables in a [Session], and query them:
//
//	ticks, err := source.FromBatches(schema, batches, source.OrderedBy("ts"))
//	session := sortless.New()
//	err = session.Register("ticks", ticks)
//	rows, err := session.Query(ctx, "SELECT date_trunc('hour', ts), avg(px) FROM ticks GROUP BY 1 ORDER BY 1")
//	defer rows.Release()
//	for rows.Next() {
//		use(rows.RecordBatch())
//	}
//	err = rows.Err()
//
// [Session.Explain] says which work was removed and why. Tables come from the packages source (in
// memory), source/file and livetable, or from any [plan.Table]. An engine that wants only the
// reasoning imports expr, sortprops, plan and rules, and not this package.
package sortless
