package sql

import "strings"

// The syntax tree keeps neither the quotes of a name nor the place of every clause, and the
// parser's own scanner costs more than a parse. These functions read just enough of the text.

var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 0x80 || c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	return table
}()

// nextToken gives the end of the word, quoted text, comment or single character at an offset.
// Comments and white space are blank.
func nextToken(text string, at int) (end int, blank bool) {
	switch c, rest := text[at], text[at:]; {
	case c <= ' ':
		return at + 1, true
	case c|0x20 == 'e' && strings.HasPrefix(rest[1:], "'"):
		return endOfQuotes(text, at+1, true), false
	case wordBytes[c]:
		for end = at + 1; end < len(text) && (wordBytes[text[end]] || text[end] == '$' && c > '9'); {
			end++
		}
		return end, false
	case c == '\'' || c == '"':
		return endOfQuotes(text, at, false), false
	case c == '$':
		return endOfDollars(text, at), false
	case strings.HasPrefix(rest, "--"):
		if n := strings.IndexAny(rest, "\r\n"); n >= 0 {
			return at + n, true
		}
		return len(text), true
	case strings.HasPrefix(rest, "/*"):
		return endOfComment(text, at), true
	}
	return at + 1, false
}

func endOfQuotes(text string, at int, escapes bool) int {
	for i := at + 1; i < len(text); i++ {
		switch {
		case escapes && text[i] == '\\', text[i] == text[at] && i+1 < len(text) && text[i+1] == text[at]:
			i++
		case text[i] == text[at]:
			return i + 1
		}
	}
	return len(text)
}

func endOfDollars(text string, at int) int {
	end := at + 1
	for end < len(text) && wordBytes[text[end]] {
		end++
	}
	if end == len(text) || text[end] != '$' || text[at+1] >= '0' && text[at+1] <= '9' {
		return end
	}
	tag := text[at : end+1]
	if n := strings.Index(text[end+1:], tag); n >= 0 {
		return end + 1 + n + len(tag)
	}
	return len(text)
}

func endOfComment(text string, at int) int {
	depth := 0
	for i := at; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// tokens yields the place and text of each token from an offset on.
func (b *binder) tokens(from position) func(yield func(position, string) bool) {
	return func(yield func(position, string) bool) {
		for at := int(max(from, 0)); at < len(b.text); {
			end, blank := nextToken(b.text, at)
			if !blank && !yield(position(at), b.text[at:end]) {
				return
			}
			at = end
		}
	}
}

// keyword finds the first of some words from an offset on, and otherwise gives the offset.
func (b *binder) keyword(from position, words ...string) position {
	for at, token := range b.tokens(from) {
		for _, word := range words {
			if isWord(token, word) {
				return at
			}
		}
	}
	return from
}

// identifier is a name as the parser gives it: in lower case unless it was quoted, and cut to
// PostgreSQL's 63 bytes.
type identifier struct {
	text string
	// at is the place of the dotted name that this is a part of.
	at   position
	part int
}

// unwritten is the part of a name whose own place is unknown. It counts as unquoted.
const unwritten = -1

// longName is the length from which a name may have been cut.
const longName = 60

// written gives a name in full, and whether it is quoted.
func (b *binder) written(name identifier) (text string, quoted bool) {
	if name.at == nowhere || name.part == unwritten {
		return name.text, false
	}
	skip := 2 * name.part
	for _, token := range b.tokens(name.at) {
		if skip--; skip >= 0 {
			continue
		}
		if quoted = token[0] == '"'; quoted {
			token = strings.ReplaceAll(token[1:len(token)-1], `""`, `"`)
		}
		if len(name.text) >= longName && len(token) > len(name.text) {
			return token, quoted
		}
		break
	}
	return name.text, quoted
}
