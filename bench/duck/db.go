package duck

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// connection is what a DB needs of the driver.
type connection interface {
	QueryContext(ctx context.Context, query string, args ...any) (array.RecordReader, error)
	RegisterView(reader array.RecordReader, name string) (release func(), err error)
	Close() error
}

// DB is one connection to a database in memory. It is not safe for concurrent use.
type DB struct {
	// Version is DuckDB's, such as "v2.0.0".
	Version string
	conn    connection
}

// Open makes an empty database that works on the given number of threads, and never fetches an extension.
func Open(ctx context.Context, threads int) (*DB, error) {
	conn, err := connect(ctx, fmt.Sprintf("?threads=%d&autoinstall_known_extensions=false", threads))
	if err != nil {
		return nil, err
	}
	db := &DB{conn: conn}
	rows, err := db.Query(ctx, "SELECT version()")
	if err != nil {
		conn.Close()
		return nil, err
	}
	defer rows.Release()
	for rows.Next() {
		db.Version = string([]byte(rows.RecordBatch().Column(0).ValueStr(0)))
	}
	return db, rows.Err()
}

// Query runs statements, and gives the rows of the last. The caller releases the reader.
func (db *DB) Query(ctx context.Context, query string) (array.RecordReader, error) {
	return db.conn.QueryContext(ctx, query)
}

// Exec runs statements, and iterates every batch of the last.
func (db *DB) Exec(ctx context.Context, query string) error {
	rows, err := db.Query(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Release()
	for rows.Next() {
	}
	return rows.Err()
}

// ExecOn is [DB.Exec] for a statement that reads the batches, once, from the view "incoming":
//
//	INSERT OR REPLACE INTO hosts SELECT * FROM incoming
func (db *DB) ExecOn(ctx context.Context, statement string, schema *arrow.Schema, batches ...arrow.RecordBatch) error {
	reader, err := array.NewRecordReader(schema, batches)
	if err != nil {
		return err
	}
	defer reader.Release()
	release, err := db.conn.RegisterView(reader, "incoming")
	if err != nil {
		return err
	}
	defer release()
	return db.Exec(ctx, statement)
}

// Load copies the batches to a native table, which replaces any of that name. The name is SQL.
func (db *DB) Load(ctx context.Context, name string, schema *arrow.Schema, batches ...arrow.RecordBatch) error {
	return db.ExecOn(ctx, "CREATE OR REPLACE TABLE "+name+" AS SELECT * FROM incoming", schema, batches...)
}

// Close drops the database.
func (db *DB) Close() error { return db.conn.Close() }
