// Package sortprops holds what is known of a stream of rows, and proves orders from it.
//
// [Facts] are stated: orderings, groupings, keys, equalities, constants, domains, conditions, and
// the definitions of computed columns. Nothing is derived until a question is asked. [Facts.Prove]
// then walks the required keys from left to right, with the set of expressions that are fixed among
// rows that tie on the keys so far:
//
//  1. A key that is a function of fixed expressions is free, and so is any key after a unique one.
//  2. Otherwise its direction is derived, through the declared properties of its calls, from the
//     first key of a known ordering that is not fixed.
//  3. If the direction and the place of nulls fit, the key is fixed, and so is each argument that
//     it determines.
//  4. Otherwise the proof stops, and can name the fact that it lacks.
//
// An order that is not proved may still hold; one that is proved holds if the facts and the
// declarations are true.
package sortprops
