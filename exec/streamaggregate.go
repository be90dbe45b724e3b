package exec

import (
	"errors"
	"slices"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/groups"
)

// heldGroupBytes is the most that finished groups may hold while they wait to fill a batch.
const heldGroupBytes = 1 << 20

// runAggregator is one worker of a stream aggregate. It takes in runs until they make about a batch of
// groups, gives those, and starts again. Keys that the runs do not fix divide each into subgroups.
type runAggregator struct {
	*aggregation
	runs    *runCursor
	results *groups.Aggregator
	memory  reservation

	runColumns   narrowing
	runEvaluator *expr.Evaluator
	firstRows    *column.Batch
	runKeys      *column.Batch // a row for each run that is held

	others    []int      // the positions of the other keys
	subgroups *subgroups // nil if there are none

	// rest is what remains of the input's batch, and starts are its rows that start a run.
	rest, part *column.Batch
	starts     []int32
	picked     column.Batch
	ids        []int32

	held     int // groups
	finished int // groups before the last run
	enough   int // groups to give at a time
	giving   bool
	given    int
	ended    bool
	failure  error
	out      *column.Batch
}

func (a *aggregation) newRunAggregator(runs *runCursor) (_ cursor, err error) {
	runKeys := a.RunKeys()
	c := &runAggregator{
		aggregation: a, runs: runs, memory: a.op.reserve(), runColumns: only(runKeys...).narrow(a.columns),
		runKeys: column.NewBatch(keyTypes(runKeys)...), rest: newBatch(a.columns), part: newBatch(a.columns), out: newBatch(a.Outputs),
	}
	c.firstRows = newBatch(c.runColumns.columns)
	if c.results, err = groups.NewAggregator(a.Calls, a.arguments.columns); err != nil {
		return nil, err
	}
	if c.runEvaluator, err = expr.NewEvaluator(runKeys, c.runColumns.columns); err != nil {
		return nil, err
	}
	var others []expr.Expr
	for i, key := range a.Keys {
		if !slices.Contains(a.Runs, i) {
			c.others, others = append(c.others, i), append(others, key)
		}
	}
	if len(others) > 0 {
		c.subgroups, err = newSubgroups(others, a.columns)
	}
	return c, err
}

func (c *runAggregator) open(split int) error {
	// The first groups come at once, for a limit that may want no more.
	if c.ended, c.enough = false, c.op.BatchSize; split == 0 {
		c.enough = 1
	}
	return c.runs.open(split)
}

func (c *runAggregator) next() (*column.Batch, error) {
	for {
		if c.giving && c.given < c.finished {
			return c.give(), nil
		}
		if c.failure != nil {
			return nil, c.failure
		}
		if c.giving {
			c.reset()
		}
		if c.ended {
			return nil, nil
		}
		if c.failure = c.advance(); c.failure != nil {
			c.giving = true
		}
	}
}

// advance takes in more rows, and decides whether it is time to give the finished groups.
func (c *runAggregator) advance() error {
	if c.rest.Len == 0 {
		batch, starts, err := c.runs.next()
		if batch == nil {
			if err == nil {
				c.finished, c.giving, c.ended = c.held, true, true
			}
			return err
		}
		c.rest.View(batch, 0, batch.Len)
		c.starts = append(c.starts[:0], starts...)
	}
	n := len(c.starts)
	full := n > 0 && c.held+int(c.starts[n-1]) > 0 && (c.held+n > c.enough || c.memory.bytes > heldGroupBytes)
	end, starts := c.rest.Len, c.starts
	if full {
		end, starts = int(c.starts[n-1]), c.starts[:n-1]
	}
	if err := c.takeUntil(end, starts); err != nil {
		return err
	}
	if c.rest.View(c.rest, end, c.rest.Len); full {
		c.finished, c.giving, c.starts = c.held, true, append(c.starts[:0], 0)
	}
	size := c.results.Size() + c.runKeys.Size()
	if c.subgroups != nil {
		size += c.subgroups.size()
	}
	return c.memory.resize(size)
}

// takeUntil adds the rows of rest before end. If one fails, the runs before its own count as finished.
func (c *runAggregator) takeUntil(end int, starts []int32) (failure error) {
	for {
		c.part.View(c.rest, 0, end)
		err := c.take(c.part, starts)
		if err == nil {
			if failure != nil {
				c.finished = c.held
			}
			return failure
		}
		failed, ok := errors.AsType[*expr.EvaluationError](err)
		if !ok {
			return err
		}
		before, _ := slices.BinarySearch(starts, int32(failed.Row)+1)
		if before == 0 {
			return err
		}
		end, starts, failure = int(starts[before-1]), starts[:before-1], err
	}
}

// take adds rows to their groups. If it fails, it can be called again on fewer of the same rows.
func (c *runAggregator) take(rows *column.Batch, starts []int32) error {
	if rows.Len == 0 {
		return nil
	}
	c.runColumns.pick(&c.picked, rows)
	c.firstRows.Take(&c.picked, starts)
	runKeys, err := c.runEvaluator.Evaluate(c.firstRows)
	if err != nil {
		return err
	}
	first, ends := int32(c.runKeys.Len-1), starts
	if len(starts) > 0 && starts[0] == 0 {
		first, ends = first+1, starts[1:]
	}
	c.ids = append(append(c.ids[:0], ends...), int32(rows.Len))
	if c.arguments.pick(&c.picked, rows); c.subgroups == nil {
		err = c.takeRuns(first, c.ids)
	} else {
		err = c.takeSubgroups(rows, first, c.ids)
	}
	if err == nil {
		known := c.runKeys.Len
		c.runKeys.Append(&column.Batch{Columns: runKeys}, 0, len(starts))
		for _, v := range c.runKeys.Columns {
			v.CanonicalizeFloats(known)
		}
	}
	return err
}

func (c *runAggregator) takeRuns(first int32, ends []int32) (err error) {
	if len(c.Calls) > 0 {
		err = c.results.AddRuns(&c.picked, first, ends)
	}
	if err == nil {
		c.held = int(first) + len(ends)
		c.finished = c.held - 1
	}
	return err
}

func (c *runAggregator) takeSubgroups(rows *column.Batch, first int32, ends []int32) error {
	s := c.subgroups
	ids, err := s.number(rows, first, ends)
	if err == nil {
		c.results.Grow(len(s.keyOf))
		err = c.results.Add(&c.picked, ids)
	}
	if err != nil {
		s.truncate(c.held)
		return err
	}
	c.held, c.finished = len(s.keyOf), s.firstOf(s.runOf[len(s.runOf)-1])
	return nil
}

func (c *runAggregator) give() *column.Batch {
	from := c.given
	n, err := emitResults(c.out.Columns[len(c.Keys):], c.results, from, min(from+c.op.BatchSize, c.finished))
	if c.out.Len, c.given = n, from+n; err != nil {
		c.failure, c.finished = err, c.given
	}
	for i, position := range c.Runs {
		if v := c.out.Columns[position]; c.subgroups == nil {
			v.View(c.runKeys.Columns[i], from, c.given)
		} else {
			v.Take(c.runKeys.Columns[i], c.subgroups.runOf[from:c.given])
		}
	}
	for i, position := range c.others {
		c.out.Columns[position].Take(c.subgroups.table.Keys()[i], c.subgroups.keyOf[from:c.given])
	}
	return c.out
}

func (c *runAggregator) reset() {
	c.results.Reset()
	if c.runKeys.Reset(); c.subgroups != nil {
		c.subgroups.reset()
	}
	c.held, c.finished, c.given, c.giving = 0, 0, 0, false
	c.enough = min(4*c.enough, c.op.BatchSize)
}
