package tape

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

func TestTapeKeepsNumbersAndStaysShort(t *testing.T) {
	const width = 10
	tape := New(arrow.PrimitiveTypes.Int64)
	for row := range 1000 {
		tape.Add([]*column.Vector{column.Of(arrow.PrimitiveTypes.Int64, column.IntValue(int64(row)))}, 1)
		oldest := max(row-width, 0)
		tape.Forget(oldest)
		got := column.Values[int64](tape.Rows.Columns[0])[oldest-tape.Base]
		if got != int64(oldest) || tape.End() != row+1 || tape.Rows.Len > 5*width {
			t.Fatalf("after row %d, row %d is %d, among %d", row, oldest, got, tape.Rows.Len)
		}
	}
}
