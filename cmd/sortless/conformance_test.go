package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// conformanceCase is a query with its rows, or a word of its error, and the operators that its plan
// must do without. The answers come from PostgreSQL and DuckDB or, for files/, from the definition.
type conformanceCase struct {
	Name, SQL, Error string
	Flags, Forbid    []string
	Rows             [][]any
}

func TestConformance(t *testing.T) {
	t.Chdir("testdata/conformance")
	text, err := os.ReadFile("cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []conformanceCase
	if err := newDecoder(text).Decode(&cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			for _, mode := range [][]string{nil, {"--no-optimize"}, {"--batch-size", "2"}} {
				c.checkRows(t, mode)
			}
			if c.Error == "" {
				c.checkPlan(t)
			}
		})
	}
}

func (c conformanceCase) run(t *testing.T, arguments ...string) (stdout []byte, stderr string, status int) {
	var out, errors bytes.Buffer
	status = run(t.Context(), slices.Concat(arguments, c.Flags, []string{c.SQL}), strings.NewReader(""), &out, &errors)
	return out.Bytes(), errors.String(), status
}

func (c conformanceCase) checkRows(t *testing.T, mode []string) {
	out, message, status := c.run(t, append([]string{"query", "--format", "jsonl"}, mode...)...)
	if c.Error != "" || status != 0 {
		if c.Error == "" || status == 0 || !strings.Contains(strings.ToLower(message), c.Error) {
			t.Errorf("%s %v: status %d and message %q, want the error %q", c.SQL, mode, status, message, c.Error)
		}
		return
	}
	var rows [][]any
	for line := range bytes.Lines(out) {
		row, err := readRow(line)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		rows = append(rows, row)
	}
	if !slices.EqualFunc(c.Rows, rows, func(a, b []any) bool { return slices.EqualFunc(a, b, sameCell) }) {
		t.Errorf("%s %v:\n got %v\nwant %v", c.SQL, mode, rows, c.Rows)
	}
}

func (c conformanceCase) checkPlan(t *testing.T) {
	type operator struct {
		Op     string
		Inputs []operator
	}
	var explanation struct{ Plan operator }
	out, message, _ := c.run(t, "explain", "--format", "json")
	if err := json.Unmarshal(out, &explanation); err != nil || explanation.Plan.Op == "" {
		t.Fatalf("%s: no plan: %v %s", c.SQL, err, message)
	}
	for queue := []operator{explanation.Plan}; len(queue) > 0; queue = append(queue[1:], queue[0].Inputs...) {
		if slices.Contains(c.Forbid, queue[0].Op) {
			t.Errorf("%s: the plan has a needless %s", c.SQL, queue[0].Op)
		}
	}
}

func newDecoder(text []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder
}

// readRow gives the values of a JSON object in their sequence.
func readRow(line []byte) (row []any, err error) {
	decoder := newDecoder(line)
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	for decoder.More() {
		if _, err := decoder.Token(); err != nil {
			return nil, err
		}
		row = append(row, nil)
		if err := decoder.Decode(&row[len(row)-1]); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// sameCell compares values, not their spelling: 2 equals 2.0, and a decimal may come as a string.
func sameCell(want, got any) bool {
	a, b := fmt.Sprint(want), fmt.Sprint(got)
	if _, numeric := want.(json.Number); !numeric {
		if moment, ok := readMoment(a); ok {
			other, ok := readMoment(b)
			return ok && moment.Equal(other)
		}
		return want == got
	}
	if !strings.ContainsAny(a+b, ".eE") {
		return a == b || a == "0" && b == "-0"
	}
	x, _ := strconv.ParseFloat(a, 64)
	y, err := strconv.ParseFloat(b, 64)
	return err == nil && math.Abs(x-y) <= 1e-12*math.Abs(x)
}

func readMoment(text string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly, time.TimeOnly} {
		if moment, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}
