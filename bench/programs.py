"""The suites that time whole programs: the offline tool, and a BullMQ queue."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from contenders import BUILD, REDIS_BIN, Kind, Server
from measure import Pace
from table import Table

TEN_VALUES = " {value}" * 10
MIXED = [
    ("SET string:{key} {value}", 1_000_000),
    ("HSET hash:{key}" + "".join(f" field{n} {{value}}" for n in range(10)), 100_000),
    ("RPUSH list:{key}" + TEN_VALUES, 50_000),
    ("SADD set:{key}" + TEN_VALUES, 50_000),
    ("ZADD zset:{key}" + " {key} {value}" * 10, 50_000),
    ("HSET large-hash f:{key} {value}", 200_000),
    ("ZADD large-zset {key} {value}", 200_000),
    ("XADD stream * field {value}", 100_000),
]


def timed(*words: object, source: Path = Path(os.devnull)) -> tuple[float, float]:
    """Runs a program, and returns its seconds and its peak resident megabytes."""
    start = time.monotonic()
    with source.open("rb") as given:
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(list(map(str, words)), stdin=given, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise RuntimeError(f"{words} exited with {process.returncode}")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def offline(_pace: Pace) -> None:
    """The tool under --memory 256mb, on an RDB of 1.25 million keys of mixed types."""
    table = Table("Work", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch, Server(Kind("Redis")) as redis:
        rdb, commands = Path(scratch, "dump.rdb"), Path(scratch, "commands")
        redis.ask("CONFIG", "SET", "appendonly", "no")
        for operation, count in MIXED:
            redis.fill(operation, count, 32)
        redis.ask("--rdb", str(rdb))
        redis.ask("CONFIG", "SET", "appendonly", "yes")
        while "aof_rewrite_in_progress:0" not in redis.ask("INFO") or "scheduled:1" in redis.ask(
            "INFO"
        ):
            time.sleep(0.1)
        redis.stop()
        # The base of a rewritten AOF is an RDB.
        start = time.monotonic()
        redis.start()
        table.add("Redis loads it", time.monotonic() - start, redis.peak_memory_mb())

        def tool(name: str, verb: str, *words: object) -> None:
            place = ["--dir", Path(scratch, "db"), "--memory", "256mb"]
            table.add(name, *timed(BUILD / "scoria", verb, *place, *words))

        tool("restore", "restore", rdb)
        for form in "scoria", "rdb", "jsonl":
            tool(f"dump --format {form}", "dump", "--format", form, Path(scratch, form))
        tool("dump --format resp", "dump", "--format", "resp", commands)
        for verb in "check", "stats", "compact":
            tool(verb, verb)
        tool("backup", "backup", Path(scratch, "backup"))
        tool("cli GET", "cli", "GET", "string:000000000001")
        with Server(Kind("Kvrocks"), 256) as kvrocks:
            pipe = [REDIS_BIN / "redis-cli", "-p", kvrocks.port, "--pipe"]
            table.add(
                "Piped into Kvrocks", timed(*pipe, source=commands)[0], kvrocks.peak_memory_mb()
            )


def bullmq(pace: Pace) -> None:
    """Jobs through one BullMQ queue, 50 at a time. Needs `tools/dev.sh clients` to have run."""
    table = Table("Server", "Jobs /s")
    for kind in Kind("scoria"), Kind("scoria", synced=True), Kind("Redis"):
        with Server(kind) as server:
            node = ["node", str(Path(__file__).with_name("bullmq.mjs")), str(server.port)]
            rates = [float(subprocess.check_output(node)) for _ in range(pace.repeats)]
            table.add(str(kind), statistics.median(rates))
