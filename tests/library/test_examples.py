"""Runs each example in an empty folder, and checks the README and the C API's exports."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ["SCORIA_EXAMPLES"])
C_LIBRARY = os.environ["SCORIA_C_LIBRARY"]


class Examples(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def output(self, *command):
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=60
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout.splitlines()

    def test_leaderboard(self):
        self.assertEqual(self.output(PROGRAMS / "leaderboard"), ["ann 310", "cyd 280", "bob 250"])

    def test_sessions(self):
        self.assertEqual(self.output(PROGRAMS / "sessions"), ["7f3a is ann", "7f3a is nobody"])

    def test_job_queue(self):
        total = sum(job * job for job in range(1, 101))
        for runs in 1, 2:
            expected = [f"the squares add up to {runs * total}"]
            self.assertEqual(self.output(PROGRAMS / "job_queue"), expected)

    def test_cart(self):
        expected = ["cart:ann: sold", "cart:bob: too few of pear", "apple 6", "pear 1"]
        self.assertEqual(self.output(PROGRAMS / "cart"), expected)

    def test_word_count(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        service = self.enterContext(
            subprocess.Popen(PROGRAMS / "word_count", cwd=self.folder, **pipes)
        )
        self.addCleanup(service.kill)
        port = int(service.stdout.readline().split()[-1])
        print("to be or not to be", file=service.stdin, flush=True)
        client = self.enterContext(socket.create_connection(("127.0.0.1", port), timeout=30))
        for _ in range(3000):
            client.sendall(b"ZSCORE words be\r\n")
            if (score := client.recv(100)) == b"$1\r\n2\r\n":
                break
            time.sleep(0.01)
        self.assertEqual(score, b"$1\r\n2\r\n")
        self.assertEqual(service.communicate(timeout=30)[0], "4 different words\n")
        self.assertEqual(service.returncode, 0)

    @unittest.skipIf(
        "-fsanitize" in os.environ.get("SCORIA_CXX_FLAGS", ""), "Python lacks the sanitizer"
    )
    def test_python(self):
        expected = [
            "2",
            str([b"ann", b"\x00\xff", None]),
            "WRONGTYPE Operation against a key holding the wrong kind of value",
        ]
        script = ROOT / "examples/from_python.py"
        self.assertEqual(self.output(sys.executable, script, C_LIBRARY), expected)

    def test_the_c_library_exports_just_what_its_header_declares(self):
        declared = re.findall(r"(scoria_\w+)\(", (ROOT / "include/scoria/scoria.h").read_text())
        exported = self.output("nm", "--dynamic", "--defined-only", "-j", C_LIBRARY)
        self.assertEqual(set(exported), set(declared))

    def test_the_readme_quotes_whole_examples(self):
        readme = (ROOT / "README.md").read_text()
        blocks = re.findall(r"^```cpp\n(.*?)^```", readme, re.MULTILINE | re.DOTALL)
        examples = [path.read_text() for path in (ROOT / "examples").glob("*.cc")]
        self.assertTrue(blocks, "README.md has no C++")
        for block in blocks:
            self.assertTrue(block in examples, f"this is no file of examples/:\n{block}")
