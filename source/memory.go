package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source/internal/segment"
)

// Table is a [plan.Table] of immutable batches in memory.
type Table struct {
	rows     *segment.Table
	released sync.Once
}

// FromBatches makes a table of the rows of the batches, one after another. It retains the batches
// until [Table.Release], and does not copy them. Rows that contradict an option give a [*ClaimError].
func FromBatches(schema *arrow.Schema, batches []arrow.RecordBatch, options ...Option) (*Table, error) {
	if schema == nil {
		return nil, errors.New("a table needs a schema")
	}
	var stated segment.Options
	for _, option := range options {
		option(&stated)
	}
	var segments []*segment.Segment
	start := int64(0)
	for i, batch := range batches {
		if err := conforms(batch, schema); err != nil {
			return nil, fmt.Errorf("batch %d %w", i, err)
		}
		segments = append(segments, segment.Resident("", start, batch.Columns(), int(batch.NumRows()))...)
		start += batch.NumRows()
	}
	rows, err := segment.Verified(schema, [][]*segment.Segment{segments}, &stated)
	if err != nil {
		return nil, err
	}
	batches = slices.Clone(batches)
	for _, batch := range batches {
		batch.Retain()
	}
	rows.Free = func() {
		for _, batch := range batches {
			batch.Release()
		}
	}
	return &Table{rows: rows}, nil
}

func conforms(batch arrow.RecordBatch, schema *arrow.Schema) error {
	if batch == nil {
		return errors.New("is nil")
	}
	if int(batch.NumCols()) != schema.NumFields() {
		return fmt.Errorf("has %d columns, and the schema %d", batch.NumCols(), schema.NumFields())
	}
	for i, a := range batch.Columns() {
		if field := schema.Field(i); field.Name != batch.ColumnName(i) || !column.SameType(field.Type, a.DataType()) {
			return fmt.Errorf("has column %q of type %s where the schema has %q of type %s", batch.ColumnName(i), a.DataType(), field.Name, field.Type)
		}
	}
	return nil
}

// Schema implements [plan.Table].
func (t *Table) Schema() *arrow.Schema { return t.rows.Schema() }

// Snapshot implements [plan.Table].
func (t *Table) Snapshot(ctx context.Context) (plan.Snapshot, error) { return t.rows.Snapshot(ctx) }

// Release lets go of the batches, once the queries that are running have ended. Batches in Go's
// own memory need no release.
func (t *Table) Release() { t.released.Do(t.rows.Release) }
