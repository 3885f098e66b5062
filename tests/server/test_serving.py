"""The server as clients meet it: restarts, deep pipelines, large replies and slow readers."""

import signal
import socket
import subprocess
import unittest

from support.resp import OK, Error, Status, encode
from support.servers import SCORIA, SHARED, Scoria, needs_shared


def resident_megabytes(server):
    with open(f"/proc/{server.process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("RssAnon")) // 1024


class ServingTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Scoria("--memory", "32mb", "--threads", 2))
        self.client = self.server.client()

    def test_data_outlives_kill_and_a_clean_stop(self):
        self.assertEqual(self.client("SET", "k", "before kill"), OK)
        self.server.restart(signal.SIGKILL)
        self.assertEqual(self.server.client()("GETSET", "k", "before stop"), b"before kill")
        self.assertEqual(self.server.stop(), 0)
        self.server.start()
        self.assertEqual(self.server.client()("GET", "k"), b"before stop")

    def test_a_second_server_is_refused_in_one_line(self):
        command = [SCORIA, "serve", "--dir", self.server.dir, "--port", "0"]
        second = subprocess.run(command, capture_output=True, text=True, timeout=60)
        self.assertEqual(second.returncode, 1)
        self.assertRegex(second.stderr, r"\A[^\n]* is in use[^\n]*\n\Z")

    def test_inline_commands_and_a_protocol_error(self):
        self.client.socket.sendall(b'SET k "a b"\r\n\nGET k\n*1\r\n?\r\nPING\r\n')
        self.assertEqual([self.client.read(), self.client.read()], [OK, b"a b"])
        self.assertEqual(self.client.read(), Error("ERR Protocol error: expected '$', got '?'"))
        self.assertRaises(ConnectionError, self.client.read)

    def test_replies_arrive_after_the_client_stops_sending(self):
        self.client.socket.sendall(encode(["INCR", "n"]) * 3)
        self.client.socket.shutdown(socket.SHUT_WR)
        self.assertEqual([self.client.read() for _ in range(3)], [1, 2, 3])

    def test_a_pipeline_may_be_written_whole_before_any_reply_is_read(self):
        value = b"v" * 1000
        self.assertEqual(self.client.pipeline([["ECHO", value]] * 40_000), [value] * 40_000)

    def test_a_client_that_does_not_read_costs_little_and_holds_up_no_one(self):
        value = bytes(range(256)) * 4096
        self.client("SET", "big", value)
        before = resident_megabytes(self.server)
        self.client.send("MGET", *["big"] * 200)
        self.client.socket.recv(1, socket.MSG_PEEK)
        other = self.server.client()
        self.assertEqual(other("SET", "big", "small"), OK)
        self.assertEqual(other("PING"), Status("PONG"))
        self.assertLess(resident_megabytes(self.server) - before, 100)
        self.assertTrue(self.client.read() == [value] * 200)

    def test_cold_and_hot_commands_keep_their_order(self):
        keys = [f"k{number}" for number in range(2000)]
        self.client.pipeline(["SET", key, key] for key in keys)
        self.server.restart()
        commands = [words for key in keys for words in (["GET", key], ["INCR", "n"])]
        expected = [reply for n, key in enumerate(keys, 1) for reply in (key.encode(), n)]
        self.assertEqual(self.server.client().pipeline(commands), expected)

    @needs_shared
    def test_reference_cases(self):
        cases = sorted((SHARED / "cases").glob("*.cases"))
        replay = [SHARED / "tools" / "replay", "--port", str(self.server.port), *cases]
        result = subprocess.run(replay, capture_output=True, text=True, timeout=300)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
