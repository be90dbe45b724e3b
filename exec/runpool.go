package exec

import (
	"math/bits"
	"sync"

	"github.com/sortless/sortless/column"
)

// runPools keeps the vectors of sorted runs for later sorts, because touching fresh pages takes a third
// of a sort's time. The garbage collector empties them when they are idle.
var runPools sync.Map // of *sync.Pool, by runClass

// A runClass is the vectors of one type whose rows took the same power of two of bytes.
type runClass struct {
	fingerprint string
	size        int
}

// runPool gives the pool for vectors of such rows, or nil for a kind that is not pooled.
func runPool(rows *column.Vector) *sync.Pool {
	bytes := rows.Len() * rows.Kind().Width()
	if rows.Kind() == column.Bytes {
		offsets := rows.Strings().Offsets
		bytes = 4*rows.Len() + int(offsets[rows.Len()]-offsets[0])
	}
	if bytes == 0 {
		return nil
	}
	class := runClass{rows.Type().Fingerprint(), bits.Len(uint(bytes))}
	pool, ok := runPools.Load(class)
	if !ok {
		pool, _ = runPools.LoadOrStore(class, new(sync.Pool))
	}
	return pool.(*sync.Pool)
}

// takeRunVector gives an empty vector for a copy of the rows.
func takeRunVector(rows *column.Vector) *column.Vector {
	if pool := runPool(rows); pool != nil {
		if v, ok := pool.Get().(*column.Vector); ok {
			return v
		}
	}
	return column.New(rows.Type())
}

// recycleRun takes over the vectors of a run that nothing views.
func recycleRun(run *column.Batch) {
	for _, v := range run.Columns {
		if pool := runPool(v); pool != nil {
			v.Reset()
			pool.Put(v)
		}
	}
}
