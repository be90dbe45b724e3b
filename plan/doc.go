// Package plan holds the operators of a query plan, the interface of a table, and explanations.
//
// A plan is an immutable tree of [Node] values. Expressions name columns by identity, not position,
// so a rewrite may add, drop or reorder the columns below a node. Each operator states what it
// needs from its inputs ([Requirer]) and what it delivers ([Deriver]). Only [Sort], [TopK] and
// [PartialSort] order rows.
package plan
