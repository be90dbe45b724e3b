package sql

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind sorts the reasons for which SQL is refused.
type Kind uint8

// The kinds of refusal.
const (
	Invalid     Kind = iota // well formed, but without a meaning: a type mismatch, an ungrouped column
	Syntax                  // not a statement of PostgreSQL's grammar
	UnknownName             // a table, column, function or type that is absent or ambiguous
	Unsupported             // valid SQL that is not implemented
	TooLarge                // past a limit
)

// Error is a mistake in a query.
type Error struct {
	Kind    Kind
	Message string
	// Hint is a way to mend the query, or empty.
	Hint string
	// Line and Column count from 1, in characters. They are 0 if the error has no one place.
	Line, Column int
	// Err is the cause, if another package found the mistake.
	Err error

	text string // the line of the query
}

func (e *Error) Error() string {
	text := e.Message
	if e.Line > 0 {
		text = fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, text)
	}
	if e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}

// Unwrap gives Err.
func (e *Error) Unwrap() error { return e.Err }

// Excerpt gives the query around the error and, on a second line, a caret under its place. It is
// empty if the error has no place.
func (e *Error) Excerpt() string {
	const reach = 50
	if e.Line == 0 {
		return ""
	}
	line := []rune(e.text)
	at := min(e.Column-1, len(line))
	before, after := string(line[max(at-reach, 0):at]), string(line[at:min(at+reach, len(line))])
	if at > reach {
		before = "..." + before
	}
	if at+reach < len(line) {
		after += "..."
	}
	shown := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, before+after)
	return shown + "\n" + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

// position is a byte offset in the query. The parser gives -1 for what was not written.
type position = int32

const nowhere position = -1

// at places the error in the query.
func (e *Error) at(query string, offset position) *Error {
	if offset < 0 || int(offset) > len(query) {
		return e
	}
	start := strings.LastIndexByte(query[:offset], '\n') + 1
	e.text, _, _ = strings.Cut(query[start:], "\n")
	e.Line = strings.Count(query[:start], "\n") + 1
	e.Column = utf8.RuneCountInString(query[start:offset]) + 1
	return e
}

// The binder is a deep recursion that stops at the first mistake, so it raises an *Error as a
// panic, which [Bind] recovers.

func (b *binder) fail(kind Kind, at position, format string, arguments ...any) *Error {
	return (&Error{Kind: kind, Message: fmt.Sprintf(format, arguments...)}).at(b.text, at)
}

func (b *binder) invalid(at position, format string, arguments ...any) *Error {
	return b.fail(Invalid, at, format, arguments...)
}

func (b *binder) unsupported(at position, what string) *Error {
	return b.fail(Unsupported, at, "%s is not supported", what)
}

func (b *binder) unknown(at position, what, name string, known []string) *Error {
	return b.fail(UnknownName, at, "%s %q does not exist", what, name).hint(suggest(name, known))
}

// check raises an error of another package.
func (b *binder) check(at position, err error) {
	if err != nil {
		e := b.invalid(at, "%v", err)
		e.Err = err
		panic(e)
	}
}

func (e *Error) hint(text string) *Error {
	e.Hint = text
	return e
}
