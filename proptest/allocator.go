package proptest

import (
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// watchedAllocator counts the bytes in use, and spoils those that are freed so that a late read
// shows. Unlike Arrow's checked allocator it records no stacks, which would cost more than a plan.
type watchedAllocator struct {
	heap memory.GoAllocator
	used atomic.Int64
}

func (a *watchedAllocator) Allocate(size int) []byte {
	a.used.Add(int64(size))
	return a.heap.Allocate(size)
}

func (a *watchedAllocator) Reallocate(size int, old []byte) []byte {
	b := a.Allocate(size)
	copy(b, old)
	a.Free(old)
	return b
}

func (a *watchedAllocator) Free(b []byte) {
	a.used.Add(-int64(len(b)))
	for i := range b {
		b[i] = 0xa5
	}
}

func (a *watchedAllocator) leak() error {
	if used := a.used.Load(); used != 0 {
		return fmt.Errorf("%d bytes of Arrow memory are not released", used)
	}
	return nil
}
