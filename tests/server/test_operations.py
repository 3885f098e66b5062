"""INFO, CLIENT, COMMAND, SLOWLOG, LATENCY, MONITOR, OBJECT, MEMORY and SHUTDOWN."""

import select
import subprocess
import time
import unittest

from support.comparing import BesideRedis, client_list, error_text, info, is_closed, pairs
from support.resp import OK, Error, Status
from support.servers import REDIS_BIN, ROOT, Scoria, wait_until

PONG = Status("PONG")


class RepliesTest(BesideRedis):
    def test_replies(self):
        for protocol in 2, 3:
            self.assert_same(
                self.connect(protocol),
                """
                client getname
                client setname "a b"
                client setname me
                client getname
                client setinfo lib-name "a b"
                client setinfo foo a
                client setinfo LIB-VER 1
                client maint_notifications on
                client kill 127.0.0.1:1
                client kill id 0
                client kill id 99999
                client kill type foo
                client kill type replica
                client kill user nobody
                client kill maxage x
                client kill maxage 0
                client kill maxage 1000
                client kill skipme x
                client kill id 1 foo
                client kill foo 1
                client list type foo
                client list type master
                client list id x
                client list foo
                client pause x
                client pause -1
                client pause 1 foo
                client unpause
                client no-evict x
                client no-evict on
                client no-touch off
                slowlog get -2
                slowlog get 1 2
                slowlog get 0
                slowlog reset
                latency history x
                latency graph x
                latency latest
                latency reset
                latency histogram nothing
                command getkeys foo
                command getkeys ping
                command getkeys get a b
                command getkeys eval x 0
                command getkeys zunion 5 a
                command getkeys mset a 1 b 2
                command getkeysandflags set a b get
                command getkeysandflags copy a b
                command list filterby foo x
                command list filterby pattern GETR*
                command list filterby module x
                command info nope
                command info get
                command docs nope
                shutdown foo
                shutdown abort
                shutdown save nosave
                role
                info nothing
                mset a 12 b text
                object encoding a
                object encoding b
                object encoding none
                object refcount b
                object freq none
                object idletime none
                object foo
                memory usage none
                memory usage a samples -1
                memory usage a samples x
                memory usage a foo
                select 1
                multi
                shutdown
                reset
                client getname
                get a
                """,
            )

    def test_command_gives_the_same_arity_and_key_positions(self):
        ours, theirs = self.connect()
        self.assertEqual(len(ours("COMMAND")), ours("COMMAND", "COUNT"))
        for name in ours("COMMAND", "LIST"):
            (our,), (their,) = (client("COMMAND", "INFO", name) for client in (ours, theirs))
            # Redis gives positions for shard channels, which are not keys.
            if their and Status("@pubsub") not in their[6]:
                with self.subTest(name):
                    self.assertEqual([our[1], *our[3:6]], [their[1], *their[3:6]])

    def test_the_manual_names_every_command_that_is_absent(self):
        ours, theirs = (set(client("COMMAND", "LIST")) for client in self.connect())
        absent = (ROOT / "docs" / "commands.md").read_text().split("## Absent")[1]
        for name in (name.decode().upper().split("|") for name in theirs - ours):
            self.assertTrue(f"`{name[0]}`" in absent or f"`{' '.join(name)}`" in absent, name)

    def test_counts_of_commands_errors_and_keys(self):
        clients = self.connect()
        self.assert_same(
            clients,
            """
            config resetstat
            set a x ex 1000
            incr a
            get a
            get b
            get
            foo
            multi
            set b 1
            exec
            """,
        )

        def counts(client):
            report = info(client, "all")
            names = "keyspace_hits keyspace_misses total_error_replies total_commands_processed"
            return {
                name: [
                    part for part in value.split(",") if not part.startswith(("usec", "avg", "s"))
                ]
                for name, value in report.items()
                if name.startswith(("cmdstat", "errorstat")) or name in names.split() + ["db0"]
            }

        self.assertEqual(*map(counts, clients))

    def test_monitor_shows_the_same_lines(self):
        monitors, clients = self.connect(), self.connect()
        self.assert_same(monitors, "monitor")
        self.assert_same(
            clients,
            """
            select 2
            set k 'a "é'
            config get timeout
            multi
            get k
            exec
            eval "return redis.call('get', 'k')" 0
            echo end
            """,
        )

        def lines(monitor, client):
            address = f"127.0.0.1:{client.socket.getsockname()[1]}"
            shown = []
            while not shown or '"end"' not in shown[-1]:
                shown.append(monitor.read().text.split(" ", 1)[1].replace(address, "client"))
            return shown

        self.assertEqual(*map(lines, monitors, clients))

    def test_redis_cli_reads_the_docs_and_finds_large_keys(self):
        server = self.servers[0]
        server.client()("RPUSH", "large", *["x" * 100] * 2000)
        cli = [REDIS_BIN / "redis-cli", "-p", str(server.port)]
        self.assertRegex(
            subprocess.check_output([*cli, "--memkeys"], text=True), r'"large" has 2\d{5} bytes'
        )
        usage = subprocess.check_output([*cli, "help", "setbit"], text=True)
        self.assertIn("key offset 0|1", usage)
        manual = subprocess.check_output([*cli, "help", "mset"], text=True)
        self.assertIn("key value [key value ...]", manual)
        self.assertIn(
            pairs(server.client()("COMMAND", "DOCS", "mset")[1])["summary"].decode(), manual
        )


class OperationsTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Scoria("--memory", "32mb", "--threads", 2))
        self.admin = self.server.client()

    def test_avg_ttl_is_the_mean_time_left(self):
        def seconds():
            return int(info(self.admin, "keyspace")["db0"].split("avg_ttl=")[1]) / 1000

        self.admin("SET", "lasting", 1)
        self.assertEqual(seconds(), 0)
        self.admin("HSETEX", "hash", "EX", 900_000, "FIELDS", 1, "field", 1)
        for keys in 2, 1500:
            self.admin.pipeline(
                ("SET", n, 1, "EX", 30_000 if n % 2 else 10_000) for n in range(keys)
            )
            self.assertAlmostEqual(seconds(), 20_000, delta=500)
        report = self.admin.pipeline([["MULTI"], ["INFO", "keyspace"], ["EXEC"]])[2][0]
        self.assertRegex(report, rb"avg_ttl=(19|20)\d{6}\r")

    def test_info_follows_the_work(self):
        before = info(self.admin)
        self.admin.pipeline(("SET", n, "v" * 1000) for n in range(500))
        self.admin("GET", 1)
        after = info(self.admin)
        for name in "used_memory", "bytes_logged", "total_net_input_bytes":
            self.assertGreater(int(after[name]) - int(before[name]), 500_000, name)
        self.assertGreater(int(after["row_cache_hits"]), int(before["row_cache_hits"]))
        self.assertEqual(int(after["process_id"]), self.server.process.pid)
        self.assertEqual(int(after["maxmemory"]), 32 << 20)
        self.assertNotIn("cmdstat_set", after)

    def test_clients_are_listed_and_killed(self):
        blocked, subscriber = self.server.client(), self.server.client(3)
        blocked.pipeline([("CLIENT", "SETNAME", "worker"), ("SELECT", 3)])
        blocked.send("BLPOP", "jobs", 0)
        subscriber("SUBSCRIBE", "news")
        wait_until(lambda: info(self.admin)["blocked_clients"] == "1")
        (worker,) = (client for client in client_list(self.admin) if client["name"] == "worker")
        self.assertEqual([worker[name] for name in ("db", "flags", "cmd")], ["3", "b", "blpop"])
        (listener,) = client_list(self.admin, "TYPE", "pubsub")
        self.assertEqual([listener[name] for name in ("sub", "resp", "flags")], ["1", "3", "P"])
        self.assertEqual(info(self.admin)["pubsub_channels"], "1")

        self.assertEqual(self.admin("CLIENT", "KILL", worker["addr"]), OK)
        self.assertTrue(is_closed(blocked))
        self.assertEqual(self.admin("CLIENT", "KILL", "USER", "default"), 1)
        self.assertTrue(is_closed(subscriber))
        self.assertEqual(self.admin("CLIENT", "KILL", "USER", "default", "SKIPME", "no"), 1)
        self.assertTrue(is_closed(self.admin))

    def test_reset_leaves_subscriptions_and_monitor(self):
        client = self.server.client()
        for mode in ["SUBSCRIBE", "news"], ["MONITOR"]:
            client(*mode)
            self.assertEqual(client("RESET"), Status("RESET"))
            self.assertEqual(self.admin("PUBLISH", "news", "m"), 0)
            self.assertEqual(client("PING"), PONG)

    def test_no_command_has_two_rows(self):
        names = self.admin("COMMAND", "LIST")
        self.assertIn(b"xgroup|help", names)
        self.assertEqual(sorted(names), sorted(set(names)))

    def test_a_pause_of_writes_holds_many_writers_and_no_reader(self):
        self.admin("CLIENT", "PAUSE", 600_000, "WRITE")
        writers = [self.server.client() for _ in range(50)]
        for writer in writers:
            writer.send("INCR", "n")
        self.assertEqual(select.select([writer.socket for writer in writers], [], [], 0.3)[0], [])
        self.assertIsNone(self.admin("GET", "n"))
        self.assertEqual(info(self.admin)["role"], "master")
        self.admin("CLIENT", "UNPAUSE")
        self.assertEqual(sorted(writer.read() for writer in writers), list(range(1, 51)))

    def test_a_pause_of_writes_holds_what_only_counts_as_a_write(self):
        self.admin("CLIENT", "PAUSE", 600_000, "WRITE")
        commands = [("PFCOUNT", "k"), ("PUBLISH", "c", "m"), ("EVAL", "return 0", 0)]
        held = [self.server.client() for _ in commands]
        for client, command in zip(held, commands):
            client.send(*command)
        self.assertEqual(select.select([client.socket for client in held], [], [], 0.3)[0], [])
        self.assertEqual(self.admin("EVAL_RO", "return 1", 0), 1)
        self.admin("CLIENT", "UNPAUSE")
        self.assertEqual([client.read() for client in held], [0, 0, 0])

    def test_a_pause_ends_by_itself_and_does_not_hold_up_a_stop(self):
        start = time.monotonic()
        self.assertEqual(self.admin.pipeline([("CLIENT", "PAUSE", 200), ("PING",)]), [OK, PONG])
        self.assertGreater(time.monotonic() - start, 0.19)
        self.admin("CLIENT", "PAUSE", 600_000)
        self.admin.send("PING")
        self.assertEqual(self.server.stop(), 0)

    def test_a_monitor_that_never_reads_is_closed(self):
        self.admin("CONFIG", "SET", "push-buffer-limit", "1mb")
        monitor = self.server.client()
        monitor("MONITOR")

        def dropped():
            self.admin.pipeline([("EXISTS", "k" * 100_000)] * 5)
            return info(self.admin)["client_output_buffer_limit_disconnections"] == "1"

        wait_until(dropped)
        self.assertTrue(is_closed(monitor))

    def test_maxclients(self):
        wait_until(lambda: len(client_list(self.admin)) == 1)
        self.admin("CONFIG", "SET", "maxclients", 2)
        self.assertEqual(self.server.client()("PING"), PONG)
        self.assertEqual(self.server.client().read(), Error("ERR max number of clients reached"))
        self.assertEqual(info(self.admin)["rejected_connections"], "1")

    def test_timeout_closes_only_the_idle(self):
        subscriber, blocked, idle = (self.server.client() for _ in range(3))
        subscriber("SUBSCRIBE", "news")
        blocked.send("BLPOP", "jobs", 0)
        self.admin("CONFIG", "SET", "timeout", 1)
        self.assertTrue(is_closed(idle))
        self.assertTrue(is_closed(self.admin))
        self.server.client().pipeline([("PUBLISH", "news", "m"), ("LPUSH", "jobs", "j")])
        self.assertEqual((subscriber.read()[-1], blocked.read()[-1]), (b"m", b"j"))

    def test_the_limit_on_arguments_is_live(self):
        self.admin("CONFIG", "SET", "proto-max-bulk-len", "1mb")
        self.admin.socket.sendall(b"*1\r\n$1048577\r\n")
        self.assertIn("invalid bulk length", error_text(self.admin.read()))

    def test_slow_commands_are_recorded_and_idle_time_is_not(self):
        self.admin("CONFIG", "SET", "slowlog-log-slower-than", 0, "latency-monitor-threshold", 1)
        time.sleep(1)
        self.admin("DEL", "k" * 200, *range(20_000))
        ((_, when, micros, words, _, _),) = self.admin("SLOWLOG", "GET", 1)
        self.assertLess(abs(when - int(self.admin("TIME")[0])), 60)
        self.assertEqual(words[1], b"k" * 128 + b"... (72 more bytes)")
        self.assertEqual(words[31:], [b"... (19971 more arguments)"])
        self.assertIn(micros // 1000, [ms for _, ms in self.admin("LATENCY", "HISTORY", "command")])
        self.assertEqual(pairs(self.admin("LATENCY", "HISTOGRAM", "del")[1])["calls"], 1)
        self.admin("CONFIG", "SET", "slowlog-log-slower-than", 900_000)
        self.admin("SLOWLOG", "RESET")
        time.sleep(1)
        self.assertEqual(self.admin.pipeline([("PING",), ("SLOWLOG", "LEN")]), [PONG, 0])

    def test_memory_usage_estimates_large_values(self):
        items = [f"{n:050}" for n in range(3000)]
        self.admin("RPUSH", "list", *items)
        self.admin("SADD", "set", *items)
        self.admin("HSET", "hash", *items)
        self.admin("ZADD", "zset", *(word for item in items for word in (1, item)))
        self.admin("SET", "string", "".join(items))
        self.admin.pipeline(("XADD", "stream", "*", "f", item) for item in items)
        for key in "list", "set", "hash", "zset", "string", "stream":
            exact = self.admin("MEMORY", "USAGE", key, "SAMPLES", 0)
            self.assertGreater(exact, 150_000, key)
            self.assertAlmostEqual(self.admin("MEMORY", "USAGE", key) / exact, 1, None, key, 0.1)

    def test_shutdown_keeps_the_data(self):
        self.admin("SET", "k", "v")
        self.admin.send("SHUTDOWN", "NOSAVE")
        self.assertEqual(self.server.process.wait(60), 0)
        self.server.start()
        self.assertEqual(self.server.client()("GET", "k"), b"v")


if __name__ == "__main__":
    unittest.main()
