"""What `scoria restore` takes, what it refuses, and what it leaves behind."""

import json
import subprocess
import time

from support.servers import SCORIA, Redis, needs_redis, wait_until
from transfer import (
    TransferTest,
    basic_commands,
    contents,
    newer_commands,
    resp,
    run_all,
    saved,
)


class RestoreTest(TransferTest):
    def lines(self):
        return [json.loads(line) for line in self.dump("jsonl").splitlines() if line]

    def values(self):
        return {line["key"]: line["value"] for line in self.lines()}


class Target(RestoreTest):
    def test_existing_data_needs_merge_or_replace(self):
        self.restore(b"SET a 1\nRPUSH b 1")
        self.assertIn("--merge", self.restore(b"SET c 1", status=1))
        self.restore(b"RPUSH b 2", "--merge")
        self.assertEqual(self.values(), {"a": "1", "b": ["1", "2"]})
        self.restore(b'{"db": 0.0, "key": "b", "type": "set", "value": [3]}', "--merge")
        self.assertEqual(self.values(), {"a": "1", "b": ["3"]})
        self.restore(b"SET c 1", "--replace")
        self.assertEqual(self.values(), {"c": "1"})

    def test_a_failure_leaves_the_directory_as_it_was(self):
        bad = b"SET a x\n\nINCR a\n"
        self.assertIn("line 3, at byte offset 9: INCR fails", self.restore(bad, status=1))
        self.assertFalse(self.db.exists())
        self.db.mkdir()
        self.restore(bad, status=1)
        self.assertEqual(list(self.db.iterdir()), [])
        self.restore(b"SET a 1")
        for flag in ["--merge", "--replace"]:
            self.restore(bad, flag, status=1)
            self.assertEqual(self.values(), {"a": "1"})

    def test_input_without_a_record_replaces_nothing(self):
        self.restore(b"SET a 1")
        for nothing in [b"", b"\n", b"\xef\xbb\xbf", b" \r\n# no commands\n"]:
            self.assertIn("empty", self.restore(nothing, "--replace", status=1))
        for path in [self.scratch / "mistyped", self.scratch]:
            self.assertIn(str(path), self.tool("restore", "--replace", path, status=1).stderr)
        self.assertEqual(self.values(), {"a": "1"})

    def test_a_directory_of_other_files_is_left_alone(self):
        self.db.mkdir()
        (self.db / "notes").write_text("mine")
        self.assertIn("not a scoria database", self.restore(b"SET a 1", "--replace", status=1))
        self.assertEqual([path.name for path in self.db.iterdir()], ["notes"])

    def kill_halfway(self, *flags):
        command = [SCORIA, "restore", "--dir", self.db, *flags, "-"]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
            # Far more than a pipe and a buffer hold, so most has been loaded when this returns.
            process.stdin.write(b"SET a %s\n" % (b"x" * 10_000) * 200)
            process.stdin.flush()
            process.kill()
        self.assertTrue((self.db / "staging" / "next").exists())

    def test_a_kill_leaves_the_directory_as_it_was(self):
        self.kill_halfway()
        self.assertIn("holds no database", self.tool("dump", "-", status=1).stderr)
        self.restore(b"SET a 1")
        for flag in ["--merge", "--replace"]:
            self.kill_halfway(flag)
            self.assertEqual(self.values(), {"a": "1"})
            self.assertFalse((self.db / "staging").exists())


class Commands(RestoreTest):
    def test_typed_by_hand(self):
        text = (
            '\ufeffset a "x y"\r\n\r\n  # it\'s a note\r\nSELECT 2\r\nBLPOP no 0\r\nSETEX b 100 é'
        )
        self.restore(text.encode())
        first, second = self.lines()
        self.assertEqual((first["value"], second["value"], second["db"]), ("x y", "é", 2))
        self.assertAlmostEqual(second["expires_ms"] / 1000, time.time() + 100, delta=60)

    def test_deadlines_that_have_passed_do_not_change_later_commands(self):
        log = ["SET kept 1 PXAT 5000", "INCR kept", "PERSIST kept"]
        log += ["SET gone 1 PXAT 5000", "INCR gone", "SET later 1 EX 1000"]
        log += ["XADD s 1-1 a 1", "PEXPIREAT s 5000", "XADD s 2-1 a 2", "PERSIST s"]
        log += ["HSET h a 1 b 2", "HPEXPIREAT h 5000 FIELDS 2 a b", "HPERSIST h FIELDS 1 b"]
        self.assertIn("holds 4 keys", self.restore(resp(*log)))
        entries = [["1-1", ["a", "1"]], ["2-1", ["a", "2"]]]
        self.assertEqual(
            self.values(), {"kept": "2", "later": "1", "s": entries, "h": [["b", "2"]]}
        )

    def test_selection_applies_to_the_outcome(self):
        self.restore(resp("SET a 1", "SET b 2", "RENAME a c"), "--match", "c")
        self.assertEqual(self.values(), {"c": "1"})

    def test_a_cut_tail_is_left_out_only_on_request(self):
        whole = resp("SET a 1")
        for tail in [resp("SET b 2")[:-3], resp("MULTI", "SET b 2")]:
            message = self.restore(whole + tail, "--replace", status=1)
            self.assertIn(f"offset {len(whole)}: the file is cut short", message)
            self.assertIn("left out", self.restore(whole + tail, "--replace", "--skip-cut-tail"))
            self.assertEqual(self.values(), {"a": "1"})

    def test_a_key_that_is_left_out_stays_out(self):
        log = ["XADD s 1-1 a 1", "XADD s IDMP p i * a 2", "XADD s * a 3", "XGROUP CREATE s g 0"]
        log += ["JSON.SET j $ 1", "JSON.SET j $ 2", "RENAME j k", "SET plain 1"]
        self.assertIn('cannot restore the key "s"', self.restore(resp(*log), status=1))
        self.assertIn("3 left out", self.restore(resp(*log), "--skip-unsupported"))
        self.assertEqual(self.values(), {"plain": "1"})

    def test_commands_for_a_database_above_15_are_left_out(self):
        log = [
            "SET low 1",
            "SELECT 20",
            "SET high 1",
            "INCR high",
            "JSON.SET low $ 1",
            "FLUSHDB",
            "SELECT 0",
            "INCR low",
        ]
        self.assertIn('the key "high" of database 20', self.restore(resp(*log), status=1))
        self.assertIn("2 left out", self.restore(resp(*log), "--skip-unsupported"))
        self.assertEqual(self.values(), {"low": "2"})
        moved = resp("SELECT 20", "SET high 1", "MOVE high 0")
        self.assertIn(
            "MOVE in database 20", self.restore(moved, "--replace", "--skip-unsupported", status=1)
        )

    def test_a_misspelt_command_is_not_unsupported_data(self):
        self.assertIn("is unknown", self.restore(b"STE a 1", "--skip-unsupported", status=1))


@needs_redis
class FromRedis(RestoreTest):
    def test_an_aof_directory(self):
        for preamble in ["yes", "no"]:
            flags = ["--appendonly", "yes", "--aof-use-rdb-preamble", preamble]
            with self.subTest(preamble=preamble), Redis(*flags) as redis:
                client = redis.client()
                run_all(client, basic_commands() + [["BGREWRITEAOF"]])
                wait_until(lambda: b"aof_rewrite_in_progress:0" in client("INFO", "persistence"))
                run_all(client, newer_commands())
                redis.restart()
                self.tool("restore", "--replace", redis.dir / "appendonlydir")
                self.assert_same(self.served(times=False), contents(redis, times=False))

    def test_merging_an_aof_does_not_run_it_on_the_existing_data(self):
        self.restore(b"RPUSH list old\nSET other 1")
        with Redis("--appendonly", "yes") as redis:
            run_all(redis.client(), [["SET", "x", 1], ["FLUSHALL"], ["RPUSH", "list", "new"]])
            redis.stop()
            self.tool("restore", "--merge", redis.dir / "appendonlydir")
        self.assertEqual(self.values(), {"list": ["new"], "other": "1"})

    def test_commands_after_an_rdb(self):
        rdb, _ = saved([["SET", "a", 1]])
        self.restore(rdb + resp("INCR a"))
        self.assertEqual(self.values(), {"a": "2"})

    def test_a_damaged_rdb_is_refused_with_its_offset(self):
        rdb, _ = saved([["SET", "name", "value"]])
        for data, cause in [
            (rdb[:-11], 'cut short .key "name"'),
            (rdb[:-1], "cut short"),
            (rdb.replace(b"value", b"valve"), "checksum"),
            (rdb + b"junk", "expected a command"),
            (b"REDIS0099" + rdb[9:], "unknown RDB version"),
            (b"", "empty"),
        ]:
            self.assertRegex(self.restore(data, status=1), rf"at byte offset \d+: .*{cause}")
            self.assertFalse(self.db.exists())

    def test_unsupported_data_stops_it_or_is_listed(self):
        commands = [
            ["ARSET", "array", 0, "a", 1, 2.5],
            ["VADD", "vectors", "VALUES", 2, 1, 2, "a"],
            ["XADD", "once", "IDMP", "producer", "id", "*", "a", 1],
            ["SET", "plain", 1],
            ["SELECT", 20],
            ["SET", "beyond", 1],
        ]
        rdb, _ = saved(commands, "--databases", 32)
        self.assertRegex(
            self.restore(rdb, status=1), 'cannot restore the key "(array|vectors|once)"'
        )
        self.restore(rdb, "--match", "pl*")
        listed = self.restore(rdb, "--replace", "--skip-unsupported")
        for key in ["array", "vectors", "once", "beyond"]:
            self.assertIn(f'left out the key "{key}"', listed)
        self.assertEqual(self.values(), {"plain": "1"})
