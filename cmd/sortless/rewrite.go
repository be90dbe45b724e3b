package main

import (
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sortless/sortless/adapters/postgres"
	"github.com/sortless/sortless/sortprops"
)

type rewriteCommand struct {
	Input string `arg:"" help:"The query, or - to read it from standard input."`

	Postgres string       `required:"" placeholder:"DSN" help:"The server whose catalog is read. The output is SQL, after comments that say why."`
	Order    []assignment `sep:"none" placeholder:"NAME=KEYS" help:"An order in which a table can be read, beyond its indexes. Repeatable."`
	Always   bool         `help:"Make each rewrite that is proved, also where it is likely to be slower."`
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
	return r.forPostgres(c, orders)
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
