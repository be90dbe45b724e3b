package sortprops

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sortless/sortless/expr"
)

// SyntaxError reports text that is not a list of columns with directions.
type SyntaxError struct {
	Text string
	// Offset is the byte at which Want was expected.
	Offset int
	Want   string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("cannot read the order or key %q: expected %s at character %d",
		e.Text, e.Want, utf8.RuneCountInString(e.Text[:e.Offset])+1)
}

// ParseOrdering reads column names with SQL's directions, such as `a, "B c" desc nulls last`. The
// keys are [*expr.Name] values, for [Ordering.Bind].
func ParseOrdering(text string) (Ordering, error) { return parseKeys(text, true) }

// ParseColumns reads column names separated by commas, as [*expr.Name] values.
func ParseColumns(text string) ([]expr.Expr, error) {
	keys, err := parseKeys(text, false)
	return keys.Exprs(), err
}

func parseKeys(text string, directed bool) (Ordering, error) {
	s := scanner{text: text, rest: text}
	var keys Ordering
	for {
		name := s.name()
		if name == nil {
			return nil, s.expected("a column name")
		}
		key := Asc(name)
		if directed && !s.keyword("asc") && s.keyword("desc") {
			key = Desc(name)
		}
		if directed && s.keyword("nulls") {
			if key.NullsFirst = s.keyword("first"); !key.NullsFirst && !s.keyword("last") {
				return nil, s.expected("FIRST or LAST")
			}
		}
		keys = append(keys, key)
		if s.skipSpace(); s.rest == "" {
			return keys, nil
		}
		var more bool
		if s.rest, more = strings.CutPrefix(s.rest, ","); !more {
			return nil, s.expected("a comma (a name with spaces or symbols needs double quotes)")
		}
	}
}

type scanner struct{ text, rest string }

func (s *scanner) expected(want string) error {
	return &SyntaxError{Text: s.text, Offset: len(s.text) - len(s.rest), Want: want}
}

func (s *scanner) skipSpace() { s.rest = strings.TrimLeftFunc(s.rest, unicode.IsSpace) }

func (s *scanner) peekWord() string {
	s.skipSpace()
	after := strings.TrimLeftFunc(s.rest, func(r rune) bool {
		return r == '_' || r == '$' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	return s.rest[:len(s.rest)-len(after)]
}

func (s *scanner) keyword(keyword string) bool {
	word := s.peekWord()
	if !strings.EqualFold(word, keyword) {
		return false
	}
	s.rest = s.rest[len(word):]
	return true
}

func (s *scanner) name() *expr.Name {
	if word := s.peekWord(); word != "" {
		s.rest = s.rest[len(word):]
		return expr.Col(word)
	}
	var parts []string
	rest := s.rest
	for strings.HasPrefix(rest, `"`) {
		part, after, closed := strings.Cut(rest[1:], `"`)
		if !closed {
			return nil
		}
		parts, rest = append(parts, part), after
	}
	if parts == nil {
		return nil
	}
	s.rest = rest
	return expr.QuotedCol(strings.Join(parts, `"`))
}
