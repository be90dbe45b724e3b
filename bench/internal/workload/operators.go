package workload

import "github.com/sortless/sortless/bench/internal/result"

func ordered(name string, shape result.Shape, sql string) Query {
	return Query{Name: name, Helps: true, Target: 2, Shape: shape, SQL: sql}
}

func unordered(name string, shape result.Shape, sql string) Query {
	return Query{Name: name, Target: floor, Shape: shape, SQL: sql}
}

func window(calls string) string { return "SELECT ts, " + calls + " FROM ticks" }

// Operators has a query for each other operator and method, which runs beside DuckDB.
var Operators = []Query{
	ordered("window-rank", by(), window("row_number() OVER (ORDER BY ts), rank() OVER (ORDER BY seq), dense_rank() OVER (ORDER BY seq)")),
	ordered("window-distribution", by(), window("ntile(10) OVER (ORDER BY ts), percent_rank() OVER (ORDER BY ts), cume_dist() OVER (ORDER BY ts)")),
	ordered("window-lag-lead", by(), window("lag(px) OVER (ORDER BY ts), lead(qty, 3) OVER (ORDER BY ts)")),
	ordered("window-values", by(), window("first_value(px) OVER w, nth_value(px, 2) OVER w, last_value(px) OVER w")+" WINDOW w AS (PARTITION BY seq ORDER BY qty)"),
	ordered("window-rows-avg", result.Shape{Inexact: []int{1}}, window("avg(px) OVER (ORDER BY ts ROWS 99 PRECEDING)")),
	ordered("window-rows-max", by(), window("max(px) OVER (ORDER BY ts ROWS BETWEEN 50 PRECEDING AND 50 FOLLOWING)")),
	ordered("window-range", by(), window("sum(qty) OVER (ORDER BY seq RANGE 5 PRECEDING)")),
	ordered("window-groups", by(), window("sum(qty) OVER (ORDER BY seq GROUPS BETWEEN 2 PRECEDING AND 1 FOLLOWING)")),
	ordered("window-partition", by(), window("sum(qty) OVER (PARTITION BY "+minute+")")),
	ordered("window-reversed", by(), window("sum(qty) OVER (ORDER BY ts DESC)")),
	unordered("window-by-symbol", by(), window("lag(px) OVER (PARTITION BY sym ORDER BY ts)")),
	unordered("window-sorted", by(), window("rank() OVER (PARTITION BY sym ORDER BY px)")),
	unordered("window-hashed", by(), window("sum(qty) OVER (PARTITION BY sym)")),

	ordered("merge", by(0), "SELECT ts, px FROM ticks UNION ALL SELECT ts, px FROM quotes ORDER BY ts"),
	ordered("union-ordered", by(0), "SELECT seq FROM ticks UNION SELECT seq FROM quotes ORDER BY 1"),
	unordered("union", by(), "SELECT k FROM ticks UNION SELECT k FROM quotes"),
	unordered("union-all", by(), "SELECT sym, px FROM ticks WHERE px < 100 UNION ALL SELECT sym, px FROM quotes WHERE px > 900"),
	ordered("distinct-ordered", by(), "SELECT DISTINCT seq FROM ticks"),
	unordered("distinct", by(), "SELECT DISTINCT k FROM ticks"),
	unordered("count-distinct", by(), "SELECT sym, count(DISTINCT qty) FROM ticks GROUP BY sym"),
	ordered("distinct-on-ordered", by(0), "SELECT DISTINCT ON (seq) seq, qty, px FROM ticks ORDER BY seq, qty"),
	unordered("distinct-on", by(0), "SELECT DISTINCT ON (sym) sym, ts, px FROM ticks ORDER BY sym, px DESC"),
	ordered("string-agg-ordered", by(), "SELECT seq, string_agg(sym, ',' ORDER BY qty) FROM ticks GROUP BY seq"),
	unordered("array-agg", by(), "SELECT sym, array_agg(qty ORDER BY px) FROM ticks GROUP BY sym"),

	ordered("merge-join-inner", by(0), "SELECT seq, px, fee FROM ticks JOIN lots ON seq = id ORDER BY seq"),
	ordered("merge-join-left", by(0), "SELECT seq, px, fee FROM ticks LEFT JOIN lots ON seq = id ORDER BY seq"),
	ordered("merge-join-right", by(0), "SELECT id, px, fee FROM ticks RIGHT JOIN lots ON seq = id ORDER BY id"),
	ordered("merge-join-full", by(), "SELECT seq, id, px, fee FROM ticks FULL JOIN lots ON seq = id"),
	ordered("merge-join-semi", by(), "SELECT seq, px FROM ticks WHERE seq IN (SELECT id FROM lots)"),
	ordered("merge-join-anti", by(), "SELECT seq, px FROM ticks WHERE NOT EXISTS (SELECT 1 FROM lots WHERE id = seq)"),
	ordered("hash-join-keeps-order", by(0), "SELECT ts, px, sector FROM ticks JOIN firms ON sym = code ORDER BY ts"),
	unordered("hash-join-inner", by(), "SELECT k, px, fee FROM ticks JOIN lots ON k = tag"),
	unordered("hash-join-left", by(), "SELECT k, px, fee FROM ticks LEFT JOIN lots ON k = tag"),
	unordered("hash-join-right", by(), "SELECT tag, px, fee FROM ticks RIGHT JOIN lots ON k = tag"),
	unordered("hash-join-full", by(), "SELECT k, tag, px, fee FROM ticks FULL JOIN lots ON k = tag"),
	unordered("hash-join-semi", by(), "SELECT k, px FROM ticks WHERE k IN (SELECT tag FROM lots)"),
	unordered("hash-join-anti", by(), "SELECT k, px FROM ticks WHERE NOT EXISTS (SELECT 1 FROM lots WHERE tag = k)"),
	unordered("hash-join-text", by(), "SELECT sector, sum(qty) FROM ticks JOIN firms ON sym = code GROUP BY sector"),
	unordered("nested-loop-join", by(), "SELECT low, count(*) FROM ticks JOIN (VALUES (0, 10), (5, 500), (990, 1000)) bands(low, high) ON px >= low AND px < high GROUP BY low"),

	ordered("backward", by(0), five+"ORDER BY ts DESC"),
	ordered("backward-filter", by(0), five+"WHERE px > 990 ORDER BY ts DESC LIMIT 100"),
	ordered("backward-groups", by(0), "SELECT date_trunc('hour', ts), sum(qty) FROM ticks GROUP BY 1 ORDER BY 1 DESC LIMIT 24"),
	ordered("range-cast", by(), "SELECT count(*), sum(qty) FROM ticks WHERE CAST(ts AS date) = DATE '2024-01-15'"),
	ordered("range-trunc", by(), five+"WHERE date_trunc('hour', ts) BETWEEN TIMESTAMP '2024-01-10 03:00' AND TIMESTAMP '2024-01-10 09:00'"),
	ordered("range-arithmetic", by(), "SELECT count(*), sum(qty) FROM ticks WHERE floor(sqrt(seq)) < 8"),
	ordered("min-max", by(), "SELECT min(ts), max(ts) FROM ticks"),
	ordered("min-max-function", by(), "SELECT min(date_trunc('hour', ts)), max(seq * 2 + 1) FROM ticks"),
}
