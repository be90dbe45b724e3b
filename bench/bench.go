package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/bench/internal/engine"
	"github.com/sortless/sortless/bench/internal/report"
)

// bench is one run of the command.
type bench struct {
	flags
	us         *engine.Sortless
	duckdb     *engine.DuckDB // the reference; may be nil
	datafusion *engine.Python // may be nil
	engines    []engine.Engine

	results           report.Results
	matched, failures int
}

// newBench starts the engines. The caller closes the result, even after an error.
func newBench(ctx context.Context, f flags) (b *bench, err error) {
	runtime.GOMAXPROCS(f.Threads)
	b = &bench{flags: f, us: engine.NewSortless(engine.Us)}
	if f.Results != "" {
		if b.results, err = report.Load(f.Results); err != nil {
			return b, err
		}
	}
	if here := machine(); b.results.Machine == "" {
		b.results.Machine = here
	} else if b.results.Machine != here {
		return b, fmt.Errorf("%s was measured on %q, not on %q: name another file", f.Results, b.results.Machine, here)
	}

	asked := func(peer string) bool { return slices.Contains(f.Peers, peer) || slices.Contains(f.Peers, "all") }
	b.engines = []engine.Engine{b.us}
	if asked("off") {
		b.engines = append(b.engines, engine.NewSortless(engine.RulesOff, sortless.WithRules()))
	}
	if asked("duckdb") {
		if b.duckdb, err = engine.NewDuckDB(ctx); err != nil {
			return b, fmt.Errorf("%w, or pass --peers none", err)
		}
		b.engines = append(b.engines, b.duckdb)
	}
	for _, peer := range []struct{ flag, module string }{{"duckdb-python", "duckdb"}, {"polars", "polars"}, {"datafusion", "datafusion"}} {
		if !asked(peer.flag) {
			continue
		}
		if f.Python == "" {
			return b, fmt.Errorf("the peer %s needs --python", peer.flag)
		}
		python, err := engine.NewPython(context.WithoutCancel(ctx), f.Python, peer.module)
		if err != nil {
			return b, err
		}
		if b.engines = append(b.engines, python); peer.flag == "datafusion" {
			b.datafusion = python
		}
	}
	return b, nil
}

func (b *bench) close() (err error) {
	for _, e := range b.engines {
		err = errors.Join(err, e.Close())
	}
	return err
}

// record fills in, prints and saves a record, if it is wanted. A failure is printed, and stops no other.
func (b *bench) record(ctx context.Context, r report.Record, fill func(*report.Record) error) {
	if b.Run != nil && !b.Run.MatchString(r.Name) {
		return
	}
	if b.matched++; ctx.Err() != nil || b.Resume && b.results.Index(r) >= 0 {
		return
	}
	err := fill(&r)
	if err == nil {
		fmt.Println(r)
		if b.results.Put(r); b.Results != "" {
			err = b.results.Save(b.Results)
		}
	}
	if err != nil && ctx.Err() == nil {
		b.failures++
		fmt.Fprintf(os.Stderr, "%s: FAILED: %v\n", r.Name, err)
	}
}

// measure adds an engine's timing to a record.
func (b *bench) measure(ctx context.Context, r *report.Record, name string, once func() (time.Duration, error)) error {
	var profile string
	if name == engine.Us {
		profile = b.CPUProfile
	}
	var runs []time.Duration
	err := profiled(profile, func() error {
		start := time.Now()
		for len(runs) == 0 || time.Since(start) < b.Time || len(runs) < b.Repeats && time.Since(start) < b.Patience {
			took, err := once()
			if err = errors.Join(err, ctx.Err()); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			runs = append(runs, took)
		}
		return nil
	})
	if err == nil {
		r.Timings = append(r.Timings, report.NewTiming(name, runs))
	}
	return err
}

func machine() string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // absent on other systems than Linux
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		processor = string(model[1])
	}
	return fmt.Sprintf("%s, %d threads, %s/%s, %s", processor, runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
