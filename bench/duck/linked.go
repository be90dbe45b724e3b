//go:build duckdb_arrow

package duck

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/duckdb/duckdb-go/v2"
)

type linked struct {
	*duckdb.Arrow
	conn      driver.Conn
	connector *duckdb.Connector
}

func connect(ctx context.Context, dsn string) (connection, error) {
	connector, err := duckdb.NewConnector(dsn, nil)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, errors.Join(err, connector.Close())
	}
	l := linked{conn: conn, connector: connector}
	if l.Arrow, err = duckdb.NewArrowFromConn(conn); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l linked) Close() error { return errors.Join(l.conn.Close(), l.connector.Close()) }
