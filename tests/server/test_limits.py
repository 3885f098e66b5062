"""Past a limit of docs/limits.md comes a quick, clear refusal, and the server goes on.

Each server runs with its address space capped, so that a large allocation fails the test.
"""

import random
import resource
import socket
import unittest

from support.comparing import error_text, info, is_closed
from support.resp import OK, Status, encode
from support.scale import long_form
from support.servers import Scoria, wait_until

MB = 1 << 20
SECONDS = 20


class LimitsTest(unittest.TestCase):
    def setUp(self):
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        flags = ["--memory", "32mb", "--fsync", "everysec", "--threads", 2, "--maxclients", 10_010]
        self.server = self.enterContext(Scoria(*flags))
        self.client = self.connect()
        self.allow(400 * MB)
        self.resident = self.memory("RssAnon")

    def tearDown(self):
        self.assertEqual(self.connect()("PING"), Status("PONG"))

    def connect(self):
        client = self.server.client()
        client.socket.settimeout(SECONDS)
        return client

    def memory(self, field):
        with open(f"/proc/{self.server.process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith(field)) << 10

    def allow(self, more):
        cap = (self.memory("VmSize") + more, resource.RLIM_INFINITY)
        resource.prlimit(self.server.process.pid, resource.RLIMIT_AS, cap)

    def assert_grew_less_than(self, most):
        self.assertLess(self.memory("RssAnon") - self.resident, most)

    def assert_refused(self, cause, *words):
        with self.subTest(words[0], cause=cause):
            self.assertRegex(error_text(self.client(*words)), cause)

    def assert_dropped(self, cause, request):
        client = self.connect()
        with self.subTest(request[:30]):
            client.socket.sendall(request)
            self.assertRegex(error_text(client.read()), cause)
            self.assertTrue(is_closed(client))

    def test_a_declared_length_allocates_nothing(self):
        declared = b"*16777216\r\n$536870912\r\nabc"
        waiting = [self.connect() for _ in range(50)]
        for client in waiting:
            client.socket.sendall(encode(["PING"]) + declared)
            self.assertEqual(client.read(), Status("PONG"))
        self.assertEqual(int(info(self.client)["connected_clients"]), 51)
        unpack = "return cmsgpack.unpack(ARGV[1])"
        for marker in b"\xdb\xdd\xdf":  # a string, an array and a map
            self.assert_refused("Missing bytes", "EVAL", unpack, 0, bytes([marker]) + b"\x7f" * 4)
        self.assert_refused("too short", "EVAL", "return struct.unpack('c2000000000', 'a')", 0)
        self.assert_grew_less_than(20 * MB)

    def test_requests(self):
        self.assert_dropped("invalid multibulk length", b"*16777217\r\n")
        self.assert_dropped("invalid bulk length", b"*1\r\n$536870913\r\n")
        self.assert_dropped("too big inline request", b"a" * 65537)
        self.assert_dropped("too big mbulk count", b"*" + b"1" * 65537)
        self.assertEqual(self.client("CONFIG", "SET", "client-query-buffer-limit", "1mb"), OK)
        self.assert_dropped("Protocol error", b"*1\r\n$2000000\r\n")

    def test_values(self):
        self.assertEqual(self.client("SETRANGE", "text", 512 * MB - 1, "x"), 512 * MB)
        self.assert_refused("maximum allowed size", "APPEND", "text", "x")
        self.assert_refused("maximum allowed size", "SETRANGE", "text", 512 * MB, "x")
        self.assert_refused("out of range", "SETBIT", "bits", 1 << 32, 1)
        self.assertEqual(self.client("MSET", "a", "a" * 12_000, "b", "b" * 12_000), OK)
        self.assert_refused("LCS", "LCS", "a", "b")
        self.client.pipeline([["SADD", "s", "a"], ["HSET", "h", "a", 1], ["ZADD", "z", 1, "a"]])
        for command, key in [("SRANDMEMBER", "s"), ("HRANDFIELD", "h"), ("ZRANDMEMBER", "z")]:
            self.assert_refused("at most 10000000", command, key, -10_000_001)
        self.assert_refused("invalid expire time", "HPEXPIREAT", "h", 1 << 46, "FIELDS", 1, "a")
        self.assert_refused("1024", "CLIENT", "SETNAME", "n" * 1025)
        self.assert_refused("1024", "CLIENT", "SETINFO", "LIB-NAME", "n" * 1025)
        prefixes = [word for number in range(1025) for word in ("PREFIX", f"{number}:")]
        self.assert_refused("1024", "CLIENT", "TRACKING", "ON", "BCAST", *prefixes)

    def test_too_many_tracked_keys_are_invalidated(self):
        reader = self.server.client(protocol=3)
        self.assertEqual(reader("CLIENT", "TRACKING", "ON"), OK)
        replies = (reader("GET", f"{number:0{MB}}") for number in range(66))
        self.assertIn("invalidate", repr(next(filter(None, replies)))[:100])

    def test_a_pattern_does_not_take_exponential_time(self):
        self.client("SET", "a" * 2000, 1)
        self.assertEqual(self.client("KEYS", "*a" * 200 + "*b"), [])

    def test_scripts(self):
        self.assertEqual(self.client("CONFIG", "SET", "script-memory", "32mb"), OK)
        for cause, script in [
            ("memory", "local s = 'x' while true do s = s .. s end"),
            ("stack overflow", "local function f() return 1 + f() end return f()"),
            ("nested", "return cjson.decode(string.rep('[', 1001))"),
            ("Bad data format", "return cmsgpack.unpack(string.rep('\\145', 33) .. '\\1')"),
            ("limit", "return struct.pack('i33', 1)"),
            ("complex", "return string.find('a', string.rep('a?', 2001))"),
        ]:
            self.assert_refused(cause, "EVAL", script, 0)
        self.assert_refused("timeout", "FUNCTION", "LOAD", "#!lua name=slow\nwhile true do end")
        endless = "local t = {} t[1] = t return cmsgpack.pack(t)"
        self.assertEqual(self.client("EVAL", endless, 0), b"\x91" * 16 + b"\xc0")
        self.client.send("EVAL", "local t = {} t[1] = t return t", 0)
        while (line := self.client._input.readline()) == b"*1\r\n":
            pass
        self.assertIn(b"stack limit", line)

    def test_an_error_that_repeats_a_client_s_bytes_is_one_line(self):
        bad = "a\r\n+OK\r\n"
        commands = [[bad, bad], ["CONFIG", bad], ["EVAL", "error(ARGV[1])", 0, bad], ["PING"]]
        *errors, last = self.client.pipeline(commands)
        self.assertEqual([error_text(reply)[:3] for reply in errors], ["ERR"] * 3)
        self.assertEqual(last, Status("PONG"))

    def test_a_client_s_bytes_do_not_start_a_line_of_the_log(self):
        self.client("EVAL", "redis.log(redis.LOG_WARNING, ARGV[1])", 0, "first\r\nsecond")
        wait_until(lambda: "second" in self.server.log())
        self.assertRegex(self.server.log(), "first[^\r\n]*second")

    def test_ten_thousand_idle_connections_and_one_too_many(self):
        if int(self.client("CONFIG", "GET", "maxclients")[1]) <= 10_000:
            self.skipTest("the limit on open files is too low")
        for _ in range(10_000):
            idle = self.enterContext(socket.create_connection(("127.0.0.1", self.server.port)))
            idle.sendall(b"PING\r\n")
            self.assertEqual(idle.recv(16), b"+PONG\r\n")
        self.assert_grew_less_than(10_000 * 10_000)
        print(f"{(self.memory('RssAnon') - self.resident) // 10_000} bytes for each connection")
        self.client("CONFIG", "SET", "maxclients", 10_001)
        self.assert_dropped("max number of clients", b"")
        self.client("CONFIG", "SET", "maxclients", 10_010)

    def test_a_subscriber_that_does_not_read_is_dropped(self):
        self.connect()("SUBSCRIBE", "news")
        self.assertIn(0, (self.client("PUBLISH", "news", b"x" * MB) for _ in range(200)))
        self.assert_grew_less_than(150 * MB)

    def test_a_blocked_client_that_keeps_sending_is_dropped(self):
        blocked = self.connect()
        blocked.send("BLPOP", "nothing", 0)
        with self.assertRaises(ConnectionError):
            for _ in range(200):
                blocked.send("ECHO", b"x" * MB)
        wait_until(lambda: info(self.client)["blocked_clients"] == "0")

    @long_form
    def test_a_reply(self):
        self.client.socket.settimeout(5 * SECONDS)
        self.client("SADD", "s", b"x" * MB)
        self.assert_refused("a reply may", "SRANDMEMBER", "s", -10_000_000)
        self.assert_grew_less_than(50 * MB)

    @long_form
    def test_a_payload(self):
        self.allow(3000 * MB)
        self.client.socket.settimeout(5 * SECONDS)
        noise = random.Random(1).randbytes(MB)
        for _ in range(513):
            self.client("RPUSH", "list", noise)
        self.assert_refused("maximum allowed size", "DUMP", "list")

    @long_form
    def test_the_queue_of_a_transaction(self):
        self.allow(2000 * MB)
        self.client("MULTI")
        replies = [self.client("SET", "k", b"x" * MB) for _ in range(1024)]
        self.assertRegex(error_text(replies[-1]), "at most 1024 MB")
        self.assert_refused("EXECABORT", "EXEC")

    @long_form
    def test_the_changes_of_a_transaction(self):
        self.allow(6000 * MB)
        self.client.socket.settimeout(5 * SECONDS)
        script = "for key = 1, 100000 do redis.call('SET', key, ARGV[1]) end"
        self.assert_refused("at most 1024 MB", "EVAL", script, 0, "x" * 16_000)
        # As after any error in a script, its earlier writes stay.
        self.assertIn(self.client("DBSIZE"), range(60_000, 70_000))
