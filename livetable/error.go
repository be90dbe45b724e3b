package livetable

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/sortless/sortless/expr"
)

// The causes of failure, for [errors.Is]. An expression that fails gives an [*expr.EvaluationError].
var (
	// ErrSchema is a column that is missing, unknown, repeated or of the wrong type.
	ErrSchema = errors.New("wrong schema")
	// ErrNullKey is a null in a column of the key.
	ErrNullKey = errors.New("null key")
	// ErrWindow is a retention window, or a "now", that does not fit the table.
	ErrWindow = errors.New("wrong window")
	// ErrLeap is a row further ahead of "now" than the window believes.
	ErrLeap = errors.New("unbelievable leap")
	// ErrRemoved is the use of groups that were removed from their table.
	ErrRemoved = errors.New("the groups were removed from their table")
)

// Error reports input that a table refused. Nothing has changed.
type Error struct {
	// Column is the column at fault: for an expression, the first that it reads. It may be empty.
	Column string
	// Row is the row of the batch, from 0, or -1 if the fault is not in one.
	Row int
	// Key names the row instead if it is in the table already, as when new groups fail on it.
	Key string
	Err error
}

func (e *Error) Error() string {
	text := e.Err.Error()
	if e.Column != "" {
		text = fmt.Sprintf("column %q: %s", e.Column, text)
	}
	switch {
	case e.Row >= 0:
		return fmt.Sprintf("row %d: %s", e.Row, text)
	case e.Key != "":
		return fmt.Sprintf("the row with key (%s): %s", e.Key, text)
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

func columnError(name string, cause error, format string, arguments ...any) error {
	return &Error{Column: name, Row: -1, Err: fmt.Errorf("%w: %s", cause, fmt.Sprintf(format, arguments...))}
}

// evaluationError places a failure in rows that start at from.
func evaluationError(err error, from int) *Error {
	e := &Error{Row: -1, Err: err}
	if failure, ok := errors.AsType[*expr.EvaluationError](err); ok {
		failure.Row += from
		e.Row = failure.Row
		expr.EachColumn(failure.Call, func(c *expr.Column) { e.Column = cmp.Or(e.Column, c.Name()) })
	}
	return e
}
