// Command bench times sortless beside DuckDB, Polars and DataFusion. See README.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/sortless/sortless/bench/internal/report"
)

type flags struct {
	Suites []string       `arg:"" optional:"" enum:"queries,operators,planning" default:"queries" help:"Any of queries (the default), operators and planning."`
	Run    *regexp.Regexp `default:"" placeholder:"REGEXP" help:"Run only the queries whose names match."`
	Rows   []int          `placeholder:"N" help:"Sizes of the main table. The default is 10M, and 1,000 too for operators."`

	Peers  []string `enum:"none,off,duckdb,polars,datafusion,duckdb-python,all" default:"duckdb,off" help:"Any of ${enum}. Off is sortless with no rules. Results are checked if duckdb is among them."`
	Python string   `placeholder:"PATH" help:"A Python with pyarrow and the peers polars, datafusion and duckdb-python."`

	Repeats  int           `default:"5" help:"Timed runs of a query on an engine."`
	Time     time.Duration `default:"300ms" help:"Repeat a quick query for this long."`
	Patience time.Duration `default:"2s" help:"Start no more repeats of a slow query after this long."`
	Threads  int           `placeholder:"N" help:"Threads of every engine. The default is all cores."`

	Explain    bool   `help:"Print each plan, with the rows, time and memory of its operators."`
	CPUProfile string `name:"cpuprofile" placeholder:"FILE" help:"Profile the timed runs of sortless, and nothing else. The file is of the last query."`

	Results string `placeholder:"FILE" help:"Add each measurement to this JSON file."`
	Resume  bool   `help:"Skip what the results file already has."`
	Docs    string `type:"existingdir" placeholder:"DIR" help:"Write all the results into benchmarks.md and benchmarks.svg there."`
}

func (f *flags) Validate() error {
	for _, rows := range f.Rows {
		if rows < 100 || rows > 1e9 {
			return errors.New("--rows must be from 100 to 1,000,000,000")
		}
	}
	if f.Repeats < 1 || f.Threads < 0 {
		return errors.New("--repeats and --threads must be positive")
	}
	if (f.Resume || f.Docs != "") && f.Results == "" {
		return errors.New("--resume and --docs need --results")
	}
	return nil
}

func main() {
	var f flags
	parser := kong.Parse(&f, kong.Description("Times sortless beside its peers. Times are medians in ms; a ratio is the best peer's time over ours."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	parser.FatalIfErrorf(run(ctx, f))
}

func run(ctx context.Context, f flags) (err error) {
	b, err := newBench(ctx, f)
	defer func() { err = errors.Join(err, b.close()) }()
	if err != nil {
		return err
	}
	for _, suite := range f.Suites {
		if suite == "planning" {
			b.planning(ctx)
		} else {
			b.queries(ctx, suite)
		}
	}
	for _, sentence := range report.Summary(b.results.Records) {
		fmt.Println(sentence)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case b.failures > 0:
		return fmt.Errorf("%d queries failed", b.failures)
	case b.matched == 0:
		return fmt.Errorf("no query's name matches %q", f.Run)
	case f.Docs != "":
		return writeDocs(f.Docs, b.results)
	}
	return nil
}

func writeDocs(directory string, results report.Results) error {
	path := filepath.Join(directory, "benchmarks")
	old, err := os.ReadFile(path + ".md")
	if err != nil {
		return err
	}
	page, err := results.Fill(string(old))
	if err != nil {
		return fmt.Errorf("%s.md: %w", path, err)
	}
	return errors.Join(os.WriteFile(path+".md", []byte(page), 0o644), os.WriteFile(path+".svg", []byte(results.Chart()), 0o644))
}

// profiled runs a function under the CPU profiler, if there is a path.
func profiled(path string, run func() error) error {
	if path == "" {
		return run()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = run()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}
