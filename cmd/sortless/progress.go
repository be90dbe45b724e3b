package main

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// progress keeps one line on a terminal that says what a long command is doing. Without a terminal
// there is no such line.
type progress struct {
	out   io.Writer
	start time.Time

	mutex sync.Mutex
	// timer draws the line. It is nil if there is to be none.
	timer *time.Timer
	step  string
	shown bool
}

func startProgress(out io.Writer, terminal bool) *progress {
	const patience = time.Second
	p := &progress{out: out, start: time.Now()}
	if terminal {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.timer = time.AfterFunc(patience, p.draw)
	}
	return p
}

func (p *progress) report(format string, arguments ...any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.step = printable(fmt.Sprintf(format, arguments...), "")
	}
}

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer == nil {
		return
	}
	if p.timer.Reset(time.Second / 4); p.step != "" {
		p.erase()
		fmt.Fprintf(p.out, "%.0f s: %.60s", time.Since(p.start).Seconds(), p.step)
		p.shown = true
	}
}

func (p *progress) erase() {
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.shown = false
	}
}

// print writes whole lines above the progress line.
func (p *progress) print(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	fmt.Fprint(p.out, text)
}

// stop erases the line for good.
func (p *progress) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
		p.erase()
	}
}

// stopsProgress writes to what may end up on the terminal that the progress line is on.
type stopsProgress struct {
	io.Writer
	progress *progress
}

func (w stopsProgress) Write(p []byte) (int, error) {
	w.progress.stop()
	return w.Writer.Write(p)
}
