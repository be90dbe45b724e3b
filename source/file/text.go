package file

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"runtime"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/internal/text"
)

// TextOptions settle what CSV and JSON Lines leave open. The zero value detects all that can be
// detected, and refuses what is ambiguous. Messages name each field by its flag in the command.
type TextOptions struct {
	// Delimiter separates the fields of CSV.
	Delimiter byte
	// SkipLines is the number of lines above the header of CSV.
	SkipLines int
	// Header says that the first row of CSV names the columns, and NoHeader that it is data.
	Header, NoHeader bool
	// KeepBlankRows reads the rows without values at the end of CSV, as nulls.
	KeepBlankRows bool
	// DecimalMark is '.' or ','.
	DecimalMark byte
	// DateOrder is "dmy" or "mdy": how to read 03/04/2024.
	DateOrder string
	// Nulls are the spellings of null in CSV, besides the empty cell.
	Nulls []string
	// TextColumns are read as text, whatever they hold.
	TextColumns []string
	// Encoding is a character encoding's name on the web, such as "windows-1252". The default is
	// UTF-8. A byte-order mark overrides it.
	Encoding string
}

// Text is the option of [Open] that says how to read CSV and JSON Lines.
func Text(options TextOptions) source.Option { return setting(func(s *settings) { s.text = options }) }

// TextError is a place in a text file that cannot be read, or can be read in two ways. It has the
// file's Path, the Line from 1, and the Problem.
type TextError = text.Error

func (c *contents) loadText(versions []version, s *settings) error {
	files := make([]text.File, len(versions))
	for i, v := range versions {
		content, err := decoded(v, s.text.Encoding)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", v.path, err)
		}
		files[i] = text.File{Path: v.path, Content: content, Size: content.Size()}
		switch ending, _ := extension(v.path); ending {
		case ".csv":
			files[i].Delimiters = ";,\t|"
		case ".tsv":
			files[i].Delimiters = "\t;,|"
		}
	}
	loaded, err := text.Load(files, (*text.Options)(&s.text), s.cache)
	if err != nil {
		return err
	}
	c.schema, c.files, c.notes = loaded.Schema, loaded.Files, loaded.Notes
	return nil
}

// decoded gives a file's text as UTF-8 that can be read at any offset: the file itself if it is
// that already, and else a temporary copy.
func decoded(v version, encodingName string) (*io.SectionReader, error) {
	var first [1]byte
	if _, err := v.ReadAt(first[:], 0); err != nil && err != io.EOF {
		return nil, err
	}
	_, gzipped := extension(v.path)
	if !gzipped && encodingName == "" && first[0] < 0xfe {
		return v.whole(), nil
	}
	f, err := v.open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, named := io.Reader(f), encoding.Nop
	if gzipped {
		if content, err = gzip.NewReader(f); err != nil {
			return nil, err
		}
	}
	if encodingName != "" {
		if named, err = htmlindex.Get(encodingName); err != nil {
			return nil, fmt.Errorf("the encoding %q is unknown", encodingName)
		}
	}
	return spool(transform.NewReader(content, unicode.BOMOverride(named.NewDecoder())))
}

// spool copies content to a temporary file that lasts as long as the result.
func spool(content io.Reader) (*io.SectionReader, error) {
	f, err := os.CreateTemp("", "sortless-")
	if err != nil {
		return nil, err
	}
	unlinked := os.Remove(f.Name()) == nil
	size, err := io.Copy(f, content)
	copied := io.NewSectionReader(f, 0, size)
	runtime.AddCleanup(copied, func(f *os.File) {
		if f.Close(); !unlinked {
			os.Remove(f.Name())
		}
	}, f)
	return copied, err
}
