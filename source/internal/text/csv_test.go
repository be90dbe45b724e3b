package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomText(random *rand.Rand, pieces ...string) string {
	var b strings.Builder
	for range random.IntN(14) {
		b.WriteString(pieces[random.IntN(len(pieces))])
	}
	return b.String()
}

func rowsOf(d *dialect, text string) (rows [][2]string, ok bool) {
	g := new(grid)
	copy(g.fill(len(text)), text)
	if g.split(d, len(text)) != nil {
		return nil, false
	}
	for row := range g.starts {
		rows = append(rows, [2]string{g.text(g.columns[0].spans[row]), g.text(g.columns[1].spans[row])})
	}
	return rows, true
}

func TestAnyCutGivesTheSameRows(t *testing.T) {
	random, d, sound := rand.New(rand.NewPCG(1, 1)), &dialect{delimiter: ',', names: []string{"a", "column2"}}, 0
	for range 30_000 {
		text := randomText(random, `"`, `""`, `"x"`, ",", "\n", "\r", "\r\n", " ", "y", strings.Repeat("z", 61))
		want, ok := rowsOf(d, text)
		if !ok {
			continue
		}
		sound++
		at := d.cut([]byte(text[:random.IntN(len(text)+1)]))
		before, beforeOK := rowsOf(d, text[:at])
		after, afterOK := rowsOf(d, text[at:])
		if !beforeOK || !afterOK || !slices.Equal(append(before, after...), want) {
			t.Fatalf("%q, cut at %d, gives %q and %q for %q", text, at, before, after, want)
		}
	}
	if sound < 3000 {
		t.Errorf("only %d texts were sound", sound)
	}
}

func TestAnyTextIsReadOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 6000 {
		f := File{Path: "t", Delimiters: ";,"}
		text := randomText(random, `"`, ",", ";", "\n", "\n", "\r", " ", "a", "1", "1.234", "03/04/2024", "#", "sep=", "NA", "\xff")
		if i%3 == 0 {
			f.Delimiters, text = "", randomText(random, `{"a":`, `,"b":`, "}\n", "}\n{", "1", `"`, `\`, "[", "]", "null", `"1,5"`)
		}
		f.Content, f.Size = strings.NewReader(text), int64(len(text))
		if _, err := Load([]File{f}, &Options{SkipLines: i % 7 / 6}, 0); err != nil {
			if _, ok := err.(*Error); !ok {
				t.Fatalf("%q gives %v", text, err)
			}
		}
	}
}
