package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyLongWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := startProgress(&out, true)
		p.report("reading %s", "a\x1b.csv")
		time.Sleep(900 * time.Millisecond)
		p.print("early\n")
		time.Sleep(200 * time.Millisecond)
		stopsProgress{&out, p}.Write([]byte("rows\n"))
		time.Sleep(time.Minute)
		if want := "early\n1 s: reading a\\x1b.csv\r\x1b[Krows\n"; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}
