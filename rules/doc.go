// Package rules rewrites plans so that they sort less, or not at all.
//
// A [Rule] is a named value, and [Default] is the ordered list that [Optimize] is usually given.
// Trim it for an engine that lacks an operator, or add rules of your own. Each rule records what it
// did and why, and why a sort had to stay.
//
// A rewrite changes no value, except what depends on the order among ties. It may skip an
// evaluation, and so its error, but adds none.
package rules
