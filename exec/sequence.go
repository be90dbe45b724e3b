package exec

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/plan"
)

const (
	// The batches that wait for their turn take at most this much for each worker, and in all.
	aheadPerWorker, aheadInAll = 24 << 20, 128 << 20
	// splitsAhead is the most splits that wait, for each worker.
	splitsAhead = 3
	// leastAhead is the number of batches of the current split that may always wait.
	leastAhead = 8
)

// A sequence reads a stream in order. At first the caller does all the work. Once that has taken
// long enough, workers read the later splits ahead, and queue each batch, as a T, and any failure.
type sequence[T any] struct {
	op     *operator
	in     stream
	ctx    context.Context
	cancel context.CancelFunc
	keeper[T]

	own     cursor // the caller's
	reading bool   // own is inside a split
	spent   time.Duration
	hired   bool
	alone   bool // no workers are ever hired
	lent    T    // what the caller has, if it must be dropped
	lending bool

	claiming sync.Mutex
	claimed  int
	ended    bool

	mu           sync.Mutex
	filled, room sync.Cond
	queues       []*queue[T] // of the splits that workers claimed, from the caller's on
	bytes        int
}

// A keeper converts batches for a sequence.
type keeper[T any] interface {
	// lend gives a batch as a T for as long as the batch is valid, if that is cheaper than to keep it.
	lend(*column.Batch) (_ T, ok bool)
	// keep gives a batch as a T that outlives it. It is safe for concurrent use.
	keep(*column.Batch) (T, error)
	// drop releases what keep made.
	drop(T)
}

type queue[T any] struct {
	items      []queued[T]
	done, last bool
	err        error
}

type queued[T any] struct {
	item  T
	bytes int
}

// sequence builds an input whose batches the operator reads in order, from one goroutine at a time.
func (op *operator) sequence(node plan.Node, need demand) (*sequence[*column.Batch], error) {
	return newSequence(op, &batchKeeper{}, func(scope *operator) (stream, error) { return scope.input(node, need) })
}

// newSequence reads the stream that build makes, with an operator whose context ends at stop.
func newSequence[T any](op *operator, k keeper[T], build func(scope *operator) (stream, error)) (_ *sequence[T], err error) {
	s := &sequence[T]{op: op, keeper: k}
	s.filled.L, s.room.L = &s.mu, &s.mu
	s.ctx, s.cancel = context.WithCancel(op.ctx)
	op.onClose(s.close)
	scope := *op
	scope.ctx, scope.cancel = s.ctx, s.cancel
	s.in, err = build(&scope)
	return s, err
}

// next gives the next batch, valid until the next call, or the zero T at the end. After the end or a
// failure it must not be called again.
func (s *sequence[T]) next() (none T, err error) {
	s.takeBack()
	if !s.hired && !s.alone && s.op.Threads > 1 {
		if s.spent > worthHelp || s.op.Eager && s.reading {
			s.hire()
		} else {
			defer func(began time.Time) { s.spent += time.Since(began) }(time.Now())
		}
	}
	for {
		if !s.reading {
			if s.hired {
				return s.receive()
			}
			if ok, err := s.openOwn(); !ok {
				return none, err
			}
		}
		batch, err := s.own.next()
		if err != nil {
			return none, err
		}
		if s.reading = batch != nil; s.reading {
			return s.convert(batch)
		}
	}
}

func (s *sequence[T]) convert(batch *column.Batch) (item T, err error) {
	item, ok := s.lend(batch)
	if !ok {
		s.lent, err = s.keep(batch)
		item, s.lending = s.lent, err == nil
	}
	return item, err
}

// stop ends the work on rows that will not be read.
func (s *sequence[T]) stop() { s.cancel() }

func (s *sequence[T]) openOwn() (ok bool, err error) {
	if ok, err = s.in.has(s.claimed); !ok {
		return false, err
	}
	if s.own == nil {
		if s.own, err = s.in.newCursor(); err != nil {
			return false, err
		}
	}
	s.claimed++
	err = s.own.open(s.claimed - 1)
	return err == nil, err
}

func (s *sequence[T]) hire() {
	s.hired = true
	s.op.onCancel(s.ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.filled.Broadcast()
		s.room.Broadcast()
	})
	for range s.op.Threads {
		s.op.workers.Go(s.work)
	}
}

func (s *sequence[T]) receive() (none T, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.ctx.Err() == nil {
		if len(s.queues) == 0 || len(s.queues[0].items) == 0 && !s.queues[0].done {
			s.room.Broadcast()
			s.op.waitFor(s.filled.Wait)
			continue
		}
		q := s.queues[0]
		if len(q.items) > 0 {
			first := q.items[0]
			q.items, s.bytes, s.lent, s.lending = q.items[1:], s.bytes-first.bytes, first.item, true
			if len(q.items) == leastAhead/2 {
				s.room.Broadcast()
			}
			return first.item, nil
		}
		if q.last || q.err != nil {
			return none, q.err
		}
		s.queues = s.queues[1:]
		s.room.Broadcast()
	}
	return none, s.ctx.Err()
}

func (s *sequence[T]) work() {
	defer s.op.worked(s.op.now())
	var rows cursor
	for {
		split, q := s.claim()
		if q == nil {
			return
		}
		err := guard(func() (err error) {
			if rows == nil {
				if rows, err = s.in.newCursor(); err != nil {
					return err
				}
			}
			return s.fill(q, rows, split)
		})
		if s.finish(q, false, err); err != nil {
			return
		}
		// The reader may be waiting for this very core, and its buffers are warmest now.
		s.op.waitFor(runtime.Gosched)
	}
}

// claim gives the next split and its queue, or no queue if nothing is left to do.
func (s *sequence[T]) claim() (split int, q *queue[T]) {
	s.op.waitFor(s.claiming.Lock)
	defer s.claiming.Unlock()
	if s.ended {
		return 0, nil
	}
	split, q = s.claimed, &queue[T]{}
	s.mu.Lock()
	for len(s.queues) >= splitsAhead*s.op.Threads && s.ctx.Err() == nil {
		s.op.waitFor(s.room.Wait)
	}
	s.queues = append(s.queues, q)
	s.mu.Unlock()
	ok, err := false, s.ctx.Err()
	if err == nil {
		err = guard(func() (err error) {
			ok, err = s.in.has(split)
			return err
		})
	}
	if s.claimed++; !ok {
		s.ended = true
		s.finish(q, true, err)
		return 0, nil
	}
	return split, q
}

func (s *sequence[T]) fill(q *queue[T], rows cursor, split int) error {
	if err := rows.open(split); err != nil {
		return err
	}
	for {
		batch, err := rows.next()
		if batch == nil {
			return err
		}
		item, err := s.keep(batch)
		if err != nil {
			return err
		}
		s.push(q, queued[T]{item, footprint(batch)})
	}
}

func (s *sequence[T]) push(q *queue[T], item queued[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q.items, s.bytes = append(q.items, item), s.bytes+item.bytes
	if q == s.queues[0] {
		s.filled.Signal()
	}
	for s.bytes > s.op.ahead() && (q != s.queues[0] || len(q.items) >= leastAhead) && s.ctx.Err() == nil {
		s.op.waitFor(s.room.Wait)
	}
}

// ahead is the most bytes that may wait for a reader. They are not charged, so that whether a query
// fits its limit does not depend on the workers' pace.
func (q *query) ahead() int {
	bytes := int64(min(aheadPerWorker*q.Threads, aheadInAll))
	if q.MemoryLimit > 0 {
		bytes = min(bytes, q.MemoryLimit/8)
	}
	return int(bytes)
}

func (s *sequence[T]) finish(q *queue[T], last bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q.done, q.last, q.err = true, last, err
	s.filled.Signal()
}

func (s *sequence[T]) takeBack() {
	if s.lending {
		s.drop(s.lent)
		s.lending = false
	}
}

func (s *sequence[T]) close() {
	s.cancel()
	s.takeBack()
	for _, q := range s.queues {
		for _, waiting := range q.items {
			s.drop(waiting.item)
		}
	}
}

// batchKeeper keeps batches in buffers that it uses again. All have the same columns.
type batchKeeper struct {
	mu   sync.Mutex
	free []*column.Batch
}

func (k *batchKeeper) lend(b *column.Batch) (*column.Batch, bool) { return b, true }

func (k *batchKeeper) keep(b *column.Batch) (*column.Batch, error) { return k.copyOf(b), nil }

func (k *batchKeeper) copyOf(b *column.Batch) *column.Batch {
	var kept *column.Batch
	k.mu.Lock()
	if n := len(k.free); n > 0 {
		kept, k.free = k.free[n-1], k.free[:n-1]
	}
	k.mu.Unlock()
	if kept == nil {
		kept = batchLike(b)
	}
	kept.Keep(b)
	return kept
}

func (k *batchKeeper) drop(b *column.Batch) {
	b.Release()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.free = append(k.free, b)
}
