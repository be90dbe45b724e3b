package proptest_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"pgregory.net/rapid"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/groups"
	"github.com/sortless/sortless/livetable"
)

// TestLiveTable holds a live table, after each step of a random history, to a naive model in every
// bit, and at times to the executor. Pass -rapid.seed for other histories.
func TestLiveTable(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		defer seed.Set("0")
		seed.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		m := newLiveMachine(t)
		t.Repeat(map[string]func(*rapid.T){
			"":       m.check,
			"upsert": m.upsert, "upsert more": m.upsert, "upsert again": m.upsert, "delete": m.delete, "advance": m.advance,
			"add groups": m.addGroups, "remove groups": m.removeGroups, "snapshot": m.snapshot, "query": m.query,
		})
		m.snapshot(t)
		m.reader.Release()
		if leaked := m.results.CurrentAlloc(); leaked != 0 {
			t.Fatalf("%d bytes were not released", leaked)
		}
	})
}

const liveSpan = 40 // milliseconds

type liveMachine struct {
	fields   []arrow.Field
	keyWidth int
	table    *livetable.Table
	session  *sortless.Session
	results  *memory.CheckedAllocator
	groups   []*liveGroups

	rows liveRows // in the order of their keys
	now  int64

	reader array.RecordReader
	frozen liveRows // what the reader must give
}

type liveGroups struct {
	handle     *livetable.Groups
	keys       []liveKey
	aggregates []liveAggregate
	filtered   bool
	// lazy groups are read only at times, so that changes pile up between reads.
	lazy     bool
	last     liveRows
	revision uint64
}

func newLiveMachine(t *rapid.T) *liveMachine {
	anyType := rapid.SampledFrom(liveTypes)
	m := &liveMachine{
		keyWidth: rapid.IntRange(1, 2).Draw(t, "key width"), now: math.MinInt32,
		results: memory.NewCheckedAllocator(memory.DefaultAllocator), session: sortless.New(sortless.WithBatchSize(7)),
		fields: []arrow.Field{
			{Name: "id", Type: anyType.Draw(t, "id")}, {Name: "part", Type: anyType.Draw(t, "part")},
			{Name: "g", Type: anyType.Draw(t, "g"), Nullable: true}, {Name: "x", Type: anyType.Draw(t, "x"), Nullable: true},
			{Name: "n", Type: rapid.SampledFrom(liveNumberTypes).Draw(t, "n"), Nullable: true},
			{Name: "f", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
			{Name: "ts", Type: arrow.FixedWidthTypes.Timestamp_ms, Nullable: true},
		},
	}
	var err error
	m.table, err = livetable.New(arrow.NewSchema(m.fields, nil), []string{"id", "part"}[:m.keyWidth],
		livetable.WithAllocator(m.results), livetable.WithWatermarkWindow("ts", liveSpan*time.Millisecond))
	if err = cmp.Or(err, m.session.Register("t", m.table)); err != nil {
		t.Fatal(err)
	}
	m.addGroups(t)
	return m
}

func (m *liveMachine) compareKeys(a, b []column.Value) int {
	return slices.CompareFunc(a[:m.keyWidth], b[:m.keyWidth], column.Compare)
}

func (m *liveMachine) drawRows(t *rapid.T, width int) liveRows {
	// Now and then a change is large enough for the table's bulk path and several of its chunks.
	least := 0
	if rapid.IntRange(0, 199).Draw(t, "bulk") == 137 {
		least = 600
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) []column.Value {
		row := []column.Value{drawLiveValue(t, m.fields[liveID].Type), drawLiveValue(t, m.fields[livePart].Type)}
		if len(m.rows) > 0 && rapid.IntRange(0, 2).Draw(t, "known") == 0 {
			copy(row, rapid.SampledFrom(m.rows).Draw(t, "row"))
		}
		for _, f := range m.fields[liveGroup:max(width, liveGroup)] {
			row = append(row, drawLiveValueOrNull(t, f.Type))
		}
		if width > liveTime && !row[liveTime].IsNull() {
			row[liveTime] = column.IntValue(max(m.now, -20) + rapid.Int64Range(-liveSpan-2, 30).Draw(t, "ts"))
		}
		return row[:width]
	}), least, least+30).Draw(t, "rows")
}

// change applies rows, or at times checks that they change nothing once one has a null key.
func (m *liveMachine) change(t *rapid.T, rows liveRows, width int, apply func(arrow.RecordBatch) (livetable.Counts, error)) (livetable.Counts, bool) {
	bad := -1
	if len(rows) > 0 && rapid.IntRange(0, 15).Draw(t, "null key") == 9 {
		bad = rapid.IntRange(0, len(rows)-1).Draw(t, "bad row")
		rows[bad][m.keyWidth-1] = column.Value{}
	}
	batch := slicedLiveBatch(t, scribblingAllocator{memory.DefaultAllocator}, m.fields[:width], rows)
	defer batch.Release()
	counts, err := apply(batch)
	if e, ok := errors.AsType[*livetable.Error](err); bad < 0 && err != nil || bad >= 0 && (!ok || e.Row != bad) {
		t.Fatalf("with a null key in row %d: %v", bad, err)
	}
	return counts, err == nil
}

func (m *liveMachine) upsert(t *rapid.T) {
	rows := m.drawRows(t, len(m.fields))
	counts, ok := m.change(t, rows, len(m.fields), m.table.Upsert)
	if !ok {
		return
	}
	var want livetable.Counts
	for _, row := range rows {
		if at, found := slices.BinarySearchFunc(m.rows, row, m.compareKeys); found {
			m.rows[at] = row
			want.Updated++
		} else {
			m.rows = slices.Insert(m.rows, at, row)
			want.Inserted++
		}
	}
	if want.Expired = m.expire(); counts != want {
		t.Fatalf("counts are %+v, want %+v", counts, want)
	}
}

func (m *liveMachine) delete(t *rapid.T) {
	keys, before := m.drawRows(t, m.keyWidth), len(m.rows)
	counts, ok := m.change(t, keys, m.keyWidth, m.table.Delete)
	if !ok {
		return
	}
	for _, key := range keys {
		m.rows = liveWhere(m.rows, func(row []column.Value) bool { return m.compareKeys(row, key) != 0 })
	}
	if want := (livetable.Counts{Deleted: before - len(m.rows)}); counts != want {
		t.Fatalf("counts are %+v, want %+v", counts, want)
	}
}

func (m *liveMachine) advance(t *rapid.T) {
	now := max(m.now, 0) + rapid.Int64Range(-20, 50).Draw(t, "step")
	m.now = max(m.now, now)
	if counts, err := m.table.AdvanceTime(time.UnixMilli(now)); err != nil || counts.Expired != m.expire() {
		t.Fatalf("advancing gives %+v, %v", counts, err)
	}
}

func (m *liveMachine) expire() int {
	before := len(m.rows)
	m.rows = liveWhere(m.rows, func(row []column.Value) bool { return row[liveTime].IsNull() || row[liveTime].Int() >= m.now-liveSpan })
	return before - len(m.rows)
}

func (m *liveMachine) addGroups(t *rapid.T) {
	keys, aggregates := liveKeys(m.fields), liveAggregates(m.fields)
	g := &liveGroups{
		keys:       rapid.Permutation(keys).Draw(t, "keys")[:rapid.IntRange(0, 2).Draw(t, "key count")],
		aggregates: liveWhereDrawn(t, aggregates),
		filtered:   rapid.Bool().Draw(t, "filtered"), lazy: rapid.IntRange(0, 3).Draw(t, "lazy") == 3,
	}
	spec := groups.NewSpec()
	for _, k := range g.keys {
		spec = spec.GroupByKey(k.spec)
	}
	for _, a := range g.aggregates {
		spec = spec.Aggregate(a.spec)
	}
	if g.filtered {
		spec = spec.Where(livePositiveCondition)
	}
	var err error
	if g.handle, err = m.table.AddGroups(spec); err != nil {
		t.Fatal(err)
	}
	g.last, g.revision = g.model(m.rows), g.handle.Revision()
	if m.groups = append(m.groups, g); len(m.groups) > 3 {
		m.removeGroups(t)
	}
}

func liveWhereDrawn(t *rapid.T, all []liveAggregate) []liveAggregate {
	return slices.DeleteFunc(all, func(liveAggregate) bool { return !rapid.Bool().Draw(t, "aggregate") })
}

func (m *liveMachine) removeGroups(t *rapid.T) {
	if len(m.groups) < 2 {
		t.Skip()
	}
	at := rapid.IntRange(0, len(m.groups)-1).Draw(t, "groups")
	if err := m.table.RemoveGroups(m.groups[at].handle); err != nil {
		t.Fatal(err)
	}
	if _, err := m.groups[at].handle.ToBatch(); !errors.Is(err, livetable.ErrRemoved) {
		t.Fatalf("reading removed groups gives %v", err)
	}
	m.groups = slices.Delete(m.groups, at, at+1)
}

// snapshot reads the snapshot that an earlier step took, and takes another.
func (m *liveMachine) snapshot(t *rapid.T) {
	if m.reader != nil {
		rows := drainLive(t, m.reader)
		slices.SortFunc(rows, m.compareKeys)
		requireLiveRows(t, "the snapshot", rows, m.frozen)
	}
	m.reader, m.frozen = m.table.Rows(), slices.Clone(m.rows)
}

func drainLive(t *rapid.T, reader array.RecordReader) (rows liveRows) {
	defer reader.Release()
	for reader.Next() {
		rows = appendLiveRows(rows, reader.RecordBatch())
	}
	if err := reader.Err(); err != nil {
		t.Fatal(err)
	}
	return rows
}

func (g *liveGroups) model(rows liveRows) (results liveRows) {
	keyOf := func(row []column.Value) (key []column.Value) {
		for _, k := range g.keys {
			key = append(key, k.model(row))
		}
		return key
	}
	compare := func(a, b []column.Value) int { return slices.CompareFunc(keyOf(a), keyOf(b), column.Compare) }
	rows = liveWhere(rows, func(row []column.Value) bool { return !g.filtered || livePositive(row) })
	slices.SortStableFunc(rows, compare)
	for len(rows) > 0 || len(g.keys)+len(results) == 0 {
		var result []column.Value
		n := 0
		for n < len(rows) && compare(rows[0], rows[n]) == 0 {
			result, n = keyOf(rows[0]), n+1
		}
		for _, a := range g.aggregates {
			result = append(result, a.model(rows[:n]))
		}
		results, rows = append(results, result), rows[n:]
	}
	return results
}

func (m *liveMachine) check(t *rapid.T) {
	if m.table.Len() != len(m.rows) {
		t.Fatalf("the table has %d rows, want %d", m.table.Len(), len(m.rows))
	}
	for _, g := range m.groups {
		want, revision := g.model(m.rows), g.handle.Revision()
		if changed := firstLiveDifference(g.last, want) >= 0; revision < g.revision || changed != (revision > g.revision) {
			t.Fatalf("%s: the revision was %d, and a change is %v", g.handle, g.revision, changed)
		}
		if g.last, g.revision = want, revision; g.handle.Len() != len(want) || g.handle.IsEmpty() != (len(want) == 0) {
			t.Fatalf("%s: want %d groups", g.handle, len(want))
		}
		if !g.lazy {
			g.read(t)
		}
	}
}

func (g *liveGroups) read(t *rapid.T) {
	batch, err := g.handle.ToBatch()
	if err != nil {
		t.Fatal(err)
	}
	defer batch.Release()
	requireLiveRows(t, g.handle.String(), appendLiveRows(nil, batch), g.last)
}

// query runs, afresh, the part of each of the groups that SQL can state.
func (m *liveMachine) query(t *rapid.T) {
	for _, g := range m.groups {
		g.read(t)
		stated := liveGroups{
			keys:       slices.DeleteFunc(slices.Clone(g.keys), func(k liveKey) bool { return k.sql == "" }),
			aggregates: slices.DeleteFunc(slices.Clone(g.aggregates), func(a liveAggregate) bool { return a.sql == "" }),
			filtered:   g.filtered,
		}
		var outputs []string
		for _, k := range stated.keys {
			outputs = append(outputs, k.sql)
		}
		for _, a := range stated.aggregates {
			outputs = append(outputs, a.sql)
		}
		if len(outputs) == 0 {
			continue
		}
		sql := "SELECT " + strings.Join(outputs, ", ") + " FROM t"
		if g.filtered {
			sql += " WHERE f > 0"
		}
		if len(stated.keys) > 0 {
			sql += fmt.Sprintf(" GROUP BY %s ORDER BY %[1]s", []string{"1", "1, 2"}[len(stated.keys)-1])
		}
		reader, err := m.session.Query(context.Background(), sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		requireLiveRows(t, sql, drainLive(t, reader), stated.model(m.rows))
	}
}

func firstLiveDifference(a, b liveRows) int {
	for row := range max(len(a), len(b)) {
		if row == min(len(a), len(b)) || !slices.EqualFunc(a[row], b[row], column.Value.Identical) {
			return row
		}
	}
	return -1
}

func requireLiveRows(t *rapid.T, what string, got, want liveRows) {
	if len(got) != len(want) {
		t.Fatalf("%s: %d rows, want %d", what, len(got), len(want))
	}
	if row := firstLiveDifference(got, want); row >= 0 {
		for c := range got[row] {
			if !got[row][c].Identical(want[row][c]) {
				t.Fatalf("%s: row %d, column %d is %#v, want %#v", what, row, c, got[row][c], want[row][c])
			}
		}
		t.Fatalf("%s: row %d is too short", what, row)
	}
}
