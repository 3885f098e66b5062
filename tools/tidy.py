"""Runs clang-tidy on every C++ file of the project, given the build folder.

Most of a file's time goes to the standard and abseil headers, so passes are remembered in the
user's cache, by the file's preprocessed text and the configuration, as ccache does for compiling.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parents[1]
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "scoria" / "tidy"


def fingerprint(entry: dict[str, str], configuration: bytes) -> str:
    words = shlex.split(entry["command"])
    flags = words[: words.index("-o")]
    preprocess = [*flags, "-E", "-P", "-C", entry["file"]]
    text = subprocess.run(
        preprocess, cwd=entry["directory"], capture_output=True, check=True
    ).stdout
    return hashlib.sha256(configuration + text.replace(bytes(ROOT), b"")).hexdigest()


def check(entry: dict[str, str], build: Path, configuration: bytes) -> bool:
    passed = PASSES / fingerprint(entry, configuration)
    if passed.exists():
        return True
    command = [TIDY, "--quiet", "-p", str(build), "--extra-arg=-w", entry["file"]]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        passed.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    entries = json.loads((build / "compile_commands.json").read_text())
    ours = [entry for entry in entries if not Path(entry["file"]).is_relative_to(build)]
    configuration = (
        subprocess.check_output([TIDY, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    )
    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: check(entry, build, configuration), ours))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
