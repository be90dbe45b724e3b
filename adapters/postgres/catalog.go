package postgres

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/sortless/sortless/expr"
	"github.com/sortless/sortless/sortprops"
)

// Querier is a connection, pool or transaction of pgx.
type Querier interface {
	QueryRow(ctx context.Context, sql string, arguments ...any) pgx.Row
}

// description is what the catalog says of one table, and of the routines that a statement names.
type description struct {
	Zone string
	// Standard says that built-in names come first in the search path, and that text is UTF-8.
	Standard bool
	Kind     string
	Rows     float64
	Columns  []struct {
		Name, Type        string
		NotNull, Bytewise bool
	}
	// Indexes are the usable B-trees, each up to its first key that is no plain column in its default order.
	Indexes []struct {
		Name string
		Keys []struct {
			Column                 string
			Descending, NullsFirst bool
		}
	}
	Routines []routine
}

// routine is a function or operator that is not built in, or that does not give one value per row.
type routine struct {
	Name           string
	Arguments      []string
	Custom, Plural bool
}

const describeSQL = `
WITH t AS (SELECT * FROM pg_catalog.pg_class WHERE oid = pg_catalog.to_regclass($1)),
path AS (SELECT n.oid, n.nspname, s.place FROM pg_catalog.unnest(pg_catalog.current_schemas(true)) WITH ORDINALITY s(name, place)
	JOIN pg_catalog.pg_namespace n ON n.nspname = s.name WHERE n.oid <> pg_catalog.pg_my_temp_schema()),
keys AS (
	SELECT i.indexrelid, k.place, a.attname, k.options, pg_catalog.bool_and(COALESCE(o.opcdefault AND k.coll = a.attcollation, false))
		OVER (PARTITION BY i.indexrelid ORDER BY k.place) AS plain
	FROM t JOIN pg_catalog.pg_index i ON i.indrelid = t.oid AND i.indisvalid AND i.indpred IS NULL
	CROSS JOIN ROWS FROM (pg_catalog.unnest(i.indkey), pg_catalog.unnest(i.indclass), pg_catalog.unnest(i.indcollation),
		pg_catalog.unnest(i.indoption)) WITH ORDINALITY k(number, class, coll, options, place)
	JOIN pg_catalog.pg_opclass o ON o.oid = k.class
	JOIN pg_catalog.pg_am m ON m.oid = o.opcmethod AND m.amname = 'btree'
	LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = k.number)
SELECT pg_catalog.json_build_object(
	'Zone', pg_catalog.current_setting('TimeZone'),
	'Standard', (SELECT nspname = 'pg_catalog' FROM path ORDER BY place LIMIT 1) AND pg_catalog.current_setting('server_encoding') = 'UTF8'
		AND pg_catalog.current_setting('standard_conforming_strings') = 'on',
	'Kind', (SELECT relkind FROM t),
	'Rows', (SELECT reltuples FROM t),
	'Columns', (SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
		'Name', a.attname,
		'Type', CASE WHEN y.typnamespace = 'pg_catalog'::pg_catalog.regnamespace THEN y.typname::text ELSE y.oid::text END,
		'NotNull', a.attnotnull AND t.relkind = 'r' AND NOT t.relhassubclass AND NOT EXISTS (
			SELECT FROM pg_catalog.pg_constraint n WHERE n.conrelid = t.oid AND n.contype = 'n' AND NOT n.convalidated),
		'Bytewise', c.collnamespace = 'pg_catalog'::pg_catalog.regnamespace AND (c.collname IN ('C', 'POSIX') OR c.collname = 'default' AND EXISTS (
			SELECT FROM pg_catalog.pg_database d WHERE d.datname = pg_catalog.current_database() AND d.datcollate IN ('C', 'POSIX')
				AND COALESCE(pg_catalog.to_jsonb(d) ->> 'datlocprovider', 'c') = 'c'))) ORDER BY a.attnum)
		FROM t JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
		JOIN pg_catalog.pg_type y ON y.oid = a.atttypid LEFT JOIN pg_catalog.pg_collation c ON c.oid = a.attcollation),
	'Indexes', (SELECT pg_catalog.json_agg(i ORDER BY "Name") FROM (
		SELECT indexrelid::pg_catalog.regclass::text AS "Name", pg_catalog.json_agg(pg_catalog.json_build_object(
			'Column', attname, 'Descending', options & 1 <> 0, 'NullsFirst', options & 2 <> 0) ORDER BY place) AS "Keys"
		FROM keys WHERE plain GROUP BY indexrelid) i),
	'Routines', (SELECT pg_catalog.json_agg(r) FROM (
		SELECT proname AS "Name", pronamespace <> 'pg_catalog'::pg_catalog.regnamespace AND pronamespace IN (SELECT oid FROM path) AS "Custom",
			proretset OR prokind <> 'f' AS "Plural", CASE WHEN provariadic = 0 AND pronargdefaults = 0 THEN ARRAY(
				SELECT y.typname FROM pg_catalog.unnest(proargtypes) WITH ORDINALITY u(type, place)
				JOIN pg_catalog.pg_type y ON y.oid = u.type ORDER BY place) END AS "Arguments"
		FROM pg_catalog.pg_proc WHERE proname = ANY ($2::text[])
		UNION ALL
		SELECT oprname, true, false, ARRAY(
				SELECT y.typname FROM pg_catalog.unnest(ARRAY[oprleft, oprright]) WITH ORDINALITY u(type, place)
				JOIN pg_catalog.pg_type y ON y.oid = u.type ORDER BY place)
		FROM pg_catalog.pg_operator WHERE oprnamespace IN (SELECT oid FROM path WHERE nspname <> 'pg_catalog')) r
		WHERE "Custom" OR "Plural"))`

func describe(ctx context.Context, server Querier, table *ast.RangeVar, functions []string) (d description, err error) {
	name := slices.DeleteFunc(pgx.Identifier{table.Catalogname, table.Schemaname, table.Relname}, func(s string) bool { return s == "" })
	if err := server.QueryRow(ctx, describeSQL, name.Sanitize(), functions).Scan(&d); err != nil {
		return d, fmt.Errorf("reading the catalog: %w", err)
	}
	if d.Kind == "" {
		return d, fmt.Errorf("table %s does not exist", name.Sanitize())
	}
	return d, nil
}

// The types whose functions are known. Any other is opaque: it can be a sort key, and nothing more.
var (
	numericType     = expr.OpaqueType("numeric")
	timestampType   = &arrow.TimestampType{Unit: arrow.Microsecond}
	timestamptzType = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}

	types = map[string]arrow.DataType{
		"bool": arrow.FixedWidthTypes.Boolean, "int2": arrow.PrimitiveTypes.Int16, "int4": arrow.PrimitiveTypes.Int32,
		"int8": arrow.PrimitiveTypes.Int64, "float4": arrow.PrimitiveTypes.Float32, "float8": arrow.PrimitiveTypes.Float64,
		"date": arrow.FixedWidthTypes.Date32, "timestamp": timestampType, "timestamptz": timestamptzType,
		"numeric": numericType, "text": arrow.BinaryTypes.String,
	}
)

// columns gives an identity for each column, and the facts that the catalog guarantees.
func (d description) columns() (columns []*expr.Column, facts *sortprops.Facts) {
	for _, c := range d.Columns {
		t, known := types[c.Type]
		if c.Type == "varchar" {
			t, known = types["text"], true
		}
		if !known || t.ID() == arrow.STRING && !c.Bytewise {
			t = expr.OpaqueType(c.Type + " of " + c.Name)
		}
		columns = append(columns, expr.NewColumn(c.Name, t))
		facts = facts.WithDomain(columns[len(columns)-1], expr.Domain{NotNull: c.NotNull})
	}
	return columns, facts
}

// zone gives the session's zone, or nil if it has a name that only the server understands.
func (d description) zone() *time.Location {
	if d.Zone == "UTC" || d.Zone == "Etc/UTC" || d.Zone == "GMT" {
		return time.UTC
	}
	zone, err := time.LoadLocation(d.Zone)
	if err != nil || d.Zone == "Local" {
		return nil
	}
	return zone
}

// index is an order in which the server can read a table.
type index struct {
	name string
	keys sortprops.Ordering
}

func (d description) indexes() (indexes []index) {
	for _, i := range d.Indexes {
		var keys sortprops.Ordering
		for _, k := range i.Keys {
			keys = append(keys, sortprops.Key{Expr: expr.QuotedCol(k.Column), Descending: k.Descending, NullsFirst: k.NullsFirst})
		}
		indexes = append(indexes, index{"index " + i.Name, keys})
	}
	return indexes
}
