package sortprops_test

import (
	"fmt"
	"log"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/sortprops"
)

func Example() {
	x, y := expr.NewColumn("x", arrow.PrimitiveTypes.Float64), expr.NewColumn("y", arrow.PrimitiveTypes.Int32)
	floor, err := expr.Binder{Catalog: builtin.Catalog()}.Call("floor", x)
	if err != nil {
		log.Fatal(err)
	}

	facts := new(sortprops.Facts).WithOrdering(sortprops.Ascending(x, y))
	proof := facts.Prove(sortprops.Ordering{sortprops.Asc(floor), sortprops.Asc(y)})

	fmt.Println(proof.Satisfied, "of", len(proof.Required))
	for _, step := range proof.Derivation() {
		fmt.Println(step)
	}
	fmt.Println(proof.Missing())
	// Output:
	// 1 of 2
	// x is key 1 of the known order [x, y]
	// floor(x) is increasing in x (ties may appear): ordered by floor(x)
	// among rows equal on floor(x), x may still vary, and y restarts with each of its values, in the known order [x, y]
}
