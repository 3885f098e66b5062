"""Starts scoria and real Redis on free loopback ports, each in a scratch directory.

The program is $SCORIA, or build/scoria. Redis is looked for where `tools/dev.sh peers` puts it.
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support.resp import Client

ROOT = Path(__file__).resolve().parents[2]
SCORIA = Path(os.environ.get("SCORIA", ROOT / "build" / "scoria")).resolve()
PEERS = Path(os.environ.get("SCORIA_PEERS", Path.home() / ".cache" / "scoria" / "peers"))
REDIS_BIN = PEERS / "redis" / "bin"
# Reference cases and files that are not part of the project. Tests that use them skip without.
SHARED = ROOT.parent / "shared"

needs_redis = unittest.skipUnless(
    (REDIS_BIN / "redis-server").exists(), "Redis 8.8 is not installed: run tools/dev.sh peers"
)
needs_shared = unittest.skipUnless(SHARED.is_dir(), "there is no ../shared folder")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    """Returns the first true value of `condition`, or fails."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > give_up:
            raise AssertionError(f"still false after {seconds} s")
        time.sleep(0.01)
    return result


class Server:
    """Runs from construction until close(), which `with` calls. `dir` holds its data."""

    def __init__(self, *flags, dir=None):
        self.flags = [str(flag) for flag in flags]
        self.scratch = Path(tempfile.mkdtemp(prefix="scoria-test-"))
        self.dir = Path(dir) if dir else self.scratch / "db"
        self.port = free_port()
        self.process = None
        self._clients = []
        try:
            self.start()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def command_line(self):
        raise TypeError("use Scoria or Redis")

    def start(self):
        with open(self.scratch / "log", "ab") as log:
            self.process = subprocess.Popen(self.command_line(), stdout=log, stderr=log)
        wait_until(self._is_ready, 120)

    def _is_ready(self):
        if self.process.poll() is not None:
            raise AssertionError(f"the server exited with {self.process.returncode}:\n{self.log()}")
        try:
            with Client(self.port) as client:
                return "LOADING" not in repr(client("PING"))
        except OSError:
            return False

    def log(self):
        return (self.scratch / "log").read_text(errors="replace")

    def client(self, protocol=2):
        """A new connection, which is closed when the server stops."""
        self._clients.append(Client(self.port, protocol=protocol))
        return self._clients[-1]

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        status = self.process.wait(120)
        while self._clients:
            self._clients.pop().close()
        return status

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        self.start()

    def close(self):
        if self.process:
            self.stop(signal.SIGKILL)
        shutil.rmtree(self.scratch)


class Scoria(Server):
    def command_line(self):
        return [SCORIA, "serve", "--dir", self.dir, "--port", str(self.port), *self.flags]


class Redis(Server):
    def command_line(self):
        self.dir.mkdir(exist_ok=True)
        place = ["--dir", self.dir, "--bind", "127.0.0.1", "--port", str(self.port)]
        return [REDIS_BIN / "redis-server", *place, "--save", "", *self.flags]
