"""One peer, driven by a JSON array a line: a method of Server, and its arguments."""

import json
import os
import sys
import time

import pyarrow as pa


class DuckDB:
    modes = ("native",)

    def __init__(self, threads):
        import duckdb

        self.name = f"DuckDB {duckdb.__version__}"
        self.connection = duckdb.connect(config={"threads": threads, "autoinstall_known_extensions": False})
        self.connection.execute("SET enable_progress_bar = false")

    def load(self, name, table, path, orders):
        self.connection.register("incoming", table)
        self.connection.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * FROM incoming")
        self.connection.unregister("incoming")

    def run(self, mode, name, sql):
        return self.connection.execute(sql).to_arrow_table()

    def to_arrow(self, result):
        return result


class Polars:
    """Runs hand-written expressions, on one chunk whose sorted columns are marked."""

    modes = ("in-memory", "streaming")

    def __init__(self, threads):
        os.environ["POLARS_MAX_THREADS"] = str(threads)
        import polars as pl

        self.pl, self.name, self.tables = pl, f"Polars {pl.__version__}", {}
        ts, seq, qty, px = map(pl.col, ("ts", "seq", "qty", "px"))
        minute = ts.dt.truncate("1m")
        aggregates = [pl.len(), qty.sum(), px.mean().alias("avg"), px.min().alias("min"), px.max().alias("max")]
        self.queries = {
            "cast-sort": lambda t: t.drop("k").sort(seq.cast(pl.Int64), qty),
            "minute-sort": lambda t: t.drop("k").sort(minute, "sym"),
            "minute-bars": lambda t: t.group_by(minute).agg(aggregates).sort("ts"),
            "minute-sym-bars": lambda t: t.group_by(minute, "sym").agg(aggregates).sort("ts", "sym"),
            "shifted-first": lambda t: t.drop("k").sort(ts + pl.duration(hours=1)).head(100),
            "latest": lambda t: t.drop("k").sort("ts", descending=True).head(100),
            "running-sum": lambda t: t.sort("ts").select(ts, qty.cum_sum()),
            "float-sort": lambda t: t.drop("k").sort("px"),
            "text-sort": lambda t: t.drop("k").sort("sym", "px"),
            "few-groups": lambda t: t.group_by("sym").agg(aggregates),
            "many-groups": lambda t: t.group_by("k").agg(aggregates),
            "filter-sum": lambda t: t.filter((px > 500) & (qty < 500)).select((px * qty * 1.5).sum()),
            "top-100": lambda t: t.drop("k").sort("px", descending=True).head(100),
        }

    def load(self, name, table, path, orders):
        frame = self.pl.from_arrow(table).rechunk()
        self.tables[name] = frame.with_columns(self.pl.col(order.split(",")[0]).set_sorted() for order in orders)

    def run(self, mode, name, sql):
        return self.queries[name](self.tables["ticks"].lazy()).collect(engine=mode)

    def to_arrow(self, result):
        return result.to_arrow(compat_level=self.pl.CompatLevel.oldest())


class DataFusion:
    """Only its file tables take a declared order, so it gets the rows both ways."""

    modes = ("memory", "ordered file")

    def __init__(self, threads):
        import datafusion

        self.name, self.threads = f"DataFusion {datafusion.__version__}", threads
        config = datafusion.SessionConfig().with_target_partitions(threads)
        self.contexts = {mode: datafusion.SessionContext(config) for mode in self.modes}

    def load(self, name, table, path, orders):
        for context in self.contexts.values():
            context.sql(f"DROP TABLE IF EXISTS {name}")
        batches = table.to_batches()
        share = -(-len(batches) // self.threads)
        partitions = [batches[i : i + share] for i in range(0, len(batches), share)]
        self.contexts["memory"].register_record_batches(name, partitions)
        declared = " ".join(f"WITH ORDER ({order})" for order in orders)
        location = path.replace("'", "''")
        self.contexts["ordered file"].sql(f"CREATE EXTERNAL TABLE {name} STORED AS ARROW {declared} LOCATION '{location}'")

    def run(self, mode, name, sql):
        return self.contexts[mode].sql(sql).collect()

    def plan(self, sql):
        return self.contexts["ordered file"].sql(sql).execution_plan()

    def to_arrow(self, result):
        return pa.Table.from_batches(result)


def timed(run, *arguments):
    """Gives the seconds and the result, whose release is not counted."""
    start = time.perf_counter()
    result = run(*arguments)
    return time.perf_counter() - start, result


class Server:
    def __init__(self, peer):
        self.peer, self.mode = peer, peer.modes[0]

    def hello(self):
        return {"name": self.peer.name}

    def load(self, name, path, orders):
        with pa.OSFile(path) as file:
            self.peer.load(name, pa.ipc.open_file(file).read_all(), path, orders)
        return {}

    def rows(self, name, sql, path):
        """Tries each mode, a quick one several times, and keeps the fastest and its result."""
        best = None
        for mode in self.peer.modes:
            spent = 0
            for _ in range(5):
                seconds, result = timed(self.peer.run, mode, name, sql)
                if best is None or seconds < best:
                    best, self.mode, kept = seconds, mode, result
                spent += seconds
                if spent > 0.5:
                    break
        table = self.peer.to_arrow(kept)
        with pa.ipc.new_stream(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=1 << 16)
        return {}

    def time(self, name, sql):
        return {"seconds": timed(self.peer.run, self.mode, name, sql)[0]}

    def plan(self, sql):
        return {"seconds": timed(self.peer.plan, sql)[0]}


def main():
    peer = {"duckdb": DuckDB, "polars": Polars, "datafusion": DataFusion}[sys.argv[1]]
    server = Server(peer(int(sys.argv[2])))
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            reply = getattr(server, method)(*arguments)
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), flush=True)


main()
