"""redis-cli, the Prometheus exporter and twemproxy."""

import http.client
import re

from clients.harness import ClientTest
from support.resp import OK, Client, Error, encode
from support.servers import ROOT, Redis, free_port, needs_redis, wait_until


def unless_refused(attempt):
    try:
        return attempt()
    except ConnectionRefusedError:
        return None


class RedisCli(ClientTest):
    def cli(self, *words, input=None):
        place = "-h", "127.0.0.1", "-p", self.server.port
        return self.run_program("redis-cli", *place, *words, input=input)

    def fill(self):
        self.direct("MSET", "short", "x", "long", "x" * 5000)
        self.direct("RPUSH", "list", *range(3000))
        self.direct("HSET", "hash", *range(40))
        self.direct("SADD", "set", *range(30))
        self.direct("ZADD", "zset", *range(20))
        self.direct("XADD", "stream", "1-1", "field", "value")

    def test_pipe_and_scan(self):
        keys = [f"{kind}:{number}" for kind in "ab" for number in range(5000)]
        output = self.cli("--pipe", input=b"".join(encode(["SET", key, 1]) for key in keys))
        self.assertIn("errors: 0, replies: 10000", output)
        self.assertEqual(set(self.cli("--scan").split()), set(keys))
        self.assertEqual(set(self.cli("--scan", "--pattern", "b:*").split()), set(keys[5000:]))

    def test_bigkeys(self):
        self.fill()
        found = re.findall(r"Biggest +\w+ found \W+(\w+)\W+ has (\d+)", self.cli("--bigkeys"))
        sizes = {"long": 5000, "list": 3000, "hash": 20, "set": 30, "zset": 10, "stream": 1}
        self.assertEqual({key: int(size) for key, size in found}, sizes)

    def test_memkeys(self):
        self.fill()
        found = dict(re.findall(r"found \W+(\w+)\W+ has (\d+) bytes", self.cli("--memkeys")))
        self.assertEqual(set(found), {"long", "list", "hash", "set", "zset", "stream"})
        self.assertGreaterEqual(int(found["long"]), 5000)
        self.assertGreater(int(found["list"]), int(found["set"]))

    @needs_redis
    def test_rdb_gives_a_file_that_redis_loads(self):
        self.fill()
        folder = self.server.scratch / "copy"
        folder.mkdir()
        self.cli("--rdb", folder / "dump.rdb")
        reads = [["DBSIZE"], ["GET", "long"], ["LRANGE", "list", 0, -1], ["HGET", "hash", 2]]
        reads += [["SCARD", "set"], ["ZRANGE", "zset", 0, -1], ["XRANGE", "stream", "-", "+"]]
        with Redis(dir=folder) as copy:
            self.assertEqual(copy.client().pipeline(reads), self.direct.pipeline(reads))


class Exporter(ClientTest):
    def test_metrics_follow_the_work(self):
        self.direct.pipeline([["SET", "a", 1], ["SET", "b", 1, "EX", 900], ["GET", "a"]])
        self.direct("LPOP", "a")
        port = free_port()
        listen = f"-web.listen-address=127.0.0.1:{port}"
        self.start_program("prometheus-redis-exporter", f"-redis.addr={self.url}", listen)

        def scrape():
            connection = http.client.HTTPConnection("127.0.0.1", port)
            self.addCleanup(connection.close)
            connection.request("GET", "/metrics")
            return connection.getresponse().read().decode()

        lines = wait_until(lambda: unless_refused(scrape)).splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if line.startswith("redis_"))
        metrics = {name: float(value) for name, value in samples}
        expected = {
            "redis_up": 1,
            'redis_exporter_last_scrape_error{err=""}': 0,
            'redis_db_keys{db="db0"}': 2,
            'redis_db_keys_expiring{db="db0"}': 1,
            'redis_commands_total{cmd="set"}': 2,
            'redis_errors_total{err="WRONGTYPE"}': 1,
            "redis_keyspace_hits_total": 1,
            "redis_connected_clients": 2,
        }
        self.assertEqual({name: metrics.get(name) for name in expected}, expected)
        for name in "memory_used_bytes", "config_maxclients", "net_input_bytes_total":
            self.assertGreater(metrics[f"redis_{name}"], 0)


class Twemproxy(ClientTest):
    def start_proxy(self, shards):
        """Runs the manual's configuration, on free ports."""
        (recipe,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/scaling.md").read_text(), re.S)
        port = free_port()
        ports = iter([port, *(shard.port for shard in shards)])
        recipe = re.sub(r"127\.0\.0\.1:\d+", lambda _: f"127.0.0.1:{next(ports)}", recipe)
        path = self.server.scratch / "nutcracker.yml"
        path.write_text(recipe)
        statistics = "--stats-addr=127.0.0.1", f"--stats-port={free_port()}"
        self.start_program("/usr/sbin/nutcracker", f"--conf-file={path}", *statistics)
        return self.enterContext(wait_until(lambda: unless_refused(lambda: Client(port))))

    def test_the_recipe_shards_keys_and_survives_a_restart(self):
        shards = [self.server, self.new_server(), self.new_server()]
        proxy = self.start_proxy(shards)
        keys = [f"user:{number}".encode() for number in range(900)]
        self.assertEqual(set(proxy.pipeline(["SET", key, key] for key in keys)), {OK})
        self.assertEqual(proxy("MGET", *keys), keys)
        held = [shard.client()("KEYS", "*") for shard in shards]
        self.assertEqual(sorted(sum(held, [])), sorted(keys))
        self.assertGreater(min(map(len, held)), 150)

        move = "return redis.call('smove', KEYS[1], KEYS[2], ARGV[1])"
        for user in range(10):
            cart, paid = f"{{{user}}}:cart", f"{{{user}}}:paid"
            proxy("SADD", cart, "pear")
            self.assertEqual(proxy("EVAL", move, 2, cart, paid, "pear"), 1)
            self.assertEqual(proxy("SMEMBERS", paid), [b"pear"])

        shards[0].stop()
        self.assertIsInstance(proxy("GET", held[0][0]), Error)
        self.assertEqual(proxy("GET", held[1][0]), held[1][0])
        shards[0].start()
        wait_until(lambda: proxy("MGET", *keys) == keys)
