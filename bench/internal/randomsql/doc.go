// Package randomsql generates small databases with declared orders, and queries on them that have
// one right result, up to the sequence of ties. All of it follows from a seed.
//
// A query is written once for sortless and DuckDB. Where they must be asked differently, it says
// {this;that}: the first for sortless, the second for DuckDB.
package randomsql
