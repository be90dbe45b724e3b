// Package sql turns the text of a query into a plan that uses no fact about order.
//
// The grammar is PostgreSQL's. Whatever it accepts and the binder does not implement is refused
// with an [*Error] that names it.
package sql
