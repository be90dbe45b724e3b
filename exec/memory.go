package exec

import (
	"fmt"
	"sync/atomic"
)

// MemoryError says that a query needs more memory than [Options.MemoryLimit] allows.
type MemoryError struct {
	// Operator is the name of the node that passed the limit.
	Operator string
	Limit    int64
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("%s needs more than the memory limit of %d bytes: raise the limit, or select fewer rows or columns", e.Operator, e.Limit)
}

// account counts the bytes that are in use, and remembers the most.
type account struct{ used, peak atomic.Int64 }

func (a *account) add(bytes int64) int64 {
	used := a.used.Add(bytes)
	for peak := a.peak.Load(); used > peak && !a.peak.CompareAndSwap(peak, used); {
		peak = a.peak.Load()
	}
	return used
}

// charge adds bytes, which may be negative, to what the operator holds. If that would pass the
// query's limit, nothing is added. It is safe for concurrent use.
func (op *operator) charge(bytes int) error {
	if used := op.total.add(int64(bytes)); bytes > 0 && op.MemoryLimit > 0 && used > op.MemoryLimit {
		op.total.add(-int64(bytes))
		return &MemoryError{Operator: op.node.Op(), Limit: op.MemoryLimit}
	}
	op.held.add(int64(bytes))
	return nil
}

// A reservation is the charge for one buffer or table, whose size changes. It is for one goroutine at a time.
type reservation struct {
	op    *operator
	bytes int
}

// reserve makes an empty reservation.
func (op *operator) reserve() reservation { return reservation{op: op} }

// resize sets the size, or fails with a [*MemoryError] and leaves it as it was.
func (r *reservation) resize(bytes int) error {
	if bytes == r.bytes {
		return nil
	}
	err := r.op.charge(bytes - r.bytes)
	if err == nil {
		r.bytes = bytes
	}
	return err
}

// free gives back the whole reservation.
func (r *reservation) free() { _ = r.resize(0) }
