package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/sortless/sortless/bench/duck"
	"github.com/sortless/sortless/bench/internal/result"
	"github.com/sortless/sortless/column"
)

// targets are DuckDB's time over ours at 1M rows, by groups and rows in a step.
var targets = map[[2]int]string{
	{100, 1}: "500x", {100, 1000}: "100x", {100, 10_000}: "15x",
	{10_000, 1}: "50x", {10_000, 1000}: "30x", {10_000, 10_000}: "10x",
}

// speed times steps that replace random rows and then read all groups.
func speed(ctx context.Context, f flags) error {
	printHeader("groups", "rows a step", "sortless, ms", "DuckDB, ms", "ratio", "target", "text keys, ms", "text over integer")
	for _, groupCount := range f.Groups {
		ours, theirs, err := timeSteps(ctx, f, newWorkload(groupCount, false), f.Peer)
		if err != nil {
			return err
		}
		text, _, err := timeSteps(ctx, f, newWorkload(groupCount, true), false)
		if err != nil {
			return err
		}
		for i, n := range f.Steps {
			peer, ratio := "", ""
			if f.Peer {
				peer, ratio = ms(theirs[i]), fmt.Sprintf("%.0fx", theirs[i].Seconds()/ours[i].Seconds())
			}
			printRow(groupCount, n, ms(ours[i]), peer, ratio, targets[[2]int{groupCount, n}], ms(text[i]), fmt.Sprintf("%.2f", text[i].Seconds()/ours[i].Seconds()))
		}
	}
	return nil
}

// timeSteps gives the median for each size of step. No step is run twice.
func timeSteps(ctx context.Context, f flags, w *workload, withPeer bool) (ours, theirs []time.Duration, err error) {
	keys := keysFrom(0, f.Rows)
	rows := w.batch(keys)
	l, err := newLive(rows)
	if err != nil {
		return nil, nil, err
	}
	if withPeer {
		if theirs, err = timePeer(ctx, f, w, l, rows); err != nil {
			return nil, nil, err
		}
	}
	for _, n := range f.Steps {
		steps := w.steps(min(max(500_000/n, 9), 2000), n, keys)
		runtime.GC()
		times, err := timeEach(steps, l.upsert)
		if err != nil {
			return nil, nil, err
		}
		ours = append(ours, times.median())
	}
	return ours, theirs, nil
}

// timePeer has DuckDB replace rows and query again. The live table takes the same steps, and must agree.
func timePeer(ctx context.Context, f flags, w *workload, l live, rows arrow.RecordBatch) (medians []time.Duration, err error) {
	db, err := duck.Open(ctx, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := db.Load(ctx, "live", w.schema, rows); err != nil {
		return nil, err
	}
	if err := db.Exec(ctx, "ALTER TABLE live ADD PRIMARY KEY (id)"); err != nil {
		return nil, err
	}
	for _, n := range f.Steps {
		steps := w.steps(9, n, keysFrom(0, f.Rows))
		times, err := timeEach(steps, func(step arrow.RecordBatch) error {
			if err := db.ExecOn(ctx, "INSERT OR REPLACE INTO live SELECT * FROM incoming", w.schema, step); err != nil {
				return err
			}
			return db.Exec(ctx, query)
		})
		if err != nil {
			return nil, err
		}
		if _, err := timeEach(steps, l.upsert); err != nil {
			return nil, err
		}
		medians = append(medians, times.median())
	}
	reference, err := result.Collect(db.Query(ctx, query+" ORDER BY g"))
	if err != nil {
		return nil, err
	}
	got, err := l.groups.ToBatch()
	if err != nil {
		return nil, err
	}
	defer got.Release()
	return medians, result.Shape{Keys: []int{0}, Inexact: []int{2, 3}}.Agree(reference, result.Rows{Batch: column.FromRecord(got)})
}

// stalls times every step of growing a table from nothing, and then of replacing as many rows.
func stalls(_ context.Context, f flags) error {
	const n = 1000
	printHeader("groups", "steps of 1,000 rows", "median, ms", "99th percentile, ms", "slowest, ms")
	for _, groupCount := range f.Groups {
		w := newWorkload(groupCount, false)
		var growing []arrow.RecordBatch
		for from := 0; from < f.Rows; from += n {
			growing = append(growing, w.batch(keysFrom(from, min(from+n, f.Rows))))
		}
		phases := [][]arrow.RecordBatch{growing, w.steps(len(growing), n, keysFrom(0, f.Rows))}
		l, err := newLive(w.batch(nil))
		if err != nil {
			return err
		}
		runtime.GC()
		for i, name := range []string{"growing from empty", "replacing"} {
			times, err := timeEach(phases[i], l.upsert)
			if err != nil {
				return err
			}
			printRow(groupCount, name, ms(times.median()), ms(times.at(0.99)), ms(times.at(1)))
		}
	}
	return nil
}

// extremes times the worst order of arrival: each step deletes the greatest value of the one group.
func extremes(_ context.Context, f flags) error {
	printHeader("rows in the group", "deleting its maximum, ms", "deleting any row, ms")
	for size := f.Rows / 100; size <= f.Rows; size *= 10 {
		w, n := newWorkload(1, false), min(2000, size/4)
		w.value = func(key int) float64 { return float64(key) }
		keys := w.random.Perm(size)
		l, err := newLive(w.batch(keys))
		if err != nil {
			return err
		}
		var worst []arrow.RecordBatch
		for key := size - 1; key >= size-n; key-- {
			worst = append(worst, w.batch([]int{key}))
		}
		cells := []any{size}
		for _, steps := range [][]arrow.RecordBatch{worst, w.steps(n, 1, keysFrom(0, size-n))} {
			times, err := timeEach(steps, l.delete)
			if err != nil {
				return err
			}
			cells = append(cells, ms(times.median()))
		}
		printRow(cells...)
	}
	return nil
}
