package text

import (
	"encoding/json"
	"strings"
)

// maxCells bounds the memory of a block whose objects have few keys in common.
const maxCells = 16 << 20

// jsonLines is the syntax of one object on each line. A nested value is a cell of JSON text.
type jsonLines struct{}

func (jsonLines) cut(data []byte) int { return lastLineEnd(data) }

func (jsonLines) split(g *grid) *flaw {
	s := objectScanner{grid: g, positions: map[string]int{}}
	for s.at < g.size {
		switch start := s.skipSpace(); g.data[start] {
		case '\n', '\r':
			s.at++
			continue
		case '[':
			return flawAt(start, "this is a JSON array; JSON Lines has one object on each line")
		}
		start := s.at
		if problem := s.object(); problem != nil {
			return problem
		}
		if b := g.data[s.skipSpace()]; b != '\n' && b != '\r' {
			return s.expected("the end of the line")
		}
		g.starts = append(g.starts, int32(start))
		if len(g.columns) > maxColumns || len(g.columns)*len(g.starts) > maxCells {
			return flawAt(start, "the objects have too many different keys (%d) to be rows of a table", len(g.columns))
		}
	}
	for i := range g.columns {
		g.columns[i].pad(len(g.starts))
	}
	return nil
}

func (c *cells) pad(rows int) {
	if len(c.spans) < rows {
		c.spans = append(c.spans, make([]span, rows-len(c.spans))...)
	}
}

type objectScanner struct {
	*grid
	at        int
	positions map[string]int
}

func (s *objectScanner) skipSpace() int {
	for s.data[s.at] == ' ' || s.data[s.at] == '\t' {
		s.at++
	}
	return s.at
}

func (s *objectScanner) take(b byte) bool {
	if s.data[s.skipSpace()] != b {
		return false
	}
	s.at++
	return true
}

func (s *objectScanner) expected(what string) *flaw {
	if b := s.data[s.at]; b == '\n' || b == '\r' {
		return flawAt(s.at, "invalid JSON: the line ends before %s; JSON Lines has one whole object on each line", what)
	}
	return flawAt(s.at, "invalid JSON: expected %s at %.20q", what, strings.TrimSpace(string(s.data[s.at:min(s.at+80, s.size)])))
}

func (s *objectScanner) object() *flaw {
	if !s.take('{') {
		return s.expected("an object")
	}
	if s.take('}') {
		return nil
	}
	for i := 0; ; i++ {
		key, ok := s.quoted()
		if !ok {
			return s.expected("a key in quotes")
		}
		if !s.take(':') {
			return s.expected("a colon")
		}
		if i >= len(s.columns) || s.columns[i].name != s.text(key) {
			i = s.position(s.text(key))
		}
		c := &s.columns[i]
		if c.pad(len(s.starts)); len(c.spans) > len(s.starts) {
			return flawAt(s.at, "the object has the key %q twice", c.name)
		}
		cell, ok := s.value(c)
		if !ok {
			return s.expected("a value")
		}
		if c.spans = append(c.spans, cell); s.take('}') {
			return nil
		}
		if !s.take(',') || len(s.columns) > maxColumns {
			return s.expected("a comma or a closing brace")
		}
	}
}

func (s *objectScanner) position(name string) int {
	i, ok := s.positions[name]
	if !ok {
		i, name = len(s.columns), strings.Clone(name)
		s.positions[name] = i
		s.addColumn(name)
	}
	return i
}

// stringEnd finds the quote that closes the string whose text starts at from, or gives -1.
func stringEnd(data []byte, from int) (at int, escapes bool) {
	for at = from; data[at] != '"'; at++ {
		if data[at] == '\\' {
			at, escapes = at+1, true
		}
		if data[at] < ' ' {
			return -1, false
		}
	}
	return at, escapes
}

func (s *objectScanner) quoted() (span, bool) {
	start := s.skipSpace()
	if s.data[start] != '"' {
		return span{}, false
	}
	end, escapes := stringEnd(s.data, start+1)
	if end < 0 {
		return span{}, false
	}
	cell := span{int32(start + 1), int32(end)}
	if escapes {
		var decoded string
		if json.Unmarshal(s.data[start:end+1], &decoded) != nil {
			return span{}, false
		}
		cell = span{int32(len(s.data)), int32(len(s.data) + len(decoded))}
		s.data = append(s.data, decoded...)
	}
	s.at = end + 1
	return cell, true
}

func notFinite(s string) bool { return s == "NaN" || s == "Infinity" || s == "-Infinity" }

func (s *objectScanner) value(c *cells) (span, bool) {
	start := s.skipSpace()
	switch s.data[start] {
	case '"':
		cell, ok := s.quoted()
		c.strings = c.strings || !notFinite(s.text(cell))
		return cell, ok
	case '{', '[':
		return s.nested()
	}
	end := start
	for b := s.data[end]; b > ',' && b != '}' || b == '+'; b = s.data[end] {
		end++
	}
	cell := span{int32(start), int32(end)}
	switch word := s.text(cell); {
	case word == "null":
		cell = span{}
	case !plainNumber(word) && word != "true" && word != "false" && !notFinite(word) && !json.Valid(s.data[start:end]):
		return cell, false
	}
	s.at = end
	return cell, true
}

// plainNumber reports whether s is digits, with perhaps a minus sign and a fraction.
func plainNumber(s string) bool {
	s = strings.TrimPrefix(s, "-")
	point := -1
	for i := range len(s) {
		if s[i]-'0' > 9 {
			if s[i] != '.' || point >= 0 {
				return false
			}
			point = i
		}
	}
	return point != 0 && point != len(s)-1
}

func (s *objectScanner) nested() (span, bool) {
	for start, at, depth := s.at, s.at, 0; ; at++ {
		switch s.data[at] {
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				ok := json.Valid(s.data[start : at+1])
				if ok {
					s.at = at + 1
				}
				return span{int32(start), int32(at + 1)}, ok
			}
		case '"':
			if at, _ = stringEnd(s.data, at+1); at < 0 {
				return span{}, false
			}
		case '\n', '\r':
			s.at = at
			return span{}, false
		}
	}
}
