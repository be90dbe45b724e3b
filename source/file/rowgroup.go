package file

import (
	"context"
	"errors"
	"fmt"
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
	file       *os.File
	fields     []int
	chunks     []chunkReader
	left, size int
}

func (g rowGroup) stream(fields []int, from, to, size int, mem memory.Allocator) (segment.Stream, error) {
	f, err := g.open()
	if err != nil {
		return nil, err
	}
	s := &rowGroupStream{rowGroup: g, file: f, fields: segment.Pick(g.positions, fields), left: to - from, size: size}
	if err := s.start(from, boundedAllocator{mem, g.info.Size()}); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *rowGroupStream) start(from int, mem memory.Allocator) (err error) {
	defer reading(&err, s.path, Parquet)
	properties := parquet.NewReaderProperties(mem)
	properties.BufferedStreamEnabled = true
	reader, err := pqfile.NewParquetReader(s.file, pqfile.WithMetadata(s.meta), pqfile.WithReadProps(properties))
	if err != nil {
		return err
	}
	for i, position := range s.fields {
		chunk, err := s.openChunk(reader, position, mem)
		if err == nil {
			s.chunks = append(s.chunks, chunk)
			err = chunk.Skip(from)
		}
		if err != nil {
			return s.failure(i, err)
		}
	}
	return nil
}

func (s *rowGroupStream) failure(i int, err error) error {
	return fmt.Errorf("column %q in row group %d: %w", s.schema.Field(s.fields[i]).Name, s.group+1, err)
}

func (s *rowGroupStream) openChunk(reader *pqfile.Reader, position int, mem memory.Allocator) (chunkReader, error) {
	field, t := &s.manifest.Fields[position], s.schema.Field(position).Type
	leaves := map[int]bool{}
	addLeaves(leaves, field)
	group := reader.RowGroup(s.group)
	for i := range leaves {
		meta, err := group.MetaData().ColumnChunk(i)
		if err != nil {
			return nil, err
		}
		if _, err := compress.GetCodec(meta.Compression()); err != nil {
			return nil, fmt.Errorf("the compression %s is not supported", meta.Compression())
		}
		if meta.FilePath() != "" {
			return nil, errors.New("its data is in another file")
		}
	}
	if leaf := s.leaf(position); leaf != nil {
		meta, err := group.MetaData().ColumnChunk(field.ColIndex)
		if err != nil {
			return nil, err
		}
		if pages.Decodes(leaf, t, meta.Encodings()) {
			source, err := group.GetColumnPageReader(field.ColIndex)
			if err != nil {
				return nil, err
			}
			return pages.NewReader(source, leaf, t, mem), nil
		}
	}
	// Arrow's nested readers leave some buffers to the garbage collector.
	general, err := pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{}, boundedAllocator{memory.NewGoAllocator(), s.info.Size()})
	if err != nil {
		return nil, err
	}
	columns, err := general.GetFieldReader(context.Background(), position, leaves, []int{s.group})
	return generalChunk{columns, t}, err
}

func addLeaves(leaves map[int]bool, field *pqarrow.SchemaField) {
	if len(field.Children) == 0 {
		leaves[field.ColIndex] = true
	}
	for i := range field.Children {
		addLeaves(leaves, &field.Children[i])
	}
}

func (s *rowGroupStream) Next() (arrays []arrow.Array, n int, err error) {
	defer func() {
		for i := 0; err != nil && i < len(arrays); i++ {
			arrays[i].Release()
		}
	}()
	defer reading(&err, s.path, Parquet)
	if n = min(s.left, s.size); n == 0 {
		return nil, 0, nil
	}
	s.left -= n
	for i, chunk := range s.chunks {
		a, err := chunk.Read(n)
		if err != nil {
			return arrays, 0, s.failure(i, err)
		}
		arrays = append(arrays, a)
	}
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
		chunk.Close()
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
