"""Client libraries."""

from concurrent.futures import ThreadPoolExecutor

import redis

from clients.harness import ClientTest
from support.servers import wait_until


class RedisPy(ClientTest):
    def setUp(self):
        super().setUp()
        self.redis = self.enterContext(redis.Redis.from_url(self.url, decode_responses=True))

    def test_every_type(self):
        r = self.redis
        self.assertTrue(r.set("session", "ann", ex=100, nx=True))
        self.assertIn(r.ttl("session"), range(1, 101))
        r.hset("user", mapping={"name": "ann", "visits": 1})
        r.hincrby("user", "visits", 2)
        self.assertEqual(r.hgetall("user"), {"name": "ann", "visits": "3"})
        r.rpush("todo", 3, 1, 2)
        self.assertEqual(r.sort("todo"), ["1", "2", "3"])
        r.sadd("tags", "a", "b")
        self.assertEqual(r.smembers("tags"), {"a", "b"})
        r.zadd("board", {"ann": 2.5, "bob": 1})
        self.assertEqual(r.zrevrange("board", 0, 0, withscores=True), [("ann", 2.5)])
        r.geoadd("cities", (13.36, 38.11, "palermo", 15.08, 37.5, "catania"))
        near = r.geosearch("cities", longitude=15, latitude=37, radius=99, unit="km")
        self.assertEqual(near, ["catania"])
        r.pfadd("seen", "a", "b", "a")
        self.assertEqual(r.pfcount("seen"), 2)
        with self.assertRaisesRegex(redis.ResponseError, "WRONGTYPE"):
            r.lpop("user")

    def test_watched_increments_and_locks_lose_nothing(self):
        def increment(pipe):
            value = int(pipe.get("watched") or 0)
            pipe.multi()
            pipe.set("watched", value + 1)

        def work(_):
            self.redis.transaction(increment, "watched")
            with self.redis.lock("lock", timeout=60, sleep=0.001):
                self.redis.set("locked", int(self.redis.get("locked") or 0) + 1)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(100)))
        self.assertEqual(self.redis.mget("watched", "locked"), ["100", "100"])

    def test_a_script_is_loaded_again_after_a_restart(self):
        add = self.redis.register_script("return redis.call('incrby', KEYS[1], ARGV[1])")
        self.assertEqual(add(["n"], [2]), 2)
        self.server.restart()
        self.assertEqual(add(["n"], [3]), 5)

    def test_scan_misses_nothing_while_its_keys_are_deleted(self):
        self.redis.mset({f"key:{number}": 1 for number in range(2000)})
        for key in self.redis.scan_iter("key:*", count=50):
            self.redis.delete(key)
        self.assertEqual(self.redis.dbsize(), 0)

    def test_a_consumer_group_hands_over_unacknowledged_entries(self):
        r = self.redis
        r.xgroup_create("orders", "packers", mkstream=True)
        first, second = r.xadd("orders", {"n": 1}), r.xadd("orders", {"n": 2})
        self.assertEqual(len(r.xreadgroup("packers", "ann", {"orders": ">"}, block=100)[0][1]), 2)
        r.xack("orders", "packers", first)
        self.assertEqual(r.xautoclaim("orders", "packers", "bob", 0)[1], [(second, {"n": "2"})])

    def test_an_expiry_is_announced(self):
        self.redis.config_set("notify-keyspace-events", "Ex")
        with self.redis.pubsub() as events:
            events.psubscribe("__keyevent@0__:*")
            self.assertEqual(wait_until(events.get_message)["type"], "psubscribe")
            self.redis.set("brief", 1, px=20)
            message = wait_until(events.get_message)
        self.assertEqual((message["channel"], message["data"]), ("__keyevent@0__:expired", "brief"))


class Node(ClientTest):
    def test_ioredis(self):
        self.run_program("node", "node/ioredis.js")

    def test_node_redis(self):
        self.run_program("node", "node/node_redis.js")
