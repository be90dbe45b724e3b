package pgserver

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Shard gives the coordinator a table events(id, ts) of that many rows, one a second, whose
// partitions are foreign tables on the shards. Each shard has an index on ts.
func Shard(ctx context.Context, coordinator *pgx.Conn, shards []*Server, rows int) error {
	script := "CREATE EXTENSION postgres_fdw; CREATE TABLE events (id int, ts timestamp) PARTITION BY LIST ((id % " + fmt.Sprint(len(shards)) + "));"
	for i, shard := range shards {
		conn, err := pgx.Connect(ctx, shard.DSN())
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, fmt.Sprintf(`CREATE TABLE events AS SELECT id, timestamp '2024-01-01' + id * interval '1 second' AS ts
			FROM generate_series(%d, %d, %d) id; CREATE INDEX ON events (ts); ANALYZE events`, i, rows-1, len(shards))); err != nil {
			return err
		}
		script += fmt.Sprintf(`
			CREATE SERVER shard%[1]d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%[2]d', dbname 'postgres', sslmode 'disable');
			CREATE USER MAPPING FOR postgres SERVER shard%[1]d OPTIONS (user 'postgres');
			CREATE FOREIGN TABLE events%[1]d PARTITION OF events FOR VALUES IN (%[1]d) SERVER shard%[1]d OPTIONS (table_name 'events');`,
			i, shard.Port)
	}
	_, err := coordinator.Exec(ctx, script+"ANALYZE events")
	return err
}
