"""The suites about clients and threads that share one server."""

from concurrent.futures import ThreadPoolExecutor

from contenders import Kind, Server
from measure import Pace, measure
from rows import Row, each
from storage import READ, RECORD_BYTES, UPDATE, out_of_page_cache
from table import Table

HOT_KEYS = 1000


def hot_rate(server: Server, seconds: float) -> float:
    """The round trips a second of one client that reads keys that are in memory."""
    shape = {"keys": HOT_KEYS, "clients": 1, "pipeline": 1, "intervals": 2}
    return server.load(["GET hot:{key}"], seconds=seconds, **shape)[1].per_second


def isolation(pace: Pace, memory_mb: int = 64) -> None:
    """The round trips a second of a client whose keys are hot, while another one does slow work."""
    records = 10 * memory_mb * 2**20 // RECORD_BYTES
    neighbours = {
        "Cold reads, 16 at a time": READ,
        "SUNIONSTORE of 200,000": "SUNIONSTORE copy set",
        "SINTERCARD of 200,000": "SINTERCARD 2 set copy",
    }
    columns = []
    for kind in Kind("scoria"), Kind("Kvrocks", workers=1):
        with Server(kind, memory_mb) as server:
            server.fill(UPDATE, records, RECORD_BYTES)
            server.fill("SADD set m:{key}", 200_000)
            server.fill("SET hot:{key} {value}", HOT_KEYS)
            server.settle()
            column = [hot_rate(server, pace.seconds)]
            for operation in neighbours.values():
                shape = {"clients": 1, "keys": records, "pipeline": 16 if operation == READ else 1}
                with out_of_page_cache(server), ThreadPoolExecutor(1) as pool:
                    busy = pool.submit(server.load, [operation], seconds=3 * pace.seconds, **shape)
                    column.append(hot_rate(server, pace.seconds))
                    busy.result()
                server.settle()
            columns.append(column)
    table = Table("Beside", "scoria, one event loop", "Kvrocks, one worker")
    for name, *rates in zip(["Nothing", *neighbours], *columns):
        table.add(name, *rates)


def scaling(pace: Pace) -> None:
    """Commands on independent keys, with one and two event loops. The load shares the cores."""
    lists = each("RPUSH l:{key}" + " {value}" * 100, 1000)
    sets = each("ZADD z:{key}" + " {number} {value}" * 50, 1000)
    rows = [
        Row("LPOS in 100", "LPOS l:{key} absent", 1000, lists),
        Row("ZUNIONSTORE of 50", "ZUNIONSTORE u:{key} 1 z:{key}", 1000, sets),
        Row("SET", "SET s:{key} {value}"),
    ]
    kinds = [Kind("scoria", loops=1), Kind("scoria", loops=2)]
    table = Table("Work", "One loop /s", "Two loops /s", "Ratio")
    for row, results in measure(kinds, rows, pace):
        one, two = (results[kind].per_second for kind in kinds)
        table.add(row.name, one, two, two / one)
