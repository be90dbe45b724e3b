// Sortless runs SQL on Parquet, Arrow, CSV and JSON Lines files, and leaves out the sorting and
// hashing that the order of their rows makes needless. docs/command.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // time zones work without the system's data

	"github.com/alecthomas/kong"

	"github.com/sortless/sortless"
)

// commands lists the subcommands. Each has a file of its name, and a method Run(*console) error.
type commands struct {
	Query     queryCommand     `cmd:"" help:"Run a query and write its rows."`
	Explain   explainCommand   `cmd:"" help:"Show the plan of a query, and why."`
	Inspect   inspectCommand   `cmd:"" help:"Show a file's columns, the orderings and keys that its rows have, and whether its metadata is true."`
	Rewrite   rewriteCommand   `cmd:"" help:"Rewrite a query so that another engine can answer it without sorting."`
	Functions functionsCommand `cmd:"" help:"List the functions, and the order that each keeps."`
}

// console is the surroundings of a subcommand.
type console struct {
	ctx   context.Context
	stdin io.Reader
	// stdout escapes control characters if it is a terminal.
	stdout   io.Writer
	terminal bool
	progress *progress
}

// The exit statuses.
const (
	succeeded   = 0
	failed      = 1
	misused     = 2
	interrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, arguments []string, stdin io.Reader, stdout, stderr io.Writer) int {
	helped := false
	parser := kong.Must(&commands{}, kong.Name("sortless"), kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }),
		kong.Description("SQL on files, without the sorting that their order makes needless."))
	if len(arguments) == 0 {
		arguments = []string{"--help"}
	}
	command, err := parser.Parse(arguments)
	if helped {
		return succeeded
	}
	if err != nil {
		report(stderr, fmt.Errorf("%w (see --help)", err))
		return misused
	}
	c := &console{ctx: ctx, stdin: stdin, stdout: stdout, terminal: isTerminal(stdout), progress: startProgress(stderr, isTerminal(stderr))}
	if c.terminal {
		c.stdout = &printableWriter{out: stdout}
	}
	if !isRegularFile(stdout) {
		c.stdout = stopsProgress{c.stdout, c.progress}
	}
	err = command.Run(c)
	c.progress.stop()
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return succeeded
	case ctx.Err() != nil:
		return interrupted
	}
	report(stderr, err)
	return failed
}

func report(stderr io.Writer, err error) {
	fmt.Fprintln(stderr, "sortless:", printable(err.Error(), ""))
	if mistake, ok := errors.AsType[*sortless.SQLError](err); ok && mistake.Line > 0 {
		fmt.Fprintln(stderr, mistake.Excerpt())
	}
}
