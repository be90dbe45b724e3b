package file_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/source/file"
)

func TestWriteText(t *testing.T) {
	batch := fromJSON(t, `[
		{"s": "=a,\"b\"\n\u001b", "f": "NaN", "ts": "2024-01-01T00:00:00.5Z", "l": ["x", null], "o": {"n": 1}},
		{"s": "", "f": -2}, {"f": "-Inf"}]`,
		field("s", arrow.BinaryTypes.String), field("f", arrow.PrimitiveTypes.Float64), field("ts", arrow.FixedWidthTypes.Timestamp_ms),
		field("l", arrow.ListOf(arrow.BinaryTypes.String)), field("o", arrow.StructOf(field("n", arrow.PrimitiveTypes.Int8))))
	options := file.WriteOptions{Zone: time.FixedZone("", 3600), Spreadsheet: true}
	for format, want := range map[file.Format]string{
		file.JSONL: `{"s":"=a,\"b\"\n\u001b","f":"NaN","ts":"2024-01-01T01:00:00.5+01:00","l":["x",null],"o":{"n":1}}
{"s":"","f":-2.0,"ts":null,"l":null,"o":null}
{"s":null,"f":"-Infinity","ts":null,"l":null,"o":null}
`,
		file.CSV: "s,f,ts,l,o\n\"'=a,\"\"b\"\"\n\x1b\"" + `,NaN,2024-01-01 01:00:00.5+01,"{x,NULL}","{""n"":1}"
"",-2.0,,,
,-Infinity,,,
`,
	} {
		if got := string(written(t, format, options, batch)); got != want {
			t.Errorf("%s is\n%s\nwant\n%s", format, got, want)
		}
	}
}

func TestLayoutsSurviveWriting(t *testing.T) {
	fields := []arrow.Field{
		field("d", &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}),
		field("v", arrow.BinaryTypes.StringView), field("t", &arrow.TimestampType{Unit: arrow.Second}), field("n", arrow.Null),
	}
	batches := []arrow.RecordBatch{fromJSON(t, `[{"d":"x","v":"a","t":1}]`, fields...), fromJSON(t, `[]`, fields...), fromJSON(t, `[{"d":"y"}]`, fields...)}
	for _, format := range []file.Format{file.Arrow, file.Parquet} {
		table, err := file.Open(save(t, "t."+string(format), written(t, format, file.WriteOptions{}, batches...)))
		check(t, err)
		got, err := show(t, table)
		if check(t, err); !bytes.HasSuffix([]byte(got), []byte(": x|a|1970-01-01 00:00:01|NULL; y|NULL|NULL|NULL")) {
			t.Errorf("%s gives %s", format, got)
		}
		table, err = file.Open(save(t, "t."+string(format), written(t, format, file.WriteOptions{}, batches[1])))
		if check(t, err); table.Schema().NumFields() != len(fields) {
			t.Errorf("%s without rows has the schema %v", format, table.Schema())
		}
	}
}

type failingRows struct{ array.RecordReader }

var errRows = errors.New("the query failed")

func (failingRows) Err() error { return errRows }

func TestWriteReportsTheRowsError(t *testing.T) {
	for _, format := range []file.Format{file.CSV, file.JSONL, file.Arrow, file.Parquet} {
		rows, err := array.NewRecordReader(pairs, []arrow.RecordBatch{pairBatch(1)})
		check(t, err)
		if err := file.Write(new(bytes.Buffer), format, failingRows{rows}, file.WriteOptions{}); !errors.Is(err, errRows) {
			t.Errorf("%s gives %v", format, err)
		}
	}
}
