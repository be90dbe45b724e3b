package column_test

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

func Example() {
	prices := column.New(arrow.PrimitiveTypes.Float64)
	column.Write(prices, []float64{2.5, 1, 4})
	prices.AppendNulls(1)

	picked := column.New(prices.Type())
	picked.Take(prices, []int32{3, 0})
	for row := range picked.Len() {
		fmt.Println(string(picked.AppendText(nil, row, nil)))
	}
	// Output:
	// NULL
	// 2.5
}
