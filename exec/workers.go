package exec

import (
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sortless/sortless/column"
)

// worthHelp is how long work must have lasted before other goroutines are started for the rest of it.
const worthHelp = 100 * time.Microsecond

// PanicError is a panic in a function, a table or an operator, caught so that it fails only its query.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic while running a query: %v", e.Value) }

// guard calls f and turns a panic into an error.
func guard(f func() error) (err error) {
	defer func() {
		if r := recover(); r == column.ErrTooLarge {
			err = column.ErrTooLarge
		} else if r != nil {
			err = &PanicError{Value: r, Stack: debug.Stack()}
		}
	}()
	return f()
}

// A crew shares numbered tasks among the calling goroutine and its helpers. After a failure only the
// tasks before it go on, so that the failure reported is the one that a single worker would meet.
type crew struct {
	op      *operator
	helpers sync.WaitGroup

	claiming sync.Mutex
	claimed  int

	mu       sync.Mutex
	running  []int
	failedAt atomic.Int64
	failure  error
	abandon  func() // if set, interrupts the tasks after the one that failed
}

func (op *operator) newCrew() *crew {
	c := &crew{op: op}
	c.failedAt.Store(math.MaxInt64)
	return c
}

// work does tasks until none is left.
func (c *crew) work(has func(task int) (bool, error), do func(task int) error) {
	task := 0
	claim := func() (bool, error) {
		c.op.waitFor(c.claiming.Lock)
		defer c.claiming.Unlock()
		if task = c.claimed; c.gaveUp(task) {
			return false, nil
		}
		if err := c.op.ctx.Err(); err != nil {
			return false, err
		}
		ok, err := has(task)
		if ok {
			c.claimed++
			c.mu.Lock()
			c.running = append(c.running, task)
			c.mu.Unlock()
		}
		return ok, err
	}
	for more := true; more; {
		claimed := false
		err := guard(func() (err error) {
			if claimed, err = claim(); !claimed {
				return err
			}
			return do(task)
		})
		c.finish(task, claimed, err)
		more = claimed && err == nil
	}
}

func (c *crew) finish(task int, claimed bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if claimed {
		c.running = slices.DeleteFunc(c.running, func(t int) bool { return t == task })
	}
	if err != nil && !c.gaveUp(task) {
		c.failedAt.Store(int64(task))
		c.failure = err
	}
	if c.failure != nil && c.abandon != nil && len(c.running) > 0 && c.gaveUp(slices.Min(c.running)) {
		c.abandon()
	}
}

func (c *crew) gaveUp(task int) bool { return int64(task) >= c.failedAt.Load() }

// hire runs work as each of the workers from 1 to n-1.
func (c *crew) hire(n int, work func(worker int)) {
	for worker := 1; worker < n; worker++ {
		c.helpers.Go(func() {
			defer c.op.worked(c.op.now())
			work(worker)
		})
	}
}

func (c *crew) wait() error {
	c.op.waitFor(c.helpers.Wait)
	return c.failure
}

// parallel does the tasks from 0 to n-1 on up to Threads workers, numbered from 0, of which the
// caller is the first. It starts goroutines whenever n > 1, so small jobs should be one task.
func (op *operator) parallel(n int, do func(worker, task int) error) error {
	c := op.newCrew()
	work := func(worker int) {
		c.work(func(task int) (bool, error) { return task < n, nil }, func(task int) error { return do(worker, task) })
	}
	c.hire(min(n, op.Threads), work)
	work(0)
	return c.wait()
}

// A sink takes the batches that one worker reads. It sees whole splits, in ascending order.
type sink func(split int, batch *column.Batch) error

// drain reads all of a stream on up to Threads workers, numbered from 0. Each that gets a split first
// makes its sink, on its own goroutine. A failure ends the operator's context.
func (op *operator) drain(in stream, newSink func(worker int) (sink, error)) error {
	c := op.newCrew()
	c.abandon = op.cancel
	var began time.Time
	var work func(worker int)
	work = func(worker int) {
		var rows cursor
		var take sink
		alone := worker == 0 && op.Threads > 1
		c.work(in.has, func(split int) (err error) {
			if rows == nil {
				if rows, err = in.newCursor(); err != nil {
					return err
				}
				if take, err = newSink(worker); err != nil {
					return err
				}
				if alone {
					began = time.Now()
				}
			}
			for err = rows.open(split); err == nil && !c.gaveUp(split); {
				if alone && (op.Eager || time.Since(began) > worthHelp) {
					alone = false
					c.hire(op.Threads, work)
				}
				var batch *column.Batch
				if batch, err = rows.next(); batch == nil {
					break
				}
				err = take(split, batch)
			}
			return err
		})
	}
	work(0)
	return c.wait()
}
