// Package pages decodes the Parquet columns that nearly all data is in: those that are not nested,
// in the plain and the dictionary encoding. It allocates nothing but its results, and copies each
// value once or twice, which makes it several times as fast as the general reader.
package pages

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/sortless/sortless/column"
)

// ErrCutOff means that a column ends before its row group does.
var ErrCutOff = errors.New("the column has fewer rows than its row group")

// ErrEncoding means that a page has another encoding. A file's metadata does not always tell so.
var ErrEncoding = errors.New("a page has an encoding that is not supported for its type")

// Decodes reports whether a [Reader] can read a top-level column as type t.
func Decodes(leaf *schema.Column, t arrow.DataType) bool {
	kind := column.KindOf(t)
	if leaf.MaxRepetitionLevel() > 0 || kind == column.Opaque || kind == column.Bool || !column.SameType(t, column.Canonical(t)) {
		return false
	}
	switch leaf.PhysicalType() {
	case parquet.Types.ByteArray:
		return kind == column.Bytes
	case parquet.Types.FixedLenByteArray:
		return leaf.LogicalType().Equals(schema.UUIDLogicalType{}) || kind == column.Interval ||
			kind == column.Decimal && leaf.TypeLength() >= 1 && leaf.TypeLength() <= 16
	}
	return kind.Width() > 0
}

// Reader decodes one column of a row group.
type Reader struct {
	pages file.PageReader
	leaf  *schema.Column
	mem   memory.Allocator
	*buffers
	hasDictionary, hasPlain bool

	// The current page has left rows. Their values are indices, or else plain.
	left            int
	levels, indices hybrid
	indexed         bool
	plain           []byte
}

// NewReader reads the pages of a column for which [Decodes] holds, into memory from mem.
func NewReader(pages file.PageReader, leaf *schema.Column, t arrow.DataType, mem memory.Allocator) *Reader {
	return &Reader{pages: pages, leaf: leaf, mem: mem, buffers: takeBuffers(t)}
}

// Close releases the pages and the reader's buffers.
func (r *Reader) Close() {
	r.pages.Close()
	r.buffers.release()
}

// Read gives the next n rows, for the caller to release.
func (r *Reader) Read(n int) (arrow.Array, error) {
	r.out.Reset()
	for r.out.Len() < n {
		if err := r.ensurePage(); err != nil {
			return nil, err
		}
		if err := r.appendRows(min(r.left, n-r.out.Len())); err != nil {
			return nil, err
		}
	}
	return r.out.ToArrow(r.mem, r.typ)
}

// Dictionary gives the column's dictionary if every value that was read is from it, or else nil.
func (r *Reader) Dictionary() *column.Vector {
	if !r.hasDictionary || r.hasPlain {
		return nil
	}
	return r.dictionary
}

// Skip passes over n rows, and decodes no page that it passes whole.
func (r *Reader) Skip(n int) error {
	for n > 0 {
		if err := r.ensurePage(); err != nil {
			return err
		}
		if r.left <= n {
			n, r.left = n-r.left, 0
			continue
		}
		step := min(n, 8192)
		r.out.Reset()
		if err := r.appendRows(step); err != nil {
			return err
		}
		n -= step
	}
	return nil
}

func (r *Reader) ensurePage() (err error) {
	for r.left == 0 && err == nil {
		if !r.pages.Next() {
			if r.pages.Err() != nil {
				return r.pages.Err()
			}
			return ErrCutOff
		}
		switch page := r.pages.Page().(type) {
		case *file.DictionaryPage:
			if r.hasDictionary {
				return errors.New("the column has two dictionaries")
			}
			r.hasDictionary = true
			r.dictionary.Reset()
			_, err = r.appendPlain(r.dictionary, page.Data(), int(page.NumValues()))
		case *file.DataPageV1:
			levels, values := []byte(nil), page.Data()
			if r.leaf.MaxDefinitionLevel() > 0 {
				if page.DefinitionLevelEncoding() != parquet.Encodings.RLE {
					return ErrEncoding
				}
				size := 4 + int(binary.LittleEndian.Uint32(values))
				levels, values = values[4:size], values[size:]
			}
			err = r.startPage(page, levels, values)
		case *file.DataPageV2:
			data := page.Data()[page.RepetitionLevelByteLen():]
			err = r.startPage(page, data[:page.DefinitionLevelByteLen()], data[page.DefinitionLevelByteLen():])
		}
	}
	return err
}

func (r *Reader) startPage(page file.Page, levels, values []byte) error {
	r.left, r.levels, r.indices, r.plain = int(page.NumValues()), hybrid{data: levels, width: 1}, hybrid{}, values
	switch encoding := parquet.Encoding(page.Encoding()); {
	case encoding == parquet.Encodings.Plain:
		r.indexed, r.hasPlain = false, true
	case encoding != parquet.Encodings.RLEDict && encoding != parquet.Encodings.PlainDict:
		return ErrEncoding
	case !r.hasDictionary || len(values) > 0 && values[0] > 32:
		return errors.New("a page's dictionary is missing or damaged")
	default:
		if r.indexed = true; len(values) > 0 {
			r.indices = hybrid{data: values[1:], width: int(values[0])}
		}
	}
	return nil
}

// appendRows decodes n rows of the current page.
func (r *Reader) appendRows(n int) error {
	r.left -= n
	if r.leaf.MaxDefinitionLevel() == 0 {
		return r.appendValues(r.out, n)
	}
	if level, ok := r.levels.takeRun(n); ok && level == 0 {
		r.out.AppendNulls(n)
		return nil
	} else if ok {
		return r.appendValues(r.out, n)
	}
	r.rows = slices.Grow(r.rows[:0], n)[:n]
	if err := r.levels.read(r.rows); err != nil {
		return err
	}
	present := int32(0)
	for i, level := range r.rows {
		level &= 1
		r.rows[i] = present | (level - 1)
		present += level
	}
	if int(present) == n {
		return r.appendValues(r.out, n)
	}
	r.dense.Reset()
	if err := r.appendValues(r.dense, int(present)); err != nil {
		return err
	}
	r.out.AppendRowsOrNull(r.dense, r.rows)
	return nil
}

// appendValues decodes n values that are not null. An index past the dictionary panics, as Arrow's
// own readers do on damaged pages.
func (r *Reader) appendValues(out *column.Vector, n int) (err error) {
	if !r.indexed {
		r.plain, err = r.appendPlain(out, r.plain, n)
		return err
	}
	r.codes = slices.Grow(r.codes[:0], n)[:n]
	if err = r.indices.read(r.codes); err == nil {
		out.AppendRows(r.dictionary, r.codes)
	}
	return err
}
