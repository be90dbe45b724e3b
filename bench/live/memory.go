package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
)

// heap gives the bytes that are reachable.
func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func megabytes(bytes float64) string { return fmt.Sprintf("%.1f", bytes/1e6) }

// arrowSize leaves out validity bitmaps, which rows without nulls do not need.
func arrowSize(rows arrow.RecordBatch) (size float64) {
	for _, c := range rows.Columns() {
		for _, buffer := range c.Data().Buffers()[1:] {
			size += float64(buffer.Len())
		}
	}
	return size
}

// memoryUse measures a table and its groups after as many replacements as it has rows.
func memoryUse(_ context.Context, f flags) error {
	printHeader("groups", "key", "rows in Arrow, MB", "table and groups, MB", "ratio (target 3)")
	for _, groupCount := range f.Groups {
		for _, key := range []string{"integer", "text"} {
			before, w := heap(), newWorkload(groupCount, key == "text")
			rows := w.batch(keysFrom(0, f.Rows))
			size := arrowSize(rows)
			l, err := newLive(rows)
			if err != nil {
				return err
			}
			if _, err := timeEach(w.steps(100, f.Rows/100, keysFrom(0, f.Rows)), l.upsert); err != nil {
				return err
			}
			used := heap() - before
			runtime.KeepAlive(l)
			printRow(groupCount, key, megabytes(size), megabytes(used), fmt.Sprintf("%.2f", used/size))
		}
	}
	return nil
}

// churn inserts rows whose keys, groups and strings have never been seen, and deletes the oldest.
func churn(_ context.Context, f flags) error {
	const n = 10_000
	before, w := heap(), newWorkload(0, true)
	w.group = func(text []byte, key int) []byte { return numbered(text, "a group with a long name, ", key/100) }
	w.note = func(text []byte, key int) []byte {
		return numbered(text, "a note that is seen once and never again, number "[:w.random.IntN(40)], 1e9+key)
	}
	l, err := newLive(w.batch(keysFrom(0, f.Rows)))
	if err != nil {
		return err
	}
	printHeader("changes", "rows", "groups", "table and groups, MB")
	for oldest, next := 0, 0; ; oldest += n {
		if changes := 2 * oldest; changes >= next {
			printRow(changes, l.Len(), l.groups.Len(), megabytes(heap()-before))
			if next = min(next+f.Changes/5, f.Changes); changes >= f.Changes {
				return nil
			}
		}
		if _, err := l.Upsert(w.batch(keysFrom(oldest+f.Rows, oldest+f.Rows+n))); err != nil {
			return err
		}
		if err := l.delete(w.batch(keysFrom(oldest, oldest+n))); err != nil {
			return err
		}
	}
}
