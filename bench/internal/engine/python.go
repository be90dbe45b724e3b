package engine

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/sortless/sortless/bench/internal/result"
	"github.com/sortless/sortless/bench/internal/workload"
)

//go:embed peers.py
var script string

// Python is a peer in a Python process, which times itself. Tables and results cross as Arrow files.
type Python struct {
	name      string
	directory string
	process   *exec.Cmd
	requests  io.WriteCloser
	replies   *json.Decoder
}

type reply struct {
	Name, Error string
	Seconds     float64
}

// NewPython starts the peer "duckdb", "polars" or "datafusion" in an interpreter that has it and pyarrow.
func NewPython(ctx context.Context, interpreter, peer string) (_ *Python, err error) {
	p := &Python{process: exec.CommandContext(ctx, interpreter, "-c", script, peer, strconv.Itoa(runtime.GOMAXPROCS(0)))}
	p.process.Stderr = os.Stderr
	if p.requests, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.replies = json.NewDecoder(output)
	if err := p.process.Start(); err != nil {
		return nil, err
	}
	var hello reply
	if p.directory, err = os.MkdirTemp("", "sortless-bench-"); err == nil {
		hello, err = p.call("hello")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting %s in %s: %w", peer, interpreter, err), p.Close())
	}
	p.name = hello.Name
	return p, nil
}

func (p *Python) call(request ...any) (r reply, err error) {
	if err = json.NewEncoder(p.requests).Encode(request); err == nil {
		err = p.replies.Decode(&r)
	}
	if r.Error != "" {
		err = errors.New(r.Error)
	}
	return r, err
}

func (p *Python) timed(request ...any) (time.Duration, error) {
	r, err := p.call(request...)
	return time.Duration(r.Seconds * float64(time.Second)), err
}

// Name implements [Engine].
func (p *Python) Name() string { return p.name }

// Load implements [Engine].
func (p *Python) Load(_ context.Context, table workload.Table) error {
	file, err := os.Create(filepath.Join(p.directory, table.Name+".arrow"))
	if err != nil {
		return err
	}
	defer file.Close()
	writer, err := ipc.NewFileWriter(file, ipc.WithSchema(table.Schema))
	if err != nil {
		return err
	}
	for _, batch := range table.Batches {
		if err := writer.Write(batch); err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	_, err = p.call("load", table.Name, file.Name(), append([]string{}, table.Orders...))
	return err
}

// Rows implements [Engine]. It also finds the peer's fastest mode for the query, which Time then uses.
func (p *Python) Rows(_ context.Context, query workload.Query) (result.Rows, error) {
	path := filepath.Join(p.directory, "result")
	defer os.Remove(path)
	if _, err := p.call("rows", query.Name, query.SQL, path); err != nil {
		return result.Rows{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return result.Rows{}, err
	}
	defer file.Close()
	return result.Collect(ipc.NewReader(file))
}

// Time implements [Engine].
func (p *Python) Time(_ context.Context, query workload.Query) (time.Duration, error) {
	return p.timed("time", query.Name, query.SQL)
}

// TimePlan measures DataFusion from SQL text to its physical plan.
func (p *Python) TimePlan(sql string) (time.Duration, error) { return p.timed("plan", sql) }

// Close implements [Engine].
func (p *Python) Close() error {
	return errors.Join(p.requests.Close(), p.process.Wait(), os.RemoveAll(p.directory))
}
