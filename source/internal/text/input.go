package text

import (
	"bytes"
	"fmt"
	"io"
	"sync"
)

// File is the UTF-8 content of a text file.
type File struct {
	Path    string
	Content io.ReaderAt
	Size    int64
	// Delimiters are those that CSV may have, the likeliest first. JSON Lines has none.
	Delimiters string
}

// input is a file whose records are being cut into blocks.
type input struct {
	path    string
	content io.ReaderAt
	syntax  syntax
	// The records that no block has yet are bytes from to to, and start on line firstLine.
	from, to  int64
	firstLine int
	blankRows int
	// total is the line of a last row that looks like a total.
	total  int
	blocks []*block
	notes  []string
}

func newInput(f File, options *Options) (*input, error) {
	in := &input{path: f.Path, content: f.Content, syntax: jsonLines{}, to: f.Size, firstLine: 1}
	mark := make([]byte, len("\ufeff"))
	if n, _ := f.Content.ReadAt(mark, 0); bytes.Equal(mark[:n], []byte("\ufeff")) {
		in.from = int64(n)
	}
	if f.Delimiters == "" {
		return in, nil
	}
	return in, in.readHeader(f.Delimiters, options)
}

func (in *input) note(line int, format string, arguments ...any) {
	in.notes = append(in.notes, (&Error{in.path, line, fmt.Sprintf(format, arguments...)}).Error())
}

// cutter hands out the blocks of the inputs, in order.
type cutter struct {
	mutex   sync.Mutex
	inputs  []*input
	stopped bool
}

// next reads about size bytes into g. It gives nil after the last block.
func (c *cutter) next(g *grid, size int) (*block, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for len(c.inputs) > 0 && c.inputs[0].from >= c.inputs[0].to {
		c.inputs = c.inputs[1:]
	}
	if len(c.inputs) == 0 || c.stopped {
		return nil, nil
	}
	in := c.inputs[0]
	b := &block{input: in, offset: in.from, line: in.firstLine}
	in.blocks = append(in.blocks, b)
	for ; b.size == 0; size *= 2 {
		data := g.fill(int(min(int64(size), in.to-in.from, maxRecord)))
		if _, err := in.content.ReadAt(data, in.from); err != nil {
			return b, err
		}
		if b.size = len(data); int64(len(data)) < in.to-in.from {
			b.size = in.syntax.cut(data)
		}
		if b.size == 0 && size >= maxRecord {
			return b, &Error{in.path, b.line, fmt.Sprintf("the record is longer than the limit of %d MiB; a quote may be left open", maxRecord>>20)}
		}
	}
	in.from += int64(b.size)
	in.firstLine += countLines(g.data[:b.size])
	return b, nil
}

func (c *cutter) stop() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stopped = true
}
