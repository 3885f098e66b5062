"""Scripts that run too long, scripts beside other features, and libraries that cross to Redis."""

import select
import unittest

from support.resp import OK, Error
from support.servers import Redis, Scoria, needs_redis, wait_until

ENDLESS = "redis.call('set', 'k', 'during') redis.log(3, 'spinning') while true do end"
SPINNING = f"#!lua name=slow\nredis.register_function('spin', function() {ENDLESS} end)"
DOUBLING = "#!lua name=sums\nredis.register_function('double', function(_, a) return 2 * a[1] end)"
# More than the server has worker threads.
WAITING_CLIENTS = 80


def code_of(reply):
    return reply.text.split()[0] if isinstance(reply, Error) else None


class LongScripts(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Scoria("--busy-reply-threshold", 300))
        self.admin = self.server.client()
        self.runner = self.server.client()
        self.admin("SET", "k", "before")

    def start(self, *command):
        self.runner.send(*command)
        wait_until(lambda: "spinning" in self.server.log())

    def test_waiting_clients_get_busy_and_a_kill_undoes_the_writes(self):
        self.admin("FUNCTION", "LOAD", SPINNING)
        waiting = [self.server.client() for _ in range(WAITING_CLIENTS)]
        self.start("FCALL", "spin", 0)
        for client in waiting:
            client.send("GET", "k")
        self.assertEqual({code_of(client.read()) for client in waiting}, {"BUSY"})
        self.assertEqual(self.admin("FUNCTION", "STATS")[1][:2], [b"name", b"spin"])
        self.assertIn("FUNCTION KILL", self.admin("SCRIPT", "KILL").text)
        self.assertEqual(self.admin("FUNCTION", "KILL"), OK)
        self.assertIn("Script killed by user", self.runner.read().text)
        self.assertEqual(self.admin("GET", "k"), b"before")
        self.assertEqual(code_of(self.admin("FUNCTION", "KILL")), "NOTBUSY")

    def test_a_long_function_changes_its_variables_once(self):
        client = self.server.client()
        body = "calls = calls + 1 for i = 1, 1000000 do end return calls"
        library = f"local calls = 0 redis.register_function('count', function() {body} end)"
        client("FUNCTION", "LOAD", "#!lua name=counter\n" + library)
        self.assertEqual([client("FCALL", "count", 0) for _ in range(2)], [1, 2])

    def test_clients_wait_for_a_script_within_the_limit(self):
        self.admin("CONFIG", "SET", "busy-reply-threshold", 60_000)
        self.admin("FUNCTION", "LOAD", SPINNING)
        self.start("FCALL", "spin", 0)
        reader = self.server.client()
        reader.send("GET", "k")
        self.assertEqual(self.admin("FUNCTION", "KILL"), OK)
        self.assertEqual(reader.read(), b"before")

    def test_of_many_endless_scripts_one_runs_and_the_rest_get_busy(self):
        clients = [self.server.client() for _ in range(WAITING_CLIENTS)]
        for client in clients:
            client.send("EVAL", ENDLESS, 0)
        sockets = [client.socket for client in clients]
        wait_until(lambda: len(select.select(sockets, [], [], 0)[0]) == len(clients) - 1)
        self.assertEqual(self.admin("SCRIPT", "KILL"), OK)
        replies = [client.read() for client in clients]
        (killed,) = [reply for reply in replies if code_of(reply) != "BUSY"]
        self.assertIn("on @user_script:1.", killed.text)

    def test_shutdown_ends_a_busy_script(self):
        self.start("EVAL", ENDLESS, 0)
        self.assertEqual(code_of(self.admin("GET", "k")), "BUSY")
        self.admin.send("SHUTDOWN", "NOSAVE")
        self.assertEqual(self.server.process.wait(60), 0)
        self.server.start()
        self.assertEqual(self.server.client()("GET", "k"), b"before")

    def test_a_signal_ends_a_running_script(self):
        self.start("EVAL", ENDLESS, 0)
        self.assertEqual(self.server.stop(), 0)


class LikeRedis(unittest.TestCase):
    def compare(self, commands):
        with Scoria() as scoria, Redis() as redis:
            ours, theirs = scoria.client(), redis.client()
            for words in commands:
                self.assertEqual(ours(*words), theirs(*words), words)

    @needs_redis
    def test_access_control_reaches_into_scripts(self):
        rules = ["on", "nopass", "~own:*", "+@scripting", "+get", "+acl"]
        calls = ["'get', 'own:1'", "'get', 'other'", "'set', 'own:1', 1"]
        uses = [f"return redis.{how}({c})" for how in ("call", "acl_check_cmd") for c in calls]
        self.compare(
            [["ACL", "SETUSER", "ann", *rules], ["AUTH", "ann", ""], ["EVAL", "", 1, "other"]]
            + [["EVAL", source, 0] for source in uses]
        )

    @needs_redis
    def test_an_error_is_counted_once(self):
        sources = ["error('x')", "return redis.error_reply('x')", "redis.call('nope')"]
        sources += ["redis.call('incrby', 'k', 'x')", "return redis.pcall('incrby', 'k', 'x')"]
        self.compare([*(["EVAL", source, 0] for source in sources), ["INFO", "errorstats"]])

    @needs_redis
    def test_commands_that_wait_or_publish(self):
        self.compare(
            [
                ["EVAL", "return redis.call('blpop', 'none', 0)", 0],
                ["EVAL", "return redis.call('xread', 'block', 0, 'streams', 'none', '$')", 0],
                ["EVAL", "return redis.call('subscribe', 'news')", 0],
                ["EVAL_RO", "return redis.call('publish', 'news', 1)", 0],
            ]
        )


class Libraries(unittest.TestCase):
    @needs_redis
    def test_dumps_cross_in_both_directions(self):
        with Scoria() as scoria, Redis() as redis:
            ours, theirs = scoria.client(), redis.client()
            theirs("FUNCTION", "LOAD", DOUBLING)
            payload = theirs("FUNCTION", "DUMP")
            self.assertEqual(ours("FUNCTION", "RESTORE", payload), OK)
            for policy in "APPEND", "REPLACE", "FLUSH":
                restore = "FUNCTION", "RESTORE", payload, policy
                self.assertEqual(ours(*restore), theirs(*restore))
            theirs("FUNCTION", "FLUSH")
            self.assertEqual(theirs("FUNCTION", "RESTORE", ours("FUNCTION", "DUMP")), OK)
            for client in ours, theirs:
                self.assertEqual(client("FCALL", "double", 0, 21), 42)
