package file

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow's reader allocates whatever the counts in a file's metadata ask for, and a process does
// not survive asking for too much. So the metadata is vetted here before the reader sees it.

var errCutOff = errors.New("the file is cut off, or is not Arrow IPC")

// The slots of the tables in Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageType, messageHeader, messageBodyLength, messageMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                                   = 1, 2
	fieldChildren, fieldMetadata                                   = 5, 6
	batchVariadicCounts, dictionaryData                            = 4, 1
	footerSchema, footerDictionaries, footerBatches                = 1, 2, 3
)

// flatTable is a table of a flatbuffer. Its methods panic on damage.
type flatTable struct{ flatbuffers.Table }

func rootOf(buffer []byte) *flatTable {
	return &flatTable{flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}}
}

func slot(n int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*n) }

func (t *flatTable) at(position flatbuffers.UOffsetT) *flatTable {
	return &flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t *flatTable) table(n int) *flatTable {
	return t.at(t.Pos + flatbuffers.UOffsetT(t.Offset(slot(n))))
}

// vector gives the positions of the elements, of the given size, of the vector in a slot.
func (t *flatTable) vector(n, size int) (positions []flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(n)))
	if offset == 0 {
		return nil
	}
	if int(t.Vector(offset))+t.VectorLen(offset)*size > len(t.Bytes) {
		panic("a list in its metadata is too long")
	}
	for i := range t.VectorLen(offset) {
		positions = append(positions, t.Vector(offset)+flatbuffers.UOffsetT(i*size))
	}
	return positions
}

// vetFields checks a schema or a field, and gives the number of fields within it.
func (t *flatTable) vetFields(children, metadata, depth int) (count int) {
	if depth > 64 {
		panic("its schema is nested too deeply")
	}
	t.vector(metadata, 4)
	for _, child := range t.vector(children, 4) {
		if count += 1 + t.at(child).vetFields(fieldChildren, fieldMetadata, depth+1); count > len(t.Bytes) {
			panic("its schema has too many fields")
		}
	}
	return count
}

// message is where a message lies in a file. At the end of a stream its type is none.
type message struct {
	typ      ipc.MessageType
	from, to int64
}

func bytesAt(content *io.SectionReader, from, size int64) ([]byte, error) {
	if from < 0 || size < 0 || from+size > content.Size() {
		return nil, errCutOff
	}
	buffer := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(content, from, size), buffer)
	return buffer, err
}

func vetMessage(content *io.SectionReader, from int64) (m message, err error) {
	const continuation = 0xffffffff
	m.from, m.to = from, from
	size := uint32(continuation)
	for size == continuation && m.to < from+8 {
		prefix, err := bytesAt(content, m.to, 4)
		if err != nil {
			return m, err
		}
		size, m.to = binary.LittleEndian.Uint32(prefix), m.to+4
	}
	buffer, err := bytesAt(content, m.to, int64(size))
	if err != nil || size == 0 {
		return m, err
	}
	root := rootOf(buffer)
	root.vector(messageMetadata, 4)
	body, header := root.GetInt64Slot(slot(messageBodyLength), 0), root.table(messageHeader)
	m.typ, m.to = ipc.MessageType(root.GetByteSlot(slot(messageType), 0)), m.to+int64(size)+body
	switch {
	case body < 0 || body > content.Size() || m.to > content.Size():
		return m, errCutOff
	case m.typ == ipc.MessageSchema:
		header.vetFields(schemaFields, schemaMetadata, 0)
		return m, nil
	case m.typ == ipc.MessageDictionaryBatch:
		header = header.table(dictionaryData)
	case m.typ != ipc.MessageRecordBatch:
		panic("a message is of an unknown kind")
	}
	for _, count := range header.vector(batchVariadicCounts, 8) {
		if header.GetUint64(count) > uint64(size) {
			panic("a column has too many buffers")
		}
	}
	return m, nil
}

// vetFooter checks a file in the file format, and each message that its footer lists.
func vetFooter(content *io.SectionReader) error {
	end := content.Size() - 4 - int64(len(ipc.Magic))
	tail, err := bytesAt(content, end, content.Size()-end)
	if err != nil || string(tail[4:]) != string(ipc.Magic) {
		return errCutOff
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	buffer, err := bytesAt(content, end-size, size)
	if err != nil {
		return err
	}
	const blockSize = 24
	footer := rootOf(buffer)
	footer.table(footerSchema).vetFields(schemaFields, schemaMetadata, 0)
	for _, block := range append(footer.vector(footerDictionaries, blockSize), footer.vector(footerBatches, blockSize)...) {
		if _, err := vetMessage(content, footer.GetInt64(block)); err != nil {
			return err
		}
	}
	return nil
}
