// Package postgres rewrites a SELECT so that a PostgreSQL server can answer it from an index.
//
// [Rewriter.Rewrite] reads types, collations and indexes from the server's catalog, and nothing
// else. It replaces monotonic sort keys by their source, max(f(x)) by f(max(x)), adds a range on x
// beside a condition on f(x), and bounds a coarse sort key by the last bucket that a limit needs.
// What cannot be proved under the server's semantics, or is likely to be slower, comes back as it
// was, with the reason.
package postgres
