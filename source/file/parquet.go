package file

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/internal/sortkey"
	"github.com/sortless/sortless/source/internal/segment"
)

// What [Write] adds to a Parquet file. Other tools copy such entries to files that they reorder,
// so they count only while the file still has our name as its creator.
const (
	creator = "sortless version 1.0.0"
	// orderEntry says that the sorting columns hold over the whole file.
	orderEntry = "sortless.sorted_across_row_groups"
	// noNaNEntry lists the positions of the float columns that have no NaN.
	noNaNEntry = "sortless.no_nan"
)

type parquetFile struct {
	version
	meta     *metadata.FileMetaData
	manifest *pqarrow.SchemaManifest
	schema   *arrow.Schema
}

func (c *contents) loadParquet(versions []version) error {
	files, schemas := make([]*parquetFile, len(versions)), make([]*arrow.Schema, len(versions))
	err := segment.Parallel(len(files), func(i int) error {
		files[i] = &parquetFile{version: versions[i]}
		err := files[i].readSchema()
		schemas[i] = files[i].schema
		return err
	})
	if err != nil {
		return err
	}
	schema, positions, err := reconcile(versions, schemas)
	if err != nil {
		return err
	}
	c.schema, c.files, c.continuous = schema, make([][]*segment.Segment, len(files)), true
	for i, f := range files {
		if c.files[i], err = f.segments(positions[i]); err != nil {
			return err
		}
		c.continuous = c.continuous && f.entry(orderEntry) == "true"
	}
	return nil
}

func (f *parquetFile) entry(key string) string {
	if value := f.meta.KeyValueMetadata().FindValue(key); value != nil && f.meta.GetCreatedBy() == creator {
		return *value
	}
	return ""
}

func (f *parquetFile) readSchema() (err error) {
	defer reading(&err, f.path, Parquet)
	if err := f.readFooter(); err != nil {
		return err
	}
	if err := f.vetArrowSchema(); err != nil {
		return fmt.Errorf("the Arrow schema in its footer is damaged: %w", err)
	}
	if f.manifest, err = pqarrow.NewSchemaManifest(f.meta.Schema, f.meta.KeyValueMetadata(), &pqarrow.ArrowReadProperties{}); err != nil {
		return err
	}
	fields := make([]arrow.Field, len(f.manifest.Fields))
	for i, field := range f.manifest.Fields {
		fields[i] = arrow.Field{Name: field.Field.Name, Type: field.Field.Type, Nullable: field.Field.Nullable}
		if leaf := f.leaf(i); leaf != nil {
			fields[i].Type = leafType(leaf, field.Field.Type)
		}
	}
	f.schema = arrow.NewSchema(fields, nil)
	return nil
}

func (f *parquetFile) vetArrowSchema() error {
	encoded := f.meta.KeyValueMetadata().FindValue("ARROW:schema")
	if encoded == nil {
		return nil
	}
	stored, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*encoded, "="))
	if err == nil {
		_, err = vetMessage(io.NewSectionReader(bytes.NewReader(stored), 0, int64(len(stored))), 0)
	}
	return err
}

// leaf gives the Parquet column of a field that is not nested, or nil.
func (f *parquetFile) leaf(position int) *schema.Column {
	if field := &f.manifest.Fields[position]; field.IsLeaf() && len(field.Children) == 0 {
		return f.meta.Schema.Column(field.ColIndex)
	}
	return nil
}

// leafType gives the type in which a column is read. Microseconds reach every year that the
// writers of 96-bit timestamps use.
func leafType(leaf *schema.Column, converted arrow.DataType) arrow.DataType {
	switch leaf.LogicalType().(type) {
	case schema.EnumLogicalType, schema.JSONLogicalType, schema.UUIDLogicalType:
		return arrow.BinaryTypes.String
	case schema.IntervalLogicalType:
		return arrow.FixedWidthTypes.MonthDayNanoInterval
	}
	if leaf.PhysicalType() == parquet.Types.Int96 {
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	}
	if leaf.PhysicalType() == parquet.Types.ByteArray {
		return column.Canonical(converted)
	}
	return converted
}

func (f *parquetFile) readFooter() error {
	var tail [8]byte
	size := f.info.Size() - int64(len(tail))
	if _, err := f.ReadAt(tail[:], max(size, 0)); err != nil && size >= 0 {
		return err
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) == "PARE" {
		return errors.New("the file is encrypted")
	}
	if string(tail[4:]) != "PAR1" || length > size {
		return errors.New("it has no footer: the file is cut off, or is not Parquet")
	}
	footer := make([]byte, length)
	if _, err := f.ReadAt(footer, size-length); err != nil {
		return err
	}
	if f.parseFooter(footer) != nil {
		known, err := withoutUnknownTypes(footer)
		if err == nil {
			err = f.parseFooter(known)
		}
		if err != nil {
			return fmt.Errorf("its footer is damaged: %w", err)
		}
	}
	if f.meta.IsSetEncryptionAlgorithm() {
		return errors.New("the file is encrypted")
	}
	f.meta.SetSourceFileSize(f.info.Size())
	return nil
}

func (f *parquetFile) parseFooter(footer []byte) (err error) {
	defer segment.Recover(&err, "invalid schema")
	f.meta, err = metadata.NewFileMetaData(footer, nil)
	return err
}

// withoutUnknownTypes drops the logical types that are newer than the library, as the format asks
// of readers, so that those columns are read by their physical type.
func withoutUnknownTypes(footer []byte) ([]byte, error) {
	var meta metadata.FileMetaData
	allocate(&meta.FileMetaData)
	deserializer := thrift.NewTDeserializer()
	deserializer.Protocol = thrift.NewTCompactProtocolConf(deserializer.Transport, nil)
	if err := deserializer.Read(context.Background(), meta.FileMetaData, footer); err != nil {
		return nil, err
	}
	for _, element := range meta.FileMetaData.Schema {
		if element.LogicalType != nil && element.LogicalType.CountSetFieldsLogicalType() == 0 {
			element.LogicalType = nil
		}
	}
	return meta.Serialize(context.Background())
}

// allocate is new for a type that another module does not export.
func allocate[T any](pointer **T) { *pointer = new(T) }

// segments describes the row groups, with the table's fields at the given positions of the file.
func (f *parquetFile) segments(positions []int) (segments []*segment.Segment, err error) {
	defer reading(&err, f.path, Parquet)
	noNaN, start := strings.Fields(f.entry(noNaNEntry)), int64(0)
	for group, meta := range f.meta.RowGroups {
		if meta.NumRows < 0 || meta.NumRows >= 1<<31 || len(meta.Columns) != f.meta.NumColumns() {
			return nil, fmt.Errorf("the metadata of row group %d is damaged", group+1)
		}
		if meta.NumRows == 0 {
			continue
		}
		s := &segment.Segment{
			File: f.path, Start: start, Rows: int(meta.NumRows), Summaries: make([]segment.Summary, len(positions)),
			Sorted: f.sorted(group, positions), Stream: rowGroup{f, group, positions}.stream,
		}
		for field, position := range positions {
			d, err := f.domain(group, position)
			if err != nil {
				return nil, err
			}
			if !d.NotNaN && slices.Contains(noNaN, strconv.Itoa(position)) {
				d.NotNaN = true
			}
			s.Summaries[field].Domain = d
		}
		segments, start = append(segments, s), start+meta.NumRows
	}
	if start != f.meta.NumRows {
		return nil, fmt.Errorf("its footer is damaged: the file has %d rows, and its row groups %d", f.meta.NumRows, start)
	}
	return segments, nil
}

// sorted gives a row group's sorting columns, up to the first that is nested or that Parquet does
// not order as we do.
func (f *parquetFile) sorted(group int, positions []int) (keys []segment.SortField) {
	for _, key := range f.meta.RowGroups[group].SortingColumns {
		field := slices.IndexFunc(positions, func(position int) bool {
			return f.manifest.Fields[position].ColIndex == int(key.ColumnIdx) && f.leaf(position) != nil
		})
		if field < 0 || !expr.Sortable(f.schema.Field(positions[field]).Type) || f.leaf(positions[field]).LogicalType().Equals(schema.IntervalLogicalType{}) {
			break
		}
		keys = append(keys, segment.SortField{Field: field, Order: sortkey.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}})
	}
	return keys
}
