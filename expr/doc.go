// Package expr is the expression IR: typed, immutable trees whose functions declare the
// [Properties] from which order is proved, and a vectorized [Evaluator] for them.
//
// A function is a value in a [Catalog]. A simple one takes a line:
//
//	celsius := expr.Unary("celsius", func(kelvin float64) (float64, error) { return kelvin - 273.15, nil },
//		expr.Monotone(expr.Increasing))
//
// A function with several overloads, or with properties that depend on its constants or on the
// range of its arguments, fills in a [Function]. A host that has an evaluator of its own leaves out
// the kernel.
//
// Expressions can be written by name, with [Col] and [Fn], and given types later by a [Binder].
package expr
