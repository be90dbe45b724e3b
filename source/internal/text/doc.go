// Package text reads CSV and JSON Lines.
//
// A file is cut into blocks of whole records, which are split into cells and converted on all
// cores. A column's type is the first [reading] that fits every one of its cells.
package text

import "fmt"

// Options are those of file.TextOptions, which describes them.
type Options struct {
	Delimiter        byte
	SkipLines        int
	Header, NoHeader bool
	KeepBlankRows    bool
	DecimalMark      byte
	DateOrder        string
	Nulls            []string
	TextColumns      []string
	Encoding         string
}

// Error is a place in a text file that cannot be read, or can be read in two ways.
type Error struct {
	Path string
	// Line counts from 1.
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("%s, line %d: %s", e.Path, e.Line, e.Problem) }

const (
	maxRecord  = 64 << 20
	maxColumns = 20_000
)

// flaw is a problem at a byte of a block.
type flaw struct {
	at      int
	problem string
}

func flawAt(at int, format string, arguments ...any) *flaw {
	return &flaw{at, fmt.Sprintf(format, arguments...)}
}
