package orderedtable

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
)

// Table is an immutable table in memory.
type Table struct {
	name     string
	schema   sql.Schema
	rows     []sql.Row
	indexes  []sql.Index
	decimals []int
}

var (
	_ sql.IndexAddressableTable = (*Table)(nil)
	_ sql.IndexedTable          = (*Table)(nil)
	_ sql.StatisticsTable       = (*Table)(nil)
)

// New copies rows into a table, converting each value to the type of its column, and builds an
// index on each list of column names. An index is named after its columns, as in a_b.
func New(ctx *sql.Context, name string, schema sql.Schema, rows []sql.Row, indexes ...[]string) (*Table, error) {
	t := &Table{name: name, schema: schema.Copy(), rows: make([]sql.Row, len(rows))}
	for i, c := range t.schema {
		c.Source = name
		if sql.IsDecimalType(c.Type) {
			t.decimals = append(t.decimals, i)
		}
	}
	for i, row := range rows {
		var err error
		if t.rows[i], err = t.convert(ctx, row); err != nil {
			return nil, fmt.Errorf("table %s, row %d: %w", name, i+1, err)
		}
	}
	for _, columns := range indexes {
		index, err := newIndex(ctx, t, columns)
		if err != nil {
			return nil, fmt.Errorf("table %s, index on (%s): %w", name, strings.Join(columns, ", "), err)
		}
		t.indexes = append(t.indexes, index)
	}
	return t, nil
}

func (t *Table) convert(ctx *sql.Context, row sql.Row) (sql.Row, error) {
	if len(row) != len(t.schema) {
		return nil, fmt.Errorf("%d values for %d columns", len(row), len(t.schema))
	}
	converted := make(sql.Row, len(row))
	for i, c := range t.schema {
		v, fit, err := c.Type.Convert(ctx, row[i])
		switch {
		case err != nil:
			return nil, fmt.Errorf("column %s: %w", c.Name, err)
		case fit != sql.InRange:
			return nil, fmt.Errorf("column %s: %v is out of range for %s", c.Name, row[i], c.Type)
		case v == nil && !c.Nullable:
			return nil, fmt.Errorf("column %s is not nullable", c.Name)
		}
		converted[i] = v
	}
	return converted, nil
}

// Name implements [sql.Table].
func (t *Table) Name() string { return t.name }

func (t *Table) String() string { return t.name }

// Schema implements [sql.Table].
func (t *Table) Schema(*sql.Context) sql.Schema { return t.schema }

// Collation implements [sql.Table].
func (t *Table) Collation() sql.CollationID { return sql.Collation_Default }

// RowCount implements [sql.StatisticsTable].
func (t *Table) RowCount(*sql.Context) (uint64, bool, error) { return uint64(len(t.rows)), true, nil }

// DataLength implements [sql.StatisticsTable]. It is an estimate.
func (t *Table) DataLength(*sql.Context) (uint64, error) {
	const valueBytes = 24
	return uint64(len(t.rows) * len(t.schema) * valueBytes), nil
}

// GetIndexes implements [sql.IndexAddressable].
func (t *Table) GetIndexes(*sql.Context) ([]sql.Index, error) { return slices.Clone(t.indexes), nil }

// IndexedAccess implements [sql.IndexAddressable].
func (t *Table) IndexedAccess(*sql.Context, sql.IndexLookup) sql.IndexedTable { return t }

// PreciseMatch implements [sql.IndexAddressable].
func (t *Table) PreciseMatch() bool { return true }

// Partitions implements [sql.Table]. The rows come as they were given.
func (t *Table) Partitions(*sql.Context) (sql.PartitionIter, error) {
	return sql.PartitionsToPartitionIter(cursor{table: t, rows: t.rows}), nil
}

// LookupPartitions implements [sql.IndexedTable]. Each range is a partition.
func (t *Table) LookupPartitions(ctx *sql.Context, lookup sql.IndexLookup) (sql.PartitionIter, error) {
	index, ours := lookup.Index.(*index)
	ranges, ok := lookup.Ranges.(sql.MySQLRangeCollection)
	if !ours || !ok {
		return nil, fmt.Errorf("table %s cannot answer a lookup of %T in %T", t.name, lookup.Ranges, lookup.Index)
	}
	partitions := make([]sql.Partition, len(ranges))
	for i, r := range ranges {
		c, err := index.seek(ctx, r)
		if err != nil {
			return nil, err
		}
		c.backwards = lookup.IsReverse
		partitions[i] = c
	}
	return sql.PartitionsToPartitionIter(partitions...), nil
}

// PartitionRows implements [sql.Table].
func (t *Table) PartitionRows(_ *sql.Context, partition sql.Partition) (sql.RowIter, error) {
	c, ok := partition.(cursor)
	if !ok {
		return nil, sql.ErrPartitionNotFound.New(partition.Key())
	}
	return &c, nil
}

// cursor is both a partition and, when copied, the iterator over it.
type cursor struct {
	table     *Table
	rows      []sql.Row
	backwards bool
	// checks are the bounds that the binary search could not apply.
	checks []bounds
}

func (c cursor) Key() []byte { return []byte(c.table.name) }

func (c *cursor) Close(*sql.Context) error { return nil }

func (c *cursor) Next(ctx *sql.Context) (sql.Row, error) {
	for len(c.rows) > 0 {
		var row sql.Row
		if last := len(c.rows) - 1; c.backwards {
			row, c.rows = c.rows[last], c.rows[:last]
		} else {
			row, c.rows = c.rows[0], c.rows[1:]
		}
		if side, err := locate(ctx, row, c.checks); err != nil {
			return nil, err
		} else if side == 0 {
			return c.table.lend(row), nil
		}
	}
	return nil, io.EOF
}

// lend copies a row's decimals, over which the engine's FLOOR and CEIL write their results.
func (t *Table) lend(row sql.Row) sql.Row {
	if len(t.decimals) == 0 {
		return row
	}
	row = slices.Clone(row)
	for _, i := range t.decimals {
		if d, ok := row[i].(*apd.Decimal); ok {
			row[i] = new(apd.Decimal).Set(d)
		}
	}
	return row
}
