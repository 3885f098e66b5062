"""The servers that are compared, each with the same memory, and the two programs that load them."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ.get("SCORIA_BUILD", Path(__file__).resolve().parents[1] / "build"))
PEERS = Path(os.environ.get("SCORIA_PEERS", Path.home() / ".cache" / "scoria" / "peers"))
REDIS_BIN = PEERS / "redis" / "bin"


@dataclass(frozen=True)
class Kind:
    product: str
    synced: bool = False
    workers: int = 2  # Kvrocks's
    loops: int = 0  # scoria's, which chooses if this is zero

    def __str__(self) -> str:
        return self.product + (" synced" if self.synced else "")


@dataclass
class Sample:
    per_second: float
    operations: int
    p99_ms: float = 0
    cpu_us: float = 0


def command_line(kind: Kind, folder: Path, port: int, memory_mb: int) -> list[str]:
    place = f"--dir {folder} --bind 127.0.0.1 --port {port}"
    fsync = "always" if kind.synced else "everysec"
    if kind.product == "scoria":
        program, flags = BUILD / "scoria", f"serve {place} --fsync {fsync} --memory {memory_mb}mb"
        flags += f" --threads {kind.loops}" if kind.loops else ""
    elif kind.product == "Redis":
        program = REDIS_BIN / "redis-server"
        flags = f"{place} --appendonly yes --appendfsync {fsync} --auto-aof-rewrite-percentage 0"
    else:
        # Three quarters for blocks, and a quarter for the memtables of its two busy families.
        program = PEERS / "kvrocks" / "bin" / "kvrocks"
        flags = (
            f"{place} --log-dir {folder} --workers {kind.workers}"
            f" --rocksdb.write_options.sync {'yes' if kind.synced else 'no'}"
            f" --rocksdb.block_cache_size {memory_mb * 3 // 4}"
            f" --rocksdb.write_buffer_size {max(4, min(64, memory_mb // 16))}"
        )
    return [str(program), *flags.split(), *(["--save", ""] if kind.product == "Redis" else [])]


class Server:
    def __init__(self, kind: Kind, memory_mb: int = 1024) -> None:
        self.kind = kind
        self.memory_mb = memory_mb
        self.folder = Path(tempfile.mkdtemp(prefix="scoria-bench-"))
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port: int = probe.getsockname()[1]
        self.start()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        words = command_line(self.kind, self.folder, self.port, self.memory_mb)
        self.process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT)
        while self.ask("PING") != "PONG":
            if self.process.poll() is not None:
                raise RuntimeError(f"{words} exited with {self.process.returncode}")
            time.sleep(0.02)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def ask(self, *words: str) -> str:
        cli = [str(REDIS_BIN / "redis-cli"), "-p", str(self.port), *words]
        return subprocess.run(cli, capture_output=True, text=True, errors="replace").stdout.strip()

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_memory_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def written_mb(self) -> float:
        counters = Path(f"/proc/{self.process.pid}/io").read_text()
        return int(counters.partition("\nwrite_bytes:")[2].split()[0]) / 2**20

    def table_files(self) -> list[Path]:
        return [path for path in self.folder.rglob("*") if path.suffix in (".sst", ".blob")]

    def disk_mb(self) -> float:
        usage = subprocess.run(["du", "-sk", self.folder], capture_output=True, text=True)
        return int(usage.stdout.split()[0]) / 1024

    def settle(self) -> None:
        """Waits out deferred work, so that it is not done in another server's time."""
        if self.kind.product == "scoria":
            self.ask("DEBUG", "FLUSH")
        busy = True
        while busy:
            before = self.cpu_seconds()
            time.sleep(0.1)
            busy = self.cpu_seconds() - before > 0.025

    def redis_benchmark(self, words: list[str], count: int, flags: list[str]) -> Sample:
        program = [str(REDIS_BIN / "redis-benchmark"), "-p", str(self.port), "--csv"]
        result = subprocess.run(
            [*program, "-n", str(count), *flags, *words], capture_output=True, text=True
        )
        if result.returncode != 0:
            raise UnsupportedError(result.stderr.strip())
        columns = result.stdout.strip().rsplit(",", 7)
        return Sample(float(columns[1].strip('"')), count, float(columns[6].strip('"')))

    def load(self, operations: list[str], **flags: object) -> list[Sample]:
        """Runs bench/load.cc, and returns a sample for each interval."""
        words = [str(BUILD / "bench" / "load"), f"--port={self.port}", *operations]
        words += [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        result = subprocess.run(words, capture_output=True, text=True)
        if result.returncode != 0:
            raise UnsupportedError(result.stderr.strip())
        lines = [line.split() for line in result.stdout.splitlines()]
        return [Sample(float(rate), int(count)) for rate, count in lines]

    def fill(self, operation: str, count: int, value_bytes: int = 64) -> None:
        """Runs `operation` once for each {key} below `count`, in order."""
        flags = {"order": "sequential", "clients": 1, "pipeline": 200, "seconds": 3600}
        self.load([operation], keys=count, value_bytes=value_bytes, **flags)


class UnsupportedError(Exception):
    """The server answered with an error."""
