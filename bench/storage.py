"""The suites about data that exceeds memory, about disk space, and about long runs."""

import contextlib
import os
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from contenders import Kind, Server
from measure import Pace
from table import Table

SCORIA, KVROCKS = Kind("scoria"), Kind("Kvrocks", workers=8)
READ, UPDATE = "GET user:{key}", "SET user:{key} {value}"
RECORD_BYTES = 1000
WORKLOADS = [
    ("A: half updates, skewed", [READ, UPDATE], "zipf"),
    ("B: 5% updates, skewed", [READ] * 19 + [UPDATE], "zipf"),
    ("C: reads, skewed", [READ], "zipf"),
    ("Reads, uniform", [READ], "uniform"),
    ("Overwrites, uniform", [UPDATE], "uniform"),
]


@contextlib.contextmanager
def out_of_page_cache(server: Server) -> Iterator[None]:
    """Evicts the server's table files from the page cache, five times a second."""
    stop = threading.Event()

    def evict() -> None:
        while not stop.is_set():
            for path in server.table_files():
                with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            stop.wait(0.2)

    thread = threading.Thread(target=evict)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def beyond_memory(pace: Pace, memory_mb: int = 128) -> None:
    """Data of ten times the memory budget, with the files kept out of the page cache."""
    records = 10 * memory_mb * 2**20 // RECORD_BYTES
    table = Table("Work", "scoria /s", "Kvrocks /s", "Ratio")
    ratios = []
    with Server(SCORIA, memory_mb) as ours, Server(KVROCKS, memory_mb) as theirs:
        for server in ours, theirs:
            server.fill(UPDATE, records, RECORD_BYTES)
            server.settle()
        for name, operations, order in WORKLOADS:
            rates = []
            for server in ours, theirs:
                shape = {"keys": records, "value_bytes": RECORD_BYTES, "order": order}
                with out_of_page_cache(server):
                    _warm_up, *samples = server.load(
                        operations, seconds=2 * pace.seconds, intervals=pace.repeats + 1, **shape
                    )
                rates.append(statistics.median(sample.per_second for sample in samples))
                server.settle()
            ratios.append(rates[0] / rates[1])
            table.add(name, *rates, ratios[-1])
        table.add("Geometric mean", "", "", statistics.geometric_mean(ratios))
        table.add(f"Peak MB, of {memory_mb}", ours.peak_memory_mb(), theirs.peak_memory_mb(), "")


def overlap(pace: Pace, memory_mb: int = 64) -> None:
    """The cold values a second that one client reads, one at a time and 16 at a time."""
    records = 5 * memory_mb * 2**20 // RECORD_BYTES
    key = "user:__rand_int__"
    ways = [
        ("GET", ["GET", key], 1, 1),
        ("GET, in pipelines of 16", ["GET", key], 1, 16),
        ("MGET of 16", ["MGET", *[key] * 16], 16, 1),
        ("HGET", ["HGET", "users", key], 1, 1),
        ("HGET, in pipelines of 16", ["HGET", "users", key], 1, 16),
        ("HMGET of 16", ["HMGET", "users", *[key] * 16], 16, 1),
    ]
    table = Table("Work", "scoria", "Kvrocks", "Ratio")
    with Server(SCORIA, memory_mb) as ours, Server(KVROCKS, memory_mb) as theirs:
        for server in ours, theirs:
            server.fill(UPDATE + "; HSET users user:{key} {value}", records, RECORD_BYTES)
            server.settle()
        for name, words, values, pipeline in ways:
            flags = ["-c", "1", "-P", str(pipeline), "-r", str(records)]
            count = int(10_000 * pace.seconds) // values
            rates = []
            for server in ours, theirs:
                with out_of_page_cache(server):
                    runs = [
                        server.redis_benchmark(words, count, flags) for _ in range(pace.repeats)
                    ]
                rates.append(values * statistics.median(run.per_second for run in runs))
            table.add(name, *rates, rates[0] / rates[1])


def memory(_pace: Pace, memory_mb: int = 64) -> None:
    """Peak resident memory, which should stay within 1.25 times the budget plus 64 MB."""
    budget = memory_mb * 2**20
    members = 2 * budget // 100
    table = Table("After", "Peak MB", "Allowed MB")
    with Server(SCORIA, memory_mb) as server:

        def report(step: str) -> None:
            table.add(step, server.peak_memory_mb(), 1.25 * memory_mb + 64)

        for times in 10, 100:
            server.fill(f"SET k{times}:{{key}} {{value}}", times * budget // 4000, 4000)
            report(f"Loading {times} times the budget")
        server.ask("DEBUG", "COMPACT")
        report("Compaction")
        server.stop()
        server.start()
        report("Reopening")
        padding = "x" * 88
        for operation in "SADD set", "RPUSH list", "ZADD zset 1":
            server.fill(f"{operation} {padding}{{key}}", members)
        for command in "SMEMBERS set", "LRANGE list 0 -1", "ZUNIONSTORE u 2 zset set", "COPY set c":
            server.ask(*command.split())
            report(f"{command.split()[0]} of twice the budget")


def disk(_pace: Pace) -> None:
    """Table files after compaction, for a million hashes of five short fields."""
    operation = "HSET user:{key} name {value} city {value} age 42 plan free visits {key}"
    table = Table("Server", "MB")
    for kind, compact in (SCORIA, ["DEBUG", "COMPACT"]), (KVROCKS, ["COMPACT"]):
        with Server(kind) as server:
            server.fill(operation, 1_000_000, 10)
            server.ask(*compact)
            time.sleep(1)
            server.settle()
            table.add(
                str(kind), sum(path.stat().st_size for path in server.table_files()) / 2**20
            )


def large_values(_pace: Pace, total_mb: int = 1000) -> None:
    """Bytes written to disk for each byte of large values, set among small keys in random order."""
    table = Table("Values", "scoria", "Kvrocks")
    for name, size in ("100 KB", 100_000), ("10 MB", 10_000_000):
        row = []
        for kind in SCORIA, KVROCKS:
            with Server(kind, 256) as server:
                operation = "SET k:{key} {value}; SET owner:{key} {number}"
                shape = {"keys": 10**11, "value_bytes": size, "clients": 2, "pipeline": 1}
                sent_mb = 0.0
                while sent_mb < total_mb:
                    sent_mb += (
                        server.load([operation], seconds=2, **shape)[0].operations * size / 2**20
                    )
                server.settle()
                row.append(server.written_mb() / sent_mb)
        table.add(name, *row)


def steady_run(operation: str, keys: int, seconds: float) -> list[float]:
    with Server(SCORIA, 256) as server:
        server.fill("RPUSH q:{key}" + " {value}" * 1000, 10)
        rates, sizes = [], []
        for _ in range(10):
            rates.append(server.load([operation], keys=keys, seconds=seconds)[0].per_second)
            sizes.append(server.disk_mb())
        return [rates[1], rates[9], rates[9] / rates[1], max(sizes[:5]), max(sizes[5:])]


def steadiness(pace: Pace) -> None:
    """Four servers at once, each for ten intervals; give --seconds 60 for ten minutes."""
    loads = {
        "Overwrites": (UPDATE, 2_000_000),
        "Queues": ("RPUSH q:{key} {value}; LPOP q:{key}", 10),
        "Short expiry": ("SET t:{key} {value} PX 2000", 10**11),
        # This cannot decay, so its ratio is the machine's own drift.
        "Control: reads of a list": ("LRANGE q:{key} 0 9", 10),
    }
    with ThreadPoolExecutor(len(loads)) as pool:
        runs = {name: pool.submit(steady_run, *load, pace.seconds) for name, load in loads.items()}
    table = Table("Load", "2nd interval /s", "10th /s", "Ratio", "Most MB, 1st half", "2nd half")
    for name, run in runs.items():
        table.add(name, *run.result())


def reclaim_run(fill: str, remove: str, count: int, value_bytes: int) -> list[float]:
    with Server(SCORIA, 256) as server:
        server.fill(fill, count, value_bytes)
        server.settle()
        before = server.disk_mb()
        server.fill(remove, count * 9 // 10)
        time.sleep(45)
        after, cpu = server.disk_mb(), server.cpu_seconds()
        time.sleep(10)
        return [before, after, server.cpu_seconds() - cpu]


def reclaim(_pace: Pace) -> None:
    """Disk space 45 s after nine tenths of the keys went, and the CPU of the 10 idle s after."""
    fields = "".join(f" f{n} {{value}}" for n in range(200))
    cases = {
        "Strings, deleted": ("SET k:{key} {value}", "DEL k:{key}", 300_000, 500),
        "Strings, expired": ("SET k:{key} {value}", "PEXPIRE k:{key} 1000", 300_000, 500),
        "Strings, made short": ("SET k:{key} {value}", "SET k:{key} x", 15_000, 10_000),
        "Large values, deleted": ("SET k:{key} {value}", "DEL k:{key}", 3000, 50_000),
        "Large hashes, deleted": ("HSET k:{key}" + fields, "DEL k:{key}", 1500, 500),
    }
    with ThreadPoolExecutor(len(cases)) as pool:
        runs = {name: pool.submit(reclaim_run, *case) for name, case in cases.items()}
    table = Table("Keys", "MB before", "MB after", "Idle CPU s")
    for name, run in runs.items():
        table.add(name, *run.result())
