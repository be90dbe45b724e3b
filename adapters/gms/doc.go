// Package gms teaches go-mysql-server to answer ORDER BY f(column) from an index on the column.
//
//	engine := sqle.NewDefault(provider)
//	err := gms.Install(engine.Analyzer, gms.Options{})
//
// The rule runs after the engine has turned WHERE into index ranges. It states each index of the
// table as an ordering and the ranges as domains and constants, and asks [sortprops.Facts.Prove]
// for the sort's keys. The functions are declared as that engine computes them, which is not always
// as MySQL does: a BIGINT wraps, and a date out of range is null. A key that is not proved, or an
// index scan that is likely to be slower than the sort, leaves the plan as it is.
package gms
