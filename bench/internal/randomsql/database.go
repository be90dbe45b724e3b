package randomsql

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/sortless/sortless/column"
)

// Database is three tables with the same columns.
type Database struct {
	Tables []Table
	// large says that only joins on a key are affordable.
	large bool
}

// Table is rows in plain layouts, and what is true of their order.
type Table struct {
	Name   string
	Schema *arrow.Schema
	Rows   *column.Batch
	// Layouts is Schema with dictionaries, views and wide offsets here and there.
	Layouts *arrow.Schema
	// Orders and Key are for the options of package source. Key may be empty.
	Orders []string
	Key    string

	order []sortKey
}

// blueprint is a column that every table has, and the values from which it draws.
type blueprint struct {
	field
	typ    arrow.DataType
	values []column.Value
}

func valuesOf[T any](convert func(T) column.Value, values ...T) []column.Value {
	all := make([]column.Value, len(values))
	for i, v := range values {
		all[i] = convert(v)
	}
	return all
}

func integers(values ...int64) []column.Value { return valuesOf(column.IntValue, values...) }

func span(from, to int64) (values []column.Value) {
	for i := from; i <= to; i++ {
		values = append(values, column.IntValue(i))
	}
	return values
}

// moments lie around the ends of months and years, the epoch, and changes of clocks.
var moments = []string{
	"1969-12-31 23:59:59.5", "1970-01-01 00:00:00", "1999-12-31 23:59:59", "2000-02-29 12:00:00",
	"2010-11-07 02:30:00", "2010-11-07 02:31:00", "2010-11-07 03:45:00", "2021-01-03 10:00:00", "2023-12-31 23:30:00",
	"2024-01-01 00:00:00", "2024-01-01 00:00:59.25", "2024-01-01 00:01:00", "2024-01-01 00:45:00", "2024-01-30 23:00:00",
	"2024-01-31 01:00:00", "2024-02-29 06:15:00", "2024-03-01 00:00:00", "2024-03-10 06:59:00", "2024-03-10 07:00:00",
	"2024-03-31 18:00:00", "2024-11-03 05:30:00", "2024-11-03 06:10:00", "2024-12-30 08:00:00",
}

func instants(unit time.Duration) []column.Value {
	return valuesOf(func(text string) column.Value {
		t, err := time.Parse(time.DateTime, text)
		if err != nil {
			panic(err)
		}
		return column.IntValue(t.Truncate(unit).UnixNano() / int64(unit))
	}, moments...)
}

var (
	words = []string{"", " a ", "10", "9", "A", "Ab", "a", "a long shared prefix 1", "a long shared prefix 10", "a long shared prefix 2",
		"a%", "a_c", "aa", "ab", "abc", "abd", "b", "b,c", "ba", "z", "é", "日本"}

	types = arrow.PrimitiveTypes

	// blueprints begins with the unique column.
	blueprints = []blueprint{
		{field{"id", "int"}, types.Int32, nil},
		{field{"a", "int"}, types.Int32, span(-12, 25)},
		{field{"b", "int"}, types.Int64, span(-3, 6)},
		{field{"c", "int"}, types.Int16, span(0, 40)},
		{field{"u", "int"}, types.Uint8, span(0, 5)},
		{field{"w", "wide"}, types.Int64, integers(math.MinInt64, math.MinInt64+1, -1<<53-1, -1<<31, -1, 0, 1, 1<<24+1, 1<<53, 1<<53+1, 1<<53+2, math.MaxInt64-1, math.MaxInt64)},
		{field{"f", "float"}, types.Float64, valuesOf(column.FloatValue, math.Inf(-1), -1e30, -7.25, -2.5, -1.5, -1, -0.5, math.Copysign(0, -1),
			0, 1e-30, 0.1, 0.5, 1, 1.2, 1.8, 2.5, 3, 100.75, 1<<53, 1e30, math.Inf(1), math.NaN())},
		{field{"r", "real"}, types.Float32, valuesOf(column.FloatValue, math.Inf(-1), -2.5, math.Copysign(0, -1), 0, 0.25, 1, 1.5, 1<<24, math.NaN())},
		{field{"n", "decimal"}, &arrow.Decimal128Type{Precision: 9, Scale: 2}, integers(-1050, -250, -149, -50, -1, 0, 1, 49, 50, 100, 125, 150, 250, 999, 12345)},
		{field{"s", "text"}, arrow.BinaryTypes.String, valuesOf(column.StringValue, words...)},
		{field{"y", "bytes"}, arrow.BinaryTypes.Binary, valuesOf(column.StringValue, "", "\x00", "\x00\x00", "a", "a\x00", "ab", "\xff", "\xff\xff")},
		{field{"p", "bool"}, arrow.FixedWidthTypes.Boolean, valuesOf(column.BoolValue, false, true)},
		{field{"d", "date"}, types.Date32, instants(24 * time.Hour)},
		{field{"ts", "timestamp"}, &arrow.TimestampType{Unit: arrow.Microsecond}, instants(time.Microsecond)},
		{field{"tz", "zoned"}, &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}, instants(time.Microsecond)},
		{field{"tm", "time"}, arrow.FixedWidthTypes.Time64us, integers(0, 1, 59e6, 60e6, 3600e6, 43200e6, 45296e6, 86399e6)},
	}
)

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

// NewDatabase generates tables, most often of a few dozen rows, with many ties.
func NewDatabase(seed uint64) *Database {
	random := rand.New(rand.NewPCG(seed, 1))
	db := &Database{large: random.IntN(50) == 0}
	var order []sortKey
	for i := range 3 {
		if i == 0 || random.IntN(4) == 0 { // tables mostly share an order, so that they can merge
			order = nil
			for _, position := range random.Perm(len(blueprints) - 1)[:pick(random, 0, 1, 2, 2, 2, 3, 3)] {
				if len(order) == 0 && random.IntN(3) == 0 {
					position = 0
				}
				if key := blueprints[position+1].field; !slices.ContainsFunc(order, func(k sortKey) bool { return k.field == key }) {
					order = append(order, sortKey{key, random.IntN(4) == 0, random.IntN(3) == 0})
				}
			}
		}
		rows := random.IntN(45)
		if db.large {
			rows = pick(random, 300, 2000, 9000)
		}
		db.Tables = append(db.Tables, newTable(random, fmt.Sprint("t", i), rows, order))
	}
	return db
}

func newTable(random *rand.Rand, name string, rows int, order []sortKey) Table {
	t := Table{Name: name, Rows: &column.Batch{Len: rows}, order: order}
	cells := map[string][]column.Value{"id": span(0, int64(rows)-1)}
	for _, b := range blueprints[1:] {
		cells[b.sql] = draw(random, b.values, rows)
	}
	sequence := random.Perm(rows)
	slices.SortFunc(sequence, func(i, j int) (sign int) {
		for k := 0; sign == 0 && k < len(order); k++ {
			sign = order[k].compare(cells[order[k].sql][i], cells[order[k].sql][j])
		}
		return sign
	})
	var plain, layouts []arrow.Field
	for _, b := range blueprints {
		values := make([]column.Value, rows)
		for i, from := range sequence {
			values[i] = cells[b.sql][from]
		}
		ordered := slices.ContainsFunc(order, func(k sortKey) bool { return k.field == b.field })
		if !ordered && (random.IntN(10) == 0 || b.sql == "id" && random.IntN(3) > 0) {
			key := sortKey{b.field, random.IntN(4) == 0, random.IntN(2) == 0}
			if slices.SortFunc(values, key.compare); random.IntN(2) == 0 { // otherwise left to be discovered
				t.Orders = append(t.Orders, key.String())
			}
		}
		t.Rows.Columns = append(t.Rows.Columns, column.Of(b.typ, values...))
		plain = append(plain, arrow.Field{Name: b.sql, Type: b.typ, Nullable: true})
		layouts = append(layouts, arrow.Field{Name: b.sql, Type: layout(random, b.typ), Nullable: true})
	}
	t.Schema, t.Layouts = arrow.NewSchema(plain, nil), arrow.NewSchema(layouts, nil)
	if len(order) > 0 {
		t.Orders = append(t.Orders, join(order))
	}
	if random.IntN(2) == 0 {
		t.Key = "id"
	}
	return t
}

// draw takes values from part of a pool, so that ranges, signs and freedom from NaN and null vary.
func draw(random *rand.Rand, pool []column.Value, rows int) []column.Value {
	if random.IntN(3) == 0 {
		from := random.IntN(len(pool))
		pool = pool[from : from+1+random.IntN(len(pool)-from)]
	}
	few := make([]column.Value, pick(random, 3, 5, 8, 50))
	for i := range few {
		few[i] = pick(random, pool...)
	}
	nulls := pick(random, 0, 0, 0, 0, 10, 10, 20, 20, 60)
	values := make([]column.Value, rows)
	for i := range values {
		if random.IntN(100) >= nulls {
			values[i] = pick(random, few...)
		}
	}
	return values
}

func layout(random *rand.Rand, t arrow.DataType) arrow.DataType {
	switch t.ID() {
	case arrow.STRING:
		return pick[arrow.DataType](random, t, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView, &arrow.DictionaryType{IndexType: types.Int16, ValueType: t})
	case arrow.BINARY:
		return pick[arrow.DataType](random, t, arrow.BinaryTypes.LargeBinary, arrow.BinaryTypes.BinaryView)
	case arrow.DATE32:
		return pick(random, t, types.Date64)
	}
	return t
}

// Batches gives the rows, at most size in a batch, with Schema or Layouts.
func (t Table) Batches(schema *arrow.Schema, size int) (batches []arrow.RecordBatch, err error) {
	whole, err := t.Rows.ToRecord(memory.DefaultAllocator, schema)
	if err != nil {
		return nil, err
	}
	for from := 0; from < t.Rows.Len; from += size {
		batches = append(batches, whole.NewSlice(int64(from), int64(min(from+size, t.Rows.Len))))
	}
	return batches, nil
}

// sortKey is a field with a direction.
type sortKey struct {
	field
	descending, nullsFirst bool
}

func (k sortKey) compare(a, b column.Value) int {
	if reversed := a.IsNull() || b.IsNull(); reversed && k.nullsFirst || !reversed && k.descending {
		a, b = b, a
	}
	return column.Compare(a, b)
}

func (k sortKey) String() string {
	text := k.sql
	if k.descending {
		text += " DESC"
	}
	switch {
	case k.nullsFirst == k.descending:
		return text
	case k.nullsFirst:
		return text + " NULLS FIRST"
	}
	return text + " NULLS LAST"
}

func join[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}
