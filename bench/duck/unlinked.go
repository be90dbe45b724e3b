//go:build !duckdb_arrow

package duck

import "context"

func connect(context.Context, string) (connection, error) { return nil, ErrNotLinked }
