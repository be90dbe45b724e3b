package main

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/sortless/sortless"
	"github.com/sortless/sortless/bench/internal/randomsql"
	"github.com/sortless/sortless/plan"
	"github.com/sortless/sortless/source"
	"github.com/sortless/sortless/source/file"
)

// setup is how one database is stored and queried.
type setup struct {
	zone                           string
	threads, batchSize, storedSize int
	parquet, rulesOff              bool
}

func newSetup(seed uint64) setup {
	random := rand.New(rand.NewPCG(seed, 0))
	sizes := []int{1, 2, 3, 7, 64, 4096, 4096}
	zones := []string{"UTC", "UTC", "America/New_York", "America/St_Johns", "Asia/Kolkata"}
	return setup{
		zone: zones[random.IntN(len(zones))], threads: 1 + random.IntN(4),
		batchSize: sizes[random.IntN(len(sizes))], storedSize: sizes[random.IntN(len(sizes))],
		parquet: random.IntN(6) == 0, rulesOff: random.IntN(10) == 0,
	}
}

// load gives the database to both engines.
func (c *checker) load(ctx context.Context) error {
	c.setup = newSetup(c.seed)
	zone, err := time.LoadLocation(c.setup.zone)
	if err != nil {
		return err
	}
	if err := c.duckdb.Exec(ctx, "SET TimeZone = '"+c.setup.zone+"'"); err != nil {
		return err
	}
	options := []sortless.Option{sortless.WithTimeZone(zone), sortless.WithBatchSize(c.setup.batchSize), sortless.WithThreads(c.setup.threads)}
	if c.setup.rulesOff {
		options = append(options, sortless.WithRules())
	}
	c.session = sortless.New(append(options, c.options...)...)
	for _, table := range c.database.Tables {
		whole, err := table.Batches(table.Schema, table.Rows.Len)
		if err != nil {
			return err
		}
		if err := c.duckdb.Load(ctx, table.Name, table.Schema, whole...); err != nil {
			return err
		}
		rows, err := c.store(table, whole)
		if err != nil {
			return err
		}
		if err := c.session.Register(table.Name, rows); err != nil {
			return err
		}
	}
	return nil
}

// store makes our table, in batches or in row groups.
func (c *checker) store(table randomsql.Table, whole []arrow.RecordBatch) (plan.Table, error) {
	var claims []source.Option
	for _, order := range table.Orders {
		claims = append(claims, source.OrderedBy(order))
	}
	if table.Key != "" {
		claims = append(claims, source.Key(table.Key))
	}
	size := max(c.setup.storedSize, table.Rows.Len/50)
	if !c.setup.parquet {
		batches, err := table.Batches(table.Layouts, size)
		if err != nil {
			return nil, err
		}
		return source.FromBatches(table.Layouts, batches, claims...)
	}
	var encoded bytes.Buffer
	err := pqarrow.WriteTable(array.NewTableFromRecords(table.Schema, whole), &encoded, int64(max(size, 5)), nil, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	path := filepath.Join(c.directory, table.Name+".parquet")
	if err := os.WriteFile(path, encoded.Bytes(), 0o600); err != nil {
		return nil, err
	}
	return file.Open(path, claims...)
}
