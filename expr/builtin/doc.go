// Package builtin holds the operators and functions of SQL, with PostgreSQL's semantics, each with
// its kernel and the [expr.Properties] that hold of a call. docs/functions.md lists them.
//
// Operators go by their symbols, and syntax by a name:
//
//	a AND b, a OR b, NOT a        and, or, not
//	a IS [NOT] NULL               is_null, is_not_null
//	a IS TRUE, a IS FALSE         is_true, is_false
//	a IS NOT DISTINCT FROM b      is_not_distinct
//	a IN (b, c)                   in(a, b, c)
//	CASE WHEN a THEN b ELSE c END case(a, b, c)
//	a [I]LIKE b ESCAPE c          like(a, b, c), ilike(a, b, c)
//	extract(year FROM a)          extract('year', a)
//	a AT TIME ZONE 'UTC'          timezone('UTC', a)
//	ARRAY[a, b]                   array(a, b)
//
// Calls follow the [expr.Semantics] under which they are bound. Under a collation other than the
// bytewise one, calls that compare text have properties and no kernel.
package builtin
