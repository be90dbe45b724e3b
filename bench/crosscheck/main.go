// Command crosscheck runs random SQL on sortless and on DuckDB, and reports each query on which they
// differ. A query's number decides its text, its tables and the session's settings.
package main

import (
	"context"
	"fmt"

	"github.com/alecthomas/kong"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/sortless/sortless/bench/internal/randomsql"
	"github.com/sortless/sortless/bench/internal/result"
)

type flags struct {
	From  uint64 `help:"The number of the first query."`
	Count uint64 `default:"100000" help:"How many queries to run."`
	Show  bool   `help:"Print each query's tables, plan and results."`
}

func main() {
	var f flags
	parser := kong.Parse(&f, kong.Description("Runs random SQL on sortless and on DuckDB, and compares the results."))
	parser.FatalIfErrorf(run(context.Background(), f))
}

func run(ctx context.Context, f flags) error {
	c, err := newChecker(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	for i := range f.Count {
		query, err := c.query(ctx, f.From+i)
		if err != nil {
			return err
		}
		if f.Show {
			c.show(ctx, query)
		}
		if err := c.check(ctx, query); err != nil {
			fmt.Printf("query %d: %v\n  %s\n", f.From+i, err, query.Ours)
		}
	}
	if fmt.Printf("DuckDB %s: %s\n", c.duckdb.Version, c.tally); c.faults > 0 {
		return fmt.Errorf("to see a query's rows, pass --from NUMBER --count 1 --show")
	}
	return nil
}

func (c *checker) show(ctx context.Context, query randomsql.Query) {
	for _, table := range c.database.Tables {
		fmt.Printf("-- %s, ordered by %q, key %q\n", table.Name, table.Orders, table.Key)
		printRows(c.session.Query(ctx, "TABLE "+table.Name))
	}
	fmt.Printf("-- %+v\n", c.setup)
	fmt.Println("-- sortless:", query.Ours)
	if explanation, err := c.session.Explain(ctx, query.Ours); err == nil {
		fmt.Println(explanation)
	}
	printRows(c.session.Query(ctx, query.Ours))
	fmt.Println("-- DuckDB:", query.DuckDB)
	printRows(c.duckdb.Query(ctx, query.DuckDB))
}

func printRows(reader array.RecordReader, err error) {
	rows, err := result.Collect(reader, err)
	if err != nil {
		fmt.Println("error:", err)
		return
	}
	for row := range rows.Len {
		fmt.Println(rows.Row(row))
	}
}
