"""Measures scoria beside Kvrocks and Redis on this machine, and prints tables of ratios."""

import argparse
import dataclasses
import re
import statistics
from collections.abc import Callable
from pathlib import Path

import programs
import rows
import sharing
import storage
from chart import bar_chart
from contenders import Kind
from measure import Pace, measure
from rows import Row
from table import Table

SCORIA, SYNCED, REDIS = Kind("scoria"), Kind("scoria", synced=True), Kind("Redis")
KVROCKS = Kind("Kvrocks")


class Suites:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.pace = Pace(options.seconds, options.repeats)

    def chosen(self, candidates: list[Row]) -> list[Row]:
        return [row for row in candidates if re.search(self.options.rows, row.name)]

    def ratios(
        self, candidates: list[Row], pairs: list[tuple[Kind, Kind]], pace: Pace
    ) -> list[tuple[str, list[float]]]:
        """Prints each row's rates, and the ratio of each pair of servers."""
        kinds = list(dict.fromkeys(kind for pair in pairs for kind in pair))
        table = Table("Work", *(f"{kind} /s" for kind in kinds), *(f"{a} ÷ {b}" for a, b in pairs))
        complete = []
        # With many clients, Kvrocks writes fastest on two workers and reads fastest on eight.
        rivals = [Kind("Kvrocks", workers=8)] if KVROCKS in kinds and pace.clients > 8 else []
        for row, results in measure(kinds + rivals, self.chosen(candidates), pace):
            rate = {
                kind: sample.per_second for kind, sample in results.items() if sample.per_second
            }
            for rival in rate.keys() & rivals:
                rate[KVROCKS] = max(rate[KVROCKS], rate[rival])
            found = [rate[a] / rate[b] if b in rate else None for a, b in pairs]
            table.add(row.name, *map(rate.get, kinds), *found)
            if None not in found:
                complete.append((row.name, [ratio for ratio in found if ratio is not None]))
        means = map(statistics.geometric_mean, zip(*(found for _, found in complete)))
        table.add("Geometric mean", *[""] * len(kinds), *means)
        return complete

    def families(self) -> None:
        """Every family, in pipelines of 16. Kvrocks does not sync; Redis has an AOF."""
        pairs = [(kind, KVROCKS) for kind in (SCORIA, REDIS, SYNCED)] + [(SCORIA, REDIS)]
        found = self.ratios(rows.FAMILIES, pairs, self.pace)
        if self.options.chart:
            bars = [(name, ratios[:2]) for name, ratios in found]
            title = "Throughput as a multiple of Kvrocks's, pipelines of 16"
            self.options.chart.write_text(bar_chart(title, ["scoria", "Redis"], bars))

    def synced(self) -> None:
        """Writes, with both servers syncing before they reply."""
        writes = [row for row in rows.FAMILIES if row.writes][::3]
        self.ratios(writes, [(SYNCED, Kind("Kvrocks", synced=True, workers=16))], self.pace)

    def million(self) -> None:
        """Ranks, counts, draws and pops on a million members, from one client in pipelines."""
        pace = dataclasses.replace(self.pace, clients=1)
        self.ratios(rows.ON_A_MILLION, [(SCORIA, KVROCKS)], pace)

    def corners(self) -> None:
        """Commands that do much work each, from four clients."""
        pace = dataclasses.replace(self.pace, clients=4, pipeline=1)
        self.ratios(rows.CORNERS, [(SCORIA, KVROCKS), (SCORIA, REDIS)], pace)

    def unpipelined(self) -> None:
        """50 clients with no pipelining: the server's CPU for each command, and the p99 latency."""
        kinds = [SCORIA, KVROCKS, REDIS]
        table = Table("Work", *(f"{k} {what}" for what in ("CPU µs", "p99 ms") for k in kinds))
        pace = dataclasses.replace(self.pace, pipeline=1)
        for row, results in measure(kinds, self.chosen(rows.UNPIPELINED), pace):
            samples = [results[kind] for kind in kinds]
            table.add(row.name, *(s.cpu_us for s in samples), *(s.p99_ms for s in samples))


ROW_SUITES = ["families", "synced", "million", "corners", "unpipelined"]
OTHER_SUITES: dict[str, Callable[[Pace], None]] = {
    "beyond-memory": storage.beyond_memory,
    "overlap": storage.overlap,
    "memory": storage.memory,
    "disk": storage.disk,
    "large-values": storage.large_values,
    "isolation": sharing.isolation,
    "scaling": sharing.scaling,
    "steadiness": storage.steadiness,
    "reclaim": storage.reclaim,
    "offline": programs.offline,
    "bullmq": programs.bullmq,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="*", choices=[*ROW_SUITES, *OTHER_SUITES], default="families"
    )
    parser.add_argument("--rows", default="", help="only rows whose names match this pattern")
    parser.add_argument("--seconds", type=float, default=1, help="the length of one run")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--chart", type=Path, help="where to draw the families suite, as SVG")
    options = parser.parse_args()
    suites = Suites(options)
    for name in [options.suites] if isinstance(options.suites, str) else options.suites:
        run = OTHER_SUITES[name] if name in OTHER_SUITES else getattr(suites, name)
        print(f"\n{run.__doc__}\n")
        run(suites.pace) if name in OTHER_SUITES else run()


if __name__ == "__main__":
    main()
