// Package proptest catches false claims about order: in a function's declaration, in a table's
// facts, or in a rewrite rule.
//
// Each check is an ordinary function that returns an error, so it fits any test:
//
//	if _, err := proptest.CheckFunction(celsius, proptest.FunctionOptions{}); err != nil {
//		t.Fatal(err)
//	}
//
// A check is a pure function of its options: the same seed gives the same cases. A failure is
// shrunk before it is reported.
package proptest
