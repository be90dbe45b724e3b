package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/file"
)

// readingFlags say how to read CSV and JSON Lines. They hold for every table.
type readingFlags struct {
	Delimiter     delimiter `group:"Text files" placeholder:"CHAR" help:"What separates the fields: one character, or tab."`
	SkipLines     uint16    `group:"Text files" placeholder:"N" help:"The number of lines above the header."`
	Header        bool      `group:"Text files" xor:"header" help:"The first row names the columns."`
	NoHeader      bool      `group:"Text files" xor:"header" help:"The first row is data."`
	KeepBlankRows bool      `group:"Text files" help:"Read rows without values at the end as nulls."`
	DecimalMark   string    `group:"Text files" enum:"auto,point,comma" default:"auto" help:"One of auto, point and comma."`
	DateOrder     string    `group:"Text files" enum:"auto,dmy,mdy" default:"auto" help:"How to read 03/04/2024: auto, dmy or mdy."`
	Null          []string  `group:"Text files" sep:"none" placeholder:"TEXT" help:"A spelling of null, besides the empty cell. Repeatable."`
	TextColumn    []string  `group:"Text files" sep:"none" placeholder:"NAME" help:"Read a column as text. Repeatable."`
	Encoding      string    `group:"Text files" placeholder:"NAME" help:"The character encoding, such as windows-1252. The default is UTF-8."`
}

type delimiter struct{ character byte }

func (d *delimiter) UnmarshalText(text []byte) error {
	switch {
	case string(text) == "tab" || string(text) == `\t`:
		d.character = '\t'
	case len(text) == 1:
		d.character = text[0]
	default:
		return errors.New("give one ASCII character, or tab")
	}
	return nil
}

func (f *readingFlags) textOption() source.Option {
	text := file.TextOptions{
		Delimiter: f.Delimiter.character, SkipLines: int(f.SkipLines), Header: f.Header, NoHeader: f.NoHeader,
		KeepBlankRows: f.KeepBlankRows, DecimalMark: map[string]byte{"point": '.', "comma": ','}[f.DecimalMark],
		Nulls: f.Null, TextColumns: f.TextColumn, Encoding: f.Encoding,
	}
	if f.DateOrder != "auto" {
		text.DateOrder = f.DateOrder
	}
	return file.Text(text)
}

// openTable opens a file, a folder or a glob, and tells the user of the choices made in reading it.
func (f *readingFlags) openTable(c *console, path string, options ...source.Option) (*file.Table, error) {
	c.progress.report("examining %s", path)
	table, err := interruptible(c.ctx, func() (*file.Table, error) { return file.Open(path, append(options, f.textOption())...) })
	if err != nil {
		return nil, err
	}
	c.printNotes(table.Notes())
	return table, nil
}

func (c *console) printNotes(notes []string) {
	for _, note := range notes {
		c.progress.print(fmt.Sprintf("sortless: note: %s\n", printable(note, "")))
	}
}

// interruptible stops waiting for work that takes no context when ctx ends. The process ends soon after.
func interruptible[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
