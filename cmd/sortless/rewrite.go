package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"github.com/sortless/sortless/adapters/postgres"
	"github.com/sortless/sortless/adapters/substrait"
	"github.com/sortless/sortless/sortprops"
)

type rewriteCommand struct {
	Input string `arg:"" help:"The query, or with --substrait the file of the plan; - reads standard input."`

	Postgres  string       `required:"" xor:"host" placeholder:"DSN" help:"The server whose catalog is read. The output is SQL, after comments that say why."`
	Substrait bool         `required:"" xor:"host,always" help:"Read a binary Substrait plan and write one. Standard error says why."`
	Order     []assignment `sep:"none" placeholder:"NAME=KEYS" help:"An order in which a table can be read, beyond its indexes; with --substrait, one in which the consumer delivers it. Repeatable."`
	Always    bool         `xor:"always" help:"Make each rewrite that is proved, also where it is likely to be slower."`
}

func (r *rewriteCommand) Run(c *console) error {
	orders := map[string][]sortprops.Ordering{}
	for _, a := range r.Order {
		order, err := sortprops.ParseOrdering(a.value)
		if err != nil {
			return err
		}
		orders[a.name] = append(orders[a.name], order)
	}
	if r.Substrait {
		return r.forSubstrait(c, orders)
	}
	return r.forPostgres(c, orders)
}

func (r *rewriteCommand) forSubstrait(c *console, orders map[string][]sortprops.Ordering) error {
	if c.terminal {
		return errors.New("a Substrait plan is binary: redirect the output to a file or a pipe")
	}
	encoded, err := interruptible(c.ctx, func() ([]byte, error) { return readPlan(r.Input, c.stdin) })
	if err != nil {
		return err
	}
	original := new(substraitpb.Plan)
	if err := proto.Unmarshal(encoded, original); err != nil {
		return fmt.Errorf("%s is not a Substrait plan in binary protobuf form: %w", r.Input, err)
	}
	result, err := substrait.Rewriter{Orders: orders}.Rewrite(original)
	if err != nil {
		return err
	}
	if encoded, err = proto.Marshal(result.Plan); err != nil {
		return err
	}
	for _, d := range result.Decisions {
		summary, reasons := d.Words()
		c.progress.print(d.Rule + ": " + printable(summary, "") + "\n")
		for _, reason := range reasons {
			c.progress.print("  - " + printable(reason, "") + "\n")
		}
	}
	_, err = c.stdout.Write(encoded)
	return err
}

func readPlan(path string, in io.Reader) ([]byte, error) {
	const mebibytes = 64
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	encoded, err := io.ReadAll(io.LimitReader(in, mebibytes<<20+1))
	if len(encoded) > mebibytes<<20 {
		return nil, fmt.Errorf("the plan is larger than %d MiB", mebibytes)
	}
	return encoded, err
}

func (r *rewriteCommand) forPostgres(c *console, orders map[string][]sortprops.Ordering) error {
	query, err := c.readSQL(r.Input)
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(c.ctx, r.Postgres)
	if err != nil {
		return err
	}
	defer conn.Close(c.ctx)
	result, err := postgres.Rewriter{Server: conn, Orders: orders, Always: r.Always}.Rewrite(c.ctx, query)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.stdout, result)
	return err
}
