package main

import (
	"strings"
	"testing"
)

func TestPrintableWriterEscapesAcrossWrites(t *testing.T) {
	const text, want = "é\x1b[2J\u009b界\xff\u202e\r\t😀\n", `é\x1b[2J\u009b界\xff\u202e\r` + "\t😀\n"
	for size := 1; size <= len(text); size++ {
		var out strings.Builder
		w := &printableWriter{out: &out}
		for at := 0; at < len(text); at += size {
			w.Write([]byte(text[at:min(at+size, len(text))]))
		}
		if out.String() != want {
			t.Errorf("in writes of %d bytes: got %q, want %q", size, out.String(), want)
		}
	}
}
