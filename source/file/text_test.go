package file_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sortless/sortless/column"
	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/file"
)

// textCase has what a file reads as, or "error: " and part of the message, and part of its note.
type textCase struct {
	content, want, note string
	options             file.TextOptions
}

func runTextCases(t *testing.T, name string, cases map[string]textCase) {
	for title, c := range cases {
		t.Run(title, func(t *testing.T) {
			for _, cache := range []int64{0, 1 << 20} {
				table, err := file.Open(save(t, name, c.content), file.Text(c.options), file.Cache(cache))
				if message, ok := strings.CutPrefix(c.want, "error: "); ok {
					wantError(t, err, strings.Split(message, " ... ")...)
					return
				}
				check(t, err)
				got, err := show(t, table)
				if check(t, err); got != c.want {
					t.Fatalf("got  %q\nwant %q", got, c.want)
				}
				if notes := strings.Join(table.Notes(), "\n"); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
					t.Fatalf("got the notes %q, want %q", notes, c.note)
				}
			}
		})
	}
}

const clean = "day date, city text, rain double precision: 2024-01-31|Köln|1.5; 2024-02-03|Oslo|-1200"

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const rows = "2024-01-31,Köln,1.5\n2024-02-03,Oslo,-1200\n"
	const plain = "day,city,rain\n" + rows
	cases := map[string]textCase{
		"title":         {content: "Rain, by day\n\n" + plain, want: "error: line 3 ... --skip-lines"},
		"skipped title": {content: "Rain, by day\n\n" + plain, options: file.TextOptions{SkipLines: 1}, want: clean},
		"padded title":  {content: "Rain,,\n,,\n" + plain, want: clean, note: "line 3: this is taken as the header"},
		"comments":      {content: "# from: a, b\n# on: 2024\n" + plain, want: clean, note: "line 3"},
		"blank tail":    {content: plain + ",,\n,,\n", want: clean, note: "line 4: the rows from here on"},
		"kept tail":     {content: plain + ",,\n", options: file.TextOptions{KeepBlankRows: true}, want: clean + "; NULL|NULL|NULL"},
		"latin-1":       {content: strings.Replace(plain, "ö", "\xf6", 1), want: "error: line 2 ... --encoding"},
		"named latin-1": {content: strings.Replace(plain, "ö", "\xf6", 1), options: file.TextOptions{Encoding: "latin1"}, want: clean},
		"no header":     {content: rows, want: "error: --no-header"},
	}
	for title, content := range map[string]string{
		"plain":              plain,
		"mark and CRLF":      "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(plain, "\n", "\r"),
		"no last line end":   strings.TrimSpace(plain),
		"blank lines":        "\n" + strings.ReplaceAll(plain, "\n", "\n  \n\n"),
		"tabs":               strings.ReplaceAll(plain, ",", "\t"),
		"spaces":             strings.ReplaceAll(plain, ",", " , "),
		"trailing delimiter": strings.ReplaceAll(plain, "\n", ",\n"),
		"separator hint":     "sep=|\n" + strings.ReplaceAll(plain, ",", "|"),
		"German":             "day;city;rain\n31.01.2024;Köln;1,5\n03.02.2024;Oslo;-1.200\n",
		"American":           "day,city,rain\n1/31/2024,Köln,1.5\n2/3/2024,Oslo,\"-1,200\"\n",
		"British":            "day,city,rain\n31/01/2024,Köln,15e-1\n03/02/2024,Oslo,-1200\n",
		"month names":        "day,city,rain\n31-Jan-2024,Köln,1.5\n\"February 3, 2024\",Oslo,-1200\n",
		"UTF-16":             utf16(plain),
	} {
		cases[title] = textCase{content: content, want: clean}
	}
	runTextCases(t, "t.CSV", cases)
}

func utf16(s string) string {
	out := []byte{0xff, 0xfe}
	for _, r := range s {
		out = append(out, byte(r), byte(r>>8))
	}
	return string(out)
}

func TestCSVValues(t *testing.T) {
	runTextCases(t, "t.csv", map[string]textCase{
		"header alone":   {content: "a,b", want: "a unknown, b unknown: "},
		"no value":       {content: "a,b\n,\u22121\n", want: "a unknown, b bigint: NULL|-1"},
		"empty":          {content: "", want: "error: empty"},
		"codes":          {content: "zip,phone\n10115,12\n00501,+4930123456\n", want: "zip text, phone text: 10115|12; 00501|+4930123456"},
		"wide integer":   {content: "a\n1\n12345678901234567890\n", want: "a numeric(38, 0): 1; 12345678901234567890"},
		"quotes":         {content: "a,b\n\"x\r\n\"\"y\"\"\",5\" disk\n\" z\",\"\"\n,\n1,2", want: "a text, b text: x\r\n\"y\"|5\" disk;  z|; NULL|NULL; 1|2"},
		"all quoted":     {content: "\"a\",\"b\"\n\"1\",\"\"\n\"\",\"x\"\n", want: "a bigint, b text: 1|NULL; NULL|x"},
		"missing":        {content: "a,b,c\nTRUE,NA,NA\nn/a,2,NA\n", want: "a boolean, b bigint, c text: true|NULL|NA; NULL|2|NA"},
		"stated null":    {content: "a,b\n-,-\n1,x\n", options: file.TextOptions{Nulls: []string{"-"}}, want: "a bigint, b text: NULL|NULL; 1|x"},
		"stray cell":     {content: "a,b\n1,x\n2,y\n#DIV/0!,z\n", want: "a text, b text: 1|x; 2|y; #DIV/0!|z", note: `line 4: column "a" is text because of "#DIV/0!"`},
		"total":          {content: "a,b\nx,1\nTotal,1\n", want: "a text, b bigint: x|1; Total|1", note: "line 3: the last row looks like a total"},
		"one column":     {content: "a\r\n1\r\n\r\n3\r\n", want: "a bigint: 1; NULL; 3"},
		"lone delimiter": {content: "a\nx;y\nz\nw\n", want: "a text: x;y; z; w"},
		"colours":        {content: "a" + strings.Repeat("\n#fff", 30), want: "a text: #fff" + strings.Repeat("; #fff", 29)},
		"names":          {content: ",a,a,a_2\nw,x,y,z\n", want: "column1 text, a text, a_2 text, a_2_2 text: w|x|y|z"},
		"years":          {content: "name,2023\nx,5\n", want: "name text, 2023 bigint: x|5"},
		"times": {
			content: "a,b,c\n2024-01-01,2024-01-01T05:30+05:30,1:02 PM\n2024-01-01 10:00:00.000000001,2024-01-01T01:00Z,23:59:59.5\n",
			want: "a timestamp(9), b timestamptz, c time: 2024-01-01 00:00:00|2024-01-01 00:00:00+00|13:02:00; " +
				"2024-01-01 10:00:00.000000001|2024-01-01 01:00:00+00|23:59:59.5",
		},
		"day or month":       {content: "a,b\nx,01/01/2024\ny,03/04/2024\n", want: `error: line 3: "03/04/2024" in column "b" ... --date-order`},
		"day first":          {content: "a\n03/04/24 10:00\n", options: file.TextOptions{DateOrder: "dmy"}, want: "a timestamp: 2024-04-03 10:00:00"},
		"comma or thousands": {content: "a;b\nx;1,234\n", want: `error: line 2: the comma of "1,234" ... --decimal-mark`},
		"stated comma":       {content: "a;b\nx;1,234\n", options: file.TextOptions{DecimalMark: ','}, want: "a text, b double precision: x|1.234"},
		"mark of a neighbour": {
			content: "a;b;c\n0,5;1,234;1.234\n", want: "a double precision, b double precision, c bigint: 0.5|1.234|1234",
		},
		"point or thousands": {content: "a;b\nx;1.234\n", want: "a text, b double precision: x|1.234", note: "--decimal-mark comma"},
		"address":            {content: "a;b\nx;192.168.100.200\n", want: "a text, b text: x|192.168.100.200"},
		"stated text":        {content: "a,b\n1,2\n", options: file.TextOptions{TextColumns: []string{"B"}}, want: "a bigint, b text: 1|2"},
		"short row":          {content: "a,b,c\n1,2,3\n4,5", want: "error: line 3: the row has only 2 of 3"},
		"long row":           {content: "a,b\n1,2\n4,5,6\n", want: "error: line 3: the row has more fields"},
		"open quote":         {content: "a,b\n1,2\n4,\"5\n6,7\n", want: "error: line 3: a quote opens"},
		"text after quote":   {content: "a,b\n1,\"x\"y\n", want: "error: line 2: text follows"},
	})
}

func TestJSONLines(t *testing.T) {
	runTextCases(t, "t.jsonl", map[string]textCase{
		"plain": {content: "\ufeff" + `{"day":"2024-01-31","city":"K\u00f6ln","rain":1.5}` + "\r\n\n" + ` { "rain" : -12e2, "city":"Oslo", "day":"2024-02-03" }`, want: clean},
		"kinds": {
			content: `{"a":"1","b":1,"c":[1,{"x":"]"}],"d":"NaN"}` + "\n{}\n" + `{"e":true,"a":"","b":"x","c":null,"d":2}`,
			want:    `a text, b text, c text, d double precision, e boolean: 1|1|[1,{"x":"]"}]|NaN|NULL; NULL|NULL|NULL|NULL|NULL; |x|NULL|2|true`,
		},
		"array":     {content: `[{"a":1}]`, want: "error: JSON array"},
		"cut off":   {content: "{\"a\":1}\n{\"a\":[1", want: "error: line 2: invalid JSON"},
		"bare word": {content: `{"a":one}`, want: "error: line 1: invalid JSON"},
		"key twice": {content: `{"a":1,"a":2}`, want: `error: "a" twice`},
		"empty":     {content: "\n", want: "error: empty"},
	})
}

// TestManyBlocks has a type change, a flaw and a false order far into a file whose quoted line
// breaks and stray quotes lie around every cut.
func TestManyBlocks(t *testing.T) {
	const n = 60_000
	var b strings.Builder
	b.WriteString("id,note,size,late\n")
	for i := range n {
		fmt.Fprintf(&b, "%d,\"a,\n\"\"b\"\"\n\",%d\" disk,%d\n", i, i, i)
	}
	for _, cache := range []int64{0, 1 << 20, 1 << 30} {
		table, err := file.Open(save(t, "t.csv", b.String()+"60000,x,y,0.5\n"), source.Key("size"), file.Cache(cache))
		check(t, err)
		scan := scanOf(t, table)
		rows, err := read(t, scan.Snapshot, scan.Request)
		if check(t, err); len(rows) != n+1 || fmt.Sprint(scan.Snapshot.Facts(scan.All).Orderings()) != "[id note]" {
			t.Fatalf("got %d rows with the orderings %v", len(rows), scan.Snapshot.Facts(scan.All).Orderings())
		}
		for i, r := range rows[:n] {
			if r[0].Int() != int64(i) || r[1].Text() != "a,\n\"b\"\n" || r[3].Float() != float64(i) {
				t.Fatalf("row %d is %v", i, r)
			}
		}
	}
	_, err := file.Open(save(t, "t.csv", b.String()+"1,2\n"))
	wantError(t, err, fmt.Sprintf("line %d:", 3*n+2))
	_, err = file.Open(save(t, "t.csv", b.String()+"7,x,y,0\n"), source.OrderedBy("id"), source.Named("disks"))
	wantError(t, err, "table disks", "order (id)", "row 60000 of", "(59999)", "row 60001 has (7)")
}

func TestRecordLimit(t *testing.T) {
	_, err := file.Open(save(t, "t.csv", "a,b\n1,2\n3,\""+strings.Repeat("x\n", 33<<20)))
	wantError(t, err, "line 3", "limit of 64 MiB")
}

func TestFolderOfText(t *testing.T) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	fmt.Fprint(writer, "b;a\n0.5;1\n7;2\n")
	check(t, writer.Close())
	folder := filepath.Dir(save(t, "later.csv.gz", zipped.Bytes()))
	add := func(name, content string) {
		check(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	add("early.csv", "a,b\n3,2\n4,1\n")
	add("_notes.csv", "anything\n")
	add("README", "anything\n")
	table, err := file.Open(folder)
	check(t, err)
	if got, _ := show(t, table); got != "a bigint, b double precision: 1|0.5; 2|7; 3|2; 4|1" {
		t.Errorf("got %s", got)
	}
	add("other.csv", "a,c\n5,6\n")
	_, err = file.Open(filepath.Join(folder, "*.csv"))
	wantError(t, err, `other.csv lacks "b"`)
}

func FuzzText(f *testing.F) {
	f.Add("a,b\n1,\"x\"\"\"\n\n2;3,5\r\n03/04/2024,\n", true)
	f.Add("sep=;\n# x\n\"a\";\"b\"\n\"1.234\";\"\"\n;\n", true)
	f.Add(`{"a":1,"b":"x\n"}`+"\n"+`{"c":[{}],"a":"1 Jan 2024"}`, false)
	f.Fuzz(func(t *testing.T, content string, csv bool) {
		path := save(t, map[bool]string{true: "t.csv", false: "t.jsonl"}[csv], content)
		var results [2]string
		for i := range results {
			table, err := file.Open(path, file.Cache(int64(i)<<20))
			if err != nil && !strings.Contains(err.Error(), "runtime error") {
				return
			}
			check(t, err)
			results[i], err = show(t, table)
			check(t, err)
		}
		if results[0] != results[1] {
			t.Fatalf("reading again gives %q for %q", results[0], results[1])
		}
	})
}

// TestShortcuts holds the quick paths for integers and timestamps to the standard library.
func TestShortcuts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var b strings.Builder
	var want []row
	b.WriteString("n,at\n")
	for at := time.Unix(-90, 0); len(want) < 5000; at = at.Add(time.Duration(random.IntN(1<<random.IntN(24))) * time.Microsecond) {
		n, moment := random.Int64()>>random.IntN(64)-5, at.Truncate([]time.Duration{1, time.Millisecond, time.Second}[random.IntN(3)])
		fmt.Fprintf(&b, "%d,%s\n", n, moment.In(time.FixedZone("", 30*60*(random.IntN(9)/8))).Format(time.RFC3339Nano))
		want = append(want, row{column.IntValue(n), column.IntValue(moment.UnixMicro())})
	}
	table, err := file.Open(save(t, "t.csv", b.String()))
	check(t, err)
	scan := scanOf(t, table)
	if got, err := read(t, scan.Snapshot, scan.Request); err != nil || !sameRows(got, want) {
		t.Errorf("got other rows, or %v", err)
	}
}
