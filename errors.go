package sortless

import "github.com/sortless/sortless/internal/sql"

// SQLError is a mistake in a query. It has a Kind, a Message, a Hint at a mend, and the Line and
// Column of its place, which its method Excerpt shows under the text.
type SQLError = sql.Error

// The kinds of [SQLError].
const (
	InvalidSQL     = sql.Invalid     // well formed, but without a meaning: a type mismatch, an ungrouped column
	SyntaxError    = sql.Syntax      // not a statement of PostgreSQL's grammar
	UnknownName    = sql.UnknownName // a table, column, function or type that is absent or ambiguous
	UnsupportedSQL = sql.Unsupported // valid SQL that is not implemented
	QueryTooLarge  = sql.TooLarge    // past a limit
)

// MaxQueryLength is the size of the longest query, in bytes.
const MaxQueryLength = sql.MaxLength
