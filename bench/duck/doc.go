// Package duck runs DuckDB in this process, on native tables and with results as Arrow batches.
//
// DuckDB is linked, through cgo, only under the build tag duckdb_arrow. Without it [Open] fails with
// [ErrNotLinked], and programs build in a fraction of the time.
package duck

import "errors"

// ErrNotLinked is the failure of [Open] in a program that was built without DuckDB.
var ErrNotLinked = errors.New("DuckDB is not linked: build with -tags duckdb_arrow")
