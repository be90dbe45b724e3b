package file

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/internal/segment"
)

// Table is a [plan.Table] of files. It keeps none of them open, so it needs no closing; a query
// fails if a file that it reads has changed since [Open].
type Table struct {
	rows  *segment.Table
	paths []string
	notes []string
}

// settings are the options that only files have.
type settings struct {
	segment.Options
	text  TextOptions
	cache int64
}

func setting(set func(*settings)) source.Option {
	return func(o *segment.Options) { o.Reading = append(o.Reading, set) }
}

// DefaultCache is the [Cache] of a table that states none.
const DefaultCache = 512 << 20

// Cache sets about how many bytes of an Arrow or text table stay in memory once [Open] has examined
// them. Queries read the rest from the files again.
func Cache(bytes int64) source.Option { return setting(func(s *settings) { s.cache = bytes }) }

// Open makes a table of a file, of the files in a folder and below it, or of those that match a
// glob. They have one format, which their names tell, and the same columns, in any sequence.
// Rows that contradict an option or a file's metadata give a [*source.ClaimError], now or in a query.
func Open(path string, options ...source.Option) (*Table, error) {
	s := settingsOf(options)
	c, err := load(path, s)
	if err != nil {
		return nil, err
	}
	rows, err := c.table(&s.Options)
	if err != nil {
		return nil, err
	}
	return &Table{rows, c.paths, c.notes}, nil
}

func settingsOf(options []source.Option) *settings {
	s := &settings{cache: DefaultCache}
	for _, option := range options {
		option(&s.Options)
	}
	for _, set := range s.Reading {
		set.(func(*settings))(s)
	}
	return s
}

// contents are the files of a table, before any claim about them is checked.
type contents struct {
	format       Format
	paths, notes []string
	schema       *arrow.Schema
	files        [][]*segment.Segment
	// continuous says that the order in the metadata holds over each whole file.
	continuous bool
}

func load(path string, s *settings) (c *contents, err error) {
	c = new(contents)
	if c.paths, c.format, err = list(path); err != nil {
		return nil, err
	}
	versions := make([]version, len(c.paths))
	for i, p := range c.paths {
		if versions[i], err = stat(p); err != nil {
			return nil, err
		}
	}
	switch c.format {
	case Parquet:
		return c, c.loadParquet(versions)
	case Arrow:
		return c, c.loadArrow(versions, s.cache)
	}
	return c, c.loadText(versions, s)
}

func (c *contents) table(options *segment.Options) (*segment.Table, error) {
	if c.format == Parquet {
		return segment.Trusted(c.schema, c.files, c.continuous, options)
	}
	return segment.Verified(c.schema, c.files, options)
}

// Schema implements [plan.Table].
func (t *Table) Schema() *arrow.Schema { return t.rows.Schema() }

// Snapshot implements [plan.Table].
func (t *Table) Snapshot(ctx context.Context) (plan.Snapshot, error) { return t.rows.Snapshot(ctx) }

// Paths lists the table's files. The caller must not change the slice.
func (t *Table) Paths() []string { return t.paths }

// Notes are for the user: they tell which rows of text files were left out, and of choices that
// [TextOptions] can change. The caller must not change the slice.
func (t *Table) Notes() []string { return t.notes }

// reconcile gives the schema of a table of several files, and the position of each of its fields
// in each file. A column may have different layouts of one type, or the null type.
func reconcile(files []version, schemas []*arrow.Schema) (*arrow.Schema, [][]int, error) {
	fields, positions := schemas[0].Fields(), make([][]int, len(files))
	first := fieldNames(schemas[0])
	for i, schema := range schemas {
		var err error
		if positions[i], err = segment.MatchNames(files[0].path, first, files[i].path, fieldNames(schema)); err != nil {
			return nil, nil, err
		}
		for k, position := range positions[i] {
			field, other := &fields[k], schema.Field(position)
			if holds(other.Type, impossibleDecimal) {
				return nil, nil, fmt.Errorf("%s is damaged: column %q has the type %s", files[i].path, other.Name, other.Type)
			}
			if field.Nullable = field.Nullable || other.Nullable; field.Type.ID() == arrow.NULL && expr.Sortable(other.Type) {
				field.Type = other.Type
			}
			if column.SameType(field.Type, other.Type) || other.Type.ID() == arrow.NULL && expr.Sortable(field.Type) {
				continue
			}
			if field.Type = column.Canonical(field.Type); !column.SameType(field.Type, column.Canonical(other.Type)) {
				return nil, nil, fmt.Errorf("column %q is %s in %s, but %s in %s",
					field.Name, expr.TypeName(field.Type), files[0].path, expr.TypeName(column.Canonical(other.Type)), files[i].path)
			}
		}
	}
	return arrow.NewSchema(fields, nil), positions, nil
}

// holds reports whether a type, or one within it, meets a condition.
func holds(t arrow.DataType, condition func(arrow.DataType) bool) bool {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return holds(t.ValueType, condition)
	case arrow.NestedType:
		return slices.ContainsFunc(t.Fields(), func(f arrow.Field) bool { return holds(f.Type, condition) })
	}
	return condition(t)
}

func impossibleDecimal(t arrow.DataType) bool {
	d, ok := t.(arrow.DecimalType)
	if !ok {
		return false
	}
	digits := int32(d.BitWidth()-1) * 3 / 10
	return d.GetPrecision() < 1 || d.GetPrecision() > digits || d.GetScale() > 76 || d.GetScale() < -76
}

func fieldNames(schema *arrow.Schema) []string {
	names := make([]string, schema.NumFields())
	for i := range names {
		names[i] = schema.Field(i).Name
	}
	return names
}

// reading, when deferred, has the error or the panic of a reader name the file.
func reading(err *error, path string, format Format) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the file is damaged, or uses a feature that is not supported: %v", r)
	}
	if *err != nil {
		*err = fmt.Errorf("cannot read %s as %s: %w", path, format, *err)
	}
}
