package pages

import (
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/column"
)

// buffers are the memory of a reader, which later readers of the same kind use again.
type buffers struct {
	typ                    arrow.DataType
	out, dense, dictionary *column.Vector
	rows, codes            []int32
}

var spareBuffers [column.List]sync.Pool

func takeBuffers(t arrow.DataType) *buffers {
	b, ok := spareBuffers[column.KindOf(t)].Get().(*buffers)
	if !ok {
		b = &buffers{out: column.New(t), dense: column.New(t), dictionary: column.New(t)}
	}
	b.typ = t
	return b
}

func (b *buffers) release() { spareBuffers[b.out.Kind()].Put(b) }
