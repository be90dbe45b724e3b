package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/internal/pool"
	"github.com/sortless/sortless/plan"
)

const (
	// defaultBatchSize keeps the vectors of a pipeline in a core's own cache.
	defaultBatchSize = 4096
	maxBatchSize     = 1 << 24
	maxThreads       = 1024
)

// Options say how to run a plan. The zero value of each is its default.
type Options struct {
	// Allocator supplies the Arrow memory of the results and of what scans decode. The default uses
	// released buffers again, so values that alias a batch must not outlive it.
	Allocator memory.Allocator
	// BatchSize is the most rows in a batch. By default it is 4,096, and rows that only pass through
	// keep the batches that their table gives.
	BatchSize int
	// Threads is the number of workers. The default is GOMAXPROCS.
	Threads int
	// MemoryLimit bounds the bytes that operators hold, such as rows to sort and hash tables. A query
	// that needs more fails with a [*MemoryError]. The default is no limit.
	MemoryLimit int64
	// Profile, if set, has the rows, time and peak memory of each node once the reader has ended or
	// been released.
	Profile *plan.Profile
	// Observe, if set, sees each batch that each node gives, in that node's sequence, with the node's
	// columns. It must not change or keep the batch. Its error ends the query, which runs on one thread.
	Observe func(plan.Node, *column.Batch) error
	// Eager treats small inputs as large, so that tests reach the parallel paths with a few rows: it
	// starts workers at once, and makes tables and splits tiny.
	Eager bool
}

// query is what the operators of one run share.
type query struct {
	Options
	passWhole bool // the caller set no batch size
	total     account
	workers   sync.WaitGroup
	cancelAll context.CancelFunc

	mu       sync.Mutex
	cleanups []func()
}

// Run gives the rows of a plan, with the schema [plan.Schema]. The caller releases the reader, and
// until then keeps the plan's snapshots. A batch is borrowed until the next Next, unless it is retained.
// Failures while running, and the end of ctx, come back through the reader's Err.
func Run(ctx context.Context, node plan.Node, options Options) (array.RecordReader, error) {
	q, err := newQuery(options)
	if err != nil {
		return nil, err
	}
	if node == nil {
		return nil, errors.New("there is no plan to run")
	}
	ctx, q.cancelAll = context.WithCancel(ctx)
	root := &operator{query: q, ctx: ctx, node: node, usage: &usage{}}
	r := &reader{query: q}
	r.references.Store(1)
	err = guard(func() (err error) {
		r.schema = plan.Schema(node)
		r.rows, err = newSequence(root, exporter{q.Allocator, r.schema}, func(scope *operator) (stream, error) {
			return scope.input(node, demand{whole: q.passWhole})
		})
		return err
	})
	if err != nil {
		q.close()
		return nil, err
	}
	return r, nil
}

func newQuery(o Options) (*query, error) {
	switch {
	case o.BatchSize < 0 || o.BatchSize > maxBatchSize:
		return nil, fmt.Errorf("the batch size %d is not between 1 and %d", o.BatchSize, maxBatchSize)
	case o.Threads < 0 || o.Threads > maxThreads:
		return nil, fmt.Errorf("the number of threads %d is not between 1 and %d", o.Threads, maxThreads)
	case o.MemoryLimit < 0:
		return nil, fmt.Errorf("the memory limit %d is negative", o.MemoryLimit)
	}
	q := &query{Options: o, passWhole: o.BatchSize == 0}
	q.BatchSize, q.Threads = cmp.Or(o.BatchSize, defaultBatchSize), cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	if o.Allocator == nil {
		q.Allocator = pool.Shared
	}
	if o.Observe != nil {
		q.Threads = 1
	}
	return q, nil
}

// large gives a number of rows from which a large input is treated differently.
func (q *query) large(rows int) int {
	if q.Eager {
		return 5
	}
	return rows
}

// onClose has f called when the query has ended and no worker runs. It is safe for concurrent use.
func (q *query) onClose(f func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.cleanups = append(q.cleanups, f)
}

// onCancel has f called, on a goroutine that the query waits for, when a context within the query's ends.
func (q *query) onCancel(ctx context.Context, f func()) {
	q.workers.Add(1)
	context.AfterFunc(ctx, func() {
		defer q.workers.Done()
		f()
	})
}

func (q *query) close() {
	q.cancelAll()
	q.workers.Wait()
	for _, cleanup := range slices.Backward(q.cleanups) {
		cleanup()
	}
	q.cleanups = nil
}
