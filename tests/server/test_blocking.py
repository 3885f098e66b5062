"""Blocking pops over real connections."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from support.resp import NULL_ARRAY, encode
from support.scenarios import ScenarioTest, Stage, like_redis
from support.servers import Scoria


class LikeRedisTest(ScenarioTest):
    @like_redis
    def test_arguments_and_pops_that_need_not_wait(stage):
        yield from stage.run(
            *(f"BLPOP a {t}" for t in ("x", "-1", "1e30", "inf", "9223372036854775", "0.01")),
            *("BLMPOP x 0 a left", "BLMPOP x 1 a left", "BLMPOP 1 1 a up", "BLMPOP 1 3 a left"),
            *("BLMOVE a b up left x", "BZMPOP x 1 a min count 0", "BLMOVE a b left left 0.01"),
            *("RPUSH a 1 2 3 4 5 6", "ZADD z 1 p 2.5 q 3 r 4 s", "BLPOP none a z 0", "BRPOP a 0"),
            *("BLPOP z a 0", "BZPOPMIN a 0", "BLMOVE a z left left 0", "BRPOPLPUSH a b 0"),
            *("BLMPOP 0 2 none a RIGHT COUNT 2", "BZPOPMAX z 0", "BZMPOP 0 1 z MIN COUNT 2"),
        )

    @like_redis
    def test_nothing_blocks_in_a_transaction_or_a_script(stage):
        yield from stage.run("MULTI", "BLPOP a 0", "BRPOPLPUSH a b 0", "BZPOPMIN a 0", "EXEC")
        yield stage.main("EVAL", "return redis.call('BLPOP', 'a', 0)", 0)

    @like_redis
    def test_first_come_first_served_before_the_next_command(stage):
        waiters = [stage.block("BLPOP", "other", "q", "q", 0) for _ in range(4)]
        yield stage.main.pipeline([["RPUSH", "q", 1, 2, 3], ["LLEN", "q"], ["RPUSH", "other", 4]])
        yield [waiter.read() for waiter in waiters]

    @like_redis
    def test_any_write_that_supplies_the_key_wakes(stage):
        for lines in (
            ["MULTI", "RPUSH q a", "DEL q", "RPUSH q b c", "EXEC", "DEL q"],
            ["RPUSH t d", "RENAME t q"],
            ["RPUSH t e", "COPY t q", "SORT t ALPHA", "DEL t"],
            ["SELECT 1", "RPUSH q f", "MOVE q 0", "SELECT 0"],
            ["SELECT 1", "RPUSH q g", "SWAPDB 0 1", "SELECT 0"],
            ["EVAL redis.call('RPUSH','q','h') 0"],
            ["SET q text", "DEL q", "ZADD q 1 m", "FLUSHALL", "RPUSH q i"],
        ):
            waiter = stage.block("BLPOP", "q", 0)
            yield stage.run(*lines), waiter.read()

    @like_redis
    def test_a_chain_of_moves_and_a_destination_of_another_type(stage):
        chain = [stage.block("BLMOVE", n, n + 1, "LEFT", "LEFT", 0) for n in range(30)]
        yield stage.run("RPUSH 0 x", "LRANGE 30 0 -1"), [link.read() for link in chain]
        mover, popper = stage.block("BRPOPLPUSH", "q", "s", 0), stage.block("BLPOP", "q", 0)
        yield stage.run("SET s text", "RPUSH q y"), mover.read(), popper.read()

    @like_redis
    def test_sorted_sets_and_a_pipeline_behind_the_wait(stage):
        first = stage.block("BZMPOP", 0, 1, "z", "MAX", "COUNT", 2)
        second = stage.block("BZPOPMIN", "z", 0)
        second.send("BLPOP", "none", 0.02)
        second.send("ZCARD", "z")
        yield stage.run("ZADD z 1 a 2 b 3 c 4 d"), first.read(), [second.read() for _ in range(3)]

    @like_redis
    def test_a_client_that_leaves_takes_nothing(stage):
        stage.block("BLPOP", "q", 0).close()
        stage.await_blocked(0)
        yield stage.run("RPUSH q a", "LLEN q")

    @like_redis
    def test_unblock(stage):
        for reason in ([], ["TIMEOUT"], ["error"]):
            waiter = stage.block("BLMOVE", "a", "b", "LEFT", "LEFT", 0)
            yield stage.main("CLIENT", "UNBLOCK", waiter.id, *reason), waiter.read()
            yield stage.main("CLIENT", "UNBLOCK", waiter.id)
        yield from stage.run("CLIENT UNBLOCK x", "CLIENT UNBLOCK 1 x", "CLIENT UNBLOCK 1 error x")


class BlockingTest(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(Scoria("--threads", 2))
        self.stage = Stage(self.server, 2)

    def test_racing_time_outs_lose_and_repeat_nothing(self):
        def consume(client):
            taken = []
            while (reply := client("BLPOP", "a", "b", "stop", 0.001)) != [b"stop", b"now"]:
                if reply != NULL_ARRAY:
                    taken.append(int(reply[1]))
            return taken

        with ThreadPoolExecutor(4) as pool:
            consumers = [pool.submit(consume, self.server.client()) for _ in range(4)]
            for number in range(1500):
                self.stage.main("RPUSH", "ab"[number % 2], number)
            self.stage.main("RPUSH", "stop", *["now"] * 4)
            taken = [number for consumer in consumers for number in consumer.result()]
        self.assertEqual(sorted(taken), list(range(1500)))

    def test_a_blocked_client_that_sends_too_much_is_dropped(self):
        waiter = self.stage.block("BLPOP", "q", 0)
        with self.assertRaises(ConnectionError):
            for _ in range(100):
                waiter.socket.sendall(encode(["ECHO", b"x" * (1 << 20)]))
        self.stage.await_blocked(0)

    def test_the_server_stops_with_waiters(self):
        self.stage.block("BLPOP", "q", 0)
        self.stage.block("BZPOPMIN", "z", 1000)
        self.assertEqual(self.server.stop(), 0)
