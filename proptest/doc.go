// Package proptest catches false claims about order: in a function's declaration, in a table's
// facts, in a rewrite rule, or in an executor.
//
// Each check is an ordinary function that returns an error, so it fits any test:
//
//	if _, err := proptest.CheckFunction(celsius, proptest.FunctionOptions{}); err != nil {
//		t.Fatal(err)
//	}
//
// [CheckFunction] and [CheckCatalog] hold declared properties against a kernel or a callback.
// [CheckTable] holds a table's facts and scans against its rows. [CheckPlans] holds rules, tables
// and executors against [Interpret] on random plans, and [CheckProver] holds the prover against
// random rows. The same seed gives the same cases, and a failure is shrunk before it is reported.
//
// [Values], [Tables] and [Queries] offer the generators to properties written with rapid.
package proptest
