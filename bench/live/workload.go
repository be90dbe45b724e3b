package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/livetable"
)

// workload makes rows of a key, two texts and a float. The same workload makes the same rows.
type workload struct {
	groups   int
	textKeys bool
	schema   *arrow.Schema
	random   *rand.Rand
	// group, note and value give the other columns of a key's next row.
	group, note func(text []byte, key int) []byte
	value       func(key int) float64
}

func newWorkload(groupCount int, textKeys bool) *workload {
	w := &workload{groups: groupCount, textKeys: textKeys, random: rand.New(rand.NewPCG(1, 2))}
	id := arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int64}
	if textKeys {
		id.Type = arrow.BinaryTypes.String
	}
	w.schema = arrow.NewSchema([]arrow.Field{
		id, {Name: "g", Type: arrow.BinaryTypes.String}, {Name: "note", Type: arrow.BinaryTypes.String}, {Name: "v", Type: arrow.PrimitiveTypes.Float64},
	}, nil)
	w.group = func(text []byte, _ int) []byte { return numbered(text, "g", w.random.IntN(groupCount)) }
	w.note = func(text []byte, key int) []byte { return numbered(text, "host-", key%1000) }
	w.value = func(int) float64 { return 1000 * w.random.Float64() }
	return w
}

func numbered(text []byte, prefix string, n int) []byte {
	return strconv.AppendInt(append(text[:0], prefix...), int64(n), 10)
}

// batch gives a row for each key.
func (w *workload) batch(keys []int) arrow.RecordBatch {
	b := array.NewRecordBuilder(memory.DefaultAllocator, w.schema)
	defer b.Release()
	b.Reserve(len(keys))
	var text []byte
	for _, key := range keys {
		if w.textKeys {
			text = numbered(text, "order-", key)
			b.Field(0).(*array.StringBuilder).BinaryBuilder.Append(text)
		} else {
			b.Field(0).(*array.Int64Builder).Append(int64(key))
		}
		text = w.group(text, key)
		b.Field(1).(*array.StringBuilder).BinaryBuilder.Append(text)
		text = w.note(text, key)
		b.Field(2).(*array.StringBuilder).BinaryBuilder.Append(text)
		b.Field(3).(*array.Float64Builder).Append(w.value(key))
	}
	return b.NewRecordBatch()
}

func keysFrom(from, to int) []int {
	keys := make([]int, to-from)
	for i := range keys {
		keys[i] = from + i
	}
	return keys
}

// steps gives batches that each replace n different rows, at random, of those with the given keys.
func (w *workload) steps(count, n int, keys []int) (steps []arrow.RecordBatch) {
	for range count {
		for i := range n {
			j := i + w.random.IntN(len(keys)-i)
			keys[i], keys[j] = keys[j], keys[i]
		}
		steps = append(steps, w.batch(keys[:n]))
	}
	return steps
}

// live is a table with the groups of the workload.
type live struct {
	*livetable.Table
	groups *livetable.Groups
}

const query = "SELECT g, count(*), sum(v), avg(v), min(v), max(v) FROM live GROUP BY g"

func newLive(rows arrow.RecordBatch) (l live, err error) {
	if l.Table, err = livetable.New(rows.Schema(), []string{"id"}); err != nil {
		return l, err
	}
	l.groups, err = l.AddGroups(groups.NewSpec().GroupBy("g").
		Aggregate(groups.Count(), groups.Sum("v"), groups.Mean("v"), groups.Min("v"), groups.Max("v")))
	if err != nil {
		return l, err
	}
	return l, l.upsert(rows)
}

// upsert and delete are steps: a change, and then a read of all groups.
func (l live) upsert(rows arrow.RecordBatch) error { return l.read(l.Upsert(rows)) }
func (l live) delete(keys arrow.RecordBatch) error { return l.read(l.Delete(keys)) }

func (l live) read(_ livetable.Counts, err error) error {
	if err != nil {
		return err
	}
	result, err := l.groups.ToBatch()
	if err == nil {
		result.Release()
	}
	return err
}

// timings are sorted.
type timings []time.Duration

func timeEach(steps []arrow.RecordBatch, step func(arrow.RecordBatch) error) (times timings, err error) {
	pprof.Do(context.Background(), pprof.Labels("step", "timed"), func(context.Context) {
		for i := 0; i < len(steps) && err == nil; i++ {
			start := time.Now()
			err = step(steps[i])
			times = append(times, time.Since(start))
		}
	})
	slices.Sort(times)
	return times, err
}

func (t timings) at(fraction float64) time.Duration { return t[int(fraction*float64(len(t)-1))] }
func (t timings) median() time.Duration             { return t.at(0.5) }

func ms(d time.Duration) string { return strconv.FormatFloat(d.Seconds()*1000, 'g', 3, 64) }

func printHeader(names ...any) {
	fmt.Println()
	printRow(names...)
	fmt.Println(strings.Repeat("|---", len(names)) + "|")
}

func printRow(cells ...any) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}
