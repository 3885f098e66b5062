"""What format version 1 wrote must open whole in every later release."""

import importlib

from support.servers import Redis, Scoria, needs_redis
from transfer import TransferTest, contents

fixture = importlib.import_module("fixtures.format-1.make")


class Format1(TransferTest):
    def assert_whole(self, reference):
        self.assertIn("no faults", self.tool("check").stderr)
        with reference() as server:
            fixture.run(server, fixture.in_tables() + fixture.in_journal())
            expected = contents(server, times=False)
        found = self.served(times=False)
        self.assertEqual(len(found), 1 + 24)
        self.assert_same(found, expected)

    def test_the_database_opens_with_its_journal(self):
        fixture.unpack(self.db)
        logs = b"".join(path.read_bytes() for path in self.db.glob("data/*.log"))
        self.assertIn(b"patched", logs)
        self.assert_whole(Scoria)

    def test_the_dump_restores(self):
        self.tool("restore", fixture.HERE / "dump.scoria")
        self.assert_whole(Scoria)

    @needs_redis
    def test_the_database_holds_what_redis_would(self):
        fixture.unpack(self.db)
        self.assert_whole(Redis)
