"""Data goes from real Redis through scoria, and back, in every format."""

import contextlib
import json
import subprocess
from pathlib import Path

from support.scale import long_form
from support.servers import REDIS_BIN, SCORIA, Redis, Scoria, needs_redis, wait_until
from transfer import (
    FAR,
    LIBRARY,
    TransferTest,
    basic_commands,
    contents,
    newer_commands,
    read_value,
    run_all,
    saved,
)


@needs_redis
class WithRedis(TransferTest):
    @classmethod
    def setUpClass(cls):
        cls.rdb, cls.expected = saved(basic_commands() + newer_commands())

    def test_lossless_formats_go_round(self):
        self.restore(self.rdb)
        self.assert_same(self.served(), self.expected)
        for form in ["scoria", "rdb", "jsonl"]:
            with self.subTest(form):
                file = self.scratch / f"file.{form}"
                self.tool("dump", "--format", form, file)
                self.tool("restore", file, db=self.scratch / form)
                self.assert_same(self.served(self.scratch / form), self.expected)

    def test_redis_loads_the_rdb(self):
        self.restore(self.rdb)
        with self.redis_from(self.dump("rdb")) as redis:
            self.assert_same(contents(redis), self.expected)

    def test_commands_load_in_redis_and_in_scoria(self):
        self.restore(self.rdb)
        commands = self.dump("resp")
        expected = self.served(times=False)
        with Redis() as redis:
            pipe = [REDIS_BIN / "redis-cli", "-p", str(redis.port), "--pipe"]
            subprocess.run(pipe, input=commands, check=True, capture_output=True, timeout=60)
            self.assert_same(contents(redis, times=False), expected)
        self.restore(commands, "--replace")
        self.assert_same(self.served(times=False), expected)

    def test_released_entries_keep_their_order(self):
        self.restore(self.rdb)
        for form in ["scoria", "jsonl", "resp", "rdb"]:
            self.restore(self.dump(form), "--replace")
        with self.redis_from(self.dump("rdb")) as redis:
            read = "XREADGROUP GROUP g new COUNT 2 CLAIM 100000000 STREAMS stream:used >"
            entries = redis.client()(*read.split())[0][1]
        self.assertEqual([entry[0] for entry in entries], [b"8-1", b"6-1"])

    def test_rdb_has_the_oldest_version_that_holds_the_data(self):
        stream = ["XGROUP", "CREATE", "s", "g", 0, "MKSTREAM"]
        for version, commands in [
            (9, basic_commands()),
            (10, [["FUNCTION", "LOAD", LIBRARY]]),
            (10, [stream]),
            (10, [["XADD", "s", "1-1", "a", 1], ["XDEL", "s", "1-1"]]),
            (11, [stream, ["XGROUP", "CREATECONSUMER", "s", "g", "c"]]),
            (12, [["HSETEX", "h", "PXAT", FAR, "FIELDS", 1, "a", 1]]),
            (14, [["XADD", "s", "1-1", "a", "v" * 16378, "b", 2]]),
        ]:
            with self.subTest(version=version, command=commands[-1][0]):
                rdb, expected = saved(commands)
                self.restore(rdb, "--replace")
                ours = self.dump("rdb")
                self.assertEqual(ours[:9], b"REDIS%04d" % version)
                with self.redis_from(ours) as redis:
                    found = contents(redis)
                # Redis works out what a group has read of an empty stream, if the file cannot say.
                for listing in (found, expected):
                    listing.pop((0, b"stream:empty"), None)
                self.assert_same(found, expected)

    def test_payloads_cross_in_both_directions(self):
        with self.redis_from(self.rdb) as redis, Scoria() as scoria:
            theirs, ours = redis.client(), scoria.client()
            for key in theirs("KEYS", "*"):
                expected = self.expected[0, key]
                deadline = max(expected[1], 0)
                for source, target in [(theirs, ours), (ours, theirs)]:
                    restore = ["RESTORE", key, deadline, source("DUMP", key), "REPLACE", "ABSTTL"]
                    run_all(target, [restore])
                    if key != b"stream:empty":
                        self.assert_same({key: read_value(target, key)}, {key: expected})

    def test_redis_cli_fetches_an_rdb_from_the_server(self):
        self.restore(self.rdb)
        file = self.scratch / "fetched.rdb"
        with Scoria(dir=self.db) as server:
            fetch = [REDIS_BIN / "redis-cli", "-p", str(server.port), "--rdb", file]
            subprocess.run(fetch, check=True, capture_output=True, timeout=60)
        with self.redis_from(file.read_bytes()) as redis:
            self.assert_same(contents(redis), self.expected)

    def test_both_directions_select(self):
        def keys(*flags):
            lines = self.dump("jsonl", *flags).splitlines()
            return [(line["db"], line["key"]) for line in map(json.loads, lines)]

        self.restore(self.rdb)
        self.assertEqual(keys("--match", "str*:0"), [(0, "string:0"), (15, "string:0")])
        self.assertEqual(keys("--db", 15), [(15, "string:0")])
        self.restore(self.rdb, "--replace", "--db", 0, "--match", "*set:sm*")
        self.assertEqual(keys(), [(0, "set:small"), (0, "zset:small")])


class Alone(TransferTest):
    def test_json_shows_text_as_text_and_other_bytes_in_base64(self):
        self.restore('HSET h é "\\xff"\nZADD z inf a 1.5 b\n'.encode())
        self.assertEqual(
            [json.loads(line)["value"] for line in self.dump("jsonl").splitlines()],
            [[["é", {"base64": "/w=="}]], [["b", 1.5], ["a", "inf"]]],
        )

    def test_an_empty_database_goes_round(self):
        self.restore(b"PING")
        for form in ["scoria", "rdb", "resp", "jsonl"]:
            self.assertIn("holds 0 keys", self.restore(self.dump(form)))

    def test_a_mistyped_directory_is_not_created(self):
        self.tool("dump", self.scratch / "out", status=1)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_a_killed_dump_leaves_the_old_file_and_nothing_else(self):
        self.restore(b"SETRANGE large 200000000 x")
        out = self.scratch / "out"
        out.mkdir()
        (out / "file").write_text("old")

        def is_writing():
            with contextlib.suppress(FileNotFoundError):
                links = Path(f"/proc/{process.pid}/fd").iterdir()
                return any(link.readlink().parent == out for link in links)

        command = [SCORIA, "dump", "--dir", self.db, "--format", "jsonl", out / "file"]
        with subprocess.Popen(command) as process:
            wait_until(is_writing)
            process.kill()
        self.assertEqual({path.name: path.read_text() for path in out.iterdir()}, {"file": "old"})
        self.tool("dump", "--format", "rdb", "--match", "none", out / "file")
        self.assertEqual([path.read_bytes()[:5] for path in out.iterdir()], [b"REDIS"])

    def test_a_large_bitmap_does_not_swell_in_json(self):
        self.restore(b"SETBIT bits 160000001 1")
        lines = self.dump("jsonl")
        self.assertLess(len(lines), 27_000_000)
        self.restore(lines, "--replace")
        self.assertEqual(self.tool("cli", "BITPOS", "bits", 1).stdout, b"160000001\n")

    @long_form
    def test_an_element_that_is_larger_than_any_string_goes_round(self):
        size = (512 << 20) + 1
        self.tool("cli", "--create", stdin=b"HSET hash field " + b"x" * size)
        for form in ["scoria", "rdb", "jsonl", "resp"]:
            with self.subTest(form):
                db = self.scratch / form
                self.restore(self.dump(form), db=db)
                self.assertEqual(
                    int(self.tool("cli", "HSTRLEN", "hash", "field", db=db).stdout), size
                )

    def test_a_full_disk_is_an_error(self):
        self.restore(b"SET a 1")
        self.assertIn("No space left", self.tool("dump", "/dev/full", status=1).stderr)

    def test_a_directory_in_use_is_refused(self):
        with Scoria(dir=self.db):
            self.assertIn("in use", self.tool("dump", "-", status=1).stderr)
            self.assertIn("in use", self.restore(b"SET a 1", "--replace", status=1))
