"""Files from many releases of Redis and Valkey, which are kept outside the project."""

import json
import subprocess
import sys

from support.servers import SHARED, Scoria, needs_shared
from transfer import TransferTest

UNSUPPORTED = ["array:inserted", "array:sparse", "stream:idempotent", "vectorset:small"]


@needs_shared
class ReferenceFiles(TransferTest):
    def listing(self):
        with Scoria(dir=self.db) as server:
            command = [sys.executable, "-B", SHARED / "tools/keyspace", "--port", str(server.port)]
            return subprocess.check_output(command, text=True, timeout=120).splitlines()

    def test_each_restores_to_its_listing(self):
        listings = sorted((SHARED / "rdb").rglob("*.keyspace"))
        self.assertTrue(listings)
        for path in listings:
            with self.subTest(path.stem):
                file = path.with_suffix("" if path.with_suffix("").is_dir() else ".rdb")
                lines = path.read_text().splitlines()
                expected = [line for line in lines if json.loads(line)["key"] not in UNSUPPORTED]
                self.tool("restore", "--replace", "--skip-unsupported", file)
                self.assertEqual(self.listing(), expected)
                if path.parent.name == "public":
                    continue
                for form in ["scoria", "rdb", "resp", "jsonl"]:
                    self.restore(self.dump(form), "--replace")
                self.assertEqual(self.listing(), expected)
