"""Fails if a folder includes one above it, or if a private dependency leaks out of its place."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up.
FOLDERS = "util resp store events types dump script commands api server".split()
LEVEL_OF = {folder: level for level, folder in enumerate(FOLDERS)}
INCLUDE = re.compile(r'^#include [<"]([^>"]+)[>"]', re.MULTILINE)


def fault(path: Path, included: str) -> str | None:
    top = included.split("/")[0]
    folder = path.parts[1] if path.parts[0] == "src" else None
    if path.parts[0] == "include" and "/" in included and top not in ("scoria", "absl"):
        return "a public header may include only standard, abseil and public headers"
    if top == "rocksdb" and folder != "store":
        return "only src/store sees RocksDB"
    if top == "asio" and folder != "server":
        return "only src/server opens sockets"
    if folder and LEVEL_OF.get(top, -1) > LEVEL_OF[folder]:
        return f"{top} is above {folder}"
    return None


def faults() -> Iterator[str]:
    for root in "include", "src", "tools":
        for path in sorted(Path(root).rglob("*")):
            if path.suffix in (".cc", ".h"):
                for included in INCLUDE.findall(path.read_text()):
                    if cause := fault(path, included):
                        yield f"{path} includes {included}: {cause}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
