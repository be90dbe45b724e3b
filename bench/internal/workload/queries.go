// Package workload holds the tables and queries that are timed, and their targets.
package workload

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sortless/sortless/bench/internal/result"
)

// Query is one timed query.
type Query struct {
	Name string
	SQL  string
	// Helps says that the order of the data can save work.
	Helps bool
	// Target is the least ratio of the best peer's time to ours.
	Target float64
	// Shape says how results are compared.
	Shape result.Shape
	// HiddenKey is a sort key that the query does not select. The reference has it as a last column.
	HiddenKey string
}

var word = regexp.MustCompile(`\w+`)

// Tables names the tables that the query reads.
func (q Query) Tables() (names []string) {
	for _, name := range word.FindAllString(q.SQL, -1) {
		if generators[name] != nil && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Reference is the query whose result all others are held to.
func (q Query) Reference() string {
	if q.HiddenKey == "" {
		return q.SQL
	}
	return strings.Replace(q.SQL, " FROM ", ", "+q.HiddenKey+" FROM ", 1)
}

const (
	five       = "SELECT ts, seq, qty, sym, px FROM ticks "
	minute     = "date_trunc('minute', ts)"
	aggregates = "count(*), sum(qty), avg(px), min(px), max(px)"

	// The geometric means that [Queries] should reach.
	MeanWhereOrderHelps = 10
	MeanWithoutOrder    = 1.5

	floor = 0.8 // the target of any query without one of its own
)

func by(keys ...int) result.Shape { return result.Shape{Keys: keys} }

func rounded(inexact int, keys ...int) result.Shape {
	return result.Shape{Keys: keys, Inexact: []int{inexact}}
}

// Queries are the headline queries, which run on every peer.
var Queries = []Query{
	{Name: "cast-sort", Helps: true, Target: 50, Shape: by(1, 2), SQL: five + "ORDER BY CAST(seq AS bigint), qty"},
	{Name: "minute-sort", Helps: true, Target: 4, Shape: by(5, 3), HiddenKey: minute, SQL: five + "ORDER BY " + minute + ", sym"},
	{Name: "minute-bars", Helps: true, Target: 2, Shape: rounded(3, 0),
		SQL: "SELECT " + minute + ", " + aggregates + " FROM ticks GROUP BY 1 ORDER BY 1"},
	{Name: "minute-sym-bars", Helps: true, Target: 4, Shape: rounded(4, 0, 1),
		SQL: "SELECT " + minute + ", sym, " + aggregates + " FROM ticks GROUP BY 1, 2 ORDER BY 1, 2"},
	{Name: "shifted-first", Helps: true, Target: 25, Shape: by(0), SQL: five + "ORDER BY ts + INTERVAL '1 hour' LIMIT 100"},
	{Name: "latest", Helps: true, Target: 25, Shape: by(0), SQL: five + "ORDER BY ts DESC LIMIT 100"},
	{Name: "running-sum", Helps: true, Target: 1, SQL: "SELECT ts, sum(qty) OVER (ORDER BY ts) FROM ticks"},

	{Name: "float-sort", Target: floor, Shape: by(4), SQL: five + "ORDER BY px"},
	{Name: "text-sort", Target: floor, Shape: by(3, 4), SQL: five + "ORDER BY sym, px"},
	{Name: "few-groups", Target: floor, Shape: rounded(3), SQL: "SELECT sym, " + aggregates + " FROM ticks GROUP BY sym"},
	{Name: "many-groups", Target: floor, Shape: rounded(3), SQL: "SELECT k, " + aggregates + " FROM ticks GROUP BY k"},
	{Name: "filter-sum", Target: floor, Shape: rounded(0), SQL: "SELECT sum(px * qty * 1.5) FROM ticks WHERE px > 500 AND qty < 500"},
	{Name: "top-100", Target: floor, Shape: by(4), SQL: five + "ORDER BY px DESC LIMIT 100"},
}
