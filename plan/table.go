package plan

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Table is a source of rows. It is safe for concurrent use.
type Table interface {
	Schema() *arrow.Schema
	// Snapshot fixes the rows for one query. The caller releases it.
	Snapshot(ctx context.Context) (Snapshot, error)
}

// Snapshot is one state of a table. It is safe for concurrent use.
type Snapshot interface {
	Schema() *arrow.Schema
	Shape() Shape
	// Facts states what holds of the rows, in terms of the given columns, one for each field of the
	// schema. Orderings and groupings hold within each partition, and all else over the whole table.
	Facts(columns []*expr.Column) *sortprops.Facts
	// Scan gives the requested rows as consecutive splits.
	Scan(ctx context.Context, request ScanRequest) ([]Split, error)
	Release()
}

// Shape is how a snapshot's rows are stored.
type Shape struct {
	// Partitions is the number of sequences, each in order by itself, that make up the table.
	// Zero means one.
	Partitions int
	// Rows estimates the number of rows. Zero may mean unknown.
	Rows int64
	// Backwards says that [ScanRequest.Backwards] is honoured.
	Backwards bool
}

// ScanRequest says which rows and columns to read.
type ScanRequest struct {
	// Table is the name by which the query knows the table, for errors.
	Table string
	// Fields are the positions in the schema of the columns to give, ascending. With none, batches
	// have only a length.
	Fields []int
	// Partitions are read one after another. Nil means all.
	Partitions []int
	// Backwards reverses the whole sequence of rows.
	Backwards bool
	// Ranges allow the scan to leave out any row that is outside one of them.
	Ranges []Range
	// Limit, if positive, allows the scan to stop after that many rows.
	Limit int64
	// BatchSize, if positive, is the number of rows to decode at a time. Rows that are in memory
	// already may come in larger batches.
	BatchSize int
	// Allocator supplies the memory of decoded batches. Nil means Arrow's default.
	Allocator memory.Allocator
}

// Range bounds the values of one field, in its canonical type.
type Range struct {
	Field  int
	Domain expr.Domain
}

// Split is a stretch of consecutive rows. Splits are read in parallel, each at most once, and
// some may never be opened.
type Split interface {
	// Open starts reading. The caller releases the reader; a batch is borrowed until the next Next.
	Open(ctx context.Context) (array.RecordReader, error)
}
