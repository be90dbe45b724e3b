// Command live measures the live table beside DuckDB. See docs/benchmarks.md.
package main

import (
	"context"
	"errors"
	"os"
	"runtime/pprof"

	"github.com/alecthomas/kong"
)

type flags struct {
	Suites []string `arg:"" optional:"" enum:"speed,memory,stalls,extremes,churn" default:"speed,memory,stalls,extremes" help:"Any of ${enum}. The default is all but churn."`

	Rows       int    `default:"1000000" help:"Rows in the table."`
	Groups     []int  `default:"100,10000" help:"Numbers of groups."`
	Steps      []int  `default:"1,1000,10000" help:"Rows in a step of speed."`
	Changes    int    `default:"100000000" help:"Changes that churn makes."`
	Peer       bool   `default:"true" negatable:"" help:"Time DuckDB too, and check the results against it. It needs -tags duckdb_arrow."`
	CPUProfile string `name:"cpuprofile" placeholder:"FILE" help:"Profile the whole run. Timed steps have the label step=timed."`
}

func (f *flags) Validate() error {
	if f.Rows < 10_000 || f.Rows > 1e8 || f.Changes < 1 {
		return errors.New("--rows must be from 10,000 to 100,000,000, and --changes positive")
	}
	for _, n := range append(f.Groups[:len(f.Groups):len(f.Groups)], f.Steps...) {
		if n < 1 || n > f.Rows {
			return errors.New("--groups and --steps must be from 1 to --rows")
		}
	}
	return nil
}

func main() {
	var f flags
	parser := kong.Parse(&f, kong.Description("Measures the live table, and prints tables in Markdown."))
	parser.FatalIfErrorf(run(context.Background(), f))
}

func run(ctx context.Context, f flags) error {
	if f.CPUProfile != "" {
		file, err := os.Create(f.CPUProfile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	suites := map[string]func(context.Context, flags) error{
		"speed": speed, "memory": memoryUse, "stalls": stalls, "extremes": extremes, "churn": churn,
	}
	for _, name := range f.Suites {
		if err := suites[name](ctx, f); err != nil {
			return err
		}
	}
	return nil
}
