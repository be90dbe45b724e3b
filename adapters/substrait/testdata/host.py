"""Has DataFusion produce and consume the plans of the tests.

host.py save DIR      writes the saved plans
host.py produce DIR   writes N.pb for each generated query, and cases.json
host.py check DIR     runs each N.pb and N.out, and fails if their rows differ
"""
import json
import random
import sys
from pathlib import Path

import pyarrow as pa
from datafusion import SessionConfig, SessionContext
from datafusion.substrait import Consumer, Producer, Serde

QUERIES = 1300
HOUR = 3_600_000_000
COLUMNS = {
    "a": (pa.int32(), [-2**31, -11, -10, -1, 0, 1, 3, 9, 10, 19, 2**31 - 1]),
    "b": (pa.int64(), [-2**63, -15, -9, -1, 0, 1, 3, 7, 12, 2**62, 2**63 - 1]),
    "u": (pa.uint64(), [0, 1, 3, 2**63, 2**64 - 1]),
    "f": (pa.float64(), [float("-inf"), -1.5, -0.0, 0.0, 1.2, 1.8, float("inf"), float("nan")]),
    "s": (pa.string(), ["", "B", "a", "ab", "é"]),
    "ts": (pa.timestamp("us"), [-30 * HOUR, -HOUR, -1, 0, 1, HOUR - 1, HOUR, 25 * HOUR, 900 * HOUR, 9000 * HOUR]),
}
KEYS = {
    "a": ["a", "a + 1", "CAST(a AS bigint)", "a + CAST(1 AS int)", "-a", "a * 2", "a / 10", "a % 10", "5 - a",
          "abs(CAST(a AS bigint))", "a > 3", "a IS NULL", "CAST(a AS text)", "TRY_CAST(a AS tinyint)"],
    "b": ["b", "b + 1", "b - 1", "-b", "b * 2", "b * -3", "b / 10", "b / -4", "b % 4", "a + b", "CAST(b AS double)"],
    "u": ["u", "u / 2"],
    "f": ["f", "-f", "floor(f)", "f * 0"],
    "s": ["s", "lower(s)", "s >= 'a'"],
    "ts": ["ts", "CAST(ts AS date)", "extract(hour FROM ts)"]
    + [f"date_trunc('{u}', ts)" for u in ("millisecond", "second", "hour", "day", "week", "month", "year")],
}
FILTERS = ["a = 3", "b = 3", "a BETWEEN -10 AND 19", "b > -100 AND b < 100", "b >= 0", "a IS NOT NULL", "a IS NULL",
           "a = b", "f = 0", "s = 'a'", "a = 3 OR a = 9", "a / 10 = 0", "u > 1", "ts >= '1970-01-01'", "b * 2 = 0"]
DIRECTIONS = ["ASC NULLS LAST", "DESC NULLS FIRST", "ASC NULLS FIRST", "DESC NULLS LAST"]
SAVED = {
    "hour": "SELECT id, ts FROM t ORDER BY date_trunc('hour', ts) LIMIT 10",
    "coarse": "SELECT id, ts FROM t ORDER BY date_trunc('hour', ts), id",
    "wraps": "SELECT b FROM t ORDER BY b + 1",
    "bounded": "SELECT b FROM t WHERE b < 100 ORDER BY b + 1",
    "constant": "SELECT a, b FROM t WHERE a = 3 ORDER BY a, b, b / 10",
    "float": "SELECT f FROM t ORDER BY -f DESC NULLS LAST",
    "inner": "SELECT s, count(*) FROM (SELECT * FROM t ORDER BY b LIMIT 4) x GROUP BY s",
    "nested": "SELECT b FROM (SELECT b FROM t ORDER BY b LIMIT 60) x ORDER BY b DESC LIMIT 5",
    "window": "SELECT b, rank() OVER (ORDER BY a) r FROM t ORDER BY b",
}


def session():
    """Gives a session and the order of each of its tables, which DataFusion is not told."""
    rng = random.Random(1)
    context = SessionContext(SessionConfig().with_target_partitions(1))
    columns = {name: pa.array(rng.choices(values + [None], k=150), t) for name, (t, values) in COLUMNS.items()}
    context.register_record_batches("t", [pa.table({"id": range(150), **columns}).to_batches()])
    orders = {}
    for first in COLUMNS:
        for i, direction in enumerate(DIRECTIONS):
            name, second = f"{first}{i}", rng.choice([c for c in COLUMNS if c != first])
            orders[name] = f"{first} {direction}, {second}, id"
            rows = context.sql(f"SELECT * FROM t ORDER BY {orders[name]}").to_arrow_table()
            context.register_record_batches(name, [rows.to_batches(40)])
    return context, orders


def generate(rng, orders):
    table = rng.choice([t for t in orders for _ in range(3 if t[:-1] in ("a", "b", "ts") else 1)])
    first, direction, second = table[:-1], DIRECTIONS[int(table[-1])], orders[table].split(", ")[1]
    lead = rng.choice(KEYS[first]), direction if rng.random() < 0.7 else rng.choice(DIRECTIONS)
    tails = [[], [], [], [second], [second, "id"], [rng.choice(KEYS[second])], [rng.choice(KEYS[first])], ["id"]]
    keys = [lead] + [(k, DIRECTIONS[0]) for k in rng.choice(tails) if k != lead[0]]
    if rng.random() < 0.1:
        keys.reverse()
    source = rng.choice([table] * 6 + [
        f"(SELECT * FROM {table} LIMIT 70 OFFSET 3) x",
        f"(SELECT * FROM {table} ORDER BY {orders[table]} LIMIT 60) x",
        f"(SELECT * FROM {table} ORDER BY {lead[0]} {lead[1]}, id LIMIT 60) x",
        f"(SELECT * FROM {table} ORDER BY id DESC LIMIT {rng.choice([1, 50])}) x",
    ])
    where = " AND ".join(f"({f})" for f in rng.sample(FILTERS, rng.choice([0, 1, 1, 2])))
    window = ", rank() OVER (ORDER BY id DESC) AS r" if rng.random() < 0.05 else ""
    limit = rng.choice(["", "", " LIMIT 10", " LIMIT 25 OFFSET 5"])
    outputs = ", ".join(f"{k} AS k{i}" for i, (k, _) in enumerate(keys))
    order = ", ".join(f"k{i} {d}" for i, (_, d) in enumerate(keys))
    extra = "" if any(k == "id" for k, _ in keys) else ", id"
    sql = f"SELECT {outputs}{extra}{window} FROM {source}{where and ' WHERE ' + where} ORDER BY {order}{limit}"
    return {"sql": sql, "source": source, "keys": len(keys), "limited": bool(limit)}


def produce(context, sql):
    return Producer.to_substrait_plan(context.sql(sql).optimized_logical_plan(), context).encode()


def run(context, path, case):
    logical = Consumer.from_substrait_plan(context, Serde.deserialize_bytes(path.read_bytes()))
    return outcome(context.create_dataframe_from_logical_plan(logical).collect(), case)


def run_in_steps(context, case):
    """Stores the subquery's rows first, so that DataFusion's optimizer cannot lose its limit."""
    stored = context.sql(f"SELECT * FROM {case['source']}").collect()
    context.register_record_batches("stored", [stored])
    batches = context.sql(case["sql"].replace(f"FROM {case['source']}", "FROM stored")).collect()
    context.deregister_table("stored")
    return outcome(batches, case)


def outcome(batches, case):
    """Gives what the query fixes: the sequence of keys and, without a limit, the set of rows."""
    rows = [row for batch in batches for row in zip(*(map(repr, c.to_pylist()) for c in batch.columns))]
    return [row[:case["keys"]] for row in rows], None if case["limited"] else sorted(rows)


def main(command, folder):
    context, orders = session()
    if command == "save":
        for name, sql in SAVED.items():
            (folder / f"{name}.pb").write_bytes(produce(context, sql))
    elif command == "produce":
        rng, cases = random.Random(2), {}
        while len(cases) < QUERIES:
            case = generate(rng, orders)
            cases[case["sql"]] = case
        plans = []
        for case in cases.values():
            try:
                (folder / f"{len(plans)}.pb").write_bytes(produce(context, case["sql"]))
                plans.append(case)
            except Exception:  # DataFusion cannot write every plan that it can run.
                continue
        (folder / "cases.json").write_text(json.dumps({"orders": orders, "cases": plans}))
    else:
        compared = wrong = 0
        for i, case in enumerate(json.loads((folder / "cases.json").read_text())["cases"]):
            try:
                want = run(context, folder / f"{i}.pb", case)
            except Exception:  # Nor can it read every plan that it writes.
                continue
            compared += 1
            got = run(context, folder / f"{i}.out", case)
            if got != want and got == run_in_steps(context, case):
                print("wrong only without the rewrite:", case["sql"])
            elif got != want:
                wrong += 1
                print("rows differ:", case["sql"])
        print(f"compared {compared}, wrong {wrong}")
        sys.exit(wrong > 0 or compared < 1000)


main(sys.argv[1], Path(sys.argv[2]))
