"""Prints those of TSan's reports, in the given folder, that concern scoria's own code.

RocksDB comes without instrumentation: TSan sees its calls to malloc and memcpy, but not the atomics
that order them. A suppression matches any frame, so one for RocksDB would also hide the races of
what it calls back, such as compaction filters. Here only the frame that made an access counts.
"""

import re
import sys
from pathlib import Path

ACCESS = re.compile(
    r"^  (?:Previous )?(?:atomic )?(?:read|write) of .*\n((?:    #.*\n)+)", re.I | re.M
)
FRAME = re.compile(r"#\d+ (.*)")
# The namespace of the function itself: not of its return type, nor of its template arguments.
OWNER = re.compile(r"(?:[^<(]* )?(rocksdb|scoria)::")


def made_by_rocksdb(stack: str) -> bool:
    owners = (OWNER.match(frame) for frame in FRAME.findall(stack))
    return next((owner[1] == "rocksdb" for owner in owners if owner), False)


def main() -> int:
    text = "".join(log.read_text(errors="replace") for log in Path(sys.argv[1]).iterdir())
    reports = text.split("WARNING: ThreadSanitizer: ")[1:]
    ours = [report for report in reports if not any(map(made_by_rocksdb, ACCESS.findall(report)))]
    print(*ours, f"TSan: {len(ours)} reports, and {len(reports) - len(ours)} inside RocksDB")
    return 1 if ours else 0


if __name__ == "__main__":
    sys.exit(main())
