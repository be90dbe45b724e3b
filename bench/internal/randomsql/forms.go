package randomsql

import (
	"regexp"
	"strings"
)

// A kind is a family of types. Kinds that no column has are only constants, except "rough": a
// number that depends on an engine's rounding, which may be selected and nothing else.
type kind string

// typeNames has the kinds that values may have. An int is small enough for arithmetic, and a wide is not.
var typeNames = map[kind]string{
	"int": "integer", "wide": "bigint", "float": "double", "real": "real", "decimal": "numeric(9, 2)", "text": "text",
	"bytes": "bytea", "bool": "boolean", "date": "date", "timestamp": "timestamp", "zoned": "timestamptz", "time": "time",
	"interval": "interval", "list": "integer[]",
}

var valueKinds = []kind{"int", "wide", "float", "real", "decimal", "text", "bytes", "bool", "date", "timestamp", "zoned", "time", "interval", "list"}

func each(format string, values ...string) (all []string) {
	for _, value := range values {
		all = append(all, strings.ReplaceAll(format, "?", value))
	}
	return all
}

func spaced(format, values string) []string { return each(format, strings.Fields(values)...) }

var constants = map[kind][]string{
	"int":       strings.Fields("(-7) (-2) (-1) 0 0 1 1 2 3 4 5 10 20"),
	"wide":      spaced("CAST('?' AS bigint)", "-9223372036854775807 -1 0 9007199254740992 9007199254740993 9223372036854775807"),
	"float":     spaced("CAST('?' AS double)", "-Infinity -2.5 -1 0 0 0.1 0.5 1 1.5 2 3 1e20 Infinity NaN"),
	"real":      spaced("CAST('?' AS real)", "-1 0 0.25 1.5 NaN"),
	"decimal":   strings.Fields("(-2.5) (-0.5) 0.0 0.01 0.5 1.25 1.495 2.50 9.99"),
	"text":      each("CAST('?' AS text)", words...),
	"bytes":     each("CAST('?' AS bytea)", "", "a", "ab"),
	"bool":      {"false", "true"},
	"date":      spaced("DATE '?'", "1970-01-01 2010-11-07 2024-01-01 2024-01-31 2024-02-29 2024-11-03"),
	"timestamp": each("TIMESTAMP '?'", moments...),
	"zoned":     each("TIMESTAMPTZ '?+00'", moments...),
	"time":      spaced("TIME '?'", "00:00:00 00:01:00 12:00:00 23:59:59"),
	"interval":  each("INTERVAL '?'", "-3 days", "-5 hours", "1 second", "90 minutes", "1 day", "30 days"),
	"list":      {"ARRAY[0, 5, 1]", "ARRAY[1]", "ARRAY[1, 2]"},

	"nonzero":    strings.Fields("(-3) (-2) 1 2 3 4 7 10"),
	"positive":   strings.Fields("1 1 2 3 5"),
	"count":      strings.Fields("0 1 1 2 3 6"),
	"fraction":   strings.Fields("0.0 0.25 0.5 0.75 1.0"),
	"step":       strings.Fields("0.01 0.5 1.0"),
	"comparison": strings.Fields("= <> < <= > >="),
	"not":        {"", "NOT"},
	"pattern":    spaced("'?'", "a% %b %a% a_ _ % ab A% a%c _b% a%1_ %é"),
	"unit":       spaced("'?'", "second minute hour day week month quarter year"),
	"period":     spaced("'?'", "day day week month quarter year"),
	"datepart":   strings.Fields("year quarter month week day dow isodow doy isoyear decade century"),
	"clockpart":  strings.Fields("hour minute"),
	"zone":       spaced("'?'", "UTC America/New_York America/St_Johns Asia/Kolkata"),
	"stride":     each("INTERVAL '?'", "15 minutes", "1 hour", "7 hours", "2 days"),
	"shift":      each("INTERVAL '?'", "-1 month", "-3 days", "-5 hours", "1 second", "90 minutes", "1 day", "24 hours", "1 month", "1 month 1 day", "1 year"),
	"smooth":     strings.Fields("atan tanh cbrt asinh"),
	"wave":       strings.Fields("sin cos tan radians degrees"),
	"extreme":    {"min", "max"},
	"spread":     strings.Fields("var_pop var_samp stddev_pop stddev_samp"),
	"distinct":   {"", "", "DISTINCT"},
}

// form is SQL of a kind, with holes. $int stands for any expression of that kind, and @ for the
// first hole again. A form that mentions T is there for each kind of value.
type form struct {
	kind  kind
	sql   string
	holes []kind
}

// Prelude makes DuckDB follow PostgreSQL where it can. Its greatest and least of intervals go field
// by field, against its own comparisons, so macros stand in for them.
const Prelude = `SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc';
CREATE MACRO longer(a, b) AS CASE WHEN b IS NULL OR a >= b THEN a ELSE b END;
CREATE MACRO shorter(a, b) AS CASE WHEN b IS NULL OR a <= b THEN a ELSE b END`

var hole = regexp.MustCompile(`\$[a-z]+|@`)

// parseForms reads a form from each line. The second result has those with a T.
func parseForms(table string) (specific, generic []form) {
	variable := regexp.MustCompile(`\bT\b`)
	parse := func(line string) form {
		name, sql, _ := strings.Cut(strings.TrimSpace(line), " ")
		f := form{kind: kind(name), sql: strings.TrimSpace(sql)}
		for _, h := range hole.FindAllString(sql, -1) {
			f.holes = append(f.holes, kind(h[1:]))
		}
		return f
	}
	for line := range strings.Lines(table) {
		if variable.MatchString(line) {
			for _, k := range valueKinds {
				typed := variable.ReplaceAllString(line, string(k))
				if k == "interval" {
					typed = strings.NewReplacer("greatest", "{greatest;longer}", "least", "{least;shorter}").Replace(typed)
				}
				generic = append(generic, parse(typed))
			}
		} else if strings.TrimSpace(line) != "" {
			specific = append(specific, parse(line))
		}
	}
	return specific, generic
}

// No form can fail, short of an overflow that small values make rare.
var scalars, genericScalars = parseForms(`
T    coalesce($T, $T)
T    nullif($T, $T)
T    greatest($T, $T)
T    least($T, $T)
T    CASE WHEN $bool THEN $T ELSE $T END
T    CASE WHEN $bool THEN $T WHEN $bool THEN $T END
int  CASE WHEN $T < $T THEN 0 WHEN @ < $T THEN 1 ELSE 2 END
int  CASE $T WHEN $T THEN $int ELSE $int END
bool ($T $comparison $T)
bool ($T $comparison $T)
bool ($T IS $not NULL)
bool ($T IS $not DISTINCT FROM $T)
bool ($T{ BETWEEN ; >= }$T AND {;@ <= }$T)
bool ($T $not IN ($T, $T, $T))

bool ($int NOT BETWEEN $int AND $decimal)
bool ($bool AND $bool)
bool ($bool OR $bool)
bool (NOT $bool)
bool ($bool IS $not TRUE)
bool ($bool IS $not FALSE)
bool ($int $comparison $int)
bool ($int $comparison $decimal)
bool ($int $comparison $float)
bool ($int $comparison $wide)
bool ($real $comparison $float)
bool ($date $comparison $timestamp)
bool ($text $not LIKE $pattern)
bool ($text $not ILIKE $pattern)
bool starts_with($text, $text)
bool CAST($int AS boolean)

int ($int + $int)
int (CAST($int AS bigint) - $int)
int (CAST($int AS bigint) * $int)
int (CAST($int AS bigint) * 100 + $int)
int (-CAST($int AS bigint))
int ($int / $nonzero)
int ($int % $nonzero)
int (CAST($int AS bigint) / nullif($int, 0))
int mod($int, nullif($int, 0))
int abs($int)
int CAST(sign($int) AS integer)
int gcd($int, $int)
int CAST($int AS bigint)
int CAST($int AS integer)
int CAST($bool AS integer)
int CAST($decimal AS bigint)
int CAST(CAST($int AS text) AS bigint)
int CASE WHEN abs($float) < 1000 THEN CAST(@ AS integer) END
int ($wide % 10)
int length($text)
int {octet_length;strlen}($text)
int octet_length($bytes)
int strpos($text, $text)
int ascii($text)
int ($date - $date)
int extract($datepart FROM $date)
int extract($datepart FROM $timestamp)
int extract($datepart FROM $zoned)
int extract($clockpart FROM $timestamp)
int extract($clockpart FROM $time)
int {cardinality;len}($list)

wide ($wide / $nonzero)
wide ($wide / 2 + $int)
wide CAST($int AS bigint)

float ($float + $float)
float ($float - $float)
float ($float * $float)
float ($float * $int)
float ($float / $nonzero)
float ($float / nullif($float, 0))
float (-$float)
float abs($float)
float floor($float)
float ceil($float)
float trunc($float)
float {round($float);CASE WHEN abs(@) < 4503599627370496 THEN round_even(@, 0) ELSE @ END}
float sqrt(abs($float))
float CAST($int AS double)
float CAST($wide AS double)
float CAST($real AS double)
float CAST(CAST($decimal AS numeric(15, 2)) AS double)
float {extract(second FROM $timestamp);(extract(microsecond FROM @) / CAST(1e6 AS double))}
float floor(extract(epoch FROM $timestamp))

real (-$real)
real ($real + $real)
real ($real * $real)
real CAST($int AS real)

decimal ($decimal + $decimal)
decimal ($decimal - CAST($int AS bigint))
decimal ($decimal * $nonzero)
decimal ($decimal * 0.5)
decimal (-$decimal)
decimal abs($decimal)
decimal floor($decimal)
decimal ceil($decimal)
decimal trunc($decimal)
decimal round($decimal)
decimal round($decimal, 1)
decimal CAST($decimal AS numeric(20, 1))
decimal CAST($int AS numeric(20, 2))

text ($text || $text)
text concat($text, $int)
text concat_ws('-', $text, $text)
text lower($text)
text upper($text)
text left($text, $nonzero)
text right($text, $nonzero)
text substr($text, $positive)
text substring($text FROM $positive FOR $count)
text trim($text)
text ltrim($text, 'a')
text rtrim($text, 'bc')
text lpad($text, $count, 'xy')
text rpad($text, $count, 'x')
text replace($text, 'a', $text)
text translate($text, 'ab', 'z')
text repeat($text, $count)
text reverse($text)
text split_part($text, ' ', $positive)
text md5($text)
text CAST($int AS text)
text CAST($wide AS text)
text CAST($bool AS text)
text CAST($date AS text)
text CAST($timestamp AS text)
text CAST($time AS text)
text {to_char($timestamp, 'YYYY-MM');strftime(@, '%Y-%m')}
text {to_char($date, 'DD/MM/YYYY');strftime(@, '%d/%m/%Y')}

date ($date + CAST($int % 1000 AS integer))
date ($date - $nonzero)
date CAST($timestamp AS date)
date CAST($zoned AS date)
date make_date(2000 + CAST($int % 50 AS integer), 1 + CAST(abs($int) % 12 AS integer), $positive)
date make_date(extract(year FROM $date), extract(month FROM @), 1)

timestamp ($timestamp + $interval)
timestamp ($timestamp - $shift)
timestamp ($timestamp + $shift)
timestamp ($date + $shift)
timestamp ($date + $time)
timestamp date_trunc($unit, $timestamp)
timestamp date_trunc($unit, $timestamp)
timestamp {date_bin;time_bucket}($stride, $timestamp, TIMESTAMP '2001-01-01')
timestamp CAST($date AS timestamp)
timestamp CAST($zoned AS timestamp)
timestamp ($zoned AT TIME ZONE $zone)

zoned ($zoned + $shift)
zoned ($zoned - $shift)
zoned date_trunc($period, $zoned)
zoned {date_trunc('hour', $zoned);(@ - to_microseconds(epoch_us(CAST(@ AS timestamp)) - epoch_us(date_trunc('hour', CAST(@ AS timestamp)))))}
zoned CAST($timestamp AS timestamptz)
zoned ($timestamp AT TIME ZONE $zone)
zoned to_timestamp(CAST($int % 1000 AS integer) * 3600)

time CAST($timestamp AS time)
time ($time + $stride)

interval ($timestamp - $timestamp)
interval ($stride * CAST($int % 100 AS integer))

list ARRAY[CAST($int AS integer), CAST($int AS integer)]

rough $smooth($float)
rough $wave(CAST($int % 100 AS double))
rough exp(least($float, 50))
rough ln(abs($float) + 1)
rough log10(CAST(abs($int) AS double) + 1)
rough power(CAST($int AS double), $count)
rough ($decimal / $nonzero{; ::double})
`)

var aggregates, genericAggregates = parseForms(`
int     count($distinct $T)
T       $extreme($T)
int     count(*)
int     quantile_disc($int, $fraction)
int     sum($distinct CAST($int AS integer))
decimal sum($distinct CAST($int AS bigint))
decimal sum($distinct $decimal)
bool    bool_and($bool)
bool    bool_or($bool)
rough   sum($distinct abs($float))
rough   sum(CAST($decimal AS double))
rough   avg($distinct $int)
rough   avg($decimal)
rough   avg(abs($float))
rough   $spread($int)
rough   median(CAST($int AS double))
`)

// orderedAggregates take ORDER BY, and positional take OVER. Both need an order without ties.
var (
	orderedAggregates, _ = parseForms(`
text string_agg($text, ','
list array_agg(CAST($int AS integer)
`)
	positional, genericPositional = parseForms(`
T lag($T)
T lead($T, $count)
T lag($T, $count, @)
int lead(CAST($int AS bigint), $nonzero, $int)
T first_value($T)
T last_value($T)
T nth_value($T, $positive)
`)
)
