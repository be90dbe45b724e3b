CREATE TABLE big AS SELECT g AS id, g * 7919 % 20011 AS x, g % 7 AS y, timestamp '2024-01-01' + g * interval '1 minute' AS ts,
	timestamptz '2024-01-01 00:00Z' + g * interval '1 minute' AS tz, (g / 3.0)::numeric(12, 2) AS n FROM generate_series(1, 20000) g;
ALTER TABLE big ALTER x SET NOT NULL;
CREATE INDEX ON big (x);
CREATE INDEX ON big (y, id DESC);
CREATE INDEX ON big (ts);
CREATE INDEX ON big (tz);
CREATE INDEX ON big (n);
ANALYZE big;

-- Each column cycles through values that have misled optimizers, and then a null.
CREATE TABLE edge AS SELECT g AS id, g % 5 AS y,
	(ARRAY[-2000, -21, -10, -9, -1, 0, 1, 2, 9, 10, 11, 2000])[g % 13 + 1] AS x,
	(ARRAY[-2147483648, -5, 0, 7, 2147483639, 2147483640, 2147483647])[g % 8 + 1] AS wide,
	(ARRAY[-3, 0, 9007199254740992, 9007199254740993, 9007199254740994, 4]::int8[])[g % 7 + 1] AS big,
	('{-Infinity, -2.5, -1e-20, -0, 0, 1e-20, 0.5, 1.2, 1.8, 2.5, 1e16, Infinity, NaN}'::float8[])[g % 14 + 1] AS f,
	('{-1.5, 0, 0.1, 0.3, 16777216, NaN}'::float4[])[g % 7 + 1] AS r,
	('{-Infinity, -2.5, 0, 0.5, 2, 2.0000000000000000000000001, 7.25, Infinity, NaN}'::numeric[])[g % 10 + 1] AS n,
	('{-infinity, 0044-03-15 BC, 1969-12-31, 2023-12-31, 2024-01-30, 2024-01-31, 2024-02-29, 2024-03-10, 2024-11-03, infinity}'::date[])[g % 11 + 1] AS d,
	('{-infinity, 1969-12-31 23:59:59.5, 2023-12-31 23:00, 2024-01-30 23:00, 2024-01-31 01:00, 2024-01-31 01:30, 2024-03-10 01:45, 2024-03-10 02:30,
		2024-03-10 03:10, 2024-11-03 01:30, infinity}'::timestamp[])[g % 12 + 1] AS ts,
	('{-infinity, 2010-11-07 02:30:30Z, 2010-11-07 02:45Z, 2024-01-01 00:00Z, 2024-01-01 04:59Z, 2024-01-30 23:00Z, 2024-01-31 01:00Z, 2024-03-09 07:30Z,
		2024-03-09 08:10Z, 2024-11-03 05:50Z, 2024-11-03 06:10Z, infinity}'::timestamptz[])[g % 13 + 1] AS tz,
	(ARRAY['', 'B', 'a', 'ab', 'ax', 'b', 'é', 'o''k'])[g % 9 + 1] AS s,
	(ARRAY['', 'B', 'a', 'ab', 'A b', 'b', 'é', '-c'])[g % 9 + 1] COLLATE "und-x-icu" AS words
FROM generate_series(1, 150) g;
CREATE INDEX ON edge (x, y);
CREATE INDEX ON edge (wide NULLS FIRST);
CREATE INDEX ON edge (big, y);
CREATE INDEX ON edge (f, y);
CREATE INDEX ON edge (r DESC);
CREATE INDEX ON edge (n, y);
CREATE INDEX ON edge (d, y);
CREATE INDEX ON edge (ts, y);
CREATE INDEX ON edge (tz, y);
CREATE INDEX ON edge (s, y);
CREATE INDEX ON edge (words);
