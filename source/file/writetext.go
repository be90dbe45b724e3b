package file

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/source/internal/segment"
)

// writeLines has all cores turn parts of each batch into text.
func writeLines(w io.Writer, rows array.RecordReader, appendLine func(out []byte, batch *column.Batch, row int) []byte) error {
	const least, most = 512, 8192
	parts := make([][]byte, runtime.GOMAXPROCS(0))
	for rows.Next() {
		record := rows.RecordBatch()
		total := int(record.NumRows())
		size := min(max((total+len(parts)-1)/len(parts), least), most)
		for start := 0; start < total; start += size * len(parts) {
			used := parts[:min(len(parts), (total-start+size-1)/size)]
			err := segment.Parallel(len(used), func(i int) error {
				batch, out := column.FromRecord(record), used[i][:0]
				batch.View(batch, start+i*size, min(start+(i+1)*size, total))
				for row := range batch.Len {
					out = append(appendLine(out, batch, row), '\n')
				}
				used[i] = out
				return nil
			})
			for i := 0; i < len(used) && err == nil; i++ {
				_, err = w.Write(used[i])
			}
			if err != nil {
				return err
			}
		}
	}
	return rows.Err()
}

// appendScalar writes a number, a time or the like. A whole float keeps a point, so that it is
// read back as a float.
func appendScalar(out []byte, v *column.Vector, row int, zone *time.Location) []byte {
	start := len(out)
	out = v.AppendText(out, row, zone)
	if v.Kind().IsFloat() && !bytes.ContainsAny(out[start:], ".eNI") {
		out = append(out, ".0"...)
	}
	return out
}

func writeCSV(w io.Writer, rows array.RecordReader, options *WriteOptions) error {
	delimiter := cmp.Or(options.Delimiter, ',')
	var special [256]bool
	for _, b := range []byte{delimiter, '"', '\n', '\r'} {
		special[b] = true
	}
	appendText := func(out []byte, s string) []byte {
		if options.Spreadsheet && s != "" && strings.IndexByte("=+-@\t\r", s[0]) >= 0 {
			s = "'" + s
		}
		quote := s == "" || s[0] == ' ' || s[len(s)-1] == ' '
		for i := 0; i < len(s) && !quote; i++ {
			quote = special[s[i]]
		}
		if !quote {
			return append(out, s...)
		}
		return append(append(append(out, '"'), strings.ReplaceAll(s, `"`, `""`)...), '"')
	}
	var header []byte
	for i, name := range fieldNames(rows.Schema()) {
		if i > 0 {
			header = append(header, delimiter)
		}
		header = appendText(header, name)
	}
	if _, err := w.Write(append(header, '\n')); err != nil {
		return err
	}
	return writeLines(w, rows, func(out []byte, batch *column.Batch, row int) []byte {
		for i, v := range batch.Columns {
			if i > 0 {
				out = append(out, delimiter)
			}
			switch {
			case v.IsNull(row):
			case v.Kind() == column.Bytes && v.Type().ID() == arrow.STRING:
				out = appendText(out, v.Strings().At(row))
			case v.Kind() == column.List || v.Kind() == column.Opaque:
				out = appendText(out, string(v.AppendText(nil, row, options.Zone)))
			default:
				out = appendScalar(out, v, row, options.Zone)
			}
		}
		return out
	})
}

func writeJSONL(w io.Writer, rows array.RecordReader, options *WriteOptions) error {
	var keys [][]byte
	for _, name := range fieldNames(rows.Schema()) {
		keys = append(keys, append(appendJSONString(nil, name), ':'))
	}
	return writeLines(w, rows, func(out []byte, batch *column.Batch, row int) []byte {
		out = append(out, '{')
		for i, v := range batch.Columns {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(out, keys[i]...), v, row, options.Zone)
		}
		return append(out, '}')
	})
}

func appendJSON(out []byte, v *column.Vector, row int, zone *time.Location) []byte {
	if v.IsNull(row) {
		return append(out, "null"...)
	}
	switch kind, id := v.Kind(), v.Type().ID(); {
	case id == arrow.STRING:
		return appendJSONString(out, v.Strings().At(row))
	case id == arrow.TIMESTAMP:
		return append(appendISO(append(out, '"'), v, row, zone), '"')
	case id == arrow.DATE32, id == arrow.TIME32, id == arrow.TIME64, id == arrow.DURATION, kind == column.Interval,
		kind.IsFloat() && !(math.Abs(v.Value(row).Float()) <= math.MaxFloat64):
		return append(v.AppendText(append(out, '"'), row, zone), '"')
	case kind == column.Bytes:
		return appendJSONString(out, string(v.AppendText(nil, row, zone)))
	case kind == column.Opaque:
		return appendOpaqueJSON(out, v, row)
	case kind == column.List:
		offsets, elements := v.Lists()
		out = append(out, '[')
		for i := offsets[row]; i < offsets[row+1]; i++ {
			if i > offsets[row] {
				out = append(out, ',')
			}
			out = appendJSON(out, elements, int(i), zone)
		}
		return append(out, ']')
	}
	return appendScalar(out, v, row, zone)
}

// appendISO writes a timestamp with a T, and with the minutes of its offset.
func appendISO(out []byte, v *column.Vector, row int, zone *time.Location) []byte {
	start := len(out)
	out = v.AppendText(out, row, zone)
	if space := bytes.IndexByte(out[start:], ' '); space >= 0 {
		out[start+space] = 'T'
	}
	if sign := out[len(out)-3]; v.Type().(*arrow.TimestampType).TimeZone != "" && (sign == '+' || sign == '-') {
		out = append(out, ":00"...)
	}
	return out
}

// appendOpaqueJSON writes a struct, a map or the like as Arrow does, or else as a string.
func appendOpaqueJSON(out []byte, v *column.Vector, row int) []byte {
	source, start := v.Source()
	encoded, err := json.Marshal(source.GetOneForMarshal(start + row))
	if err != nil {
		return appendJSONString(out, fmt.Sprint(source.GetOneForMarshal(start+row)))
	}
	return append(out, encoded...)
}

func appendJSONString(out []byte, s string) []byte {
	plain, ascii := true, true
	for i := range len(s) {
		plain, ascii = plain && s[i] >= ' ' && s[i] != '"' && s[i] != '\\', ascii && s[i] < utf8.RuneSelf
	}
	if plain && (ascii || utf8.ValidString(s)) {
		return append(append(append(out, '"'), s...), '"')
	}
	encoded, _ := json.Marshal(s)
	return append(out, encoded...)
}
