package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func isRegularFile(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular()
}

// printable escapes what could drive a terminal, other than the characters to keep: control
// characters, changes of writing direction, and bytes that are not UTF-8.
func printable(text, keep string) string {
	var out strings.Builder
	done := 0
	for at, r := range text {
		if r >= ' ' && r <= '~' {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `%s\x%02x`, text[done:at], text[at])
		case (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r):
			out.WriteString(text[done:at] + strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			continue
		}
		done = at + size
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// printableWriter passes on lines of text through [printable].
type printableWriter struct {
	out io.Writer
	// partial is the start of a character that the last write cut in two.
	partial string
}

func (w *printableWriter) Write(p []byte) (int, error) {
	text := w.partial + string(p)
	whole := len(text)
	for at := max(whole-utf8.UTFMax+1, 0); at < whole; at++ {
		if !utf8.FullRuneInString(text[at:]) {
			whole = at
		}
	}
	w.partial = text[whole:]
	if _, err := io.WriteString(w.out, printable(text[:whole], "\n\t")); err != nil {
		return 0, err
	}
	return len(p), nil
}

// displayWidth is the number of cells that printable text takes on a terminal.
func displayWidth(text string) int {
	cells := 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			cells++
		} else if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells += 2
		} else if !unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
			cells++
		}
	}
	return cells
}
