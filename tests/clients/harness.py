"""A fresh server for each test, and the programs that are pointed at it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.servers import Redis, Scoria

HERE = Path(__file__).resolve().parent
SECONDS = 120


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.server = self.new_server()
        self.direct = self.server.client()
        self.url = f"redis://127.0.0.1:{self.server.port}/0"
        self.environment = {**os.environ, "REDIS_URL": self.url}

    def new_server(self):
        if os.environ.get("SERVER") == "redis":
            return self.enterContext(Redis("--appendonly", "yes"))
        return self.enterContext(Scoria())

    def run_program(self, *words, input=None):
        """Returns the output of a program that has to succeed."""
        done = subprocess.run(
            [str(word) for word in words],
            input=input,
            cwd=HERE,
            env=self.environment,
            timeout=SECONDS,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output = done.stdout.decode(errors="replace")
        self.assertEqual(done.returncode, 0, output)
        return output

    def start_program(self, *words):
        """Runs a program until the test ends, and shows its output if it ends sooner."""
        log = self.enterContext(tempfile.TemporaryFile())
        process = subprocess.Popen(
            [str(word) for word in words], cwd=HERE, env=self.environment, stdout=log, stderr=log
        )

        def stop():
            early = process.poll()
            process.terminate()
            try:
                process.wait(SECONDS)
            finally:
                process.kill()
            log.seek(0)
            self.assertIsNone(early, log.read().decode(errors="replace"))

        self.addCleanup(stop)
