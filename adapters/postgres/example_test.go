package postgres_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/sortless/sortless/adapters/postgres"
)

func ExampleRewriter() {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close(ctx)

	result, err := postgres.Rewriter{Server: conn}.Rewrite(ctx, "SELECT * FROM events ORDER BY date_trunc('hour', ts) LIMIT 10")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.SQL) // SELECT * FROM events ORDER BY events.ts LIMIT 10, given an index on ts
}
