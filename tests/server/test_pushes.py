"""What a client is sent unasked: pub/sub, keyspace notifications and invalidations."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from support.resp import Aggregate
from support.scenarios import ScenarioTest, items, like_redis, pending
from support.servers import Scoria


def say(client, *lines):
    """Sends the commands, and returns every frame up to their last reply."""
    for line in lines:
        client.send(*line.split())
    return pending(client)


class LikeRedisTest(ScenarioTest):
    @like_redis
    def test_channels_patterns_and_shards(stage):
        listener = stage.client()
        yield say(listener, "UNSUBSCRIBE", "SUBSCRIBE a b a", "PSUBSCRIBE a*", "SSUBSCRIBE a")
        yield from stage.run(
            *("PUBLISH a 1", "PUBLISH ab 2", "SPUBLISH a 3", "PUBLISH c 4", "PUBSUB NUMPAT"),
            *("PUBSUB CHANNELS a*", "PUBSUB NUMSUB a c", "PUBSUB SHARDCHANNELS"),
            *("PUBSUB SHARDNUMSUB a", "PUBSUB CHANNELS a b", "MULTI", "PUBLISH b 5", "EXEC"),
            "EVAL redis.call('PUBLISH','b','6') 0",
        )
        yield say(listener, "GET k", "PING", "MULTI", "DISCARD", "PUBLISH b own", "NOSUCH")
        yield say(listener, "UNSUBSCRIBE a c", "PUNSUBSCRIBE", "SUNSUBSCRIBE", "RESET", "GET k")
        yield stage.run("PUBLISH b 7")

    @like_redis
    def test_keyspace_notifications(stage):
        listener = stage.client()
        say(listener, "PSUBSCRIBE __key*")
        for flags in ("KEA", "El", "Kgn$", "A"):
            stage.main("CONFIG", "SET", "notify-keyspace-events", flags)
            yield stage.run("CONFIG GET notify-keyspace-events")
            waiter = stage.block("BLPOP", "q", 0)
            stage.run("SET k v", "RENAME k j", "RPUSH q a", "DEL j")
            yield waiter.read(), pending(listener)
        stage.run("CONFIG SET notify-keyspace-events Ex", "SET k v PX 20")
        yield listener.read()

    @like_redis
    def test_overwrites_and_type_changes(stage):
        listener = stage.client()
        say(listener, "PSUBSCRIBE __keyevent*")
        for flags in ("EAnoc", "Eo", "Ec"):
            stage.run("FLUSHALL", f"CONFIG SET notify-keyspace-events {flags}")
            for line in (
                *("SET a 1", "SET a 2", "INCR a", "GETSET a 1", "MSET a 1", "RPUSH l 1", "SET l 1"),
                *("RPUSH m 1", "RENAME m a", "SADD s 1", "SUNIONSTORE l s", "SUNIONSTORE l s"),
                *("COPY s a REPLACE", "SORT s STORE a", "ZUNIONSTORE a 1 s", "SET b 1"),
                *("ZRANGESTORE l a 0 -1", "BITOP NOT l b", "BITOP NOT l none", "BITOP NOT l none"),
                *("SINTERSTORE s none", "SINTERSTORE s none", "SORT s STORE a", "SORT s STORE a"),
            ):
                yield line, stage.run(line), pending(listener)

    @like_redis
    def test_misses(stage):
        listener = stage.client()
        say(listener, "PSUBSCRIBE __key*")
        yield stage.run(
            "CONFIG SET notify-keyspace-events mKE", "CONFIG GET notify-keyspace-events"
        )
        for line in (
            *("SET k v", "GET k", "GET none", "MGET a k b", "HGET none f", "TTL none", "LPOP none"),
            *("GETDEL k", "GETDEL k", "SUNIONSTORE s none", "WATCH none", "MULTI", "GET a", "EXEC"),
        ):
            yield line, stage.run(line)
        yield pending(listener)

    @like_redis
    def test_tracking_options(stage):
        for words in (
            *("TRACKINGINFO", "GETREDIR", "CACHING yes", "TRACKING maybe", "TRACKING on prefix"),
            *("TRACKING on redirect 999999", "TRACKING on prefix a", "TRACKING on bcast optin"),
            *("TRACKING on optin optout", "TRACKING on bcast prefix a prefix ab"),
            *("TRACKING on bcast prefix a noloop", "TRACKING on bcast prefix ab", "TRACKINGINFO"),
            *("TRACKING on", "TRACKING off", "TRACKING on optin", "TRACKING on optout"),
            *("CACHING no", "CACHING x", "CACHING yes", "TRACKINGINFO", "GETREDIR", "REPLY x"),
        ):
            yield stage.main("CLIENT", *words.split())

    @like_redis
    def test_invalidations(stage):
        for options, caching in (
            *(("", "PING"), ("NOLOOP", "PING"), ("BCAST PREFIX a", "PING")),
            *(("OPTIN", "CLIENT CACHING YES"), ("OPTOUT", "CLIENT CACHING NO")),
        ):
            reader = stage.client()
            yield say(reader, f"CLIENT TRACKING ON {options}", caching, "GET a", "MGET b c")
            for line in ("SET a 1", "SET a 2", "SET b 1", "SET d 1"):
                yield stage.run(line), pending(reader)
            yield say(reader, "SET c 1"), pending(reader)
            yield stage.run("FLUSHALL"), pending(reader)

    @like_redis
    def test_redirected_invalidations(stage):
        reader, listener = stage.client(), stage.client()
        reader("CLIENT", "TRACKING", "ON", "REDIRECT", listener("CLIENT", "ID"))
        say(listener, "SUBSCRIBE __redis__:invalidate")
        reader("GET", "k")
        yield stage.run("SET k v PX 100000"), pending(listener), pending(reader)

    @like_redis
    def test_client_reply(stage):
        lines = ("CLIENT REPLY SKIP", "INCR n", "INCR n", "CLIENT REPLY OFF", "INCR n", "NOSUCH")
        yield say(stage.client(), *lines, "BLPOP q 0.01", "CLIENT REPLY ON", "GET n")


class PushTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Scoria("--threads", 2))
        self.client = self.server.client()

    def test_a_subscriber_that_stops_reading_is_dropped_alone(self):
        slow, fast = self.server.client(), self.server.client()
        slow("SUBSCRIBE", "c")
        fast("SUBSCRIBE", "c")
        payload = b"x" * (1 << 20)
        for _ in range(60):
            listeners = self.client("PUBLISH", "c", payload)
            self.assertEqual(items(fast.read())[2], payload)
        self.assertEqual(listeners, 1)

    def test_a_cache_is_never_left_stale(self):
        reader = self.server.client(3)
        reader("CLIENT", "TRACKING", "ON")
        with ThreadPoolExecutor(1) as pool:
            for _ in range(100):
                writing = pool.submit(lambda: [self.client("INCR", "n") for _ in range(3)])
                frames = say(reader, *["GET n"] * 3)
                latest = b"%d" % writing.result()[-1]
                last = (frames + pending(reader))[-1]
                self.assertTrue(isinstance(last, Aggregate) or last == latest, last)
