package text

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sortless/sortless/internal/parse"
)

const (
	sampleRows = 200
	// noDelimiter, the unit separator, stands in for the delimiter of a file with one column.
	noDelimiter = 0x1f
)

// sampleRow is one of the first rows of a CSV file.
type sampleRow struct {
	start, end int
	fields     []string
	allQuoted  bool
}

// sample reads the first rows that have a value, up to any flaw.
func (d *dialect) sample(g *grid, at int) (rows []sampleRow) {
	for at < g.size && len(rows) < sampleRows {
		row := sampleRow{start: at, allQuoted: true}
		for more := true; more && len(row.fields) <= maxColumns; {
			cell, end, problem := d.field(g, at)
			if problem != nil {
				return rows
			}
			row.fields = append(row.fields, strings.TrimSpace(g.text(cell)))
			row.allQuoted = row.allQuoted && g.data[at] == '"'
			at, more = afterLineEnd(g.data, end), g.data[end] == d.delimiter
		}
		if row.end = min(at, g.size); row.filled() > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func (r sampleRow) filled() (n int) {
	for _, field := range r.fields {
		if field != "" {
			n++
		}
	}
	return n
}

// looksTyped reports whether a field is, loosely, a number or a date.
func looksTyped(field string) bool { return numeric().MatchString(field) || looksTemporal(field) }

// dropTitles leaves out the comments and titles above a row of names.
func dropTitles(rows []sampleRow) []sampleRow {
	for i, row := range rows {
		last := rows[len(rows)-1]
		comment := strings.HasPrefix(row.fields[0], "#") && len(row.fields) != len(last.fields)
		if comment || row.filled() == 1 && row.fields[0] != "" && i < 20 {
			continue
		}
		named := slices.ContainsFunc(row.fields, func(f string) bool { return f != "" && !looksTyped(f) })
		if named && row.filled() > 1 {
			return rows[i:]
		}
		break
	}
	return rows
}

// regular counts the rows that have several fields, as many as the first.
func regular(rows []sampleRow) (n int) {
	for _, row := range rows {
		if len(row.fields) > 1 && len(row.fields) == len(rows[0].fields) {
			n++
		}
	}
	return n
}

// detect chooses the delimiter that gives the most rows the width of the header.
func (d *dialect) detect(g *grid, at int, candidates string, options *Options) (rows []sampleRow) {
	if len(candidates) > 1 {
		candidates = string(rune(noDelimiter)) + candidates
	}
	best, chosen := -1, byte(0)
	for _, d.delimiter = range []byte(candidates) {
		sampled := d.sample(g, at)
		if options.SkipLines == 0 && !options.NoHeader && !options.Header {
			if table := dropTitles(sampled); 2*regular(table) > len(table) {
				sampled = table
			}
		}
		if score := regular(sampled); score > best {
			best, chosen, rows = score, d.delimiter, sampled
		}
	}
	d.delimiter = chosen
	return rows
}

// looksLikeData reports whether the first row is typed in each column in which the second is, and
// not just by years.
func looksLikeData(first, second []string) bool {
	evidence := false
	for i := range min(len(first), len(second)) {
		if !looksTyped(second[i]) || first[i] == "" {
			continue
		}
		if !looksTyped(first[i]) || looksTemporal(first[i]) != looksTemporal(second[i]) {
			return false
		}
		year, _ := parse.Int(first[i])
		evidence = evidence || year < 1800 || year > 2200
	}
	return evidence
}

// unnamed reports whether name is what column i is called when the header leaves it blank.
func unnamed(name string, i int) bool { return name == defaultName(i) }

func defaultName(i int) string { return "column" + strconv.Itoa(i+1) }

func columnNames(header []string) []string {
	names, taken := make([]string, len(header)), map[string]int{}
	for i, field := range header {
		if field == "" {
			field = defaultName(i)
		}
		name := strings.Clone(field)
		for taken[name] > 0 {
			taken[field]++
			name = fmt.Sprintf("%s_%d", field, taken[field])
		}
		names[i] = name
		taken[name]++
	}
	return names
}

// readHeader finds the dialect of a CSV file, and narrows the input to its rows.
func (in *input) readHeader(candidates string, options *Options) error {
	g := new(grid)
	if err := in.readHead(g); err != nil {
		return err
	}
	at := 0
	for skipped := 0; skipped < options.SkipLines && at < g.size; skipped++ {
		at = afterLineEnd(g.data, at+bytes.IndexAny(g.data[at:], "\r\n"))
	}
	if hint := g.data[at:]; len(hint) > 6 && bytes.EqualFold(hint[:4], []byte("sep=")) && hint[5] <= '\r' && validDelimiter(hint[4]) {
		candidates, at = string(hint[4]), afterLineEnd(hint, 5)+at
	}
	if options.Delimiter != 0 {
		candidates = string(options.Delimiter)
	}
	d := &dialect{nulls: options.Nulls}
	rows := d.detect(g, at, candidates, options)
	lineOf := func(at int) int { return 1 + countLines(g.data[:min(at, g.size)]) }
	if len(rows) == 0 {
		return &Error{in.path, lineOf(at), "there is no header: the file is empty, or a quote in its first row is out of place"}
	}
	first := rows[0]
	if len(first.fields) > maxColumns {
		return &Error{in.path, lineOf(first.start), fmt.Sprintf("the row has more than %d fields", maxColumns)}
	}
	if len(bytes.TrimSpace(g.data[at:first.start])) > 0 {
		in.note(lineOf(first.start), "this is taken as the header, and the lines above as a title; see --skip-lines and --header")
	}
	d.quotesAll = len(first.fields) > 1 && !slices.ContainsFunc(rows, func(r sampleRow) bool { return !r.allQuoted })
	switch d.names, at = columnNames(first.fields), first.end; {
	case options.NoHeader:
		d.names, at = columnNames(make([]string, len(first.fields))), first.start
	case !options.Header && len(rows) > 1 && looksLikeData(first.fields, rows[1].fields):
		return &Error{in.path, lineOf(first.start), "the first row looks like data, not column names; say which with --no-header or --header"}
	}
	in.syntax, in.from, in.firstLine = d, in.from+int64(at), lineOf(at)
	if options.KeepBlankRows {
		return nil
	}
	return in.dropBlankRows(d)
}

func validDelimiter(b byte) bool {
	return b == '\t' || b > ' ' && b < 0x7f && b != '"'
}

// readHead reads the whole lines among the first bytes.
func (in *input) readHead(g *grid) error {
	size := int(min(in.to-in.from, 1<<20))
	if _, err := in.content.ReadAt(g.fill(size), in.from); err != nil && size > 0 {
		return err
	}
	if int64(size) < in.to-in.from {
		if size = lastLineEnd(g.data); size == 0 {
			return &Error{in.path, 1, "the first line is longer than 1 MiB"}
		}
	}
	if problem := g.split(unsplit{}, size); problem != nil {
		return &Error{in.path, 1 + countLines(g.data[:problem.at]), problem.problem}
	}
	return nil
}

// unsplit is the syntax of a block whose cells are not wanted.
type unsplit struct{}

func (unsplit) cut(data []byte) int { return lastLineEnd(data) }
func (unsplit) split(*grid) *flaw   { return nil }

// dropBlankRows leaves out the rows without values that spreadsheets save below a table.
func (in *input) dropBlankRows(d *dialect) error {
	blank := " \r\n" + string(d.delimiter)
	for buffer := make([]byte, 64<<10); in.from < in.to; {
		tail := buffer[:min(int64(len(buffer)), in.to-in.from)]
		start := in.to - int64(len(tail))
		if _, err := in.content.ReadAt(tail, start); err != nil {
			return err
		}
		end := len(tail)
		for end > 0 {
			line := bytes.LastIndexAny(tail[:end-1], "\r\n") + 1
			rest := tail[line:end]
			if d.quotesAll {
				rest = bytes.ReplaceAll(rest, []byte(`""`), nil)
			}
			if line == 0 && start > in.from || len(bytes.Trim(rest, blank)) > 0 {
				break
			}
			crlf := line > 0 && tail[line-1] == '\r' && tail[line] == '\n'
			if bytes.IndexByte(rest, d.delimiter) >= 0 || len(d.names) == 1 && !crlf && (line > 0 || tail[0] != '\n') {
				in.blankRows++
			}
			end = line
		}
		if in.to = start + int64(end); end == len(tail) {
			break
		}
	}
	return nil
}
