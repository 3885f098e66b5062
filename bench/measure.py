"""Runs rows on several servers in turn, and takes medians."""

import contextlib
import math
import random
import statistics
import string
from collections.abc import Iterator
from dataclasses import dataclass

from contenders import Kind, Sample, Server, UnsupportedError
from rows import SCRIPT, Row


@dataclass(frozen=True)
class Pace:
    seconds: float
    repeats: int
    clients: int = 50
    pipeline: int = 16


Results = dict[Kind, Sample]


def run_for(server: Server, row: Row, pace: Pace, expected_rate: float) -> Sample:
    if ";" in row.operation or "{number}" in row.operation or row.subscribers:
        flags = {"clients": pace.clients, "pipeline": pace.pipeline, "seconds": pace.seconds}
        shape = {"keys": row.keys, "value_bytes": row.value_bytes, "subscribers": row.subscribers}
        return server.load([row.operation], **flags, **shape)[0]
    value = "".join(random.choices(string.ascii_letters, k=row.value_bytes))
    operation = row.operation.replace("{key}", "__rand_int__").replace("{value}", value)
    if "{script}" in operation:
        operation = operation.replace("{script}", server.ask("SCRIPT", "LOAD", SCRIPT))
    count = min(int(expected_rate * pace.seconds), row.most_operations)
    words = ["-c", str(pace.clients), "-P", str(pace.pipeline), "-r", str(row.keys)]
    return server.redis_benchmark(
        operation.split(), max(count, pace.clients * pace.pipeline), words
    )


def calibrate(server: Server, row: Row, pace: Pace) -> float:
    """Warms the row up, and returns its rough rate."""
    brief = Pace(pace.seconds / 8, 1, pace.clients, pace.pipeline)
    rate = 0.0
    # redis-benchmark times in milliseconds, and reports nonsense for a run that is shorter.
    for _ in range(3):
        result = run_for(server, row, brief, rate)
        rate = min(result.per_second or math.inf, result.operations * 1000, 2e6)
    server.settle()
    return rate


def sample(server: Server, row: Row, pace: Pace, rate: float) -> Sample:
    before = server.cpu_seconds()
    result = run_for(server, row, pace, rate)
    server.settle()
    result.cpu_us = (server.cpu_seconds() - before) * 1e6 / max(result.operations, 1)
    return result


def median(samples: list[Sample]) -> Sample:
    return Sample(
        statistics.median(s.per_second for s in samples),
        sum(s.operations for s in samples),
        statistics.median(s.p99_ms for s in samples),
        statistics.median(s.cpu_us for s in samples),
    )


def measure(kinds: list[Kind], rows: list[Row], pace: Pace) -> Iterator[tuple[Row, Results]]:
    """A server that lacks a row's command is missing from its results."""
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server(kind)) for kind in kinds]
        filled: set[tuple[Kind, str, int]] = set()
        for row in rows:
            rates: dict[Server, float] = {}
            for server in servers:
                try:
                    for operation, count in row.setup:
                        if (server.kind, operation, count) not in filled:
                            server.fill(operation, count, row.value_bytes)
                        filled.add((server.kind, operation, count))
                    rates[server] = calibrate(server, row, pace)
                except UnsupportedError:
                    if server.kind.product == "scoria":
                        raise
            samples: dict[Kind, list[Sample]] = {server.kind: [] for server in rates}
            for _ in range(pace.repeats):
                for server, rate in rates.items():
                    samples[server.kind].append(sample(server, row, pace, rate))
            yield row, {kind: median(taken) for kind, taken in samples.items()}
