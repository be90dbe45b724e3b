package file_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/file"
)

var pairs = arrow.NewSchema([]arrow.Field{field("a", arrow.PrimitiveTypes.Int64), field("b", arrow.PrimitiveTypes.Int64)}, nil)

// pairBatch reads each number as two digits, a and b.
func pairBatch(numbers ...int64) arrow.RecordBatch {
	var rows []row
	for _, n := range numbers {
		rows = append(rows, row{column.IntValue(n / 10), column.IntValue(n % 10)})
	}
	return record(pairs, rows)
}

var sortedByPairs = parquet.WithSortingColumns([]parquet.SortingColumn{{ColumnIdx: 0}, {ColumnIdx: 1}})

func TestPartitions(t *testing.T) {
	for title, c := range map[string]struct {
		groups   [][]int64
		declared bool
		want     int
	}{
		"out of sequence":       {groups: [][]int64{{50, 60}, {10, 20}, {30, 40}}, want: 1},
		"tie that b settles":    {groups: [][]int64{{10, 21}, {22, 33}}, want: 1},
		"tie that b may not":    {groups: [][]int64{{19, 21}, {22, 30}}, want: 2},
		"declared over the tie": {groups: [][]int64{{19, 21}, {22, 30}}, declared: true, want: 1},
		"chain of overlaps":     {groups: [][]int64{{10, 30}, {20, 50}, {40, 70}, {60, 90}}, want: 2},
	} {
		var batches []arrow.RecordBatch
		for _, group := range c.groups {
			batches = append(batches, pairBatch(group...))
		}
		var options []source.Option
		if c.declared {
			options = append(options, source.OrderedBy("a, b"))
		}
		table, err := file.Open(save(t, "t.parquet", foreignParquet(t, batches, sortedByPairs)), options...)
		check(t, err)
		if got := scanOf(t, table).PartitionCount(); got != c.want {
			t.Errorf("%s: %d partitions, want %d", title, got, c.want)
		}
	}
}

func TestFalseOrderAcrossSplits(t *testing.T) {
	const n = 70_000
	first, second := slices.Repeat([]int64{15}, n), slices.Repeat([]int64{14}, n)
	first[0], second[n-1] = 0, 99
	table, err := file.Open(save(t, "t.parquet", foreignParquet(t, []arrow.RecordBatch{pairBatch(first...), pairBatch(second...)})), source.OrderedBy("a, b"))
	check(t, err)
	for _, backwards := range []bool{false, true} {
		err := visit(t, scanOf(t, table).Snapshot, plan.ScanRequest{Table: "pairs", Backwards: backwards}, func(arrow.RecordBatch) {})
		wantError(t, err, "table pairs", "order (a, b)", "row 70000 of", "(1, 5)", "row 70001 has (1, 4)")
	}
}

func TestFalseOrderBetweenBackwardWindows(t *testing.T) {
	numbers := slices.Concat(slices.Repeat([]int64{15}, 100), slices.Repeat([]int64{14}, 8192))
	table, err := file.Open(save(t, "t.parquet", foreignParquet(t, []arrow.RecordBatch{pairBatch(numbers...)}, sortedByPairs)))
	check(t, err)
	_, err = read(t, scanOf(t, table).Snapshot, plan.ScanRequest{Backwards: true, Limit: 8193})
	wantError(t, err, "order in the file's metadata", "row 100 of")
}

func TestStatistics(t *testing.T) {
	content := foreignParquet(t, []arrow.RecordBatch{pairBatch(770, 880), pairBatch(10, 20)})
	_, err := file.Open(save(t, "t.parquet", content), source.OrderedBy("a"))
	wantError(t, err, "order (a)", "(88)", "row 3 has (1)")

	table, err := file.Open(save(t, "t.parquet", content))
	check(t, err)
	scan := scanOf(t, table)
	scan.Request.Ranges = []plan.Range{{Field: 0, Domain: expr.Domain{NotNull: true, Max: column.IntValue(76)}}}
	if rows, _ := read(t, scan.Snapshot, scan.Request); len(rows) != 2 {
		t.Errorf("a range reads %d rows, want only the second row group", len(rows))
	}

	footer := bytes.LastIndex(content, []byte("schema"))
	copy(content[footer:], bytes.ReplaceAll(content[footer:], []byte{88, 0, 0, 0}, []byte{80, 0, 0, 0}))
	table, err = file.Open(save(t, "t.parquet", content))
	check(t, err)
	_, err = show(t, table)
	wantError(t, err, "statistics (a between 77 and 80", "row 2 of", "(88)")
}

func everyType(random *rand.Rand, n, nullOneIn int) (*arrow.Schema, []row) {
	var fields []arrow.Field
	for i, t := range []arrow.DataType{
		arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Int32,
		arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Uint64, arrow.PrimitiveTypes.Float32,
		arrow.PrimitiveTypes.Float64, &arrow.Decimal128Type{Precision: 9, Scale: 2}, &arrow.Decimal128Type{Precision: 18},
		&arrow.Decimal128Type{Precision: 30, Scale: 5}, arrow.BinaryTypes.String, arrow.BinaryTypes.Binary, arrow.FixedWidthTypes.Date32,
		arrow.FixedWidthTypes.Timestamp_us, arrow.ListOf(arrow.PrimitiveTypes.Int64),
	} {
		fields = append(fields, field(fmt.Sprint("c", i), t))
	}
	rows := make([]row, n)
	for i := range rows {
		for _, f := range fields {
			x := random.Int64N(1<<random.IntN(20)) - 9
			value := column.IntValue(x)
			switch kind := column.KindOf(f.Type); {
			case random.IntN(nullOneIn) == 0:
				value = column.Value{}
			case kind == column.Bool:
				value = column.BoolValue(x > 0)
			case kind.IsFloat():
				value = column.FloatValue(float64(x) / 4)
			case kind == column.Bytes:
				value = column.StringValue(strings.Repeat(fmt.Sprint(x), int(x&7)))
			case kind == column.List:
				value = column.ListValue(column.Of(arrow.PrimitiveTypes.Int64, value, column.Value{}))
			}
			rows[i] = append(rows[i], column.Of(f.Type, value).Value(0))
		}
	}
	return arrow.NewSchema(fields, nil), rows
}

func TestEncodings(t *testing.T) {
	for i, properties := range [][]parquet.WriterProperty{
		{parquet.WithCompression(compress.Codecs.Snappy)},
		{parquet.WithDictionaryDefault(false), parquet.WithStoreDecimalAsInteger(true), parquet.WithDataPageSize(999)},
		{parquet.WithDictionaryPageSizeLimit(2000), parquet.WithDataPageSize(3000), parquet.WithDataPageVersion(parquet.DataPageV2)},
		{parquet.WithDictionaryDefault(false), parquet.WithEncodingFor("c5", parquet.Encodings.DeltaBinaryPacked),
			parquet.WithEncodingFor("c12", parquet.Encodings.DeltaByteArray), parquet.WithCompression(compress.Codecs.Zstd)},
	} {
		schema, want := everyType(rand.New(rand.NewPCG(1, uint64(i))), 10_000, []int{5000, 3}[i%2])
		table, err := file.Open(save(t, "t.parquet", foreignParquet(t, []arrow.RecordBatch{record(schema, want)}, properties...)))
		check(t, err)
		scan := scanOf(t, table)
		for range 2 {
			got, err := read(t, scan.Snapshot, scan.Request)
			if check(t, err); !sameRows(got, want) {
				t.Errorf("file %d gives other rows for %+v", i, scan.Request)
			}
			slices.Reverse(want)
			want, scan.Request.Backwards, scan.Request.Limit = want[:len(want)-500], true, 9500
		}
	}
}

func TestWrittenOrderIsReadBack(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{field("nested", arrow.ListOf(arrow.PrimitiveTypes.Int8)), field("f", arrow.PrimitiveTypes.Float64), pairs.Field(1)}, nil)
	rows := make([]row, 300_000)
	for i := range rows {
		rows[i] = row{{}, column.FloatValue(math.Copysign(float64(i/7), -1)), column.IntValue(int64(i % 7))}
	}
	order := []file.SortColumn{{Index: 1, Descending: true, NullsFirst: true}, {Index: 2}}
	table, err := file.Open(save(t, "t.parquet", written(t, file.Parquet, file.WriteOptions{Order: order}, record(schema, rows))))
	check(t, err)
	scan := scanOf(t, table)
	facts := scan.Snapshot.Facts(scan.All)
	if fmt.Sprint(facts.Orderings()) != "[f DESC, b]" || scan.PartitionCount() != 1 || !facts.Domain(scan.All[1]).NotNaN {
		t.Errorf("got %v in %d partitions", facts.Orderings(), scan.PartitionCount())
	}
	if got, err := read(t, scan.Snapshot, plan.ScanRequest{Fields: []int{1}, Limit: 1}); err != nil || !got[0][0].Identical(rows[0][1]) {
		t.Errorf("-0.0 is read back as %v, %v", got, err)
	}
}

func TestFilesAreReconciledByName(t *testing.T) {
	text := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	first := save(t, "1.arrow", arrowStream(t, []arrow.RecordBatch{
		fromJSON(t, `[{"a":1,"s":"x"}]`, pairs.Field(0), field("s", text)), fromJSON(t, `[{"a":2,"s":"y"}]`, pairs.Field(0), field("s", text)),
	}))
	folder := filepath.Dir(first)
	second := func(fields ...arrow.Field) (*file.Table, error) {
		content := written(t, file.Arrow, file.WriteOptions{}, fromJSON(t, `[{"a":3,"s":"z"}]`, fields...))
		check(t, os.WriteFile(filepath.Join(folder, "2.arrow"), content, 0o600))
		return file.Open(folder)
	}
	table, err := second(field("s", arrow.BinaryTypes.LargeString), pairs.Field(0))
	check(t, err)
	if got, _ := show(t, table); got != "a bigint, s text: 1|x; 2|y; 3|z" {
		t.Errorf("got %s", got)
	}
	nothing := written(t, file.Arrow, file.WriteOptions{}, fromJSON(t, `[{"a":0}]`, pairs.Field(0), field("s", arrow.Null)))
	check(t, os.WriteFile(filepath.Join(folder, "0.arrow"), nothing, 0o600))
	table, err = file.Open(folder, source.OrderedBy("s nulls first, a"))
	check(t, err)
	if got, _ := show(t, table); got != "a bigint, s text: 0|NULL; 1|x; 2|y; 3|z" {
		t.Errorf("got %s", got)
	}
	_, err = second(field("s", text), field("a", arrow.PrimitiveTypes.Float64))
	wantError(t, err, `column "a" is bigint in`, "2.arrow")
	_, err = second(pairs.Field(0))
	wantError(t, err, `2.arrow lacks "s"`)
}

func TestChangedFile(t *testing.T) {
	path := save(t, "t.parquet", foreignParquet(t, []arrow.RecordBatch{pairBatch(1)}))
	table, err := file.Open(path)
	check(t, err)
	check(t, os.WriteFile(path, foreignParquet(t, []arrow.RecordBatch{pairBatch(2, 1)}), 0o600))
	_, err = show(t, table)
	wantError(t, err, "has changed")
	if _, err := file.Open(path + "*x"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a glob without matches gives %v", err)
	}
}

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	schema, rows := everyType(random, 20, 4)
	batches := []arrow.RecordBatch{record(schema, rows)}
	for name, whole := range map[string][]byte{
		"t.parquet": foreignParquet(t, batches), "t.arrow": written(t, file.Arrow, file.WriteOptions{}, batches...), "t.arrows": arrowStream(t, batches),
	} {
		path, failures := save(t, name, whole), 0
		for i := range 400 {
			content, cut := slices.Clone(whole), i%8 == 0
			if content[random.IntN(len(content))] = byte(random.Int()); cut {
				content = whole[:len(whole)/2+random.IntN(len(whole)/2-9)]
			}
			check(t, os.WriteFile(path, content, 0o600))
			table, err := file.Open(path)
			if err == nil {
				_, err = show(t, table)
			}
			if err != nil {
				failures++
			} else if cut {
				t.Errorf("%s, cut to %d of %d bytes, is read", name, len(content), len(whole))
			}
		}
		if failures < 60 {
			t.Errorf("%s: only %d damaged files were refused", name, failures)
		}
	}
}
