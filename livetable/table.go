package livetable

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/expr/builtin"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/internal/pool"
	"github.com/sortless/sortless/internal/rowstore"
)

// Table holds one row for each key. It is safe for concurrent use: changes take turns, and a
// reader sees the state between two of them. It owns its rows, on the Go heap, and needs no release.
type Table struct {
	schema    *arrow.Schema
	columns   []*expr.Column
	key       []int // positions in the schema
	binder    expr.Binder
	allocator memory.Allocator

	mu        sync.RWMutex
	store     *rowstore.Store
	index     *rowstore.Index
	present   bitmap // by slot
	window    *window
	followers []follower
	// read lists the columns that followers need of the rows that leave.
	read []int
	writer

	snapshots snapshots
}

// follower is something derived from the rows, which sees each change as a series of deltas.
type follower interface {
	// reads lists the columns that it needs of retracted rows.
	reads() []int
	// check may refuse rows before any of their change is made.
	check(rows *column.Batch) error
	// follow takes a delta whose inserted rows have passed check. Identities are slots.
	follow(groups.Delta)
}

// Option is a setting of a [Table].
type Option func(*settings)

type settings struct {
	binder    expr.Binder
	allocator memory.Allocator
	windows   []windowSpec
}

// WithAllocator sets where the Arrow memory of results and snapshots comes from. The default uses
// the buffers of released batches again.
func WithAllocator(allocator memory.Allocator) Option {
	return func(s *settings) { s.allocator = allocator }
}

// WithFunctions lets the expressions of groups call these functions, beside the built-in ones.
func WithFunctions(functions ...*expr.Function) Option {
	return func(s *settings) { s.binder.Catalog = s.binder.Catalog.With(functions...) }
}

// WithTimeZone sets the zone in which the expressions of groups read zoned timestamps. The default is UTC.
func WithTimeZone(zone *time.Location) Option {
	return func(s *settings) { s.binder.Semantics.Zone = zone }
}

// New makes an empty table. The key is one or more of the schema's columns, of sortable types.
func New(schema *arrow.Schema, key []string, options ...Option) (*Table, error) {
	s := settings{binder: expr.Binder{Catalog: builtin.Catalog()}}
	for _, option := range options {
		option(&s)
	}
	t := &Table{binder: s.binder, allocator: s.allocator}
	if t.allocator == nil {
		t.allocator = pool.Shared
	}
	if err := t.define(schema, key); err != nil {
		return nil, err
	}
	t.store = rowstore.New(t.types()...)
	t.index = rowstore.NewIndex(t.store, t.key...)
	t.writer, t.snapshots.rows = newWriter(t.types(), t.key), column.NewBatch(t.types()...)
	for _, spec := range s.windows {
		var err error
		if t.window != nil {
			return nil, columnError(spec.column, ErrWindow, "a table has at most one")
		} else if t.window, err = newWindow(spec, t.schema, t.store); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Table) define(schema *arrow.Schema, key []string) error {
	if schema == nil || len(key) == 0 {
		return columnError("", ErrSchema, "a table needs a schema, and a key of at least one column")
	}
	fields := schema.Fields()
	for i, f := range fields {
		if len(schema.FieldIndices(f.Name)) > 1 {
			return columnError(f.Name, ErrSchema, "two columns have this name")
		}
		if column.KindOf(f.Type) == column.Opaque && !copyable(f.Type) {
			return columnError(f.Name, ErrSchema, "a table cannot keep its own copy of %s: use no union, and no dictionary or view inside it", f.Type)
		}
		fields[i].Type, fields[i].Nullable = column.WithoutDictionaries(f.Type), f.Nullable || !slices.Contains(key, f.Name)
	}
	for _, name := range key {
		switch positions := schema.FieldIndices(name); {
		case len(positions) == 0:
			return columnError(name, ErrSchema, "it is in the key, but not in the schema")
		case slices.Contains(t.key, positions[0]):
			return columnError(name, ErrSchema, "it is in the key twice")
		case !expr.Sortable(fields[positions[0]].Type):
			return columnError(name, ErrSchema, "a key cannot have the type %s", fields[positions[0]].Type)
		default:
			t.key = append(t.key, positions[0])
		}
	}
	metadata := schema.Metadata()
	t.schema = arrow.NewSchema(fields, &metadata)
	t.columns = expr.ColumnsOf(t.schema)
	return nil
}

// copyable reports whether Arrow copies opaque values of a type whole. It shares the buffers of
// dictionaries and views with the original, and cannot copy unions.
func copyable(t arrow.DataType) bool {
	switch t := t.(type) {
	case arrow.ExtensionType:
		return copyable(t.StorageType())
	case *arrow.DictionaryType, arrow.BinaryViewDataType, arrow.UnionType:
		return false
	case arrow.NestedType:
		return !slices.ContainsFunc(t.Fields(), func(f arrow.Field) bool { return !copyable(f.Type) })
	}
	return true
}

func (t *Table) types() []arrow.DataType {
	types := make([]arrow.DataType, len(t.columns))
	for i, c := range t.columns {
		types[i] = c.Type()
	}
	return types
}

// Schema is that of the table's rows as they are read: the one it was made with, except that a
// dictionary is its value type and that every column outside the key may hold nulls.
func (t *Table) Schema() *arrow.Schema { return t.schema }

// Key gives the names of the key's columns.
func (t *Table) Key() []string {
	names := make([]string, len(t.key))
	for i, c := range pick(t.columns, t.key) {
		names[i] = c.Name()
	}
	return names
}

// Len is the number of rows.
func (t *Table) Len() int {
	t.lockForReading()
	defer t.mu.RUnlock()
	return t.index.Len()
}

func (t *Table) String() string { return fmt.Sprintf("live table of %d rows by %v", t.Len(), t.Key()) }

// lockForReading first lets rows go that a clock has passed.
func (t *Table) lockForReading() {
	if t.mu.RLock(); t.window != nil && t.window.overdue() {
		t.mu.RUnlock()
		t.Expire()
		t.mu.RLock()
	}
}

func (t *Table) setFollowers(followers []follower) {
	t.followers, t.read = followers, nil
	for _, f := range followers {
		t.read = append(t.read, f.reads()...)
	}
	slices.Sort(t.read)
	t.read = slices.Compact(t.read)
}

// fill hands a new follower the present rows.
func (t *Table) fill(f follower) error {
	rows := column.NewBatch(t.types()...)
	var slots []int32
	for from := 0; from < t.index.Slots(); from += chunkRows {
		slots = t.present.appendSet(slots[:0], from, from+chunkRows)
		for some := range slices.Chunk(slots, t.store.Step(chunkRows)) {
			rows.Reset()
			t.store.ReadRows(some, rows)
			if err := f.check(rows); err != nil {
				return t.keyedError(err, rows)
			}
			f.follow(groups.Delta{Inserted: groups.Rows{Batch: rows, IDs: some}})
		}
	}
	return nil
}

func (t *Table) keyedError(cause error, rows *column.Batch) error {
	err := evaluationError(cause, 0)
	if err.Row >= 0 {
		var texts []string
		for _, v := range pick(rows.Columns, t.key) {
			texts = append(texts, string(v.AppendText(nil, err.Row, nil)))
		}
		err.Row, err.Key = -1, strings.Join(texts, ", ")
	}
	return err
}

func pick[T any](all []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = all[position]
	}
	return picked
}
