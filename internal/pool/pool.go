// Package pool is an Arrow allocator that uses released buffers again, because touching fresh pages
// costs several times as much as filling them. The garbage collector empties it when it is idle.
package pool

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Buffers of 64 bytes to 16 MiB are pooled, in powers of two, which Go aligns as Arrow asks.
const smallestClass, largestClass = 6, 24

type pool struct{ classes [largestClass + 1]sync.Pool }

// Shared is the one pool.
var Shared memory.Allocator = new(pool)

func (p *pool) Allocate(size int) []byte {
	class := max(bits.Len(uint(max(size, 1)-1)), smallestClass)
	if class > largestClass {
		return make([]byte, size)
	}
	start, ok := p.classes[class].Get().(*byte)
	if !ok {
		return make([]byte, size, 1<<class)
	}
	b := unsafe.Slice(start, 1<<class)[:size]
	clear(b)
	return b
}

func (p *pool) Reallocate(size int, b []byte) []byte {
	if size <= cap(b) {
		clear(b[min(len(b), size):size])
		return b[:size]
	}
	grown := p.Allocate(size)
	copy(grown, b)
	p.Free(b)
	return grown
}

func (p *pool) Free(b []byte) {
	if class := bits.Len(uint(cap(b))) - 1; class >= smallestClass && class <= largestClass && cap(b) == 1<<class {
		p.classes[class].Put(unsafe.SliceData(b))
	}
}
