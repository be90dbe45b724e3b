package file

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/source/internal/pages"
	"github.com/sortless/sortless/source/internal/segment"
)

// rowGroup is a row group of a file that has the table's fields at some positions.
type rowGroup struct {
	*parquetFile
	group     int
	positions []int
}

// chunkReader decodes one field of a row group.
type chunkReader interface {
	// Read gives the next n rows, for the caller to release.
	Read(n int) (arrow.Array, error)
	Skip(n int) error
	Close()
}

type rowGroupStream struct {
	rowGroup
	file    *os.File
	reader  *pqfile.Reader
	general *pqarrow.FileReader
	// fields are positions in the file, each with a chunk.
	fields        []int
	chunks        []chunkReader
	row, to, size int
}

func (g rowGroup) stream(fields []int, from, to, size int, mem memory.Allocator) (segment.Stream, error) {
	f, err := g.open()
	if err != nil {
		return nil, err
	}
	s := &rowGroupStream{rowGroup: g, file: f, fields: segment.Pick(g.positions, fields), row: from, to: to, size: size}
	if err := s.start(boundedAllocator{mem, g.info.Size()}); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *rowGroupStream) start(mem memory.Allocator) (err error) {
	defer reading(&err, s.path, Parquet)
	properties := parquet.NewReaderProperties(mem)
	properties.BufferedStreamEnabled = true
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = s.info.Size(), 1<<30
	if s.reader, err = pqfile.NewParquetReader(s.file, pqfile.WithMetadata(s.meta), pqfile.WithReadProps(properties)); err != nil {
		return err
	}
	s.chunks = make([]chunkReader, len(s.fields))
	for i := range s.fields {
		if err := s.openChunk(i, mem); err != nil {
			return s.failure(i, err)
		}
	}
	return nil
}

func (s *rowGroupStream) failure(i int, err error) error {
	return fmt.Errorf("column %q in row group %d: %w", s.schema.Field(s.fields[i]).Name, s.group+1, err)
}

func (s *rowGroupStream) openChunk(i int, mem memory.Allocator) error {
	field, group := &s.manifest.Fields[s.fields[i]], s.reader.RowGroup(s.group)
	for leaf := range leavesOf(field) {
		meta, err := group.MetaData().ColumnChunk(leaf)
		if err != nil {
			return err
		}
		if _, err := compress.GetCodec(meta.Compression()); err != nil {
			return fmt.Errorf("the compression %s is not supported", meta.Compression())
		}
		if meta.FilePath() != "" {
			return errors.New("its data is in another file")
		}
	}
	leaf, t := s.leaf(s.fields[i]), s.schema.Field(s.fields[i]).Type
	if leaf == nil || !pages.Decodes(leaf, t) {
		return s.generalize(i)
	}
	source, err := group.GetColumnPageReader(field.ColIndex)
	if err != nil {
		return err
	}
	s.chunks[i] = pages.NewReader(source, leaf, t, mem)
	if err := s.chunks[i].Skip(s.row); err != pages.ErrEncoding {
		return err
	}
	return s.generalize(i)
}

// generalize has Arrow's own reader take over a chunk at the current row.
func (s *rowGroupStream) generalize(i int) (err error) {
	if s.general == nil {
		// Its nested readers leave some buffers to the garbage collector.
		mem := boundedAllocator{memory.NewGoAllocator(), s.info.Size()}
		if s.general, err = pqarrow.NewFileReader(s.reader, pqarrow.ArrowReadProperties{}, mem); err != nil {
			return err
		}
	}
	position := s.fields[i]
	reader, err := s.general.GetFieldReader(context.Background(), position, leavesOf(&s.manifest.Fields[position]), []int{s.group})
	if err != nil {
		return err
	}
	if s.chunks[i] != nil {
		s.chunks[i].Close()
	}
	s.chunks[i] = generalChunk{reader, s.schema.Field(position).Type}
	return s.chunks[i].Skip(s.row)
}

func leavesOf(field *pqarrow.SchemaField) map[int]bool {
	if len(field.Children) == 0 {
		return map[int]bool{field.ColIndex: true}
	}
	leaves := map[int]bool{}
	for i := range field.Children {
		maps.Copy(leaves, leavesOf(&field.Children[i]))
	}
	return leaves
}

func (s *rowGroupStream) Next() (arrays []arrow.Array, n int, err error) {
	defer func() {
		for i := 0; err != nil && i < len(arrays); i++ {
			arrays[i].Release()
		}
	}()
	defer reading(&err, s.path, Parquet)
	if n = min(s.to-s.row, s.size); n == 0 {
		return nil, 0, nil
	}
	for i := range s.chunks {
		a, err := s.chunks[i].Read(n)
		if err == pages.ErrEncoding {
			if err = s.generalize(i); err == nil {
				a, err = s.chunks[i].Read(n)
			}
		}
		if err != nil {
			return arrays, 0, s.failure(i, err)
		}
		arrays = append(arrays, a)
	}
	s.row += n
	return arrays, n, nil
}

func (s *rowGroupStream) Dictionary(i int) *column.Vector {
	if reader, ok := s.chunks[i].(*pages.Reader); ok {
		return reader.Dictionary()
	}
	return nil
}

func (s *rowGroupStream) Close() {
	for _, chunk := range s.chunks {
		if chunk != nil {
			chunk.Close()
		}
	}
	s.file.Close()
}

// generalChunk reads nested types and the rarer encodings, through Arrow's own reader.
type generalChunk struct {
	reader *pqarrow.ColumnReader
	typ    arrow.DataType
}

func (c generalChunk) Read(n int) (arrow.Array, error) {
	chunked, err := c.reader.NextBatch(int64(n))
	if err != nil {
		return nil, err
	}
	if chunked.Len() != n {
		return nil, pages.ErrCutOff
	}
	a := chunked.Chunk(0)
	if len(chunked.Chunks()) > 1 {
		if a, err = array.Concatenate(chunked.Chunks(), memory.NewGoAllocator()); err != nil {
			return nil, err
		}
	}
	if err := validate(a, array.Validate); err != nil {
		return nil, err
	}
	if extension, ok := a.(array.ExtensionArray); ok && c.typ.ID() == arrow.STRING {
		a = extension.Storage()
	}
	if a.DataType().ID() == arrow.BINARY && c.typ.ID() == arrow.STRING {
		return array.MakeFromData(array.NewData(c.typ, n, a.Data().Buffers(), nil, a.NullN(), a.Data().Offset())), nil
	}
	if !column.SameType(column.Canonical(a.DataType()), column.Canonical(c.typ)) {
		return nil, fmt.Errorf("%s in this encoding is not supported", c.typ)
	}
	return a, nil
}

func (c generalChunk) Skip(n int) error {
	const step = 1 << 16
	for ; n > 0; n -= step {
		if _, err := c.Read(min(n, step)); err != nil {
			return err
		}
	}
	return nil
}

func (c generalChunk) Close() { c.reader.Release() }
