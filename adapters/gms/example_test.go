package gms_test

import (
	"fmt"
	"log"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/sortless/sortless/adapters/gms"
	"github.com/sortless/sortless/adapters/gms/orderedtable"
)

func Example() {
	ctx := sql.NewEmptyContext()
	schema := sql.Schema{{Name: "price", Type: types.Int32}, {Name: "id", Type: types.Int32}}
	orders, err := orderedtable.New(ctx, "orders", schema, []sql.Row{{30, 1}, {10, 2}, {20, 3}}, []string{"price", "id"})
	if err != nil {
		log.Fatal(err)
	}
	engine := sqle.NewDefault(sql.NewDatabaseProvider(orderedtable.NewDatabase("shop", orders)))

	err = gms.Install(engine.Analyzer, gms.Options{Report: func(_ *sql.Context, d gms.Decision) { fmt.Println(d) }})
	if err != nil {
		log.Fatal(err)
	}

	_, rows, _, err := engine.Query(ctx, "SELECT id, price * 100 AS cents FROM shop.orders ORDER BY cents, id LIMIT 2")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sql.RowIterToRows(ctx, rows))
	// Output:
	// index price_id replaces the sort by cents ASC, orders.id ASC
	//   - price is key 1 of the known order [price NULLS FIRST, id NULLS FIRST]
	//   - (price * 100) is strictly increasing in price: ordered by (price * 100)
	//   - among rows equal on (price * 100), id is key 2 of the known order [price NULLS FIRST, id NULLS FIRST]
	// [[2 1000] [3 2000]] <nil>
}
