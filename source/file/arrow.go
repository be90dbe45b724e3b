package file

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/source/internal/segment"
)

// arrowFile is a file in either IPC format.
type arrowFile struct {
	version
	schema *arrow.Schema
	// batches read one batch each, into Go's memory.
	batches []func() (arrow.RecordBatch, error)
}

func (c *contents) loadArrow(versions []version, cache int64) error {
	files, schemas := make([]*arrowFile, len(versions)), make([]*arrow.Schema, len(versions))
	for i, v := range versions {
		files[i] = &arrowFile{version: v}
		if err := files[i].index(); err != nil {
			return err
		}
		schemas[i] = files[i].schema
	}
	schema, positions, err := reconcile(versions, schemas)
	if err != nil {
		return err
	}
	c.schema, c.files = schema, make([][]*segment.Segment, len(files))
	room := new(atomic.Int64)
	room.Store(cache)
	for i, f := range files {
		if c.files[i], err = f.examine(positions[i], room); err != nil {
			return err
		}
	}
	return nil
}

// options bound what a damaged length can make the reader allocate.
func (f *arrowFile) options() []ipc.Option {
	size := f.info.Size()
	return []ipc.Option{ipc.WithAllocator(boundedAllocator{memory.NewGoAllocator(), size}), ipc.WithBodySizeLimit(size), ipc.WithMetadataSizeLimit(size)}
}

// index finds the schema and the batches.
func (f *arrowFile) index() (err error) {
	defer reading(&err, f.path, Arrow)
	magic, err := bytesAt(f.whole(), 0, int64(len(ipc.Magic)))
	if err != nil {
		return err
	}
	if !bytes.Equal(magic, ipc.Magic) {
		return f.indexStream()
	}
	if err := vetFooter(f.whole()); err != nil {
		return err
	}
	reader, err := ipc.NewFileReader(f.whole(), f.options()...)
	if err != nil {
		return err
	}
	f.schema = reader.Schema()
	for i := range reader.NumRecords() {
		f.batches = append(f.batches, func() (arrow.RecordBatch, error) { return reader.RecordBatchAt(i) })
	}
	return nil
}

// indexStream finds where each batch of a stream lies, so that it can be read behind the schema
// alone. Batches that follow a dictionary depend on all that came before, and stay in memory.
func (f *arrowFile) indexStream() error {
	var messages []message
	for from := int64(0); from < f.info.Size(); {
		m, err := vetMessage(f.whole(), from)
		if err != nil {
			return err
		}
		if m.typ == ipc.MessageNone {
			break
		}
		messages, from = append(messages, m), m.to
	}
	reader, err := ipc.NewReader(f.whole(), f.options()...)
	if err != nil {
		return err
	}
	f.schema = reader.Schema()
	if slices.ContainsFunc(messages[1:], func(m message) bool { return m.typ != ipc.MessageRecordBatch }) {
		for reader.Next() {
			batch := reader.RecordBatch()
			batch.Retain()
			f.batches = append(f.batches, func() (arrow.RecordBatch, error) { return batch, nil })
		}
		return reader.Err()
	}
	for _, m := range messages[1:] {
		f.batches = append(f.batches, func() (arrow.RecordBatch, error) {
			content := io.MultiReader(io.NewSectionReader(f, 0, messages[0].to), io.NewSectionReader(f, m.from, m.to-m.from))
			reader, err := ipc.NewReader(content, f.options()...)
			if err != nil {
				return nil, err
			}
			return reader.Read()
		})
	}
	return nil
}

// load gives the columns of a batch at some positions.
func (f *arrowFile) load(i int, positions []int) (_ []arrow.Array, rows int, err error) {
	defer reading(&err, f.path, Arrow)
	batch, err := f.batches[i]()
	if err != nil {
		return nil, 0, err
	}
	arrays := segment.Pick(batch.Columns(), positions)
	for _, a := range arrays {
		if err := validate(a, array.ValidateFull); err != nil {
			return nil, 0, err
		}
	}
	return arrays, int(batch.NumRows()), nil
}

// validate applies one of Arrow's checks, except to the null type, whose sound arrays they refuse.
func validate(a arrow.Array, check func(arrow.Array) error) error {
	if holds(a.DataType(), func(t arrow.DataType) bool { return t.ID() == arrow.NULL }) {
		return nil
	}
	return check(a)
}

// examine summarizes each batch, and keeps those that there is room for. A file's only batch must
// fit in memory in any case.
func (f *arrowFile) examine(positions []int, room *atomic.Int64) ([]*segment.Segment, error) {
	found := make([][]*segment.Segment, len(f.batches))
	err := segment.Parallel(len(found), func(i int) (err error) {
		arrays, rows, err := f.load(i, positions)
		if err != nil || rows == 0 {
			return err
		}
		size := int64(0)
		for _, a := range arrays {
			size += int64(a.Data().SizeInBytes())
		}
		if kept := room.Add(-size); kept >= 0 || len(found) == 1 && kept+size > 0 {
			found[i] = segment.Resident(f.path, 0, arrays, rows)
			return nil
		}
		s := &segment.Segment{File: f.path, Rows: rows, Arrays: arrays}
		err = s.Summarize(len(arrays))
		s.Arrays, s.Load = nil, func(fields []int) ([]arrow.Array, error) {
			arrays, _, err := f.load(i, segment.Pick(positions, fields))
			return arrays, err
		}
		found[i] = []*segment.Segment{s}
		return err
	})
	segments, start := slices.Concat(found...), int64(0)
	for _, s := range segments {
		s.Start, start = start, start+int64(s.Rows)
	}
	return segments, err
}

// boundedAllocator refuses what no file of its size can need, which a damaged length may ask for.
type boundedAllocator struct {
	memory.Allocator
	fileSize int64
}

func (a boundedAllocator) check(size int) {
	if int64(size) > max(1<<30, 1000*a.fileSize) {
		panic(fmt.Sprintf("it asks for a buffer of %d bytes", size))
	}
}

func (a boundedAllocator) Allocate(size int) []byte {
	a.check(size)
	return a.Allocator.Allocate(size)
}

func (a boundedAllocator) Reallocate(size int, b []byte) []byte {
	a.check(size)
	return a.Allocator.Reallocate(size, b)
}
