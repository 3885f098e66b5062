"""scoria check, compact, backup and stats, and backups of a running server."""

import json
import random
import signal

from support.resp import Error
from support.servers import Scoria, wait_until
from transfer import TransferTest, basic_commands, contents, newer_commands, pairs, run_all


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x55
    path.write_bytes(data)


class Upkeep(TransferTest):
    def fill(self, commands, how=signal.SIGTERM):
        with Scoria(dir=self.db) as server:
            client = server.client()
            for command in commands:
                run_all(client, [command])
            server.stop(how)

    def largest(self, pattern):
        return max(self.db.glob(pattern), key=lambda path: path.stat().st_size)

    def test_none_creates_a_database_or_shares_one(self):
        tools = [["check"], ["check", "--repair"], ["compact"], ["stats"], ["cli", "PING"]]
        tools.append(["backup", self.scratch / "copy"])
        for words in tools:
            self.assertIn(str(self.db), self.tool(*words, status=1).stderr)
            self.assertEqual(list(self.scratch.iterdir()), [])
            self.assertIn(b"Example", self.tool(words[0], "--help").stdout)
        with Scoria(dir=self.db):
            for words in tools:
                self.assertIn("is in use", self.tool(*words, status=1).stderr)

    def test_check_compact_and_backup_keep_the_data(self):
        self.fill(basic_commands() + newer_commands(), signal.SIGKILL)
        copy = self.scratch / "copy"
        self.tool("backup", copy)
        self.assertIn("exists", self.tool("backup", copy, status=1).stderr)
        self.assertIn("no faults", self.tool("check", "--repair").stderr)
        self.tool("compact")
        self.assertEqual(len(self.served(copy)), 37 + 1)  # keys, and the libraries
        self.assert_same(self.served(), self.served(copy))

    def test_compact_gives_space_back(self):
        noise = random.Random(1).randbytes
        self.fill([["SET", i, noise(4000)] for i in range(100)])
        self.fill([["DEL", *range(99)]])
        self.tool("compact")
        self.assertLess(sum(path.stat().st_size for path in self.db.glob("data/*.sst")), 100_000)

    def test_check_finds_a_flipped_byte_in_a_table(self):
        noise = random.Random(1).randbytes
        self.fill([["RPUSH", "hit", *(noise(100) for _ in range(1000))]])
        flip(self.largest("data/*.sst"), 20_000)
        for flags in [], ["--repair"]:
            self.assertIn('key "hit"', self.tool("check", *flags, status=1).stderr)

    def test_check_finds_a_flipped_byte_in_a_blob(self):
        self.fill([["RPUSH", "hit", random.Random(1).randbytes(50_000)]])
        flip(self.largest("data/*.blob"), 20_000)
        self.assertIn("damaged", self.tool("check", status=1).stderr)

    def test_repair_cuts_a_damaged_log(self):
        self.fill([["RPUSH", "l", f"<{i}>" + "x" * 3000] for i in range(50)], signal.SIGKILL)
        log = self.largest("data/*.log")
        flip(log, log.read_bytes().index(b"<20>"))
        damaged = log.read_bytes()
        self.assertIn("scoria check --repair", self.tool("cli", "PING", status=1).stderr)
        self.assertIn("at least 30 commits", self.tool("check", status=1).stderr)
        self.assertIn("at least 30 commits", self.tool("check", "--repair").stderr)
        self.assertEqual(self.largest("damaged-logs-*/*.log").read_bytes(), damaged)
        self.assertEqual(self.tool("cli", "LLEN", "l").stdout, b"20\n")
        self.tool("check")

    def test_stats(self):
        commands = [["SET", f"p{i}:k", "x" * i] for i in range(30)]
        commands += [["SADD", b"\xff:\x1b", *(f"m{i}" for i in range(500))]]
        commands += [["SET", "p0:big", "x" * 999], ["SET", "bare", 1, "EX", 3000]]
        self.fill(commands)
        stats = json.loads(self.tool("stats", "--json", "--top", 3).stdout)
        self.assertEqual((stats["keys"], stats["types"]["set"]["keys"]), (33, 1))
        named = [(row["name"], row["keys"]) for row in stats["prefixes"]]
        self.assertEqual(named, [({"base64": "/zo="}, 1), ("p0:", 2), ("p29:", 1)])
        parts = [*stats["prefixes"], stats["other_prefixes"], stats["no_prefix"]]
        self.assertEqual(sum(part["bytes"] for part in parts), stats["bytes"])
        self.assertEqual(stats["largest"][1]["name"], "p0:big")
        self.assertEqual([stats["expiry"][span]["keys"] for span in ("hour", "never")], [1, 32])
        self.assertIn(rb'"\xff:\x1b"', self.tool("stats").stdout)

    def test_a_server_keeps_its_last_backups(self):
        def saves():
            info = pairs(client("INFO", "persistence").replace(b":", b" ").split())
            return info[b"rdb_bgsave_in_progress"] == b"0" and int(info[b"rdb_saves"])

        with Scoria(dir=self.db) as server:
            client = server.client()
            (self.db / "backups" / "backup-000001.partial-killed").mkdir(parents=True)
            (self.db / "backups" / "mine").mkdir()
            started = client("LASTSAVE")
            run_all(client, [["SAVE"]] * 3 + [["BGREWRITEAOF"], ["BGSAVE", "SCHEDULE"]])
            wait_until(lambda: saves() == 4)
            run_all(client, [["MULTI"], ["BGSAVE"], ["SET", "k", "v"], ["EXEC"]])
            wait_until(lambda: saves() == 5)
            self.assertGreaterEqual(client("LASTSAVE"), started)
            self.assertIsInstance(client("BGSAVE", "elsewhere"), Error)
            names = sorted(path.name for path in (self.db / "backups").iterdir())
            self.assertEqual(names, ["backup-000003", "backup-000004", "backup-000005", "mine"])
            self.assert_same(self.served(self.db / "backups" / names[2]), contents(server))

    def test_a_failed_backup_is_reported(self):
        with Scoria(dir=self.db) as server:
            (self.db / "backups").touch()
            self.assertIsInstance(server.client()("SAVE"), Error)
            self.assertIn(b"rdb_last_bgsave_status:err", server.client()("INFO"))
