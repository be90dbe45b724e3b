package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Table is generated rows, and what is declared of them.
type Table struct {
	Name    string
	Schema  *arrow.Schema
	Batches []arrow.RecordBatch
	Orders  []string
	Key     string
}

const (
	batchRows = 1 << 16
	runRows   = 10
	symbols   = 1000
)

var (
	start = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	month = (30 * 24 * time.Hour).Microseconds()
)

// generators make each table for a workload of a number of rows.
var generators = map[string]func(name string, rows int) Table{
	"ticks":  func(name string, rows int) Table { return ticks(name, rows, 1) },
	"quotes": func(name string, rows int) Table { return ticks(name, rows/2, 2) },
	"lots":   lots,
	"firms":  firms,
}

// Generate makes one of the tables that [Query.Tables] names. The same rows come each time.
func Generate(name string, rows int) Table { return generators[name](name, rows) }

// ticks has ts ascending over 30 days, seq ascending in runs of 10 with qty ascending within a run,
// and sym, px and k at random.
func ticks(name string, rows int, seed uint64) Table {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "ts", Type: &arrow.TimestampType{Unit: arrow.Microsecond}},
		{Name: "seq", Type: arrow.PrimitiveTypes.Int32},
		{Name: "qty", Type: arrow.PrimitiveTypes.Int64},
		{Name: "sym", Type: arrow.BinaryTypes.String},
		{Name: "px", Type: arrow.PrimitiveTypes.Float64},
		{Name: "k", Type: arrow.PrimitiveTypes.Int64},
	}, nil)
	step := month / int64(max(rows, 1))
	batches := inBatches(schema, rows, seed, func(random *rand.Rand, first, n int) []*array.Data {
		ts, seq, qty := make([]int64, n), make([]int32, n), make([]int64, n)
		sym, px, k := make([]int, n), make([]float64, n), make([]int64, n)
		for i := range n {
			row := int64(first + i)
			ts[i], seq[i] = start+row*step+random.Int64N(step), int32(row/runRows)
			qty[i] = row%runRows*100 + random.Int64N(100)
			sym[i], px[i], k[i] = random.IntN(symbols), random.Float64()*1000, random.Int64N(int64(rows/runRows+1))
		}
		return []*array.Data{fixed(schema, 0, ts), fixed(schema, 1, seq), fixed(schema, 2, qty), names(sym), fixed(schema, 4, px), fixed(schema, 5, k)}
	})
	return Table{Name: name, Schema: schema, Batches: batches, Orders: []string{"ts", "seq, qty"}}
}

// lots has a row for about half the values of seq and of k in ticks, in order of id, and as many
// that match none. Its column tag is unique too, in no order.
func lots(name string, rows int) Table {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int32},
		{Name: "tag", Type: arrow.PrimitiveTypes.Int64},
		{Name: "fee", Type: arrow.PrimitiveTypes.Int64},
	}, nil)
	rows /= runRows
	shuffled := rand.New(rand.NewPCG(3, 3)).Perm(rows)
	batches := inBatches(schema, rows, 3, func(random *rand.Rand, first, n int) []*array.Data {
		id, tag, fee := make([]int32, n), make([]int64, n), make([]int64, n)
		for i := range n {
			id[i], tag[i] = int32(2*(first+i))+random.Int32N(2), int64(2*shuffled[first+i])+random.Int64N(2)
			fee[i] = random.Int64N(1000)
		}
		return []*array.Data{fixed(schema, 0, id), fixed(schema, 1, tag), fixed(schema, 2, fee)}
	})
	return Table{Name: name, Schema: schema, Batches: batches, Orders: []string{"id"}, Key: "id"}
}

// firms has a row for each symbol, in no order.
func firms(name string, _ int) Table {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "code", Type: arrow.BinaryTypes.String},
		{Name: "sector", Type: arrow.PrimitiveTypes.Int32},
	}, nil)
	batches := inBatches(schema, symbols, 4, func(random *rand.Rand, _, n int) []*array.Data {
		sector := make([]int32, n)
		for i := range sector {
			sector[i] = random.Int32N(12)
		}
		return []*array.Data{names(random.Perm(n)), fixed(schema, 1, sector)}
	})
	return Table{Name: name, Schema: schema, Batches: batches, Key: "code"}
}

func inBatches(schema *arrow.Schema, rows int, seed uint64, fill func(random *rand.Rand, first, n int) []*array.Data) []arrow.RecordBatch {
	batches := make([]arrow.RecordBatch, (rows+batchRows-1)/batchRows)
	var group sync.WaitGroup
	for i := range batches {
		group.Go(func() {
			n := min(batchRows, rows-i*batchRows)
			var columns []arrow.Array
			for _, data := range fill(rand.New(rand.NewPCG(seed, uint64(i))), i*batchRows, n) {
				columns = append(columns, array.MakeFromData(data))
			}
			batches[i] = array.NewRecordBatch(schema, columns, int64(n))
		})
	}
	group.Wait()
	return batches
}

func fixed[T int32 | int64 | float64](schema *arrow.Schema, field int, values []T) *array.Data {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.NewData(schema.Field(field).Type, len(values), buffers, nil, 0, 0)
}

var symbolNames = func() (all [symbols]string) {
	for i := range all {
		all[i] = fmt.Sprintf("SYM%d", i)
	}
	return all
}()

func names(numbers []int) *array.Data {
	offsets := make([]int32, len(numbers)+1)
	text := slices.Grow([]byte{}, len(numbers)*len(symbolNames[symbols-1]))
	for i, number := range numbers {
		text = append(text, symbolNames[number]...)
		offsets[i+1] = int32(len(text))
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(offsets)), memory.NewBufferBytes(text)}
	return array.NewData(arrow.BinaryTypes.String, len(numbers), buffers, nil, 0, 0)
}
